//! booth's sink: making it, making it the default, and undoing both.
//!
//! The sink carries the name of the user's speakers, so any process can undo it, and the note goes when the sink does.

use std::ffi::CStr;
use std::thread::sleep;
use std::time::{Duration, Instant};

use pulseaudio::protocol::{
    Command, LoadModuleParams, LookupReply, ModuleInfoList, ProtocolError, ServerInfo, SinkInfo, SinkInfoList,
};

use super::connection::{Connection, PATIENCE, Result, c_string, property};
use super::recorder::FORMAT;
use crate::capture::{CALL_OUTPUT, CAPTURED_OUTPUT, Original};

const LOOPBACK_MS: u32 = 60;
/// A change that has not shown after this long may be one that the connection has missed.
const DOUBT_AFTER: Duration = Duration::from_millis(250);
/// What a server shows while it has no sink. It goes as soon as ours comes.
const DUMMY: &str = "auto_null";

/// The server's sinks at one moment.
pub struct Sinks {
    all: SinkInfoList,
    default: String,
    pub on_pipewire: bool,
}

impl Sinks {
    pub fn read(server: &mut Connection) -> Result<Self> {
        let info: ServerInfo = server.ask(Command::GetServerInfo)?;
        let text = |name: Option<&CStr>| name.unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            all: server.ask(Command::GetSinkInfoList)?,
            default: text(info.default_sink_name.as_deref()),
            on_pipewire: text(info.server_name.as_deref()).contains("PipeWire"),
        })
    }

    pub fn named(&self, name: &str) -> Option<&SinkInfo> {
        self.all.iter().find(|sink| name_of(sink) == name)
    }

    pub fn ours(&self) -> Option<&SinkInfo> {
        self.named(CAPTURED_OUTPUT)
    }

    pub fn default_is_ours(&self) -> bool {
        self.default == CAPTURED_OUTPUT
    }

    /// The user's choice: the default, or what was the default before ours. It may be unplugged.
    pub fn chosen(&self) -> Option<&str> {
        let noted = self.ours().and_then(|ours| property(&ours.props, c"booth.speakers"));
        Some(self.default.as_str()).filter(|name| is_real(name) && self.named(name).is_some()).or(noted)
    }

    /// Where the user listens: on their choice, or while that is away on any sink.
    pub fn speakers(&self) -> Option<&SinkInfo> {
        let any = || self.all.iter().find(|sink| is_real(&name_of(sink)));
        self.chosen().and_then(|name| self.named(name)).or_else(any)
    }
}

fn is_real(name: &str) -> bool {
    ![CAPTURED_OUTPUT, CALL_OUTPUT, DUMMY].contains(&name)
}

pub fn name_of(sink: &SinkInfo) -> String {
    sink.name.to_string_lossy().into_owned()
}

/// Makes the sink, and notes on it the choice that the user had made in `sinks`.
pub fn create(server: &mut Connection, sinks: &Sinks) -> Result<()> {
    let speakers = sinks.chosen().map(|name| format!(" booth.speakers='{}'", quotable(name))).unwrap_or_default();
    // A sink that may rewind gives nothing for its first two seconds. PipeWire has no such thing.
    let rewinds = if sinks.on_pipewire { "" } else { "norewinds=1" };
    // The sink's volume is for the volume keys, and must not scale the capture.
    let unscaled = if sinks.on_pipewire { " monitor.channel-volumes=false" } else { "" };
    let arguments = format!(
        "sink_name={CAPTURED_OUTPUT} format=float32le rate={} channels={} {rewinds} \
         sink_properties=\"device.description=booth{unscaled}{speakers}\"",
        FORMAT.rate, FORMAT.channels
    );
    load(server, c"module-null-sink", &arguments)?;
    wait_until(server, |sinks| sinks.ours().is_some())
}

/// Plays the sink's sound on the speakers too. Gives the index of the module that does.
pub fn pass_on(server: &mut Connection, speakers: &SinkInfo, original: Original) -> Result<u32> {
    // The server remembers a volume by these ids. Without them, every later loopback of the user's would be ducked.
    let arguments = format!(
        "source={CAPTURED_OUTPUT}.monitor sink=\"{}\" latency_msec={LOOPBACK_MS} source_dont_move=true \
         sink_dont_move=true sink_input_properties=\"application.id=booth.{original:?} \
         module-stream-restore.id=booth.{original:?}\"",
        quotable(&name_of(speakers))
    );
    load(server, c"module-loopback", &arguments)
}

pub fn make_default(server: &mut Connection, name: &str) -> Result<()> {
    server.tell(Command::SetDefaultSink(c_string(name)))?;
    wait_until(server, |sinks| sinks.default == name)
}

/// Gives the default back, unless the user has chosen another meanwhile, and removes whatever of ours there is.
pub fn remove(server: &mut Connection) -> Result<()> {
    let sinks = Sinks::read(server)?;
    // Even if ours is not the default: booth may have died just after asking for that. The server would then forget the
    // user's choice, and fall back on any sink.
    let given_back = match sinks.chosen().filter(|name| sinks.ours().is_some() && sinks.named(name).is_some()) {
        Some(speakers) => make_default(server, speakers),
        None => Ok(()),
    };
    unload(server, &[format!("sink_name={CAPTURED_OUTPUT}"), format!("source={CAPTURED_OUTPUT}.monitor")])?;
    given_back.and(wait_until(server, |sinks| sinks.ours().is_none()))
}

/// Unloads each module that has one of `marks` among its arguments, the newest first.
pub fn unload(server: &mut Connection, marks: &[String]) -> Result<()> {
    for module in server.ask::<ModuleInfoList>(Command::GetModuleInfoList)?.into_iter().rev() {
        let arguments = module.argument.unwrap_or_default();
        if arguments.to_string_lossy().split(' ').any(|argument| marks.iter().any(|mark| mark == argument)) {
            server.attempt(Command::UnloadModule(module.index))?;
        }
    }
    Ok(())
}

pub fn load(server: &mut Connection, name: &CStr, arguments: &str) -> Result<u32> {
    let module = LoadModuleParams { name: name.into(), arguments: Some(c_string(arguments)) };
    // The answer is one index, as that to a lookup is.
    server.ask(Command::LoadModule(module)).map(|LookupReply(index)| index)
}

/// PipeWire answers first and acts afterwards.
pub fn wait_until(server: &mut Connection, holds: impl Fn(&Sinks) -> bool) -> Result<()> {
    let start = Instant::now();
    while !holds(&Sinks::read(server)?) {
        if start.elapsed() > PATIENCE {
            return Err(ProtocolError::Timeout);
        }
        if start.elapsed() > DOUBT_AFTER {
            server.renew_after(DOUBT_AFTER)?;
        }
        sleep(Duration::from_millis(10));
    }
    Ok(())
}

fn quotable(name: &str) -> String {
    name.replace(['"', '\'', '\\'], "")
}
