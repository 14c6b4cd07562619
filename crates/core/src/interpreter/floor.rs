//! Who has the floor: how a session is applied for, opened, taken over and ended.

use std::time::Duration;

use booth_protocol::glossary::Glossary;
use booth_protocol::wire::{Counts, Event, Refusal, Source, Start};
use booth_protocol::{Ledger, Samples, Time};

use super::{ClientId, Delivery, Interpreter};
use crate::audio::{Adjustment, Barrier, Totals};
use crate::session::Session;
use crate::supervisor::Phase;
use crate::{Pace, Settings};

/// How long a `stop` waits for an engine that is downloading or loading.
const STOP_PATIENCE: Duration = Duration::from_secs(30);

/// A `start` that waits for the engine, or for the last session to finish.
#[derive(Debug)]
pub(super) struct Applicant {
    pub client: ClientId,
    pub settings: Settings,
    pub glossary: Glossary,
    pub tts: bool,
    pub source: Source,
    pub device: Option<String>,
    pub rejected_bytes: u64,
}

impl Interpreter {
    pub(super) fn start(&mut self, client: ClientId, start: &Start) -> Result<(), Refusal> {
        let settings = Settings {
            direction: start.direction.unwrap_or(self.config.defaults.direction),
            latency: start.latency.unwrap_or(self.config.defaults.latency),
        };
        self.check_direction(settings.direction)?;
        if self.shutting_down {
            return Err(shutting_down());
        }
        let failed = self.engine.phase() == Phase::Failed;
        match self.speaker() {
            Some(speaker) if speaker != client => return Err(busy()),
            Some(_) if !failed => return Err(Refusal::new("busy", "this socket has a session: send stop first")),
            _ => self.stop_session(),
        }
        if failed {
            self.drive_engine();
            self.engine_settings = settings;
            self.engine.try_again(self.now);
        }
        let glossary = start.glossary.as_ref().unwrap_or(&self.config.glossary).clone();
        let source = start.source.unwrap_or_default();
        self.applicant =
            Some(Applicant { client, settings, glossary, tts: false, source, device: None, rejected_bytes: 0 });
        self.set_tts(client, start.tts.unwrap_or(false))
    }

    /// Opens the applicant's session, once the last one is over and the engine works to the right settings.
    pub(super) fn admit_applicant(&mut self) {
        if self.engine.phase() == Phase::Failed {
            self.refuse_applicant(Refusal::new("engine_failed", self.failure_message()));
        }
        let Some(settings) = self.applicant.as_ref().map(|applicant| applicant.settings) else { return };
        if self.session.is_some() || self.feed.due_barrier().is_some() {
            return;
        }
        if self.needs_change(self.engine_settings, settings) {
            self.feed.push_barrier(Barrier::Change(settings));
            return self.drive_engine();
        }
        let Some(applicant) = self.applicant.take_if(|_| self.engine.phase() == Phase::Ready) else { return };
        self.feed.begin(applicant.rejected_bytes);
        (self.counts, self.sound_counts) = Default::default();
        let mut session = Session::new(self.now, (self.new_session_id)(), applicant.client, settings);
        self.feed.push_adjustment(Adjustment::Glossary(applicant.glossary.clone()));
        (session.glossary, session.device, session.source) = (applicant.glossary, applicant.device, applicant.source);
        session.tts.set(0, applicant.tts);
        self.session = Some(session);
        self.account_holder = Some(applicant.client);
        self.publish(self.started(settings.direction));
        self.tell_source();
        self.drive_sound();
        self.withhold_voice();
        self.drive_engine();
        self.drive_voice();
    }

    pub(super) fn resume(&mut self, client: ClientId, start: &Start) -> Result<(), Refusal> {
        let ended = || Refusal::new("unknown_session", "that session has ended: send start without resume");
        let session = self.session.as_mut().filter(|session| Some(&session.id) == start.resume.as_ref());
        let session = session.filter(|_| self.applicant.is_none()).ok_or_else(ended)?;
        let half_open = session.client().filter(|&old| old != client);
        let direction = session.settings.direction;
        let missed = session.resume(self.now, client, start);
        self.allow_catching_up();
        if let Some(old) = half_open {
            self.deliver(Delivery::Close(old));
        }
        self.account_holder = Some(client);
        self.tell_speaker(self.started(direction));
        self.tell_source();
        self.tell_speaker(missed);
        Ok(())
    }

