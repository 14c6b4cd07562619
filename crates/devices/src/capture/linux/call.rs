//! The user's side of a call: their microphone, and a virtual one, which is a null sink's monitor under another name.

use std::ffi::CStr;
use std::path::Path;

use booth_protocol::Why;
use pulseaudio::protocol::{ClientInfoList, Command, ServerInfo, SinkInputInfoList, SourceInfo, SourceInfoList};

use super::connection::{Connection, is_ours};
use super::recorder::{FORMAT, Recorder};
use super::sink::{self, Sinks};
use super::{VISITOR, connect};
use crate::VIRTUAL_MICROPHONE;
use crate::capture::{CALL_OUTPUT, Error, Feed};

/// The virtual microphone is a leftover unless a client of this name is connected.
const CALLER: &CStr = c"booth call";
const SOURCE: &str = "booth_microphone";

/// The virtual microphone. It goes when this is dropped.
pub struct Cable(Connection);

impl Cable {
    /// The output that feeds it.
    pub const OUTPUT: &str = CALL_OUTPUT;
    pub const OUTLIVES_US: bool = true;
    /// What to do if that output is not there.
    pub const ADVICE: Option<&str> = None;

    pub fn make() -> Result<Self, Error> {
        let mut server = connect(CALLER)?;
        if callers(&mut server)? > 1 {
            return Err(Error::new(Why::OtherBooth, "another booth is in a call. End that one first"));
        }
        remove(&mut server)?;
        let mut cable = Self(server);
        let rewinds = if Sinks::read(&mut cable.0)?.on_pipewire { "" } else { "norewinds=1" };
        let rate = FORMAT.rate;
        let sink = format!(
            "sink_name={CALL_OUTPUT} rate={rate} channels=1 {rewinds} sink_properties=device.description=booth-call"
        );
        sink::load(&mut cable.0, c"module-null-sink", &sink)?;
        sink::wait_until(&mut cable.0, |sinks| sinks.named(CALL_OUTPUT).is_some())?;
        // Many calling programs do not list a monitor.
        let source = format!(
            "master={CALL_OUTPUT}.monitor source_name={SOURCE} source_properties=\"device.description='{VIRTUAL_MICROPHONE}'\""
        );
        sink::load(&mut cable.0, c"module-remap-source", &source)?;
        Ok(cable)
    }

    /// Whether our voice still plays into it. While it is the only output, the server takes the voice along to the next.
    pub fn tend(&mut self) -> Result<bool, Error> {
        let sinks = Sinks::read(&mut self.0)?;
        let ours = sinks.named(CALL_OUTPUT).ok_or_else(|| Error::of_system("the virtual microphone was removed"))?;
        let streams: SinkInputInfoList = self.0.ask(Command::GetSinkInputInfoList)?;
        Ok(streams.iter().any(|stream| stream.sink_index == ours.index && is_ours(&stream.props)))
    }

    pub fn clear_leftovers(_: &Path) -> Result<(), Error> {
        Connection::open(VISITOR)?.map_or(Ok(()), |mut server| clear(&mut server))
    }
}

impl Drop for Cable {
    fn drop(&mut self) {
        let _ = remove(&mut self.0);
    }
}

/// Removes the virtual microphone of a booth that has died.
pub(super) fn clear(server: &mut Connection) -> Result<(), Error> {
    if callers(server)? == 0 { remove(server) } else { Ok(()) }
}

fn callers(server: &mut Connection) -> Result<usize, Error> {
    let clients: ClientInfoList = server.ask(Command::GetClientInfoList)?;
    Ok(clients.iter().filter(|client| client.name.as_c_str() == CALLER).count())
}

fn remove(server: &mut Connection) -> Result<(), Error> {
    Ok(sink::unload(server, &[format!("sink_name={CALL_OUTPUT}"), format!("source_name={SOURCE}")])?)
}

/// A real microphone, which is being recorded.
pub struct Microphone {
    server: Connection,
    id: String,
    pub name: String,
    recorder: Recorder,
}

impl Microphone {
    pub fn open(wanted: Option<&str>, feed: &Feed) -> Result<Option<Self>, Error> {
        let mut server = connect(VISITOR)?;
        let Some(source) = choose(&mut server, wanted, "")? else { return Ok(None) };
        let recorder = Recorder::start(connect(VISITOR)?, &id_of(&source), feed)?;
        Ok(Some(Self { server, id: id_of(&source), name: name_of(&source), recorder }))
    }

    /// Whether it still runs, and is still the one to use.
    pub fn tend(&mut self, wanted: Option<&str>) -> Result<bool, Error> {
        let chosen = choose(&mut self.server, wanted, &self.id)?;
        Ok(chosen.is_some_and(|source| id_of(&source) == self.id) && !self.recorder.has_ended())
    }
}

/// Never a monitor or our own, which carry booth's voices and the other side's. The user may well make ours the default.
fn choose(server: &mut Connection, wanted: Option<&str>, present: &str) -> Result<Option<SourceInfo>, Error> {
    let default = server.ask::<ServerInfo>(Command::GetServerInfo)?.default_source_name;
    let sources: SourceInfoList = server.ask(Command::GetSourceInfoList)?;
    let answers = |source: &SourceInfo| {
        wanted.is_none_or(|wanted| {
            id_of(source) == wanted || name_of(source).to_lowercase().contains(&wanted.to_lowercase())
        })
    };
    let real = sources.into_iter().filter(|source| source.monitor_of_sink_index.is_none() && id_of(source) != SOURCE);
    Ok(real.filter(answers).min_by_key(|source| (Some(&source.name) != default.as_ref(), id_of(source) != present)))
}

fn id_of(source: &SourceInfo) -> String {
    source.name.to_string_lossy().into_owned()
}

fn name_of(source: &SourceInfo) -> String {
    source.description.as_ref().unwrap_or(&source.name).to_string_lossy().into_owned()
}
