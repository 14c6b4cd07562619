//! The computer's sound as a session's source, and the speakers for its voice.

use std::ffi::OsString;
use std::path::PathBuf;

pub use booth_capture::Original;
use booth_core::{SoundAction, SoundEvent};
use tokio::sync::mpsc::Sender;

/// How to capture and where to play.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// What the user hears of the original.
    pub original: Original,
    /// A program and its arguments, whose output takes the place of the system's capture.
    pub capture_cmd: Option<Vec<OsString>>,
    /// The id of the voice's output, or a part of its name.
    pub output_device: Option<String>,
    /// Where changes to the user's sound are noted, so that they can be undone after a kill.
    pub state_folder: PathBuf,
}

/// The capture and the player.
pub struct SystemSound;

impl SystemSound {
    /// Touches nothing until [`SoundAction::Open`].
    pub fn new(_options: Options, _events: Sender<SoundEvent>) -> Self {
        Self
    }

    /// Never blocks.
    pub fn act(&mut self, _action: SoundAction) {}

    /// Blocks until the user's sound is restored.
    pub fn finish(self) {}
}
