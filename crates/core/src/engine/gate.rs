//! The backlog gate: live audio that has waited too long is dropped, so that the text stays near the speech.

use std::time::Duration;

use booth_protocol::{Samples, Time};

use crate::audio::Feed;

/// After a restart or a resume, the audio that piled up meanwhile is worth waiting for.
const CATCH_UP_BACKLOG: Samples = Samples::from_ms(15_000);
/// A resuming client needs a moment to send what it has held back.
const CATCH_UP_AT_LEAST: Duration = Duration::from_secs(2);
/// An engine that has kept up for this long is not too slow, and has met a hard sentence or a busy moment.
const PROVEN: Duration = Duration::from_secs(10);
/// It gets this long to recover, from when audio begins to wait for it.
const GRACE: Duration = Duration::from_secs(8);
/// `falling_behind` ends this long after the last drop, so that it does not flicker.
const BEHIND_LASTS: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub(super) struct Gate {
    /// The backlog may be longer until the engine has caught up, which it cannot have done before this time.
    catching_up: Option<Time>,
    keeping_up_since: Option<Time>,
    grace_until: Option<Time>,
    behind_until: Option<Time>,
}

impl Gate {
    pub fn allow_catching_up(&mut self, now: Time) {
        self.catching_up = Some(now + CATCH_UP_AT_LEAST);
    }

    /// `ready` says that the engine can take audio.
    pub fn enforce(&mut self, now: Time, feed: &mut Feed, max_backlog: Samples, ready: bool) {
        self.catching_up.take_if(|earliest| now >= *earliest && ready && !feed.has_waiting_audio());
        if !feed.has_waiting_audio() {
            self.keeping_up_since.get_or_insert(now);
        } else if self.keeping_up_since.take().is_some_and(|since| now >= since + PROVEN) {
            self.grace_until = Some(now + GRACE);
        }
        let lenient = self.catching_up.is_some() || !ready || self.grace_until.is_some_and(|until| now < until);
        if feed.drop_over(if lenient { max_backlog.max(CATCH_UP_BACKLOG) } else { max_backlog }) {
            self.behind_until = Some(now + BEHIND_LASTS);
        }
        // A reset or a change holds the audio up too, through no fault of the engine's speed.
        if !ready && feed.has_waiting_audio() {
            self.catching_up.get_or_insert(now);
        }
    }

    pub fn is_behind(&self, now: Time) -> bool {
        self.behind_until.is_some_and(|until| now < until)
    }

    pub fn deadline(&self) -> Option<Time> {
        self.behind_until
    }
}
