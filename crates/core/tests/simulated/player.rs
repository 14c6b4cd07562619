//! A scripted player for the computer's sound.

use std::collections::VecDeque;
use std::time::Duration;

use booth_protocol::{SoundAction, SoundEvent, Time};

#[derive(Default)]
pub struct Player {
    /// How long it takes over each phrase, whatever the phrase's own length.
    pub phrase_ms: u64,
    /// It takes phrases and reports nothing.
    pub stuck: bool,
    /// There is no device.
    pub absent: bool,
    pub open: bool,
    pub passes_original: bool,
    pub skipped: usize,

    queue: VecDeque<u64>,
    sounding: Option<(u64, Time)>,
    outbox: VecDeque<SoundEvent>,
}

impl Player {
    pub fn act(&mut self, action: SoundAction) {
        assert_eq!(self.open, action != SoundAction::Open, "{action:?}");
        self.open = action != SoundAction::Close;
        match action {
            SoundAction::Route(_) => {}
            SoundAction::Play { id, .. } if self.absent => self.outbox.push_back(SoundEvent::Unplayed(id)),
            SoundAction::Play { id, .. } => self.queue.push_back(id),
            SoundAction::PassOriginal(passes) => self.passes_original = passes,
            SoundAction::Skip { id } => {
                self.skipped += 1;
                self.queue.retain(|&queued| queued != id);
            }
            SoundAction::Open | SoundAction::Close | SoundAction::Interrupt => {
                (self.queue, self.sounding) = Default::default();
            }
        }
    }

    pub fn is_silent(&self) -> bool {
        self.sounding.is_none() && self.queue.is_empty()
    }

    pub fn deadline(&self) -> Option<Time> {
        self.sounding.filter(|_| !self.stuck).map(|(_, end)| end)
    }

    pub fn poll(&mut self, now: Time) -> Option<SoundEvent> {
        if self.stuck || !self.outbox.is_empty() {
            return self.outbox.pop_front();
        }
        if let Some((id, _)) = self.sounding.take_if(|(_, end)| *end <= now) {
            return Some(SoundEvent::Ended(id));
        }
        let id = self.queue.pop_front_if(|_| self.sounding.is_none())?;
        self.sounding = Some((id, now + Duration::from_millis(self.phrase_ms)));
        Some(SoundEvent::Began(id))
    }
}
