//! What clients are told of the whole: the status, and every reason that a session can have for going quiet.

use booth_protocol::wire::{Event, Models, Progress, Source, State, Status, VoiceStatus};
use booth_protocol::{BehindTrouble, Cadence, Cause, Condition, Direction, Notice, NoticeCode, Route, VoiceTrouble};

use super::Interpreter;
use crate::session::Session;
use crate::{Action, Delivery};

/// What was last told, so that only changes are.
#[derive(Default)]
pub(super) struct Announced {
    status: Option<Changing>,
    to_audience: Option<State>,
}

impl Announced {
    pub fn forget_status(&mut self) {
        self.status = None;
    }
}

/// The parts of [`Status`] that change.
#[derive(PartialEq)]
struct Changing {
    state: State,
    policy: Option<Cadence>,
    download: Option<Progress>,
    missing: Vec<String>,
    cause: Option<Cause>,
    voice: Option<VoiceStatus>,
    listeners: usize,
    stale_overlay: bool,
}

impl Interpreter {
    /// The `status` event as of now.
    pub fn status(&self) -> Status {
        let Changing { state, policy, download, missing, cause, voice, listeners, stale_overlay } = self.changing();
        let engine = self.engine.profile();
        Status {
            state,
            engine: engine.name.clone(),
            choices: engine.choices.clone(),
            reasons: engine.reasons.clone(),
            translator: engine.translator.clone(),
            glossary: engine.uses_glossary,
            directions: engine.directions.clone(),
            both_ways: engine.both_ways,
            direction: self.config.defaults.direction,
            latency: self.config.defaults.latency,
            given: self.config.given.clone(),
            policy,
            models: Models { ready: missing.is_empty(), missing },
            download,
            message: cause.as_ref().map(ToString::to_string),
            why: cause.and_then(|cause| cause.why),
            voice,
            dump: self.config.dump.clone(),
            history: self.config.history.is_some(),
            listeners,
            stale_overlay,
        }
    }

    pub(super) fn brief_status(&self, missed: bool) -> Event {
        let direction = self.floor.session().map_or(self.config.defaults.direction, |_| self.engine.direction());
        Event::BriefStatus {
            state: self.state(),
            direction,
            last: self.audience.last_talk().map(str::to_owned),
            missed,
        }
    }

    pub(super) fn started(&self, direction: Direction) -> Option<Event> {
        Some(Event::Started {
            session: self.floor.session()?.id.clone(),
            direction,
            engine: self.engine.profile().name.clone(),
            received_bytes: self.engine.feed.client_bytes(),
        })
    }

    /// A client that knows only the microphone is not troubled with this.
    pub(super) fn tell_source(&mut self) {
        let source = self.floor.session().map(|session| session.source).filter(|&source| source != Source::Mic);
        self.tell_speaker(source.map(|source| Event::Source { source }));
    }

    /// Tells of whatever has changed.
    pub(super) fn report(&mut self) {
        let changing = Some(self.changing());
        if self.announced.status != changing {
            self.announced.status = changing;
            self.outbox.push(Action::Deliver(Delivery::Broadcast(Event::Status(self.status().into()))));
        }
        if self.announced.to_audience.replace(self.state()) != Some(self.state()) {
            self.tell_audience([self.brief_status(false)]);
        }
        self.tell_notices(self.notices());
    }

    pub(super) fn tell_notices(&mut self, mut holding: Vec<Notice>) {
        let explanations = self.audience.explain(holding.iter());
        self.tell_audience(explanations);
        holding.retain(|notice| !notice.code().is_some_and(NoticeCode::is_for_listeners_only));
        let changes = self.floor.session_mut().map(|session| session.notices.update(holding));
        self.tell_speaker(changes.unwrap_or_default());
    }

    /// All that holds now.
    pub(super) fn notices(&self) -> Vec<Notice> {
        let Some(session) = self.floor.session() else { return Vec::new() };
        let conditions = self.conditions(session).into_iter().chain(self.input_conditions(session)).flatten();
        let is_flooded = session.source != Source::System && session.input.is_flooded(self.now);
        let engine =
            self.engine.notices(self.now, if is_flooded { BehindTrouble::Flooded } else { BehindTrouble::Slow });
        self.sound.notices().chain(engine).chain(conditions.map(Notice::from)).collect()
    }

    /// Those that no part can see by itself.
    fn conditions(&self, session: &Session) -> [Option<Condition>; 8] {
        let (profile, direction) = (self.engine.profile(), session.settings.direction);
        let engine = || profile.name.clone();
        let untranslated = direction.ways().find(|&way| !way.is_captions() && !profile.translates(way));
        let wants_voice = self.voice_is_wanted() && direction.ways().any(|way| profile.translates(way));
        let voice = if self.config.voice {
            self.voice.condition(self.now, wants_voice)
        } else {
            wants_voice.then_some(Condition::VoiceDown { trouble: VoiceTrouble::Off, cause: None })
        };
        [
            untranslated.map(|way| Condition::NoTranslator { engine: engine(), target: way.target }),
            (session.has_glossary && !profile.uses_glossary).then(|| Condition::GlossaryUnused { engine: engine() }),
            voice,
            self.voice.lesser().filter(|_| wants_voice),
            (session.client().is_none() && !self.captures_system()).then_some(Condition::SpeakerAway),
            session.dump_fault.clone(),
            (!session.unknown_fields.is_empty())
                .then(|| Condition::UnknownFields { fields: session.unknown_fields.clone() }),
            self.history_fault.clone().map(|cause| Condition::HistoryFailed { cause }),
        ]
    }

    fn input_conditions(&self, session: &Session) -> [Option<Condition>; 3] {
        if !session.is_listening() || !session.pace.is_live() || self.sound.route == Route::Muted {
            return Default::default();
        }
        let (input, device) = (&session.input, || session.device.clone());
        let source = if session.source == Source::System { self.config.captures } else { session.source };
        // A video that has been heard and is now silent has only been paused.
        let is_explained = (source != Source::Mic && input.has_sounded()) || self.sound.has_failed();
        // The capture of the computer's sound reports its own failures.
        let is_stalled = session.source != Source::System && self.now >= input.stalls_at();
        [
            (input.is_silent() && !is_explained).then(|| Condition::InputSilent { source, device: device() }),
            is_stalled.then(|| Condition::CaptureStalled { source, device: device() }),
            self.sound.is_lossy(self.now).then_some(Condition::CaptureOverrun),
        ]
    }

    fn state(&self) -> State {
        match self.engine.process().state() {
            State::Ready if self.floor.session().is_some() => State::Running,
            state => state,
        }
    }

    fn changing(&self) -> Changing {
        let engine = self.engine.process();
        Changing {
            state: self.state(),
            policy: self.engine.cadence(),
            download: engine.download,
            missing: engine.missing.clone(),
            cause: engine.fault().cloned(),
            voice: self.voice.status(),
            listeners: self.audience.len(),
            stale_overlay: self.now < self.audience.stale_overlay_until,
        }
    }
}
