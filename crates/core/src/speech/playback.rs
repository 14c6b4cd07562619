//! What the listener has still to hear, reckoned from the lengths of the phrases sent. They play back to back.

use std::collections::VecDeque;
use std::time::Duration;

use booth_protocol::Time;

use super::Phrase;

/// The voice keeps its own pace up to this backlog, and reaches its fastest at the next.
const RELAXED: Duration = Duration::from_secs(1);
const HURRIED: Duration = Duration::from_secs(4);
/// Beyond this, speech is tiring to follow.
const FASTEST: f32 = 1.3;

#[derive(Debug, Default)]
pub(crate) struct Playback {
    /// Each with the time at which it begins.
    queued: VecDeque<(Time, Phrase)>,
    end: Time,
}

impl Playback {
    /// `phrase` plays at `now`, or when the one before has ended.
    pub fn push(&mut self, now: Time, phrase: Phrase, length: Duration) {
        let start = self.end.max(now);
        self.end = start + length;
        self.queued.push_back((start, phrase));
        self.queued.retain(|&(start, _)| start > now);
    }

    /// Moves all that is queued, so that it ends at `end`.
    pub fn correct(&mut self, end: Time) {
        for (start, _) in &mut self.queued {
            *start = Time(end.0.saturating_sub(self.end - *start));
        }
        self.end = end;
    }

    pub fn backlog(&self, now: Time) -> Duration {
        self.end - now
    }

    /// How many phrases had not begun at the last push.
    pub fn queued(&self) -> usize {
        self.queued.len()
    }

    /// Takes out all that have not begun, except the newest.
    pub fn skip_to_newest(&mut self) -> Vec<Phrase> {
        let Some((was_to_start, newest)) = self.queued.pop_back() else { return Vec::new() };
        let start = self.queued.front().map_or(was_to_start, |&(start, _)| start);
        self.end = start + (self.end - was_to_start);
        std::mem::replace(&mut self.queued, [(start, newest)].into()).into_iter().map(|(_, phrase)| phrase).collect()
    }
}

/// How fast to say a phrase that has `backlog` in front of it.
pub(crate) fn speed(backlog: Duration) -> f32 {
    let urgency = backlog.saturating_sub(RELAXED).div_duration_f32(HURRIED - RELAXED);
    1.0 + (FASTEST - 1.0) * urgency.min(1.0)
}
