//! The link to the computer's sound. booth plays the voice itself then, as only that can be kept out of the capture.

use std::collections::VecDeque;
use std::time::Duration;

use booth_protocol::wire::Event;
use booth_protocol::{BLOCK, Notice, NoticeCode, Route, Samples, SoundAction, SoundEvent, Time};

use crate::notices::Raised;
use crate::speech::Phrase;

/// A player that has not reported a phrase's end this long after it was due is stuck.
const PLAYER_PATIENCE: Duration = Duration::from_secs(5);
/// `capture_overrun` ends this long after the last loss.
const LOSS_SHOWN_FOR: Duration = Duration::from_secs(5);

/// What the link has for the rest of the core.
pub(crate) enum Output {
    Order(SoundAction),
    Heard(Vec<i16>),
    Lost(Samples),
    /// For the speaker: a phrase has begun or ended.
    Progress(Event),
    Unplayed(Phrase),
    /// The playback gate goes by what the player reports, and not by reckoning.
    PlaysUntil(Time),
}

/// In samples, as they come in pieces too small for milliseconds.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Losses {
    pub lost: Samples,
    pub padded: Samples,
}

#[derive(Default)]
pub(crate) struct SoundLink {
    /// Those of the running session, or of the last one.
    pub losses: Losses,
    open: bool,
    /// The user hears the original in full, until the next phrase begins.
    passes_original: bool,
    raised: Raised,
    lossy_until: Time,
    /// What the player has been given and has not finished, in order.
    cues: VecDeque<Cue>,
    next_id: u64,
    /// When the first cue began, or else when it became the first.
    since: Time,
    /// Of a call's microphone.
    pub route: Route,
    outputs: Vec<Output>,
}

struct Cue {
    id: u64,
    phrase: Phrase,
    ms: u64,
    begun: bool,
}

impl SoundLink {
    pub fn is_playing(&self) -> bool {
        !self.cues.is_empty()
    }

    pub fn deadlines(&self) -> [Option<Time>; 2] {
        [self.overdue_at(), Some(self.lossy_until)]
    }

    pub fn notices(&self) -> impl Iterator<Item = Notice> {
        self.raised.iter()
    }

    pub fn has_failed(&self) -> bool {
        self.raised.has(NoticeCode::CaptureFailed)
    }

    pub fn is_lossy(&self, now: Time) -> bool {
        now < self.lossy_until
    }

    /// `wanted` says that the session still takes audio.
    pub fn handle(&mut self, now: Time, wanted: bool, event: SoundEvent) {
        match event {
            // Some is always on its way when the source changes.
            _ if !self.open => {}
            SoundEvent::Audio(pcm) => self.outputs.push(Output::Heard(pcm)),
            SoundEvent::Padding(length) => {
                // A computer that wakes from sleep has hours of this, which would only be dropped.
                let length = length.min(BLOCK + BLOCK);
                self.losses.padded += length;
                self.outputs.push(Output::Heard(vec![0; length.0 as usize]));
            }
            SoundEvent::Lost(length) if wanted => {
                self.losses.lost += length;
                self.lossy_until = now + LOSS_SHOWN_FOR;
                self.outputs.push(Output::Lost(length));
            }
            SoundEvent::Lost(_) => {}
            SoundEvent::Began(id) => self.begin_cue(now, id),
            SoundEvent::Ended(id) => {
                let played = self.take(now, id).map(|cue| Event::Played { turns: cue.phrase.turns });
                self.outputs.extend(played.map(Output::Progress));
            }
            SoundEvent::Unplayed(id) => {
                if let Some(cue) = self.take(now, id) {
                    self.outputs.extend([Output::Unplayed(cue.phrase), Output::PlaysUntil(self.plays_until())]);
                    self.fall_back();
                }
            }
            SoundEvent::Notice(notice) => self.raised.set(notice),
        }
    }

    /// Keeps the sound open exactly while it is `wanted`, and gives up on a player that is stuck.
    pub fn poll(&mut self, now: Time, wanted: bool) -> Vec<Output> {
        let stuck = self.overdue_at().is_some_and(|due| now >= due);
        if stuck || wanted != self.open {
            self.outputs.extend(self.cues.drain(..).map(|cue| Output::Unplayed(cue.phrase)));
            self.outputs.push(Output::PlaysUntil(now));
        }
        if wanted != self.open {
            (self.open, self.raised, self.lossy_until) = (wanted, Raised::default(), now);
            self.passes_original = false;
            self.order(if wanted { SoundAction::Open } else { SoundAction::Close });
            if wanted && self.route != Route::default() {
                self.order(SoundAction::Route(self.route));
            }
        } else if stuck {
            self.order(SoundAction::Interrupt);
            self.fall_back();
        }
        std::mem::take(&mut self.outputs)
    }

    pub fn set_route(&mut self, route: Route) {
        self.route = route;
        self.order(SoundAction::Route(route));
    }

    /// Something is not being spoken. Unless the voice has other things to say, the original comes back until it has.
    pub fn fall_back(&mut self) {
        if self.cues.is_empty() {
            self.pass_original(true);
        }
    }

    fn pass_original(&mut self, passes: bool) {
        if self.open && std::mem::replace(&mut self.passes_original, passes) != passes {
            self.order(SoundAction::PassOriginal(passes));
        }
    }

    pub fn play(&mut self, now: Time, phrase: Phrase, ms: u64, wav: Vec<u8>) {
        if self.cues.is_empty() {
            self.since = now;
        }
        self.next_id += 1;
        self.cues.push_back(Cue { id: self.next_id, phrase, ms, begun: false });
        self.order(SoundAction::Play { id: self.next_id, wav });
    }

    /// Takes `phrase` back from the player, if it has it. False if it has begun, and so will be heard after all.
    pub fn withdraw(&mut self, now: Time, phrase: &Phrase) -> bool {
        let Some(&Cue { id, begun, .. }) = self.cues.iter().find(|cue| cue.phrase == *phrase) else { return true };
        if !begun {
            self.take(now, id);
            self.order(SoundAction::Skip { id });
        }
        !begun
    }

    pub fn silence(&mut self) {
        if self.open {
            self.cues.clear();
            self.order(SoundAction::Interrupt);
        }
    }

    fn begin_cue(&mut self, now: Time, id: u64) {
        let Some(cue) = self.cues.iter_mut().find(|cue| cue.id == id) else { return };
        let Phrase { direction, turns, text, start_ms } = cue.phrase.clone();
        let playing = Event::Playing { direction, turns, text, ms: cue.ms, start_ms };
        (cue.begun, self.since) = (true, now);
        self.outputs.extend([Output::PlaysUntil(self.plays_until()), Output::Progress(playing)]);
        self.pass_original(false);
    }

    fn plays_until(&self) -> Time {
        self.since + Duration::from_millis(self.cues.iter().map(|cue| cue.ms).sum())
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

    fn order(&mut self, action: SoundAction) {
        self.outputs.push(Output::Order(action));
    }
}
