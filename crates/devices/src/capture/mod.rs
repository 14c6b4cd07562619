//! Captures everything that the computer plays except this process's own sound, and mutes or ducks the original.
//!
//! Each system's module has a type `System` that implements [`Capture`], and this module exports the one for this
//! system. All calls may block, and come from one ordinary thread, so a `System` need not be `Send`. The sound itself
//! goes from the system's audio thread through a [`Feed`].

mod feed;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod microphone;
// Their decisions are tested on every system.
#[cfg(any(target_os = "macos", test))]
mod macos;
#[cfg(any(windows, test))]
mod windows;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use booth_protocol::{Cause, Why};

pub use feed::{Drain, Feed, Format, Inlet, Piece, feed};
#[cfg(target_os = "linux")]
pub use linux::System;
#[cfg(target_os = "linux")]
pub(crate) use linux::{call::Cable, call::Microphone, cookie};
#[cfg(target_os = "macos")]
pub use macos::System;
#[cfg(not(target_os = "linux"))]
pub(crate) use microphone::{Cable, Microphone};
#[cfg(windows)]
pub use windows::System;

/// How often [`Capture::tend`] is called.
pub const TEND_EVERY: Duration = Duration::from_millis(200);
/// The amplitude of a ducked original: 14 dB down, still there but under the voice.
pub const DUCKED: f32 = 0.2;
/// On Linux, the id of the output whose sound is captured. The voice must never play there.
pub const CAPTURED_OUTPUT: &str = "booth_capture";
/// On Linux, the id of the output that feeds the virtual microphone.
pub const CALL_OUTPUT: &str = "booth_call";

/// What the user hears of the original.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Original {
    /// Nothing.
    #[default]
    Mute,
    /// A little: see [`DUCKED`].
    Duck,
    /// All of it.
    Keep,
}

/// How to capture.
#[derive(Debug, Clone)]
pub struct Settings {
    /// What the user hears of the original.
    pub original: Original,
    /// Where to note a change before making it, if the system itself keeps no note. It may not exist yet, and other
    /// running booths share it.
    pub state_folder: PathBuf,
}

/// What a running capture needs from its caller.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Status {
    /// The id of the output that the voice must use, as the default one is now captured. Playback is reopened when
    /// this changes.
    pub speakers: Option<String>,
    /// Play the captured sound through our own output at this amplitude, as the system can mute but not duck.
    pub replay: Option<f32>,
    /// Whether the original is ducked although it was to be muted.
    pub ducked_instead: bool,
}

/// Why there is no capture. The caller shows it and tries again later.
#[derive(Debug, Clone, Default, thiserror::Error)]
#[error(transparent)]
pub struct Error(pub Cause);

impl Error {
    pub(crate) fn new(why: Why, text: impl Display) -> Self {
        Self(why.worded(text))
    }

    /// A fault that only a restart of the system's sound would mend.
    pub(crate) fn of_system(text: impl Display) -> Self {
        Self::new(Why::SoundSystemFailed { said: String::new() }, text)
    }
}

/// One system's capture. Dropping it stops the capture and gives the user's sound back.
pub trait Capture: Sized {
    /// Whether playback is opened before the capture (macOS can exclude only a process that plays) or after it (on
    /// Linux, what already plays is moved into the capture).
    const PLAYBACK_FIRST: bool;
    /// Whether its changes outlive a killed process. If so, the caller keeps a second process that calls
    /// [`Capture::clear_leftovers`] once this one has gone.
    const OUTLIVES_US: bool;

    /// Starts capturing into `feed`. If that fails, the user's sound is as it was.
    fn open(settings: &Settings, feed: Feed) -> Result<Self, Error>;

    /// Follows new players and devices, and a change of `original`. It is called straight after `open` and then every
    /// [`TEND_EVERY`]. After an error the capture is dropped, and a new one is opened a little later. Silence is never
    /// an error.
    fn tend(&mut self, original: Original) -> Result<Status, Error>;

    /// Undoes what dead or suspended booths have done, and nothing of a running one's. It is also called before each
    /// `open`.
    fn clear_leftovers(state_folder: &Path) -> Result<(), Error>;
}
