//! Passes the unsettled tail on only when it changes, and not too often.

use std::time::Duration;

use booth_protocol::Time;
use booth_protocol::wire::Event;

/// Faster than this, the tail flickers and cannot be read.
const INTERVAL: Duration = Duration::from_millis(150);

#[derive(Debug, Default)]
pub(crate) struct PartialThrottle {
    latest: (String, String),
    shown: (String, String),
    next_allowed: Time,
}

impl PartialThrottle {
    pub fn set(&mut self, src: String, tgt: String) {
        self.latest = (src, tgt);
    }

    pub fn clear(&mut self) {
        self.latest = Default::default();
    }

    pub fn poll(&mut self, now: Time) -> Option<Event> {
        self.deadline().filter(|&due| due <= now)?;
        self.shown = self.latest.clone();
        self.next_allowed = now + INTERVAL;
        let (src, tgt) = self.latest.clone();
        Some(Event::Partial { direction: Default::default(), src, tgt })
    }

    pub fn deadline(&self) -> Option<Time> {
        (self.latest != self.shown).then_some(self.next_allowed)
    }
}