    /// A client that knows only the microphone is not troubled with this.
    fn tell_source(&mut self) {
        let source = self.session.as_ref().map(|session| session.source).filter(|&source| source != Source::Mic);
        self.tell_speaker(source.map(|source| Event::Source { source }));
    }

    pub(super) fn stop(&mut self, client: ClientId) -> Result<(), Refusal> {
        if let Some(applicant) = self.applicant.take_if(|applicant| applicant.client == client) {
            self.send(client, Event::Stopped { ledger: applicant.ledger(), counts: Counts::default() });
        } else {
            self.session_of(client)?;
            self.stop_session();
        }
        Ok(())
    }

    /// Who has the floor, or is about to.
    pub(super) fn speaker(&self) -> Option<ClientId> {
        let running = self.session.as_ref().filter(|session| session.is_listening()).and_then(Session::client);
        self.applicant.as_ref().map(|applicant| applicant.client).or(running)
    }

    pub(super) fn applicant_of(&mut self, client: ClientId) -> Option<&mut Applicant> {
        self.applicant.as_mut().filter(|applicant| applicant.client == client)
    }

    /// The program is to end: finishes the session, and takes no other. Wait for [`Self::is_idle`].
    pub fn handle_shutdown(&mut self, now: Time) {
        (self.now, self.shutting_down) = (now, true);
        self.refuse_applicant(shutting_down());
        self.stop_session();
        self.handle_timeout(now);
    }

    /// The program is to end now. The session ends with what it has, and the rest of its audio counts as dropped.
    pub fn abandon(&mut self, now: Time) {
        (self.now, self.shutting_down) = (now, true);
        self.refuse_applicant(shutting_down());
        self.stop_session();
        self.close_sentence();
        self.feed.rewind();
        self.feed.drop_waiting();
        self.voice.silence();
        self.silence_player();
        self.session.iter_mut().for_each(|session| session.interpreted = true);
        self.end_finished_session();
    }

    pub(super) fn stop_session(&mut self) {
        if let Some(session) = self.session.as_mut().filter(|session| !session.stopping) {
            session.stopping = true;
            session.stop_by = (self.config.pace != Pace::Unhurried).then_some(self.now + STOP_PATIENCE);
            self.feed.push_barrier(Barrier::Stop);
        }
    }

    /// Ends the session once all that it received is interpreted, and spoken if anyone is there to hear it.
    pub(super) fn end_finished_session(&mut self) {
        let spoken = (self.voice.queue.len() == 0 || !self.has_hearers()) && !self.sound.is_playing();
        if !self.session.as_ref().is_some_and(|session| session.interpreted && spoken) {
            return;
        }
        self.tell_dropped(Samples::END);
        // What went wrong in the last step has not been told yet.
        self.update_notices();
        let ended = self.session.as_mut().map(|session| session.notices.update(std::iter::empty()));
        self.tell_speaker(ended.into_iter().flatten());
        self.explain_to_audience(std::iter::empty());
        self.publish([Event::Stopped { ledger: self.ledger(), counts: self.counts() }]);
        self.session = None;
        self.voice.silence();
        self.voice.queue.set_live(self.config.pace != Pace::Unhurried);
        self.voice.skipped_until = self.now;
        self.drive_sound();
        self.withhold_voice();
    }

    fn refuse_applicant(&mut self, refusal: Refusal) {
        if let Some(applicant) = self.applicant.take() {
            self.send(applicant.client, Event::Error(refusal));
        }
    }
}

fn shutting_down() -> Refusal {
    Refusal::new("shutting_down", "booth is shutting down: start it again, then try again")
}

impl Applicant {
    pub fn ledger(&self) -> Ledger {
        Totals { rejected_bytes: self.rejected_bytes, ..Totals::default() }.ledger(Samples::ZERO)
    }
}

pub(super) fn busy() -> Refusal {
    Refusal::new("busy", "another tab or program is speaking: stop it there first")
}
