//! The whole server as one state machine.
//!
//! The contract: pass each input to a `handle_*` method with the time, which never goes back. After each, take
//! [`Interpreter::poll_action`] until it is empty and carry the actions out in order. If nothing else happens before
//! [`Interpreter::deadline`], call [`Interpreter::handle_timeout`].

mod actions;
mod audience;
mod conditions;
mod engine;
mod floor;
mod requests;
mod sentences;
mod sound;
mod telling;
mod voice;

use std::collections::VecDeque;

use booth_protocol::glossary::Glossary;
use booth_protocol::wire::{Counts, Event, Models, Progress, State, Status, VoiceStatus};
use booth_protocol::{Ledger, Time};

pub use self::actions::{Action, ClientId, Delivery, EngineAction, VoiceAction};
use self::audience::Audience;
pub use self::audience::Place;
use self::engine::ChildFacts;
use self::floor::Applicant;
use self::sound::{Sound, SoundCounts};
use self::voice::Voice;
use crate::audio::Feed;
use crate::session::{Link, Session};
use crate::supervisor::Supervisor;
use crate::{Config, Pace, Settings};

/// A recording is read no further while this many phrases wait for the voice.
const PHRASES_AHEAD: usize = 8;

/// The engine, the voice, and the one session at a time that they serve.
pub struct Interpreter {
    config: Config,
    new_session_id: Box<dyn FnMut() -> String + Send>,
    now: Time,
    engine: Supervisor,
    /// What the present child is working to, or the next one will be.
    engine_settings: Settings,
    /// The terms for the audio that the engine is being given.
    engine_glossary: Glossary,
    child: ChildFacts,
    feed: Feed,
    voice: Voice,
    sound: Sound,
    audience: Audience,
    counts: Counts,
    sound_counts: SoundCounts,
    /// Why the history cannot be stored, until it can.
    history_fault: Option<String>,
    applicant: Option<Applicant>,
    session: Option<Session>,
    /// The speaker whose ledger `feed` holds, also after their session has ended.
    account_holder: Option<ClientId>,
    shutting_down: bool,
    announced: Option<Announced>,
    actions: VecDeque<Action>,
}

/// The parts of [`Status`] that change.
type Announced = (State, Option<Progress>, Vec<String>, Option<String>, Option<VoiceStatus>, usize);

impl Interpreter {
    /// Its first action is to start the engine. `missing` names the engine's files that are still to be fetched.
    pub fn new(config: Config, missing: Vec<String>, new_session_id: Box<dyn FnMut() -> String + Send>) -> Self {
        let live = config.pace != Pace::Unhurried;
        let mut engine = Supervisor::new(live);
        engine.missing = missing;
        let mut interpreter = Self {
            new_session_id,
            now: Time::default(),
            engine,
            engine_settings: config.defaults,
            engine_glossary: Glossary::default(),
            child: ChildFacts::default(),
            feed: Feed::default(),
            voice: Voice::new(live),
            sound: Sound::default(),
            audience: Audience::default(),
            counts: Counts::default(),
            sound_counts: SoundCounts::default(),
            history_fault: None,
            applicant: None,
            session: None,
            account_holder: None,
            shutting_down: false,
            announced: None,
            actions: VecDeque::new(),
            config,
        };
        interpreter.advance();
        interpreter
    }

    /// The next thing to do.
    pub fn poll_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    /// When [`Self::handle_timeout`] is next needed.
    pub fn deadline(&self) -> Option<Time> {
        let session = self.session.iter().flat_map(|session| {
            let link = match session.link {
                Link::Connected(_) => session.input.stalls_at(),
                Link::Lost { until, .. } => until,
            };
            [Some(link), Some(session.behind_until), session.stop_by, session.change_by, session.partial.deadline()]
        });
        let children = self.voice.deadlines().into_iter().chain([self.engine.deadline()]);
        session.chain(children).chain(self.sound.deadlines()).flatten().filter(|&deadline| deadline > self.now).min()
    }

    /// Only time has passed.
    pub fn handle_timeout(&mut self, now: Time) {
        self.now = now;
        self.advance();
    }

    /// The dump of `session` has ended early, for this reason.
    pub fn handle_dump_fault(&mut self, now: Time, session: &str, reason: String) {
        if let Some(session) = self.session.as_mut().filter(|running| running.id == session) {
            session.dump_fault = Some(reason);
        }
        self.handle_timeout(now);
    }

    /// The history cannot be stored for this reason, or with `None`, can be again.
    pub fn handle_history_fault(&mut self, now: Time, reason: Option<String>) {
        self.history_fault = reason;
        self.handle_timeout(now);
    }

    /// Whether there is no session, nor anyone waiting for one.
    pub fn is_idle(&self) -> bool {
        self.session.is_none() && self.applicant.is_none()
    }

    /// Whether a source that can wait, such as a file, should give more audio now.
    pub fn wants_audio(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_listening)
            && !self.feed.has_waiting_audio()
            && self.voice.queue.len() < PHRASES_AHEAD
    }

    /// Whether audio that `client` could hold back would only pile up if it were sent now.
    pub fn should_wait(&self, client: ClientId) -> bool {
        self.speaker() == Some(client) && (self.applicant.is_some() || !self.wants_audio())
    }

    fn counts(&self) -> Counts {
        let SoundCounts { lost, gaps } = self.sound_counts;
        Counts { capture_lost_ms: lost.ms(), capture_gap_ms: gaps.ms(), ..self.counts }
    }

    /// The account of the running session, or of the last one.
    pub fn ledger(&self) -> Ledger {
        self.feed.ledger()
    }

    /// The `status` event as of now.
    pub fn status(&self) -> Status {
        let (state, download, missing, message, voice, listeners) = self.announcement();
        Status {
            state,
            engine: self.config.engine.name.clone(),
            choices: self.config.engine.choices.clone(),
            glossary: self.config.engine.uses_glossary,
            directions: self.config.engine.directions.clone(),
            direction: self.config.defaults.direction,
            latency: self.config.defaults.latency,
            models: Models { ready: missing.is_empty(), missing },
            download,
            message,
            voice,
            dump: self.config.dump.clone(),
            history: self.config.history.is_some(),
            listeners,
        }
    }

    fn state(&self) -> State {
        match self.engine.state() {
            State::Ready if self.session.is_some() => State::Running,
            state => state,
        }
    }

    fn announcement(&self) -> Announced {
        (
            self.state(),
            self.engine.download,
            self.engine.missing.clone(),
            self.engine.fault().map(str::to_owned),
            self.voice.status(),
            self.audience.len(),
        )
    }

    /// Does whatever has become possible. Every input ends here.
    fn advance(&mut self) {
        if let Some(Session { link: Link::Lost { until, .. }, .. }) = self.session
            && self.now >= until
        {
            self.stop_session();
        }
        if self.session.as_mut().is_some_and(|session| session.change_by.take_if(|by| self.now >= *by).is_some()) {
            self.feed.change_now();
        }
        self.drive_sound();
        self.withhold_voice();
        self.drive_engine();
        self.drive_voice();
        self.end_finished_session();
        self.admit_applicant();
        self.enforce_backlog();
        let partial = self.session.as_mut().and_then(|session| session.partial.poll(self.now));
        self.publish(partial);
        self.announce();
        self.announce_to_audience();
        self.update_notices();
    }

    fn announce(&mut self) {
        let announcement = Some(self.announcement());
        if self.announced != announcement {
            self.announced = announcement;
            self.deliver(Delivery::Broadcast(Event::Status(self.status().into())));
        }
    }
}
