//! The voice's side: keeping a child for the right language, giving it phrases, and passing its speech on.

use std::time::Duration;

use booth_protocol::voice::Line;
use booth_protocol::wire::{Event, VoiceStatus};
use booth_protocol::{Direction, Language, Time};

use super::{Action, Interpreter, VoiceAction};
use crate::session::Session;
use crate::speech::{Outcome, Phrase, Phraser, SpeechQueue};
use crate::supervisor::{Duty, Phase, Supervisor};
use crate::{ChildEvent, Pace};

/// A slow voice only misses its deadlines. One that answers nothing for this long hangs.
const ANSWER_PATIENCE: Duration = Duration::from_secs(20);
/// With more than this still to say, the voice will not fall silent before the next turn.
const BUSY: Duration = Duration::from_millis(1_200);
/// `voice_behind` ends this long after the last skip.
const SKIP_SHOWN_FOR: Duration = Duration::from_secs(5);

pub(super) struct Voice {
    pub child: Supervisor,
    /// What the present child speaks. `None` until one is wanted.
    pub language: Option<Language>,
    name: Option<String>,
    /// Why the last phrase could not be said, until one can.
    pub complaint: Option<String>,
    pub skipped_until: Time,
    phraser: Phraser,
    pub queue: SpeechQueue,
}

impl Voice {
    pub fn new(live: bool) -> Self {
        Self {
            child: Supervisor::new(live),
            language: None,
            name: None,
            complaint: None,
            skipped_until: Time::default(),
            phraser: Phraser::default(),
            queue: SpeechQueue::new(live),
        }
    }

    pub fn deadlines(&self) -> [Option<Time>; 4] {
        [self.child.deadline(), self.phraser.deadline(), self.queue.deadline(), Some(self.skipped_until)]
    }

    pub fn silence(&mut self) {
        self.phraser = Phraser::default();
        self.queue.clear();
    }

    /// Someone asks for the voice, so one that was given up on gets another chance.
    pub fn revive(&mut self, now: Time) {
        if self.child.phase() == Phase::Failed {
            self.child.try_again(now);
        }
    }

    pub fn status(&self) -> Option<VoiceStatus> {
        let language = self.language?;
        Some(VoiceStatus {
            name: self.name.clone().unwrap_or_else(|| language.name().to_owned()),
            state: self.child.state(),
            download: self.child.download,
            missing: self.child.missing.clone(),
            message: self.child.fault().map(str::to_owned),
        })
    }
}

impl Interpreter {
    /// There is news of the voice's process.
    pub fn handle_voice(&mut self, now: Time, event: ChildEvent<Line>) {
        let voice = &mut self.voice;
        voice.child.handle(now, &event);
        match event {
            ChildEvent::Line(Line::Ready { name }) => {
                voice.name = Some(name);
                voice.child.handle_ready();
            }
            ChildEvent::Line(Line::Error { message }) => voice.child.handle_complaint(message),
            ChildEvent::Line(answer) if voice.child.is_up() => {
                voice.child.handle_answer(true);
                voice.complaint = None;
                match answer {
                    Line::Speech { id, ms, wav } => voice.queue.handle_speech(id, ms.min(u32::MAX.into()), wav),
                    Line::Nothing { id } => voice.queue.handle_nothing(id),
                    Line::Failed { id, message } => {
                        voice.complaint = Some(message);
                        voice.queue.handle_failure(id);
                    }
                    Line::Ready { .. } | Line::Error { .. } => {}
                }
            }
            ChildEvent::Exited { .. } => voice.queue.lose_jobs(),
            _ => {}
        }
        self.handle_timeout(now);
    }

    /// The language in which the text of `direction` would be spoken. Captions alone are not.
    pub(super) fn spoken_language(&self, direction: Direction) -> Option<Language> {
        (self.config.voice && self.config.engine.translates(direction)).then_some(direction.target)
    }

    /// Takes in text on its way to the speaker.
    pub(super) fn overhear(&mut self, event: &Event) {
        let Some(language) = self.spoken_language(self.engine_settings.direction) else { return };
        match event {
            Event::Turn(turn) => {
                let Some(session) = &mut self.session else { return };
                let for_speaker = session.tts.was_on_before(turn.end_ms);
                if for_speaker {
                    session.last_voiced_turn = Some(turn.i);
                }
                if for_speaker || self.audience.wants_voice() {
                    self.voice.phraser.push(self.now, turn, language, self.voice.queue.backlog(self.now) > BUSY);
                }
            }
            Event::Segment(segment) => {
                // A recording's phrases have waited for this, to learn where their source began.
                let whole_sentence = self.config.pace == Pace::Unhurried;
                self.queue_phrases(whole_sentence.then_some((segment.start_ms, segment.end_ms)));
            }
            _ => {}
        }
    }

