//! Keeps each stream where it belongs: other programs' in the capture, and ours out of it.

use std::collections::HashSet;

use pulseaudio::protocol::{
    ChannelVolume, Command, MoveStreamParams, SetStreamVolumeParams, SinkInfo, SinkInputInfo, SinkInputInfoList,
    SourceOutputInfoList, Volume,
};

use super::connection::{Connection, Result, is_ours, property};
use crate::DUCKED;

#[derive(Default)]
pub struct Streams {
    /// The module whose stream is to be turned down.
    pub to_duck: Option<u32>,
    /// Each stream is moved in, or turned down, once. What the user then does with it stands.
    met: HashSet<u32>,
}

impl Streams {
    pub fn tend(&mut self, server: &mut Connection, capture: &SinkInfo, speakers: &SinkInfo) -> Result<()> {
        let streams: SinkInputInfoList = server.ask(Command::GetSinkInputInfoList)?;
        self.met.retain(|&index| streams.iter().any(|stream| stream.index == index));
        for stream in &streams {
            let is_on = |sink: &SinkInfo| stream.sink_index == sink.index;
            let command = if is_ours(&stream.props) {
                // The server takes the voice along whenever the default changes.
                is_on(capture).then(|| move_to(stream, speakers))
            } else if !is_on(speakers) || !self.met.insert(stream.index) {
                None
            } else if self.to_duck.is_some() && stream.owner_module_index == self.to_duck {
                Some(duck(stream))
            } else {
                // It has asked for the speakers by name, or it would have followed the default.
                is_program(stream).then(|| move_to(stream, capture))
            };
            if let Some(command) = command {
                server.attempt(command)?;
            }
        }
        Ok(())
    }
}

/// With no microphone, the default source is the default sink's monitor. A change of sink then takes along whatever
/// records the speakers, which would get the original and not the voice.
pub fn keeping_recorders(server: &mut Connection, change: impl FnOnce(&mut Connection) -> Result<()>) -> Result<()> {
    let before: SourceOutputInfoList = server.ask(Command::GetSourceOutputInfoList)?;
    change(server)?;
    for now in server.ask::<SourceOutputInfoList>(Command::GetSourceOutputInfoList)? {
        if let Some(was) = before.iter().find(|was| was.index == now.index && was.source_index != now.source_index) {
            let (index, device_index) = (Some(was.index), Some(was.source_index));
            server.attempt(Command::MoveSourceOutput(MoveStreamParams { index, device_index, device_name: None }))?;
        }
    }
    Ok(())
}

/// Not a loopback or a filter, which may carry our voice. PipeWire's have clients, and belong to a link group.
fn is_program(stream: &SinkInputInfo) -> bool {
    stream.client_index.is_some() && property(&stream.props, c"node.link-group").is_none()
}

fn move_to(stream: &SinkInputInfo, sink: &SinkInfo) -> Command {
    let (index, device_index) = (Some(stream.index), Some(sink.index));
    Command::MoveSinkInput(MoveStreamParams { index, device_index, device_name: None })
}

fn duck(stream: &SinkInputInfo) -> Command {
    let mut volume = ChannelVolume::empty();
    (0..stream.sample_spec.channels).for_each(|_| volume.push(Volume::from_linear(DUCKED)));
    Command::SetSinkInputVolume(SetStreamVolumeParams { index: stream.index, volume })
}
