//! One speaker's session: who holds it, and what it has told them.

use std::collections::VecDeque;
use std::time::Duration;

use booth_protocol::wire::{Event, Source, Start};
use booth_protocol::{Condition, Time};

use crate::audio::DumpClock;
use crate::floor::Applicant;
use crate::input_watch::InputWatch;
use crate::notices::Notices;
use crate::text::Numbers;
use crate::{ClientId, Pace, Settings};

/// How long a session waits for its speaker to come back.
const RESUME_WITHIN: Duration = Duration::from_secs(30);
/// Turns, segments and gaps kept for a speaker who comes back: minutes of speech.
const KEPT_TEXTS: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Link {
    Connected(ClientId),
    Lost {
        until: Time,
        /// The first of each that was certainly not delivered.
        unsent: Numbers,
    },
}

/// A setting that changes in order with the audio, though text comes some time after its audio.
#[derive(Debug, Default)]
pub(crate) struct Switch {
    /// Each position in the audio at which it was set, the latest first.
    changes: VecDeque<(u64, bool)>,
}

impl Switch {
    const REMEMBERED: usize = 32;

    pub fn set(&mut self, from_ms: u64, on: bool) {
        self.changes.push_front((from_ms, on));
        self.changes.truncate(Self::REMEMBERED);
    }

    pub fn is_on(&self) -> bool {
        self.was_on_before(u64::MAX)
    }

    pub fn was_on_before(&self, ms: u64) -> bool {
        self.changes.iter().find(|&&(from_ms, _)| from_ms < ms.max(1)).is_some_and(|&(_, on)| on)
    }
}

#[derive(Debug)]
pub(crate) struct Session {
    pub id: String,
    link: Link,
    /// As last asked for. The engine has them once the audio before the request is through.
    pub settings: Settings,
    pub pace: Pace,
    pub has_glossary: bool,
    pub source: Source,
    pub tts: Switch,
    /// The last turn for which the speaker had the voice on.
    pub last_voiced_turn: Option<u64>,
    /// The speaker has interrupted the voice up to this turn, though listeners may still want it.
    pub interrupted_turn: Option<u64>,
    pub stopping: bool,
    pub device: Option<String>,
    pub input: InputWatch,
    pub notices: Notices,
    pub dump: DumpClock,
    pub dump_fault: Option<Condition>,
    /// Of its `start`.
    pub unknown_fields: Vec<String>,
    recent: VecDeque<Event>,
}

impl Session {
    pub fn new(now: Time, id: String, applicant: &Applicant) -> Self {
        let mut tts = Switch::default();
        tts.set(0, applicant.tts);
        Self {
            id,
            link: Link::Connected(applicant.client),
            settings: applicant.settings,
            pace: applicant.pace,
            has_glossary: !applicant.glossary.terms().is_empty(),
            source: applicant.source,
            tts,
            last_voiced_turn: None,
            interrupted_turn: None,
            stopping: false,
            device: applicant.device.clone(),
            input: InputWatch::new(now),
            notices: Notices::default(),
            dump: DumpClock::default(),
            dump_fault: None,
            unknown_fields: applicant.unknown_fields.clone(),
            recent: VecDeque::new(),
        }
    }

    pub fn client(&self) -> Option<ClientId> {
        match self.link {
            Link::Connected(client) => Some(client),
            Link::Lost { .. } => None,
        }
    }

    /// Whether audio should be arriving.
    pub fn is_listening(&self) -> bool {
        !self.stopping && self.client().is_some()
    }

    /// Whether its speaker has been away for too long.
    pub fn is_forsaken(&self, now: Time) -> bool {
        matches!(self.link, Link::Lost { until, .. } if now >= until)
    }

    pub fn deadline(&self) -> Time {
        match self.link {
            Link::Connected(_) => self.input.stalls_at(),
            Link::Lost { until, .. } => until,
        }
    }

    pub fn set_source(&mut self, now: Time, source: Source) {
        if std::mem::replace(&mut self.source, source) != source {
            self.input = InputWatch::new(now);
        }
    }

    /// `unsent` numbers the text that has yet to be made.
    pub fn lose_link(&mut self, now: Time, unsent: Numbers) {
        self.link = Link::Lost { until: now + RESUME_WITHIN, unsent };
    }

    /// Keeps `event` if a speaker who missed it would want it later.
    pub fn remember(&mut self, event: &Event) {
        if matches!(event, Event::Turn(_) | Event::Segment(_) | Event::Gap(_)) {
            if self.recent.len() == KEPT_TEXTS {
                self.recent.pop_front();
            }
            self.recent.push_back(event.clone());
        }
    }

    /// The turns, segments and gaps of at most `count` whole sentences, and of the open one.
    pub fn last_sentences(&self, count: usize) -> impl Iterator<Item = &Event> {
        let ends = self.recent.iter().enumerate().filter(|(_, event)| matches!(event, Event::Segment(_)));
        let after_ends = || ends.clone().map(|(index, _)| index + 1);
        let first_is_cut = self.recent.len() == KEPT_TEXTS;
        let start = after_ends().nth_back(count).or(after_ends().next().filter(|_| first_is_cut));
        self.recent.iter().skip(start.unwrap_or(0))
    }

    /// All the text that is kept, for a listener who has been away. A segment says all that its turns do.
    pub fn all_sentences(&self) -> impl Iterator<Item = &Event> {
        let open_from = self.recent.iter().rposition(|event| matches!(event, Event::Segment(_))).unwrap_or(0);
        let needed = move |&(at, event): &(usize, &Event)| at >= open_from || !matches!(event, Event::Turn(_));
        self.recent.iter().enumerate().filter(needed).map(|(_, event)| event)
    }

    /// Hands the session to `client`, and returns what they have missed.
    pub fn resume(&mut self, now: Time, client: ClientId, start: &Start, next: Numbers) -> Vec<Event> {
        let Numbers { turn, segment, gap } = match std::mem::replace(&mut self.link, Link::Connected(client)) {
            Link::Connected(_) => next,
            Link::Lost { unsent, .. } => unsent,
        };
        self.input.resume(now);
        if !start.unknown.is_empty() {
            self.unknown_fields.clone_from(&start.unknown);
        }
        let missed = self.recent.iter().filter(|event| match event {
            Event::Turn(missed) => missed.i >= start.next_turn.unwrap_or(turn),
            Event::Segment(missed) => missed.id >= start.next_segment.unwrap_or(segment),
            Event::Gap(missed) => missed.id >= start.next_gap.unwrap_or(gap),
            _ => false,
        });
        missed.cloned().chain(self.notices.repeat()).collect()
    }
}
