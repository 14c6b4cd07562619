//! Keeps the two devices of the user's side of a call: their microphone, and the virtual one that the others hear.
//!
//! Each is mended by itself. Were the virtual one to go with the real one, a calling program would take another.

use booth_protocol::{Cause, Why};

use crate::capture::{Cable, Feed, Microphone};
use crate::guard::Guard;
use crate::outputs::Devices;
use crate::player::Player;
use crate::playlist::SharedPlaylist;
use crate::{Error, Options};

/// What a calling program lists it as.
pub const VIRTUAL_MICROPHONE: &str = if cfg!(target_os = "linux") {
    "booth microphone"
} else if cfg!(windows) {
    "CABLE Output"
} else {
    "BlackHole"
};

/// PipeWire takes a moment to connect a new stream.
const MOST_UNFED_LOOKS: u32 = 3;

/// Which devices to use. Each is an id, or a part of a name.
#[derive(Debug, Clone, Default)]
pub struct Mouthpiece {
    /// By default, the system's.
    pub microphone: Option<String>,
    /// The output that feeds a virtual microphone. By default, booth's own or the usual driver's.
    pub cable: Option<String>,
}

impl Mouthpiece {
    /// Options whose output is the virtual microphone, and never any other.
    pub(crate) fn as_output(&self, options: &Options) -> Options {
        let output_device = self.cable.clone().or(Some(Cable::OUTPUT.to_owned()));
        Options { output_device, capture_cmd: None, ..options.clone() }
    }
}

pub(crate) struct Line<'a> {
    options: &'a Options,
    mouthpiece: &'a Mouthpiece,
    feed: Feed,
    microphone: Option<Microphone>,
    /// Before `guard`, so that it is dropped first.
    cable: Option<Cable>,
    /// Goes up whenever the voice needs a new stream, as the server has moved the last one elsewhere.
    stream: u64,
    unfed_looks: u32,
    guard: Option<Guard>,
}

impl<'a> Line<'a> {
    pub fn new(options: &'a Options, mouthpiece: &'a Mouthpiece, feed: Feed) -> Self {
        Self { options, mouthpiece, feed, microphone: None, cable: None, stream: 0, unfed_looks: 0, guard: None }
    }

    /// Gives the microphone's name.
    pub fn tend_microphone(&mut self) -> Result<String, Error> {
        let wanted = self.mouthpiece.microphone.as_deref();
        self.microphone.take_if(|microphone| !microphone.tend(wanted).unwrap_or(false));
        if self.microphone.is_none() {
            self.microphone = Microphone::open(wanted, &self.feed)?;
        }
        self.microphone.as_ref().map(|microphone| microphone.name.clone()).ok_or_else(|| {
            Error(Cause::quoted(match wanted {
                Some(name) => format!("no microphone is called {name:?}. Plug it in, or give another --input-device"),
                None => "there is no microphone. Plug one in".to_owned(),
            }))
        })
    }

    pub fn tend_output(&mut self, player: &mut Player) -> Result<(), Error> {
        let made = if self.mouthpiece.cable.is_none() { self.tend_cable() } else { Ok(()) };
        let played = player.tend(Some(&self.stream.to_string())).map(drop).map_err(Error::clone);
        made.and(played.map_err(|error| match (Cable::ADVICE, &self.mouthpiece.cable) {
            (Some(advice), None) => Error::new(
                Why::NoOutputDevice,
                format!("there is no virtual microphone: {advice}, or name one with --virtual-mic"),
            ),
            _ => error,
        }))
    }

    fn tend_cable(&mut self) -> Result<(), Error> {
        if Cable::OUTLIVES_US && self.guard.as_mut().is_none_or(Guard::has_ended) {
            self.guard = Some(Guard::start(self.options, Cable::clear_leftovers)?);
        }
        match self.cable.as_mut().map(Cable::tend) {
            Some(Ok(true)) => self.unfed_looks = 0,
            Some(Ok(false)) if self.unfed_looks < MOST_UNFED_LOOKS => self.unfed_looks += 1,
            Some(Ok(false)) => (self.stream, self.unfed_looks) = (self.stream + 1, 0),
            Some(Err(_)) | None => {
                (self.cable, self.stream) = (None, self.stream + 1);
                self.cable = Some(Cable::make()?);
            }
        }
        Ok(())
    }
}

/// Opens both for a moment, for `booth doctor`, and gives the microphone's name.
pub fn check_call(options: &Options, mouthpiece: &Mouthpiece) -> Result<String, Error> {
    let (options, mut devices) = (mouthpiece.as_output(options), Devices::default());
    let mut line = Line::new(&options, mouthpiece, crate::capture::feed().0);
    line.tend_output(&mut Player::new(&options, &mut devices, SharedPlaylist::default()))?;
    line.tend_microphone()
}
