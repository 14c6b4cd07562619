//! Keeps each stream where it belongs: other programs' in the capture, and ours out of it.

use std::collections::{HashMap, HashSet};

use pulseaudio::protocol::{
    ChannelVolume, Command, MoveStreamParams, Props, SetStreamVolumeParams, SinkInfo, SinkInputInfo, SinkInputInfoList,
    SourceOutputInfo, SourceOutputInfoList, Volume,
};

use super::connection::{Connection, Result, is_ours, property};
use super::sink::Sinks;
use crate::capture::DUCKED;

#[derive(Default)]
pub struct Streams {
    /// The module whose stream is to be turned down.
    pub to_duck: Option<u32>,
    /// Each stream is moved in, or turned down, once. What the user then does with it stands.
    met: HashSet<u32>,
    /// The source of each recording that ran before booth's sink became the default.
    recorders: HashMap<u32, u32>,
    /// Each recording is sent back once.
    returned: HashSet<u32>,
}

impl Streams {
    /// To be called just before the default sink is changed.
    pub fn note(server: &mut Connection) -> Result<Self> {
        let recorders: SourceOutputInfoList = server.ask(Command::GetSourceOutputInfoList)?;
        let recorders = recorders.iter().map(|recorder| (recorder.index, recorder.source_index)).collect();
        Ok(Self { recorders, ..Self::default() })
    }

    /// To be called just after. A recording that has begun meanwhile can only have been taken from the `speakers`.
    pub fn note_latecomers(&mut self, server: &mut Connection, speakers: Option<&SinkInfo>) -> Result<()> {
        let Some(monitor) = speakers.and_then(|speakers| speakers.monitor_source_index) else { return Ok(()) };
        for recorder in server.ask::<SourceOutputInfoList>(Command::GetSourceOutputInfoList)? {
            if is_program(recorder.client_index, &recorder.props) && !is_ours(&recorder.props) {
                self.recorders.entry(recorder.index).or_insert(monitor);
            }
        }
        Ok(())
    }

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
                is_program(stream.client_index, &stream.props).then(|| move_to(stream, capture))
            };
            if let Some(command) = command {
                server.attempt(command)?;
            }
        }
        Ok(())
    }

    /// Where there is no microphone, whatever records the speakers follows the default sink, and would get the original
    /// and not the voice.
    pub fn return_recorders(&mut self, server: &mut Connection, sinks: &Sinks, capture: &SinkInfo) -> Result<()> {
        let now: SourceOutputInfoList = server.ask(Command::GetSourceOutputInfoList)?;
        self.returned.retain(|&index| now.iter().any(|recorder| recorder.index == index));
        for recorder in now.iter().filter(|recorder| Some(recorder.source_index) == capture.monitor_source_index) {
            let noted = self.recorders.get(&recorder.index).copied();
            let source = monitor_asked_for(recorder, sinks).or(noted).filter(|&source| source != recorder.source_index);
            if let Some(source) = source.filter(|_| self.returned.insert(recorder.index)) {
                let (index, device_index) = (Some(recorder.index), Some(source));
                server.attempt(Command::MoveSourceOutput(MoveStreamParams {
                    index,
                    device_index,
                    device_name: None,
                }))?;
            }
        }
        Ok(())
    }
}

/// PipeWire keeps the name that a recording has asked for, which tells of one that began too late to be noted.
fn monitor_asked_for(recorder: &SourceOutputInfo, sinks: &Sinks) -> Option<u32> {
    sinks.named(property(&recorder.props, c"target.object")?)?.monitor_source_index
}

/// Not a loopback or a filter, which may carry our voice. PipeWire's have clients, and belong to a link group.
fn is_program(client: Option<u32>, stream: &Props) -> bool {
    client.is_some() && property(stream, c"node.link-group").is_none()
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
