//! The computer's sound as a session's source. booth then plays the voice itself, as only that can be kept out of it.

use std::collections::VecDeque;
use std::time::Duration;

use booth_protocol::wire::{Event, SkipReason, Source};
use booth_protocol::{BLOCK, Samples, SoundAction, SoundEvent, Time};

use super::{Action, Interpreter};
use crate::input_watch::InputWatch;
use crate::notices::Raised;
use crate::speech::Phrase;

/// A player that has not reported a phrase's end this long after it was due is stuck.
const PLAYER_PATIENCE: Duration = Duration::from_secs(5);
/// `capture_overrun` ends this long after the last loss.
const LOSS_SHOWN_FOR: Duration = Duration::from_secs(5);

/// What is known of the capture and the player while they are open.
#[derive(Debug, Default)]
pub(super) struct Sound {
    pub notices: Raised,
    pub lossy_until: Time,
    /// What the player has been given and has not finished, in order.
    cues: VecDeque<Cue>,
    next_id: u64,
    /// When the first cue began, or else when it became the first.
    since: Time,
    open: bool,
}

#[derive(Debug)]
struct Cue {
    id: u64,
    phrase: Phrase,
    ms: u64,
    begun: bool,
}

impl Sound {
    pub fn is_playing(&self) -> bool {
        !self.cues.is_empty()
    }

    pub fn deadlines(&self) -> [Option<Time>; 2] {
        [self.overdue_at(), Some(self.lossy_until)]
    }

    fn overdue_at(&self) -> Option<Time> {
        self.cues.front().map(|cue| self.since + Duration::from_millis(cue.ms) + PLAYER_PATIENCE)
    }

    fn take(&mut self, now: Time, id: u64) -> Option<Cue> {
        let index = self.cues.iter().position(|cue| cue.id == id)?;
        if index == 0 {
            self.since = now;
        }
        self.cues.remove(index)
    }
}

impl Interpreter {
    /// There is news of the computer's sound.
    pub fn handle_sound(&mut self, now: Time, event: SoundEvent) {
        self.now = now;
        // Some is always on its way when the source changes.
        if self.sound.open {
            self.take_sound(event);
        }
        self.advance();
    }

    fn take_sound(&mut self, event: SoundEvent) {
        match event {
            SoundEvent::Audio(pcm) => self.take_capture(&pcm),
            SoundEvent::Padding(length) => {
                // A computer that wakes from sleep has hours of this, which would only be dropped.
                let length = length.min(BLOCK + BLOCK);
                self.sound_counts.gaps += length;
                self.take_capture(&vec![0; length.0 as usize]);
            }
            SoundEvent::Lost(length) if self.session.as_ref().is_some_and(|session| !session.stopping) => {
                self.feed.lose(length);
                self.sound_counts.lost += length;
                self.sound.lossy_until = self.now + LOSS_SHOWN_FOR;
            }
            SoundEvent::Lost(_) => {}
            SoundEvent::Began(id) => self.begin_cue(id),
            SoundEvent::Ended(id) => {
                let played = self.sound.take(self.now, id).map(|cue| Event::Played { turns: cue.phrase.turns });
                self.tell_speaker(played);
            }
            SoundEvent::Unplayed(id) => {
                let cue = self.sound.take(self.now, id);
                self.give_up_cues(cue);
            }
            SoundEvent::Notice { code, message } => {
                let active = message.is_some();
                self.sound.notices.set(code.to_owned(), message.unwrap_or_default(), active);
            }
        }
    }

    fn take_capture(&mut self, pcm: &[i16]) {
        match &mut self.session {
            Some(session) if !session.stopping => {
                self.feed.accept_samples(pcm);
                session.input.handle_audio(self.now, pcm);
            }
            _ => self.feed.totals.rejected_bytes += size_of_val(pcm) as u64,
        }
    }

    fn begin_cue(&mut self, id: u64) {
        let Some(cue) = self.sound.cues.iter_mut().find(|cue| cue.id == id) else { return };
        let Phrase { turns, text, start_ms, .. } = cue.phrase.clone();
        let playing = Event::Playing { turns, text, ms: cue.ms, start_ms };
        (cue.begun, self.sound.since) = (true, self.now);
        self.correct_backlog();
        self.tell_speaker([playing]);
    }

    /// The playback gate goes by what the player reports, where there is one, and not by reckoning.
    fn correct_backlog(&mut self) {
        let left = Duration::from_millis(self.sound.cues.iter().map(|cue| cue.ms).sum());
        self.voice.queue.correct_playback(self.sound.since + left);
    }

    fn give_up_cues(&mut self, cues: impl IntoIterator<Item = Cue>) {
        for Cue { phrase: Phrase { turns, text, .. }, .. } in cues {
            self.counts.skipped_phrases += 1;
            self.tell_speaker([Event::Skipped { turns, text, reason: SkipReason::Failed }]);
            self.correct_backlog();
        }
    }

    pub(super) fn set_source(&mut self, source: Source) {
        let Some(session) = &mut self.session else { return };
        if std::mem::replace(&mut session.source, source) != source {
            session.input = InputWatch::new(self.now);
        }
        self.tell_speaker([Event::Source { source }]);
    }

    pub(super) fn captures_system(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.source == Source::System)
    }

    /// Keeps the sound open exactly while a session uses it, and gives up on a player that is stuck.
    pub(super) fn drive_sound(&mut self) {
        let wanted = self.captures_system();
        let stuck = self.sound.overdue_at().is_some_and(|due| self.now >= due);
        if stuck || wanted != self.sound.open {
            let cues = std::mem::take(&mut self.sound.cues);
            self.give_up_cues(cues);
            self.voice.queue.correct_playback(self.now);
        }
        if wanted != self.sound.open {
            self.sound = Sound { open: wanted, next_id: self.sound.next_id, ..Sound::default() };
            self.actions.push_back(Action::Sound(if wanted { SoundAction::Open } else { SoundAction::Close }));
        } else if stuck {
            self.actions.push_back(Action::Sound(SoundAction::Interrupt));
        }
    }

    pub(super) fn play(&mut self, phrase: Phrase, ms: u64, wav: Vec<u8>) {
        let sound = &mut self.sound;
        if sound.cues.is_empty() {
            sound.since = self.now;
        }
        sound.next_id += 1;
        sound.cues.push_back(Cue { id: sound.next_id, phrase, ms, begun: false });
        self.actions.push_back(Action::Sound(SoundAction::Play { id: sound.next_id, wav }));
    }

    /// Takes `phrase` back from the player, if it has it. False if it has begun, and so will be heard after all.
    pub(super) fn withdraw(&mut self, phrase: &Phrase) -> bool {
        let Some(&Cue { id, begun, .. }) = self.sound.cues.iter().find(|cue| cue.phrase == *phrase) else {
            return true;
        };
        if !begun {
            self.sound.take(self.now, id);
            self.actions.push_back(Action::Sound(SoundAction::Skip { id }));
        }
        !begun
    }

    pub(super) fn silence_player(&mut self) {
        if self.sound.open {
            self.sound.cues.clear();
            self.actions.push_back(Action::Sound(SoundAction::Interrupt));
        }
    }
}

/// In samples, as they come in pieces too small for milliseconds.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct SoundCounts {
    pub lost: Samples,
    pub gaps: Samples,
}
