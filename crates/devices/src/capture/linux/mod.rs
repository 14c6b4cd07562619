//! PulseAudio and PipeWire: a null sink becomes the default output, and its monitor is recorded.
//!
//! That mutes the original, and a loopback to the speakers brings back as much of it as is wanted. Our voice stays out
//! by playing on the speakers.

pub mod call;
mod connection;
pub mod cookie;
mod recorder;
mod sink;
mod streams;
mod volume;

use std::ffi::CStr;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use booth_protocol::Why;
use pulseaudio::protocol::{ClientInfo, ClientInfoList, Command, ProtocolError};

use self::connection::{Connection, is_ours, property};
use self::recorder::Recorder;
use self::sink::{Sinks, name_of};
use self::streams::Streams;
use self::volume::VolumeKeys;
use crate::capture::{CAPTURED_OUTPUT, Capture, Error, Feed, Original, Settings, Status};

/// The sink is a leftover unless a client of this name is connected.
const OWNER: &CStr = c"booth capture";
const VISITOR: &CStr = c"booth";
/// How long a new default that PipeWire has not told of may go unseen.
const RENEW_EVERY: Duration = Duration::from_secs(2);

/// The default that could not be given back, as the server had died. The next server would not know the user's choice.
static OWED: Mutex<Option<String>> = Mutex::new(None);

/// The capture on Linux.
pub struct System {
    server: Connection,
    original: Original,
    feed: Feed,
    speakers: Option<String>,
    recorder: Option<Recorder>,
    /// The module that plays the original on the speakers.
    loopback: Option<u32>,
    streams: Streams,
    volume_keys: VolumeKeys,
    /// Only kept open, under the name [`OWNER`].
    _claim: Connection,
}

impl Capture for System {
    const PLAYBACK_FIRST: bool = false;
    const OUTLIVES_US: bool = true;

    fn open(settings: &Settings, feed: Feed) -> Result<Self, Error> {
        let (_claim, mut server) = (connect(OWNER)?, connect(VISITOR)?);
        if !other_owners(&mut server)?.is_empty() {
            return Err(Error::new(
                Why::OtherBooth,
                "another booth is capturing this computer's sound. Stop that one first",
            ));
        }
        let (original, streams, volume_keys) = (settings.original, Streams::default(), VolumeKeys::default());
        let mut system = Self {
            server,
            original,
            feed,
            speakers: None,
            recorder: None,
            loopback: None,
            streams,
            volume_keys,
            _claim,
        };
        system.build()?;
        Ok(system)
    }

    fn tend(&mut self, original: Original) -> Result<Status, Error> {
        let mut sinks = Sinks::read(&mut self.server)?;
        let has_changed = std::mem::replace(&mut self.original, original) != original;
        let speakers = sinks.speakers().map(name_of);
        // Without speakers ours is the last sink, and making it anew would cut off the programs that play on it.
        self.speakers.take_if(|_| speakers.is_none());
        // The user has chosen another output, or one has been plugged in or pulled out.
        if !sinks.default_is_ours() || speakers != self.speakers {
            self.build()?;
            sinks = Sinks::read(&mut self.server)?;
        } else if has_changed {
            self.pass_on(&sinks)?;
        }
        let Some(ours) = sinks.ours().filter(|_| !self.recorder.as_ref().is_none_or(Recorder::has_ended)) else {
            return Err(Error::of_system("the sound server ended booth's recording"));
        };
        self.volume_keys.tend(&mut self.server, &sinks, ours)?;
        if let Some(speakers) = sinks.speakers() {
            self.streams.tend(&mut self.server, ours, speakers)?;
        }
        self.streams.return_recorders(&mut self.server, &sinks, ours)?;
        if sinks.on_pipewire {
            self.server.renew_after(RENEW_EVERY)?;
        }
        Ok(Status { speakers: self.speakers.clone(), ..Status::default() })
    }

    fn clear_leftovers(_: &Path) -> Result<(), Error> {
        let Some(mut server) = Connection::open(VISITOR)? else { return Ok(()) };
        call::clear(&mut server)?;
        if !other_owners(&mut server)?.iter().all(is_suspended) {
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
        self.loopback = None;
        self.volume_keys = VolumeKeys::default();
        self.speakers = sinks.speakers().map(name_of);
        sink::create(&mut self.server, &sinks)?;
        // All is ready before the programs are moved, so that none of their sound is missed.
        self.recorder = Some(Recorder::start(connect(VISITOR)?, &format!("{CAPTURED_OUTPUT}.monitor"), &self.feed)?);
        self.streams = Streams::note(&mut self.server)?;
        self.pass_on(&sinks)?;
        sink::make_default(&mut self.server, CAPTURED_OUTPUT)?;
        Ok(self.streams.note_latecomers(&mut self.server, sinks.speakers())?)
    }

    /// Lets through to the speakers as much of the original as is wanted now.
    fn pass_on(&mut self, sinks: &Sinks) -> Result<(), Error> {
        if let Some(module) = self.loopback.take() {
            self.server.attempt(Command::UnloadModule(module))?;
        }
        if let Some(speakers) = sinks.speakers().filter(|_| self.original != Original::Mute) {
            self.loopback = Some(sink::pass_on(&mut self.server, speakers, self.original)?);
        }
        self.streams.to_duck = self.loopback.filter(|_| self.original == Original::Duck);
        Ok(())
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

fn connect(name: &'static CStr) -> Result<Connection, Error> {
    let missing = "no sound server is running. Start PulseAudio or pipewire-pulse, or use --capture-cmd";
    Connection::open(name)?.ok_or_else(|| Error::new(Why::NoSoundServer, missing))
}

fn other_owners(server: &mut Connection) -> Result<ClientInfoList, Error> {
    let mut clients: ClientInfoList = server.ask(Command::GetClientInfoList)?;
    clients.retain(|client| client.name.as_c_str() == OWNER && !is_ours(&client.props));
    Ok(clients)
}

fn is_suspended(client: &ClientInfo) -> bool {
    let pid = property(&client.props, c"application.process.id").and_then(|pid| pid.parse().ok());
    pid.is_some_and(booth_process::is_suspended)
}

impl From<ProtocolError> for Error {
    fn from(error: ProtocolError) -> Self {
        let what = match &error {
            ProtocolError::ServerError(why) => {
                return Error::new(
                    Why::SoundServerLocked,
                    format!(
                        "the sound server refused booth ({why:?}). It must let this user load module-null-sink and \
                 module-loopback. Otherwise use --capture-cmd"
                    ),
                );
            }
            ProtocolError::Io(error) if error.kind() == ErrorKind::WouldBlock => "does not answer".into(),
            ProtocolError::Timeout => "does not do what it is asked".into(),
            ProtocolError::Io(error) if error.kind() != ErrorKind::PermissionDenied => "has gone".into(),
            error => format!("cannot be used ({error})"),
        };
        let why = Why::SoundSystemFailed { said: error.to_string() };
        Self::new(why, format!("the sound server {what}. If that lasts, restart PulseAudio or PipeWire"))
    }
}
