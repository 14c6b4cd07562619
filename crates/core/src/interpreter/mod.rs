//! The whole server as one state machine, made of parts that do not know each other.
//!
//! The contract: pass each input to a `handle_*` method with the time, which never goes back. After each, take
//! [`Interpreter::poll_action`] until it is empty and carry the actions out in order. If nothing else happens before
//! [`Interpreter::deadline`], call [`Interpreter::handle_timeout`].

mod reporting;
mod requests;
mod routing;

use booth_protocol::wire::{Counts, Event, Refusal};
use booth_protocol::{Cause, Condition, Ledger, Route, SoundEvent, Time, child};

use self::reporting::Announced;
use crate::actions::Outbox;
use crate::audience::Audience;
use crate::engine::EngineLink;
use crate::floor::Floor;
use crate::input_watch::InputWatch;
use crate::session::Session;
use crate::sound::{Losses, SoundLink};
use crate::voice::VoiceLink;
use crate::{Action, Aloud, ChildEvent, ClientId, Config, Pace, VoiceId};

/// A recording is read no further while this many phrases wait for the voice.
const PHRASES_AHEAD: usize = 8;

/// The engine, the voice, and the one session at a time that they serve.
pub struct Interpreter {
    config: Config,
    now: Time,
    floor: Floor,
    audience: Audience,
    sound: SoundLink,
    engine: EngineLink,
    voice: VoiceLink,
    skipped_phrases: u64,
    /// Why the history cannot be stored, until it can.
    history_fault: Option<Cause>,
    announced: Announced,
    outbox: Outbox,
}

impl Interpreter {
    /// Its first action is to start the engine. `missing` names the engine's files that are still to be fetched.
    pub fn new(config: Config, missing: Vec<String>, new_session_id: Box<dyn FnMut() -> String + Send>) -> Self {
        let mut interpreter = Self {
            now: Time::default(),
            floor: Floor::new(new_session_id),
            audience: Audience::default(),
            sound: SoundLink::default(),
            engine: EngineLink::new(config.engine.clone(), config.defaults, config.pace, missing),
            voice: VoiceLink::new(config.pace),
            skipped_phrases: 0,
            history_fault: None,
            announced: Announced::default(),
            outbox: Outbox::default(),
            config,
        };
        interpreter.handle_timeout(Time::default());
        interpreter
    }

    /// The next thing to do.
    pub fn poll_action(&mut self) -> Option<Action> {
        self.outbox.pop()
    }

    /// When [`Self::handle_timeout`] is next needed.
    pub fn deadline(&self) -> Option<Time> {
        let session = self.floor.session().map(Session::deadline);
        let links = self.engine.deadlines().into_iter().chain(self.voice.deadlines()).chain(self.sound.deadlines());
        links
            .chain([session, Some(self.audience.stale_overlay_until)])
            .flatten()
            .filter(|&deadline| deadline > self.now)
            .min()
    }

    /// Only time has passed. Every other input ends here too.
    pub fn handle_timeout(&mut self, now: Time) {
        self.now = now;
        // What one part gives may let another act, so they are asked until none has anything left. The floor moves only
        // when they are at rest, so no session ends with text or speech still between two parts.
        while self.poll_parts() || self.move_floor() {}
        self.report();
    }

    /// There is news of the engine's process.
    pub fn handle_engine(&mut self, now: Time, event: ChildEvent<child::Line>) {
        if matches!(event, ChildEvent::Chosen(_)) {
            self.announced.forget_status();
        }
        let room_noise = self.floor.session().and_then(|session| session.input.room_noise(now));
        self.engine.handle(now, self.pace(), room_noise, event);
        self.handle_timeout(now);
    }

    /// There is news of a voice's process.
    pub fn handle_voice(&mut self, now: Time, id: VoiceId, event: ChildEvent<booth_protocol::voice::Line>) {
        self.voice.handle(now, id, event);
        self.handle_timeout(now);
    }

    /// There is news of the computer's sound.
    pub fn handle_sound(&mut self, now: Time, event: SoundEvent) {
        self.sound.handle(now, self.floor.session().is_some_and(|session| !session.stopping), event);
        self.handle_timeout(now);
    }

    /// The user has chosen what becomes of a call's microphone. What goes out as it is, is not spoken too.
    pub fn handle_route(&mut self, now: Time, route: Route) {
        self.sound.set_route(route);
        self.follow_route(now);
        self.handle_timeout(now);
    }

    /// The other side of a call is about to play this speech, which may find its way into the input.
    pub fn handle_other_voice(&mut self, speech: &Aloud) {
        self.engine.expect_voice(speech);
    }

    /// The dump of `session` has ended early, for this reason.
    pub fn handle_dump_fault(&mut self, now: Time, session: &str, fault: Condition) {
        if let Some(session) = self.floor.session_mut().filter(|running| running.id == session) {
            session.dump_fault.get_or_insert(fault);
        }
        self.handle_timeout(now);
    }