    fn queue_phrases(&mut self, sentence_ms: Option<(u64, u64)>) {
        self.voice.phraser.take(sentence_ms).into_iter().for_each(|phrase| self.voice.queue.push(self.now, phrase));
    }

    pub(super) fn drive_voice(&mut self) {
        if self.config.pace != Pace::Unhurried && self.voice.phraser.deadline().is_some_and(|due| due <= self.now) {
            self.queue_phrases(None);
        }
        self.keep_voice_child();
        let (now, listening, voice) = (self.now, self.has_hearers(), &mut self.voice);
        if let (Phase::Failed, Some(language)) = (voice.child.phase(), voice.language) {
            voice.queue.fail_all(language);
        }
        for outcome in if listening { voice.queue.poll(now) } else { voice.queue.shed(now) } {
            self.pass_on(outcome);
        }
        let voice = &mut self.voice;
        if let (Phase::Ready, Some(language)) = (voice.child.phase(), voice.language) {
            while let Some(job) = voice.queue.next_job(now, language) {
                self.actions.push_back(Action::Voice(VoiceAction::Say(job)));
            }
            voice.child.expect_answer(now, voice.queue.has_jobs().then_some(ANSWER_PATIENCE));
        }
    }

    /// Whether the session or any of its listeners asks for the voice.
    pub(super) fn voice_is_wanted(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.tts.is_on() || self.audience.wants_voice())
    }

    /// Whether speech has anywhere to go.
    pub(super) fn has_hearers(&self) -> bool {
        self.session
            .as_ref()
            .is_some_and(|session| session.client().is_some() || self.captures_system() || self.audience.wants_voice())
    }

    /// Keeps a child for the next phrase, or else for the session, or at first for the default direction.
    fn keep_voice_child(&mut self) {
        let for_session = self.voice_is_wanted().then_some(self.engine_settings.direction);
        let wanted = (self.voice.queue.language())
            .or(for_session.and_then(|direction| self.spoken_language(direction)))
            .or(self.voice.language)
            .or(self.spoken_language(self.config.defaults.direction));
        let (Some(wanted), voice) = (wanted, &mut self.voice) else { return };
        let replaceable = matches!(voice.child.phase(), Phase::Loading | Phase::Ready | Phase::Failed);
        if voice.language != Some(wanted) && replaceable && !voice.queue.has_jobs() {
            voice.child.try_again(self.now);
        }
        let action = match voice.child.poll(self.now) {
            Some(Duty::Spawn) => {
                (voice.language, voice.name, voice.complaint) = (Some(wanted), None, None);
                VoiceAction::Spawn(wanted)
            }
            Some(Duty::Kill) => VoiceAction::Kill,
            None => return,
        };
        self.actions.push_back(Action::Voice(action));
    }

    fn pass_on(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Spoken { phrase, ms, wav } => self.speak(phrase, ms, wav),
            Outcome::Skipped(phrase, reason) if self.withdraw(&phrase) => {
                self.counts.skipped_phrases += 1;
                self.voice.skipped_until = self.now + SKIP_SHOWN_FOR;
                self.publish([Event::Skipped { turns: phrase.turns, text: phrase.text, reason }]);
            }
            Outcome::Skipped(..) => {}
        }
    }

    fn speak(&mut self, phrase: Phrase, ms: u64, wav: Vec<u8>) {
        // It may have been made for the listeners alone.
        let asked = self.session.as_ref().filter(|session| phrase.turns.first().copied() <= session.last_voiced_turn);
        let mut speaker = asked.and_then(Session::client);
        if asked.is_some() && self.captures_system() {
            speaker = None;
            self.play(phrase.clone(), ms, wav.clone());
        }
        let Phrase { turns, text, start_ms, .. } = phrase;
        let hearers = speaker.into_iter().chain(self.audience.hearers()).collect();
        self.send_to(hearers, Event::Speech { turns, text, ms, start_ms }, Some(wav));
    }
}
