//! The link to the voice: it keeps a child for the right language, gives it phrases, and passes its speech on.

use std::time::Duration;

use booth_protocol::voice::Line;
use booth_protocol::wire::{Segment, Turn, VoiceStatus};
use booth_protocol::{Cause, Condition, Language, LesserTrouble, Time, VoiceTrouble};

use crate::speech::{Outcome, Phraser, SpeechQueue};
use crate::supervisor::{Duty, Phase, Supervisor};
use crate::{ChildEvent, Pace, VoiceAction};

/// A slow voice only misses its deadlines. One that answers nothing for this long hangs.
const ANSWER_PATIENCE: Duration = Duration::from_secs(20);
/// With more than this still to say, the voice will not fall silent before the next turn.
const BUSY: Duration = Duration::from_millis(1_200);
/// `voice_behind` ends this long after the last skip.
const SKIP_SHOWN_FOR: Duration = Duration::from_secs(5);

/// What the link has for the rest of the core.
pub(crate) enum Output {
    Order(VoiceAction),
    Done(Outcome),
}

/// What the rest of the core wants of the voice.
pub(crate) struct Demand {
    pub pace: Pace,
    /// The language that someone has asked to hear.
    pub asked: Option<Language>,
    /// The language to have ready until then.
    pub default: Option<Language>,
    /// Whether speech has anywhere to go.
    pub heard: bool,
}

pub(crate) struct VoiceLink {
    process: Supervisor,
    /// What the present child speaks. `None` until one is wanted.
    language: Option<Language>,
    name: Option<String>,
    /// Why it is not the best voice.
    lesser: Option<Condition>,
    /// Why the last phrase could not be said, until one can.
    complaint: Option<Cause>,
    skipped_until: Time,
    phraser: Phraser,
    queue: SpeechQueue,
}

impl VoiceLink {
    pub fn new(pace: Pace) -> Self {
        Self {
            process: Supervisor::new(pace.is_watched()),
            language: None,
            name: None,
            lesser: None,
            complaint: None,
            skipped_until: Time::default(),
            phraser: Phraser::default(),
            queue: SpeechQueue::new(pace.is_live()),
        }
    }

    pub fn deadlines(&self) -> [Option<Time>; 4] {
        [self.process.deadline(), self.phraser.deadline(), self.queue.deadline(), Some(self.skipped_until)]
    }

    /// How many phrases have yet to be passed on.
    pub fn waiting(&self) -> usize {
        self.queue.len()
    }

    pub fn status(&self) -> Option<VoiceStatus> {
        let (language, cause) = (self.language?, self.process.fault().or(self.failed_download()));
        Some(VoiceStatus {
            name: self.name.clone().unwrap_or_else(|| language.name().to_owned()),
            state: self.process.state(),
            download: self.process.download,
            missing: self.process.missing.clone(),
            message: cause.map(ToString::to_string),
            why: cause.and_then(|cause| cause.why.clone()),
        })
    }

    /// Why the better voice could not be fetched, if another stands in for that reason.
    fn failed_download(&self) -> Option<&Cause> {
        match self.lesser.as_ref().filter(|_| self.process.is_up())? {
            Condition::LesserVoice { trouble: LesserTrouble::Missing, cause, .. } => cause.as_ref(),
            _ => None,
        }
    }

    /// Why the voice is missing something, if it is. Only one that is `wanted` can be down.
    pub fn condition(&self, now: Time, wanted: bool) -> Option<Condition> {
        let has_skipped = now < self.skipped_until;
        let trouble = match (self.process.phase(), self.process.fault()) {
            (Phase::Ready, _) => self.complaint.as_ref().map(|complaint| (VoiceTrouble::Stumbled, Some(complaint))),
            (Phase::Failed, fault @ Some(_)) => Some((VoiceTrouble::Failed, fault)),
            _ if self.process.download.is_some() => Some((VoiceTrouble::Downloading, None)),
            (_, fault @ Some(_)) => Some((VoiceTrouble::Restarting, fault)),
            // Loading takes a moment, and is worth a word only once it has cost a phrase.
            (_, None) => has_skipped.then_some((VoiceTrouble::Loading, None)),
        };
        let down = trouble.map(|(trouble, cause)| Condition::VoiceDown { trouble, cause: cause.cloned() });
        down.filter(|_| wanted).or(has_skipped.then_some(Condition::VoiceBehind))
    }

