//! Keeps a tap that suits the machine as it is now.

use std::path::Path;
use std::time::Instant;

use booth_protocol::Why;
use objc2::rc::autoreleasepool;

use super::hardware::{self, Surroundings};
use super::plan::{Plan, Seen};
use super::reader::Reader;
use super::tap::Tap;
use crate::capture::{Capture, Error, Feed, Original, Settings, Status};

/// The capture on macOS.
pub struct System {
    /// Before `tap`, so that it is dropped first. `None` only in the middle of a rebuild.
    reader: Option<Reader>,
    tap: Tap,
    built_for: Surroundings,
    plan: Plan,
    feed: Feed,
}

impl Capture for System {
    const PLAYBACK_FIRST: bool = true;
    const OUTLIVES_US: bool = false;

    fn open(settings: &Settings, feed: Feed) -> Result<Self, Error> {
        if !objc2::available!(macos = 14.4) {
            return Err(Error::new(
                Why::OldSystem,
                "capturing the computer's sound needs macOS 14.4 or later. Use a browser tab, or --capture-cmd",
            ));
        }
        hardware::follow_changes();
        let (built_for, plan) = (Surroundings::read()?, Plan::new(settings.original));
        let tap = autoreleasepool(|_| Tap::new(built_for.us, plan.mutes()))?;
        Ok(Self { reader: Some(Reader::start(&tap, &feed)?), tap, built_for, plan, feed })
    }

    // Asking each time does what a property listener would, without another callback on another thread.
    fn tend(&mut self, original: Original) -> Result<Status, Error> {
        self.plan.original = original;
        let surroundings = Surroundings::read()?;
        let sound = self.reader.as_ref().map_or(Ok(false), Reader::take_sound)?;
        let has_its_format = self.tap.format().ok() == self.reader.as_ref().map(|reader| reader.format);
        let changed = surroundings != self.built_for || !has_its_format;
        let seen = Seen { sound, others_play: sound || surroundings.others_play(), changed };
        if self.plan.must_rebuild(seen, Instant::now()) {
            self.rebuild(surroundings)?;
        }
        Ok(Status { replay: self.plan.replay(), ..Status::default() })
    }

    fn clear_leftovers(_: &Path) -> Result<(), Error> {
        // A private tap and its device go with their process.
        Ok(())
    }
}

impl System {
    /// The old tap is read until the new one is ready, as the first rebuild comes just as someone starts to speak.
    fn rebuild(&mut self, surroundings: Surroundings) -> Result<(), Error> {
        let tap = autoreleasepool(|_| Tap::new(surroundings.us, self.plan.mutes()))?;
        self.reader = None;
        self.reader = Some(Reader::start(&tap, &self.feed)?);
        (self.tap, self.built_for) = (tap, surroundings);
        Ok(())
    }
}
