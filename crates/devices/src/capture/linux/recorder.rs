//! Records booth's sink or a microphone, on a connection and a thread of its own.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::thread::{self, JoinHandle};

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{
    ChannelMap, Command, CommandTag, Prop, Props, RecordStreamParams, SampleFormat, SampleSpec,
};

use super::connection::{Connection, Packet, Result, c_string};
use crate::capture::{Feed, Format, Inlet};

/// Of the sink too, so the server has nothing to convert.
pub const FORMAT: Format = Format { rate: 48_000, channels: 2 };
const FRAME_BYTES: usize = FORMAT.channels as usize * size_of::<f32>();
/// 20 ms. Unasked, the server would hold two seconds back.
const FRAGMENT_BYTES: u32 = FORMAT.rate / 50 * FRAME_BYTES as u32;

pub struct Recorder {
    socket: UnixStream,
    thread: JoinHandle<()>,
}

impl Recorder {
    pub fn start(mut connection: Connection, source: &str, feed: &Feed) -> Result<Self> {
        let mut props = Props::new();
        props.set(Prop::MediaName, c"The sound to interpret");
        let (channels, sample_rate) = (FORMAT.channels as u8, FORMAT.rate);
        connection.tell(Command::CreateRecordStream(RecordStreamParams {
            source_name: Some(c_string(source)),
            sample_spec: SampleSpec { format: SampleFormat::Float32Le, channels, sample_rate },
            channel_map: ChannelMap::stereo(),
            buffer_attr: BufferAttr { fragment_size: FRAGMENT_BYTES, ..BufferAttr::default() },
            // Moved elsewhere, it would record the other side, or our own voice.
            flags: StreamFlags { adjust_latency: true, no_move: true, ..StreamFlags::default() },
            props,
            ..RecordStreamParams::default()
        }))?;
        let socket = connection.socket().try_clone()?;
        socket.set_read_timeout(None)?;
        let inlet = feed.inlet(FORMAT);
        Ok(Self { socket, thread: thread::Builder::new().name("recorder".into()).spawn(|| record(connection, inlet))? })
    }

    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}

fn record(mut connection: Connection, mut inlet: Inlet) {
    while let Ok(packet) = connection.read() {
        match packet {
            Packet::Sound(bytes) => {
                let (samples, _) = bytes[..bytes.len() / FRAME_BYTES * FRAME_BYTES].as_chunks();
                inlet.push(samples.iter().copied().map(f32::from_le_bytes));
            }
            Packet::Message(message) if connection.tag_of(&message) == Some(CommandTag::RecordStreamKilled) => return,
            Packet::Message(_) => {}
        }
    }
}