    pub fn lesser(&self) -> Option<Condition> {
        self.lesser.clone().filter(|_| self.process.is_up())
    }

    pub fn handle(&mut self, now: Time, event: ChildEvent<Line>) {
        self.process.handle(now, &event);
        match event {
            ChildEvent::Line(Line::Ready { name, lesser }) => {
                (self.name, self.lesser) = (Some(name), lesser);
                self.process.handle_ready();
            }
            ChildEvent::Line(Line::Error(complaint)) => self.process.handle_complaint(complaint.into()),
            ChildEvent::Line(answer) if self.process.is_up() => {
                self.process.handle_answer(true);
                self.complaint = None;
                match answer {
                    Line::Speech { id, ms, wav } => self.queue.handle_speech(id, ms.min(u32::MAX.into()), wav),
                    Line::Nothing { id } => self.queue.handle_nothing(id),
                    Line::Failed { id, complaint } => {
                        self.complaint = Some(complaint.into());
                        self.queue.handle_failure(id);
                    }
                    Line::Ready { .. } | Line::Error(_) => {}
                }
            }
            ChildEvent::Exited { .. } => self.queue.lose_jobs(),
            _ => {}
        }
    }

    pub fn say(&mut self, now: Time, turn: &Turn, language: Language) {
        self.phraser.push(now, turn, language, self.queue.backlog(now) > BUSY);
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
        if self.process.phase() == Phase::Failed {
            self.process.try_again(now);
        }
    }

    /// Likewise, and for a download that has failed too.
    pub fn retry(&mut self, now: Time) {
        if self.process.phase() == Phase::Failed || self.failed_download().is_some() {
            self.process.try_again(now);
        }
    }

    pub fn cancel_download(&mut self, now: Time) {
        self.process.cancel_download(now);
    }

    pub fn poll(&mut self, now: Time, demand: &Demand) -> Vec<Output> {
        self.queue.set_live(demand.pace.is_live());
        if demand.pace != Pace::Unhurried && self.phraser.deadline().is_some_and(|due| due <= now) {
            self.queue_phrases(now, None);
        }
        let mut outputs = Vec::from_iter(self.keep_child(now, demand).map(Output::Order));
        if let (Phase::Failed, Some(language)) = (self.process.phase(), self.language) {
            self.queue.fail_all(language);
        }
        let outcomes = if demand.heard { self.queue.poll(now) } else { self.queue.shed(now) };
        outputs.extend(outcomes.into_iter().map(Output::Done));
        if let (Phase::Ready, Some(language)) = (self.process.phase(), self.language) {
            while let Some(job) = self.queue.next_job(now, language) {
                outputs.push(Output::Order(VoiceAction::Say(job)));
            }
            self.process.expect_answer(now, self.queue.has_jobs().then_some(ANSWER_PATIENCE));
        }
        outputs
    }

    fn queue_phrases(&mut self, now: Time, sentence_ms: Option<(u64, u64)>) {
        self.phraser.take(sentence_ms).into_iter().for_each(|phrase| self.queue.push(now, phrase));
    }

    /// Keeps a child for the next phrase, or else for the session, or at first for the default direction.
    fn keep_child(&mut self, now: Time, demand: &Demand) -> Option<VoiceAction> {
        let wanted = self.queue.language().or(demand.asked).or(self.language).or(demand.default)?;
        let replaceable = matches!(self.process.phase(), Phase::Loading | Phase::Ready | Phase::Failed);
        if self.language != Some(wanted) && replaceable && !self.queue.has_jobs() {
            self.process.try_again(now);
        }
        Some(match self.process.poll(now)? {
            Duty::Spawn => {
                (self.language, self.name, self.complaint) = (Some(wanted), None, None);
                VoiceAction::Spawn(wanted)
            }
            Duty::Kill => VoiceAction::Kill,
        })
    }
}
