//! What clients do: connect, speak, change things, vanish.

use std::time::Duration;

use booth_protocol::glossary::Glossary;
use booth_protocol::wire::{Counts, Event, Refusal, Request, Source};
use booth_protocol::{Direction, Time};

use super::audience::read_only;
use super::floor::busy;
use super::{ClientId, Interpreter};
use crate::audio::{Adjustment, Barrier, LONGEST_WAIT_FOR_BREAK};
use crate::session::Session;
use crate::supervisor::Phase;
use crate::{Pace, Settings};

/// Each queued change holds a padded block, so their number needs a bound.
const MOST_QUEUED_CHANGES: usize = 32;
const LONGEST_DEVICE_LABEL: usize = 80;

impl Interpreter {
    /// A client has connected.
    pub fn handle_connect(&mut self, client: ClientId) {
        self.send(client, Event::Status(self.status().into()));
    }

    /// A client has gone. Its session waits a while to be resumed.
    pub fn handle_disconnect(&mut self, now: Time, client: ClientId) {
        self.audience.remove(client);
        self.applicant.take_if(|applicant| applicant.client == client);
        if let Ok(session) = self.session_of(client) {
            session.lose_link(now);
        }
        self.handle_timeout(now);
    }

    /// A client has sent PCM, of any length.
    pub fn handle_audio(&mut self, now: Time, client: ClientId, bytes: &[u8]) {
        if self.audience.has(client) {
            self.send(client, Event::Error(read_only()));
        } else if let Some(applicant) = self.applicant_of(client) {
            applicant.rejected_bytes += bytes.len() as u64;
        } else if let Some(session) = &mut self.session
            && session.client() == Some(client)
            && session.source != Source::System
            && !session.stopping
        {
            session.input.handle_audio(now, &self.feed.accept(bytes));
        } else {
            if self.account_holder == Some(client) {
                self.feed.totals.rejected_bytes += bytes.len() as u64;
            }
            if let Err(refusal) = self.session_of(client) {
                self.send(client, Event::Error(refusal));
            }
        }
        self.handle_timeout(now);
    }

    /// A client's audio has turned out to be a recording. For the rest of its session nothing is dropped or skipped,
    /// and the client keeps to [`Self::should_wait`].
    pub fn handle_unhurry(&mut self, now: Time, client: ClientId) {
        if let Ok(session) = self.session_of(client)
            && !std::mem::replace(&mut session.unhurried, true)
        {
            self.voice.queue.set_live(false);
        }
        self.handle_timeout(now);
    }

    /// A client has sent a control.
    pub fn handle_request(&mut self, now: Time, client: ClientId, request: Request) {
        self.now = now;
        if let Err(refusal) = self.try_request(client, request) {
            self.send(client, Event::Error(refusal));
        }
        self.advance();
    }

    fn try_request(&mut self, client: ClientId, request: Request) -> Result<(), Refusal> {
        let now = self.now;
        match request {
            _ if self.audience.has(client) => self.try_listener_request(client, &request)?,
            Request::Start(start) if start.resume.is_some() => self.resume(client, &start)?,
            Request::Start(start) => self.start(client, &start)?,
            Request::Stop => self.stop(client)?,
            Request::Ping { captured_ms, sent_ms } => self.ping(client, captured_ms, sent_ms),
            Request::Direction { direction } => {
                self.check_direction(direction)?;
                self.change(client, |settings| settings.direction = direction)?;
            }
            Request::Latency { latency } => self.change(client, |settings| settings.latency = latency)?,
            Request::Glossary { terms } => self.set_glossary(client, terms)?,
            Request::Tts { on } => self.set_tts(client, on)?,
            Request::Interrupt => {
                // Speech outlasts its session on the client, so this is never refused.
                if self.session_of(client).is_ok() {
                    self.voice.silence();
                    self.silence_player();
                    self.tell_audience(Event::Interrupted);
                }
                self.send(client, Event::Interrupted);
            }
            Request::Source { source } => self.change_source(client, source)?,
            // A page reports these two whether or not it has a session, so they are never refused.
            Request::Level { rms } => {
                if let Ok(session) = self.session_of(client)
                    && session.source != Source::System
                {
                    session.input.handle_level(now, rms);
                }
            }
            Request::Device { label, .. } => {
                let label = label.map(|label| label.chars().take(LONGEST_DEVICE_LABEL).collect::<String>());
                let label = label.filter(|label| !label.is_empty());
                if let Some(applicant) = self.applicant_of(client) {
                    applicant.device = label;
                } else if let Ok(session) = self.session_of(client) {
                    session.device = label;
                }
            }
            Request::Rebuild => self.rebuild(client)?,
            Request::Unknown => {}
        }
        Ok(())
    }

