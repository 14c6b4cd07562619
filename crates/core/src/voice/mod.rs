//! The link to the voices: it keeps a child for each language, gives them phrases, and passes their speech on.

mod speaker;

use std::time::Duration;

use booth_protocol::voice::Line;
use booth_protocol::wire::{Segment, State, Turn, VoiceStatus};
use booth_protocol::{Condition, Language, Time};

use self::speaker::Speaker;
use crate::speech::{Outcome, Phraser, SpeechQueue};
use crate::{ChildEvent, Pace, VoiceAction, VoiceId};

/// With more than this still to say, the voice will not fall silent before the next turn.
const BUSY: Duration = Duration::from_millis(1_200);
/// `voice_behind` ends this long after the last skip.
const SKIP_SHOWN_FOR: Duration = Duration::from_secs(5);

/// What the link has for the rest of the core.
pub(crate) enum Output {
    Order(VoiceId, VoiceAction),
    Done(Outcome),
}

/// What the rest of the core wants of the voice.
pub(crate) struct Demand {
    pub pace: Pace,
    /// The languages that someone has asked to hear.
    pub asked: Vec<Language>,
    /// Those to have ready until then.
    pub default: Vec<Language>,
    /// Whether speech has anywhere to go.
    pub heard: bool,
}

pub(crate) struct VoiceLink {
    speakers: [Speaker; 2],
    /// The languages that were last needed. A child for any other is only left over.
    needed: Vec<Language>,
    skipped_until: Time,
    phraser: Phraser,
    queue: SpeechQueue,
}

impl VoiceLink {
    pub fn new(pace: Pace) -> Self {
        let (needed, skipped_until, phraser) = Default::default();
        let speakers = VoiceId::ALL.map(|_| Speaker::new(pace));
        Self { speakers, needed, skipped_until, phraser, queue: SpeechQueue::new(pace.is_live()) }
    }

    pub fn deadlines(&self) -> impl Iterator<Item = Option<Time>> {
        let children = self.speakers.iter().filter(|speaker| speaker.language.is_some());
        let own = [self.phraser.deadline(), self.queue.deadline(), Some(self.skipped_until)];
        children.map(|speaker| speaker.process.deadline()).chain(own)
    }

    /// How many phrases have yet to be passed on.
    pub fn waiting(&self) -> usize {
        self.queue.len()
    }

    /// Of two voices, it is that of one that has something to tell.
    pub fn status(&self) -> Option<VoiceStatus> {
        self.in_use().filter_map(Speaker::status).reduce(|one, other| {
            match [&one, &other].map(|voice| voice.state == State::Ready && voice.message.is_none()) {
                [true, true] => VoiceStatus { name: format!("{} + {}", one.name, other.name), ..one },
                [true, false] => other,
                [false, _] => one,
            }
        })
    }

    /// Why the voice is missing something, if it is. Only one that is `wanted` can be down.
    pub fn condition(&self, now: Time, wanted: bool) -> Option<Condition> {
        let has_skipped = now < self.skipped_until;
        let down = self.in_use().find_map(|speaker| speaker.trouble(has_skipped));
        down.filter(|_| wanted).or(has_skipped.then_some(Condition::VoiceBehind))
    }

    pub fn lesser(&self) -> Option<Condition> {
        self.in_use().find_map(Speaker::lesser)
    }

    fn in_use(&self) -> impl Iterator<Item = &Speaker> {
        let places = self.speakers.iter().zip(self.places());
        places.filter(|(_, place)| place.is_some_and(|it| self.needed.contains(&it))).map(|(speaker, _)| speaker)
    }

    /// The language that each child should speak. One that speaks a needed language keeps it.
    fn places(&self) -> [Option<Language>; 2] {
        let mut places = self.speakers.each_ref().map(|speaker| speaker.language);
        for &language in &self.needed {
            let spare = places.iter().position(|place| place.is_none_or(|it| !self.needed.contains(&it)));
            if let Some(spare) = spare.filter(|_| !places.contains(&Some(language))) {
                places[spare] = Some(language);
            }
        }
        places
    }