    /// The history cannot be stored for this reason, or with `None`, can be again.
    pub fn handle_history_fault(&mut self, now: Time, reason: Option<Cause>) {
        self.history_fault = reason;
        self.handle_timeout(now);
    }

    /// The program is to end: finishes the session, and takes no other. Wait for [`Self::is_idle`].
    pub fn handle_shutdown(&mut self, now: Time) {
        self.close_floor(now);
        self.handle_timeout(now);
    }

    /// The program is to end now. The session ends with what it has, and the rest of its audio counts as dropped.
    pub fn abandon(&mut self, now: Time) {
        self.close_floor(now);
        self.sound.silence();
        if self.floor.session().is_some() {
            self.end_session();
        }
        self.poll_sound();
    }

    /// Whether there is no session, nor anyone waiting for one.
    pub fn is_idle(&self) -> bool {
        self.floor.is_idle()
    }

    /// Whether a source that can wait, such as a file, should give more audio now.
    pub fn wants_audio(&self) -> bool {
        self.floor.session().is_some_and(Session::is_listening)
            && !self.engine.feed.has_waiting_audio()
            && self.voice.waiting() < PHRASES_AHEAD
    }

    /// Whether `client` sends a recording, of which more would only pile up now.
    pub fn should_wait(&self, client: ClientId) -> bool {
        let has_room = !self.floor.has_applicant() && self.wants_audio();
        self.floor.speaker() == Some(client) && self.floor.speakers_pace() == Some(Pace::Held) && !has_room
    }

    /// The account of the running session, or of the last one.
    pub fn ledger(&self) -> Ledger {
        self.engine.feed.ledger()
    }

    fn counts(&self) -> Counts {
        Counts {
            skipped_phrases: self.skipped_phrases,
            capture_lost_ms: self.sound.losses.lost.ms(),
            capture_gap_ms: self.sound.losses.padded.ms(),
            ..self.engine.counts()
        }
    }

    fn pace(&self) -> Pace {
        self.floor.session().map_or(self.config.pace, |session| session.pace)
    }

    /// Takes the one step that is due in the life of a session, and says whether there was one.
    fn move_floor(&mut self) -> bool {
        let is_spoken = (self.voice.waiting() == 0 || !self.has_hearers()) && !self.sound.is_playing();
        match self.floor.session() {
            Some(session) if !session.stopping && session.is_forsaken(self.now) => self.stop_session(),
            Some(_) if self.engine.is_finished() && is_spoken => self.end_session(),
            _ if self.floor.next_settings().is_some_and(|next| self.engine.is_ready_for(next)) => self.admit(),
            _ => {
                let Some(cause) = self.engine.failure().filter(|_| self.floor.has_applicant()) else { return false };
                self.turn_away(Refusal::EngineFailed { cause });
            }
        }
        true
    }

    fn admit(&mut self) {
        let Some(applicant) = self.floor.admit(self.now) else { return };
        self.engine.begin(applicant.glossary, applicant.rejected_bytes);
        (self.skipped_phrases, self.sound.losses) = (0, Losses::default());
        if let Some(started) = self.started(applicant.settings.direction) {
            self.publish(applicant.settings.direction, started);
        }
        self.tell_source();
        if self.sound.route != Route::default() {
            self.follow_route(self.now);
        }
    }

    fn follow_route(&mut self, now: Time) {
        if let Some(session) = self.floor.session_mut() {
            session
                .tts
                .set(self.engine.feed.totals.accepted.ms(), self.config.voice && self.sound.route != Route::Direct);
            session.input = InputWatch::new(now);
        }
    }

    fn turn_away(&mut self, refusal: Refusal) {
        if let Some(client) = self.floor.turn_away() {
            self.outbox.send(client, Event::Error(refusal));
        }
    }

    fn close_floor(&mut self, now: Time) {
        self.now = now;
        self.floor.close();
        self.turn_away(Refusal::ShuttingDown);
        self.stop_session();
    }

    fn stop_session(&mut self) {
        if let Some(session) = self.floor.session_mut().filter(|session| !session.stopping) {
            session.stopping = true;
            self.engine.stop(self.now, session.pace);
        }
    }

    fn end_session(&mut self) {
        self.engine.end().into_iter().for_each(|output| self.route_engine(output));
        // What went wrong in the last step has not been told yet.
        self.tell_notices(self.notices());
        self.tell_notices(Vec::new());
        let stopped = Event::Stopped { ledger: self.ledger(), counts: self.counts() };
        self.publish(self.engine.direction(), stopped.clone());
        if let Some(session) = self.floor.session() {
            let events = self.started(self.engine.direction()).into_iter().chain(session.all_sentences().cloned());
            self.audience.keep_talk(session.id.clone(), events.chain([stopped]).collect());
        }
        self.outbox.push(Action::EndDump);
        self.floor.end_session();
        self.engine.forget_session();
        self.voice.forget_session();
    }
}
