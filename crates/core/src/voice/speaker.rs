//! One voice's child: which language it speaks, and what is wrong with it.

use std::time::Duration;

use booth_protocol::voice::Line;
use booth_protocol::wire::VoiceStatus;
use booth_protocol::{Cause, Condition, Language, LesserTrouble, Time, VoiceTrouble};

use crate::speech::SpeechQueue;
use crate::supervisor::{Duty, Phase, Supervisor};
use crate::{ChildEvent, Pace, VoiceAction};

/// A slow voice only misses its deadlines. One that answers nothing for this long hangs.
const ANSWER_PATIENCE: Duration = Duration::from_secs(20);

pub(super) struct Speaker {
    pub process: Supervisor,
    /// What the present child speaks. `None` until one is wanted.
    pub language: Option<Language>,
    name: Option<String>,
    /// Why it is not the best voice.
    lesser: Option<Condition>,
    /// Why the last phrase could not be said, until one can.
    complaint: Option<Cause>,
}

impl Speaker {
    pub fn new(pace: Pace) -> Self {
        Self { process: Supervisor::new(pace.is_watched()), language: None, name: None, lesser: None, complaint: None }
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

    /// Why it is not speaking, if it is not.
    pub fn trouble(&self, has_skipped: bool) -> Option<Condition> {
        let trouble = match (self.process.phase(), self.process.fault()) {
            (Phase::Ready, _) => self.complaint.as_ref().map(|complaint| (VoiceTrouble::Stumbled, Some(complaint))),
            (Phase::Failed, fault @ Some(_)) => Some((VoiceTrouble::Failed, fault)),
            _ if self.process.download.is_some() => Some((VoiceTrouble::Downloading, None)),
            (_, fault @ Some(_)) => Some((VoiceTrouble::Restarting, fault)),
            // Loading takes a moment, and is worth a word only once it has cost a phrase.
            (_, None) => has_skipped.then_some((VoiceTrouble::Loading, None)),
        };
        trouble.map(|(trouble, cause)| Condition::VoiceDown { trouble, cause: cause.cloned() })
    }

    pub fn lesser(&self) -> Option<Condition> {
        self.lesser.clone().filter(|_| self.process.is_up())
    }

    pub fn handle(&mut self, now: Time, event: ChildEvent<Line>, queue: &mut SpeechQueue) {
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
                    Line::Speech { id, ms, wav } => queue.handle_speech(id, ms.min(u32::MAX.into()), wav),
                    Line::Nothing { id } => queue.handle_nothing(id),
                    Line::Failed { id, complaint } => {
                        self.complaint = Some(complaint.into());
                        queue.handle_failure(id);
                    }
                    Line::Ready { .. } | Line::Error(_) => {}
                }
            }
            ChildEvent::Exited { .. } => self.language.into_iter().for_each(|language| queue.lose_jobs(language)),
            _ => {}
        }
    }

    pub fn revive(&mut self, now: Time) {
        if self.process.phase() == Phase::Failed {
            self.process.try_again(now);
        }
    }

    pub fn retry(&mut self, now: Time) {
        if self.process.phase() == Phase::Failed || self.failed_download().is_some() {
            self.process.try_again(now);
        }
    }

    /// Keeps a child for `wanted`.
    pub fn keep(&mut self, now: Time, wanted: Language, queue: &mut SpeechQueue) -> Option<VoiceAction> {
        let replaceable = matches!(self.process.phase(), Phase::Loading | Phase::Ready | Phase::Failed);
        if replaceable && self.language.is_none_or(|present| present != wanted && queue.jobs_in(present) == 0) {
            self.process.try_again(now);
        }
        let order = self.process.poll(now).map(|duty| match duty {
            Duty::Spawn => {
                (self.language, self.name, self.complaint) = (Some(wanted), None, None);
                VoiceAction::Spawn(wanted)
            }
            Duty::Kill => VoiceAction::Kill,
        });
        if let (Phase::Failed, Some(language)) = (self.process.phase(), self.language) {
            queue.fail_all(language);
        }
        order
    }

    /// The phrases that it has room for.
    pub fn take_jobs(&mut self, now: Time, queue: &mut SpeechQueue) -> Vec<VoiceAction> {
        let (Phase::Ready, Some(language)) = (self.process.phase(), self.language) else { return Vec::new() };
        let jobs = std::iter::from_fn(|| queue.next_job(now, language)).map(VoiceAction::Say).collect();
        self.process.expect_answer(now, (queue.jobs_in(language) > 0).then_some(ANSWER_PATIENCE));
        jobs
    }
}
