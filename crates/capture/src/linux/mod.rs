//! PulseAudio and PipeWire.

use std::path::Path;

use crate::{Capture, Error, Feed, Settings, Status};

/// The capture on Linux.
pub struct System;

impl Capture for System {
    const PLAYBACK_FIRST: bool = false;
    const OUTLIVES_US: bool = true;

    fn open(_: &Settings, _: Feed) -> Result<Self, Error> {
        Err(Error("this build cannot capture sound".into()))
    }

    fn tend(&mut self) -> Result<Status, Error> {
        Ok(Status::default())
    }

    fn clear_leftovers(_: &Path) -> Result<(), Error> {
        Ok(())
    }
}
