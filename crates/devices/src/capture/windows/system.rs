//! The loopback and the ducking together.

use std::path::{Path, PathBuf};

use super::ducking::{self, Ducking};
use super::loopback::Loopback;
use super::mixer::{Session, open_com, sessions};
use crate::capture::{Capture, DUCKED, Error, Feed, Original, Settings, Status};

/// What stands in for muting: 20 dB down.
const NEARLY_MUTED: f32 = 0.1;

/// The capture on Windows.
pub struct System {
    loopback: Loopback,
    ducking: Option<Ducking<Session>>,
    original: Original,
    state_folder: PathBuf,
}

impl Capture for System {
    const PLAYBACK_FIRST: bool = false;
    const OUTLIVES_US: bool = true;

    fn open(settings: &Settings, feed: Feed) -> Result<Self, Error> {
        open_com();
        let Settings { original, state_folder } = settings.clone();
        Ok(Self { ducking: duck(original, &state_folder)?, loopback: Loopback::start(feed)?, original, state_folder })
    }

    fn tend(&mut self, original: Original) -> Result<Status, Error> {
        if std::mem::replace(&mut self.original, original) != original {
            self.restore();
            self.ducking = duck(original, &self.state_folder)?;
        }
        self.loopback.check()?;
        if let Some(ducking) = &mut self.ducking {
            self.loopback.set_gain(ducking.lower(sessions()?)?);
        }
        Ok(Status { ducked_instead: self.original == Original::Mute, ..Status::default() })
    }

    fn clear_leftovers(state_folder: &Path) -> Result<(), Error> {
        open_com();
        ducking::clear_leftovers(state_folder, sessions)
    }
}

impl System {
    fn restore(&mut self) {
        self.loopback.set_gain(1.0);
        if let Some(mut ducking) = self.ducking.take() {
            // What fails here is still in the notes, for `clear_leftovers`.
            let _ = ducking.restore(&sessions().unwrap_or_default());
        }
    }
}

impl Drop for System {
    fn drop(&mut self) {
        self.restore();
    }
}

fn duck(original: Original, state_folder: &Path) -> Result<Option<Ducking<Session>>, Error> {
    let level = match original {
        Original::Mute => Some(NEARLY_MUTED),
        Original::Duck => Some(DUCKED),
        Original::Keep => None,
    };
    level.map(|level| Ducking::new(state_folder, level)).transpose()
}