    pub fn handle(&mut self, now: Time, VoiceId(id): VoiceId, event: ChildEvent<Line>) {
        self.speakers[id].handle(now, event, &mut self.queue);
    }

    pub fn say(&mut self, now: Time, turn: &Turn) {
        if self.phraser.direction() != Some(turn.direction) {
            self.end_phrase(now);
        }
        self.phraser.push(now, turn, self.queue.backlog(now) > BUSY);
    }

    pub fn end_sentence(&mut self, now: Time, pace: Pace, segment: &Segment) {
        // A file's phrases have waited for this, to learn where their source began.
        self.queue_phrases(now, (pace == Pace::Unhurried).then_some((segment.start_ms, segment.end_ms)));
    }

    /// What is said next is no part of the same phrase.
    pub fn end_phrase(&mut self, now: Time) {
        self.queue_phrases(now, None);
    }

    /// What has been passed on will have been played by then.
    pub fn correct_playback(&mut self, end: Time) {
        self.queue.correct_playback(end);
    }

    /// A phrase that was passed on as skipped has indeed gone unheard.
    pub fn confirm_skip(&mut self, now: Time) {
        self.skipped_until = now + SKIP_SHOWN_FOR;
    }

    pub fn silence(&mut self) {
        self.phraser = Phraser::default();
        self.queue.clear();
    }

    pub fn forget_session(&mut self) {
        self.silence();
        self.skipped_until = Time::default();
    }

    /// Someone asks for the voice, so one that was given up on gets another chance.
    pub fn revive(&mut self, now: Time) {
        self.speakers.iter_mut().for_each(|speaker| speaker.revive(now));
    }

    /// Likewise, and for a download that has failed too.
    pub fn retry(&mut self, now: Time) {
        self.speakers.iter_mut().for_each(|speaker| speaker.retry(now));
    }

    pub fn cancel_download(&mut self, now: Time) {
        self.speakers.iter_mut().for_each(|speaker| speaker.process.cancel_download(now));
    }

    pub fn poll(&mut self, now: Time, demand: &Demand) -> Vec<Output> {
        self.queue.set_live(demand.pace.is_live());
        if demand.pace != Pace::Unhurried && self.phraser.deadline().is_some_and(|due| due <= now) {
            self.queue_phrases(now, None);
        }
        self.reckon_needs(demand);
        let mut outputs = Vec::new();
        for (id, place) in VoiceId::ALL.into_iter().zip(self.places()) {
            let order = place.and_then(|language| self.speakers[id.0].keep(now, language, &mut self.queue));
            outputs.extend(order.map(|order| Output::Order(id, order)));
        }
        let outcomes = if demand.heard { self.queue.poll(now) } else { self.queue.shed(now) };
        outputs.extend(outcomes.into_iter().map(Output::Done));
        for (id, speaker) in VoiceId::ALL.into_iter().zip(&mut self.speakers) {
            outputs.extend(speaker.take_jobs(now, &mut self.queue).into_iter().map(|job| Output::Order(id, job)));
        }
        outputs
    }

    fn queue_phrases(&mut self, now: Time, sentence_ms: Option<(u64, u64)>) {
        self.phraser.take(sentence_ms).into_iter().for_each(|phrase| self.queue.push(now, phrase));
    }

    /// The language of the next phrase, or else those of the session, or at first those of the default direction.
    fn reckon_needs(&mut self, Demand { asked, default, .. }: &Demand) {
        let standing = [asked, &self.needed, default].into_iter().find(|languages| !languages.is_empty());
        let standing = standing.cloned().unwrap_or_default();
        self.needed = self.queue.language().filter(|next| !standing.contains(next)).map_or(standing, |next| vec![next]);
    }
}