    fn change_source(&mut self, client: ClientId, source: Source) -> Result<(), Refusal> {
        if let Some(applicant) = self.applicant_of(client) {
            applicant.source = source;
        } else if self.session_of(client)?.stopping {
            return Err(no_session());
        } else {
            self.set_source(source);
        }
        Ok(())
    }

    /// With no session this only checks the terms, which lets an editor show their faults.
    fn set_glossary(&mut self, client: ClientId, glossary: Glossary) -> Result<(), Refusal> {
        let terms = glossary.terms().len();
        if let Some(applicant) = self.applicant_of(client) {
            applicant.glossary = glossary;
        } else if self.session_of(client).is_ok_and(|session| !session.stopping) {
            self.check_room_for_change()?;
            self.feed.push_adjustment(Adjustment::Glossary(glossary.clone()));
            self.session_of(client)?.glossary = glossary;
        }
        self.send(client, Event::Glossary { terms });
        Ok(())
    }

    fn check_room_for_change(&self) -> Result<(), Refusal> {
        if self.feed.queued_changes() < MOST_QUEUED_CHANGES {
            return Ok(());
        }
        let message = format!("{MOST_QUEUED_CHANGES} changes wait for the engine: send this one again later");
        Err(Refusal::new("too_many_changes", message))
    }

    pub(super) fn set_tts(&mut self, client: ClientId, on: bool) -> Result<(), Refusal> {
        if let Some(applicant) = self.applicant_of(client) {
            applicant.tts = on;
        } else {
            let position = self.feed.totals.accepted.ms();
            self.session_of(client)?.tts.set(position, on);
        }
        if on {
            self.voice.revive(self.now);
        }
        Ok(())
    }

    fn ping(&mut self, client: ClientId, captured_ms: Option<f64>, sent_ms: Option<f64>) {
        if let Some(ledger) = self.applicant_of(client).map(|applicant| applicant.ledger()) {
            return self.send(client, Event::Pong { ledger, counts: Counts::default() });
        }
        if self.account_holder == Some(client) {
            let totals = &mut self.feed.totals;
            totals.captured_ms = captured_ms.map_or(totals.captured_ms, |ms| ms as u64);
            totals.sent_ms = sent_ms.map_or(totals.sent_ms, |ms| ms as u64);
        }
        self.send(client, Event::Pong { ledger: self.ledger(), counts: self.counts() });
    }

    fn change(&mut self, client: ClientId, edit: impl FnOnce(&mut Settings)) -> Result<(), Refusal> {
        if let Some(applicant) = self.applicant_of(client) {
            edit(&mut applicant.settings);
            return Ok(());
        }
        self.check_room_for_change()?;
        let (now, live) = (self.now, self.config.pace != Pace::Unhurried);
        let session = self.session_of(client)?;
        if session.stopping {
            return Err(no_session());
        }
        let before = session.settings;
        edit(&mut session.settings);
        let after = session.settings;
        if after.direction != before.direction {
            session.change_by =
                (live && !session.unhurried).then_some(now + Duration::from_millis(LONGEST_WAIT_FOR_BREAK.ms()));
            self.feed.push_change(after);
        } else if self.needs_change(before, after) {
            self.feed.push_adjustment(Adjustment::Latency(after.latency));
        }
        Ok(())
    }

    /// A raw child has no latency to set, and is not worth reloading for one.
    pub(super) fn needs_change(&self, from: Settings, to: Settings) -> bool {
        if self.config.engine.framed { from != to } else { from.direction != to.direction }
    }

    fn rebuild(&mut self, client: ClientId) -> Result<(), Refusal> {
        if self.speaker().is_some_and(|speaker| speaker != client) {
            return Err(busy());
        }
        self.voice.revive(self.now);
        match self.engine.phase() {
            Phase::Ready => self.feed.push_urgent(Barrier::Restart),
            _ => self.engine.try_again(self.now),
        }
        Ok(())
    }

    pub(super) fn check_direction(&self, direction: Direction) -> Result<(), Refusal> {
        if self.config.engine.hears(direction) {
            return Ok(());
        }
        let engine = &self.config.engine.name;
        let message = format!("the {engine} engine cannot do {direction}: choose one of the directions in its status");
        Err(Refusal::new("unknown_direction", message))
    }

    pub(super) fn session_of(&mut self, client: ClientId) -> Result<&mut Session, Refusal> {
        self.session.as_mut().filter(|session| session.client() == Some(client)).ok_or_else(no_session)
    }
}

fn no_session() -> Refusal {
    Refusal::new("no_session", "this socket has no running session: send start, and wait for started")
}
