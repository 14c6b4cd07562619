//! Keeps a capture open: the system's own with its guard, or the user's program.

use std::time::{Duration, Instant};

use booth_protocol::Why;

use crate::capture::{Capture, Feed, Settings, Status, System};
use crate::guard::Guard;
use crate::program::Program;
use crate::{Error, Options, Original};

const RETRY_AFTER: Duration = Duration::from_secs(1);
/// A capture that has failed counts as mended once it has run this long, so that its notice does not flicker.
const PROVEN_AFTER: Duration = Duration::from_millis(500);

enum Source {
    System(Box<System>),
    Program(Program),
}

pub struct Capturer<'a> {
    options: &'a Options,
    /// What the user is to hear of the original just now.
    pub original: Original,
    feed: Feed,
    /// Before `guard`, so that it is dropped first.
    source: Option<Source>,
    guard: Option<Guard>,
    /// When the source was opened, or when it failed.
    since: Instant,
    /// Why there is no sound.
    pub fault: Option<Error>,
}

impl<'a> Capturer<'a> {
    /// Whether the player must be open before the first call to [`Self::tend`].
    pub const PLAYBACK_FIRST: bool = System::PLAYBACK_FIRST;

    pub fn new(options: &'a Options, feed: Feed) -> Self {
        Self {
            options,
            original: options.original,
            feed,
            source: None,
            guard: None,
            since: Instant::now(),
            fault: None,
        }
    }

    pub fn tend(&mut self) -> Status {
        if self.source.is_none() && self.fault.is_some() && self.since.elapsed() < RETRY_AFTER {
            return Status::default();
        }
        self.try_tend().unwrap_or_else(|why| {
            self.source = None;
            (self.fault, self.since) = (Some(why), Instant::now());
            Status::default()
        })
    }

    fn try_tend(&mut self) -> Result<Status, Error> {
        if System::OUTLIVES_US && self.options.capture_cmd.is_none() && self.guard.as_mut().is_none_or(Guard::has_ended)
        {
            self.guard = Some(Guard::start(self.options, System::clear_leftovers)?);
        }
        let source = match &mut self.source {
            Some(source) => source,
            source => {
                let source = source.insert(open(self.options, self.original, &self.feed)?);
                self.since = Instant::now();
                source
            }
        };
        let (status, has_finished) = match source {
            Source::System(system) => (system.tend(self.original)?, false),
            Source::Program(program) => (Status::default(), program.has_finished()?),
        };
        if has_finished {
            self.fault = Some(Error::new(
                Why::CaptureFinished,
                "the program of --capture-cmd has finished. Start again to run it again",
            ));
        } else if self.since.elapsed() >= PROVEN_AFTER {
            self.fault = None;
        }
        Ok(status)
    }
}

fn open(options: &Options, original: Original, feed: &Feed) -> Result<Source, Error> {
    if let Some(words) = &options.capture_cmd {
        return Program::start(words, feed).map(Source::Program);
    }
    System::clear_leftovers(&options.state_folder)?;
    let settings = Settings { original, state_folder: options.state_folder.clone() };
    Ok(Source::System(Box::new(System::open(&settings, feed.clone())?)))
}
