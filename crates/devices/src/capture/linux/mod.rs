//! PulseAudio and PipeWire: a null sink becomes the default output, and its monitor is recorded.
//!
//! That mutes the original, and a loopback to the speakers brings back as much of it as is wanted. Our voice stays out
//! by playing on the speakers.

mod connection;
mod recorder;
mod sink;
mod streams;

use std::ffi::CStr;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Mutex;

use pulseaudio::protocol::{ClientInfoList, Command, ProtocolError};

use self::connection::{Connection, is_ours};
use self::recorder::Recorder;
use self::sink::{Sinks, name_of};
use self::streams::Streams;
use crate::capture::{CAPTURED_OUTPUT, Capture, Error, Feed, Original, Settings, Status};

/// The sink is a leftover unless a client of this name is connected.
const OWNER: &CStr = c"booth capture";
const VISITOR: &CStr = c"booth";

/// The default that could not be given back, as the server had died. The next server would not know the user's choice.
static OWED: Mutex<Option<String>> = Mutex::new(None);

/// The capture on Linux.
pub struct System {
    server: Connection,
    original: Original,
    feed: Feed,
    speakers: Option<String>,
    recorder: Option<Recorder>,
    streams: Streams,
}

impl Capture for System {
    const PLAYBACK_FIRST: bool = false;
    const OUTLIVES_US: bool = true;

    fn open(settings: &Settings, feed: Feed) -> Result<Self, Error> {
        let mut server = connect(OWNER)?;
        if has_other_owner(&mut server)? {
            return Err(Error("another booth is capturing this computer's sound. Stop that one first".into()));
        }
        let (original, streams) = (settings.original, Streams::default());
        let mut system = Self { server, original, feed, speakers: None, recorder: None, streams };
        system.build()?;
        Ok(system)
    }

    fn tend(&mut self) -> Result<Status, Error> {
        let mut sinks = Sinks::read(&mut self.server)?;
        let speakers = sinks.speakers().map(name_of);
        // Without speakers ours is the last sink, and making it anew would cut off the programs that play on it.
        self.speakers.take_if(|_| speakers.is_none());
        // The user has chosen another output, or one has been plugged in or pulled out.
        if !sinks.default_is_ours() || speakers != self.speakers {
            self.build()?;
            sinks = Sinks::read(&mut self.server)?;
        }
        let Some(ours) = sinks.ours().filter(|_| !self.recorder.as_ref().is_none_or(Recorder::has_ended)) else {
            return Err(Error("the sound server ended booth's recording".into()));
        };
        sink::hold_volume(&mut self.server, ours)?;
        if let Some(speakers) = sinks.speakers() {
            self.streams.tend(&mut self.server, ours, speakers)?;
        }
        Ok(Status { speakers: self.speakers.clone(), ..Status::default() })
    }

    fn clear_leftovers(_: &Path) -> Result<(), Error> {
        let Some(mut server) = Connection::open(VISITOR)? else { return Ok(()) };
        if has_other_owner(&mut server)? {
            return Ok(());
        }
        sink::remove(&mut server)?;
        if let Some(speakers) = OWED.lock().ok().and_then(|mut owed| owed.take())
            && Sinks::read(&mut server)?.named(&speakers).is_some()
        {
            sink::make_default(&mut server, &speakers)?;
        }
        Ok(())
    }
}

impl System {
    fn build(&mut self) -> Result<(), Error> {
        self.recorder = None;
        // Before the old sink goes, as its note outlasts headphones that drop out for a moment.
        let sinks = Sinks::read(&mut self.server)?;
        sink::remove(&mut self.server)?;
        self.streams = Streams::note(&mut self.server)?;
        self.speakers = sinks.speakers().map(name_of);
        sink::create(&mut self.server, &sinks)?;
        // All is ready before the programs are moved, so that none of their sound is missed.
        self.recorder = Some(Recorder::start(connect(VISITOR)?, &self.feed)?);
        if let Some(speakers) = sinks.speakers().filter(|_| self.original != Original::Mute) {
            let loopback = sink::pass_on(&mut self.server, speakers, self.original)?;
            self.streams.to_duck = (self.original == Original::Duck).then_some(loopback);
        }
        Ok(sink::make_default(&mut self.server, CAPTURED_OUTPUT)?)
    }
}

impl Drop for System {
    fn drop(&mut self) {
        self.recorder = None;
        if sink::remove(&mut self.server).is_err()
            && let Ok(mut owed) = OWED.lock()
        {
            *owed = self.speakers.take();
        }
    }
}

fn connect(name: &CStr) -> Result<Connection, Error> {
    let missing = "no sound server is running. Start PulseAudio or pipewire-pulse, or use --capture-cmd";
    Connection::open(name)?.ok_or_else(|| Error(missing.into()))
}

fn has_other_owner(server: &mut Connection) -> Result<bool, Error> {
    let clients: ClientInfoList = server.ask(Command::GetClientInfoList)?;
    Ok(clients.iter().any(|client| client.name.as_c_str() == OWNER && !is_ours(&client.props)))
}

impl From<ProtocolError> for Error {
    fn from(error: ProtocolError) -> Self {
        let what = match error {
            ProtocolError::ServerError(why) => {
                return Self(format!(
                    "the sound server refused booth ({why:?}). It must let this user load module-null-sink and \
                     module-loopback. Otherwise use --capture-cmd"
                ));
            }
            ProtocolError::Io(error) if error.kind() == ErrorKind::WouldBlock => "does not answer".into(),
            ProtocolError::Timeout => "does not do what it is asked".into(),
            ProtocolError::Io(error) if error.kind() != ErrorKind::PermissionDenied => "has gone".into(),
            error => format!("cannot be used ({error})"),
        };
        Self(format!("the sound server {what}. If that lasts, restart PulseAudio or PipeWire"))
    }
}
