//! What clients do: connect, speak, change things, vanish.

use booth_protocol::glossary::Glossary;
use booth_protocol::wire::{Counts, Event, Refusal, Request, Source, Start};
use booth_protocol::{Direction, Samples, Time};

use super::Interpreter;
use crate::audio::Adjustment;
use crate::floor::Applicant;
use crate::{Action, ClientId, Delivery, Pace, Place, Settings};

/// Each queued change holds a padded block, so their number needs a bound.
const MOST_QUEUED_CHANGES: usize = 32;
const LONGEST_DEVICE_LABEL: usize = 80;
/// Twice the time for which a session waits to be resumed.
const MOST_MISSED_MS: u64 = 60_000;
/// A listener who joins late gets this many sentences.
const RECENT_SENTENCES: usize = 20;

impl Interpreter {
    /// A client has connected.
    pub fn handle_connect(&mut self, client: ClientId) {
        self.outbox.send(client, Event::Status(self.status().into()));
    }

    /// A client has connected that may only listen. One that comes back names the last talk whose end it has seen.
    pub fn handle_listener(&mut self, now: Time, client: ClientId, place: Place, after: Option<&str>) {
        let (ended, missed) = after.map(|after| self.audience.talk_after(after)).unwrap_or_default();
        let mut events = [&[self.brief_status(missed)], ended].concat();
        events.extend(self.started(self.engine.direction()));
        match self.floor.session() {
            Some(session) if after.is_some() => events.extend(session.all_sentences().cloned()),
            Some(session) => events.extend(session.last_sentences(RECENT_SENTENCES).cloned()),
            None => {}
        }
        events.extend(self.audience.add(client, place));
        events.into_iter().for_each(|event| self.outbox.send(client, event));
        self.handle_timeout(now);
    }

    /// An overlay has asked to listen with a link that is out of date.
    pub fn handle_stale_overlay(&mut self, now: Time) {
        self.audience.note_stale_overlay(now);
        self.handle_timeout(now);
    }

    /// A client has gone. Its session waits a while to be resumed.
    pub fn handle_disconnect(&mut self, now: Time, client: ClientId) {
        self.audience.remove(client);
        self.floor.withdraw(client);
        if let Ok(session) = self.floor.session_of(client) {
            session.lose_link(now, self.engine.next_numbers());
        }
        self.handle_timeout(now);
    }

    /// A client has sent PCM, of any length.
    pub fn handle_audio(&mut self, now: Time, client: ClientId, bytes: &[u8]) {
        if self.audience.has(client) {
            self.outbox.send(client, Event::Error(Refusal::ReadOnly));
        } else if let Some(applicant) = self.floor.applicant_of(client) {
            applicant.rejected_bytes += bytes.len() as u64;
        } else if let Ok(session) = self.floor.running_session_of(client)
            && session.source != Source::System
        {
            session.input.handle_audio(now, &self.engine.feed.accept(bytes));
        } else {
            if self.floor.holds_account(client) {
                self.engine.feed.totals.rejected_bytes += bytes.len() as u64;
            }
            if let Err(refusal) = self.floor.session_of(client) {
                self.outbox.send(client, Event::Error(refusal));
            }
        }
        self.handle_timeout(now);
    }

    /// A client's audio has turned out to be a recording. For the rest of its session nothing is dropped or skipped,
    /// and the client keeps to [`Self::should_wait`].
    pub fn handle_unhurry(&mut self, now: Time, client: ClientId) {
        if let Ok(session) = self.floor.session_of(client)
            && session.pace.is_live()
        {
            session.pace = Pace::Held;
        }
        self.handle_timeout(now);
    }

    /// A client may speak later, in this direction. It takes nothing from anyone yet: it is told if another is
    /// speaking, and an idle engine gets ready for it.
    pub fn handle_intent(&mut self, now: Time, client: ClientId, direction: Direction) {
        match self.floor.check_no_other_speaker(client).and(self.check_direction(direction)) {
            Ok(()) => self.floor.expect(client, Settings { direction, ..self.config.defaults }),
            Err(refusal) => self.outbox.send(client, Event::Error(refusal)),
        }
        self.handle_timeout(now);
    }

    /// A client has sent a control.
    pub fn handle_request(&mut self, now: Time, client: ClientId, request: Request) {
        self.now = now;
        let is_listener = self.audience.has(client);
        let answer = if is_listener { self.serve_listener(client, &request) } else { self.serve(client, request) };
        if let Err(refusal) = answer {
            self.outbox.send(client, Event::Error(refusal));
        }
        self.handle_timeout(now);
    }

    fn serve_listener(&mut self, client: ClientId, request: &Request) -> Result<(), Refusal> {
        match *request {
            Request::Tts { on } => self.audience.set_voice(client, on),
            Request::Ping { .. } => self.ping(client, None, None),
            _ => return Err(Refusal::ReadOnly),
        }
        Ok(())
    }

    fn serve(&mut self, client: ClientId, request: Request) -> Result<(), Refusal> {
        match request {
            Request::Start(start) => match &start.resume {
                Some(id) => self.resume(client, id, &start)?,
                None => self.start(client, start)?,
            },
            Request::Stop => self.stop(client)?,
            Request::Ping { captured_ms, sent_ms } => self.ping(client, captured_ms, sent_ms),
            Request::Direction { direction } => {
                self.check_direction(direction)?;
                self.change(client, |settings| settings.direction = direction)?;
            }
            Request::Latency { latency } => self.change(client, |settings| settings.latency = latency)?,
            Request::Glossary { terms, extend } => self.set_glossary(client, terms, extend)?,
            Request::Tts { on } => self.set_tts(client, on)?,
            Request::Interrupt => self.interrupt(client),
            Request::Source { source } => self.set_source(client, source)?,
            // A page reports these two whether or not it has a session, so they are never refused.
            Request::Level { rms } => {
                if let Ok(session) = self.floor.session_of(client)
                    && session.source != Source::System
                {
                    session.input.handle_level(self.now, rms);
                }
            }
            Request::Device { label, .. } => self.set_device(client, label),
            Request::Rebuild => {
                self.floor.check_no_other_speaker(client)?;
                self.voice.revive(self.now);
                self.engine.rebuild(self.now);
            }
            Request::Prepare { direction } => self.prepare(client, direction)?,
            Request::Cancel => {
                self.floor.check_no_other_speaker(client)?;
                self.voice.cancel_download(self.now);
                self.engine.cancel_download(self.now);
            }
            Request::Unknown => {}
        }
        Ok(())
    }

    fn start(&mut self, client: ClientId, start: Start) -> Result<(), Refusal> {
        let settings = Settings {
            direction: start.direction.unwrap_or(self.config.defaults.direction),
            latency: start.latency.unwrap_or(self.config.defaults.latency),
        };
        self.check_direction(settings.direction)?;
        let glossary = self.with_own_terms(
            start.glossary.clone().unwrap_or_default(),
            start.extend.or(Some(start.glossary.is_none())),
        )?;
        let source = start.source.unwrap_or_default();
        let pace = if start.recording == Some(true) { Pace::Held } else { self.config.pace };
        check_source(source, pace)?;
        let (tts, device, rejected_bytes) = Default::default();
        let unknown_fields = start.unknown;
        let applicant =
            Applicant { client, settings, glossary, tts, source, pace, unknown_fields, device, rejected_bytes };
        let has_failed = self.engine.failure().is_some();
        self.floor.apply(applicant, has_failed)?;
        self.stop_session();
        if has_failed {
            self.engine.revive(self.now, settings);
        }
        self.set_tts(client, start.tts.unwrap_or(false))
    }

    fn resume(&mut self, client: ClientId, id: &str, start: &Start) -> Result<(), Refusal> {
        let session = self.floor.claim(client, id)?;
        let half_open = session.client().filter(|&old| old != client);
        let direction = session.settings.direction;
        if !session.stopping
            && session.source != Source::System
            && let Some(ms @ 1..) = start.missed_ms
        {
            self.engine.feed.lose(Samples::from_ms(ms.min(MOST_MISSED_MS)));
        }
        let missed = session.resume(self.now, client, start, self.engine.next_numbers());
        self.engine.allow_catching_up(self.now);
        if let Some(old) = half_open {
            self.outbox.push(Action::Deliver(Delivery::Close(old)));
        }
        self.tell_speaker(self.started(direction));
        self.tell_source();
        self.tell_speaker(missed);
        Ok(())
    }

    fn stop(&mut self, client: ClientId) -> Result<(), Refusal> {
        if let Some(applicant) = self.floor.withdraw(client) {
            self.outbox.send(client, Event::Stopped { ledger: applicant.ledger(), counts: Counts::default() });
        } else {
            self.floor.session_of(client)?;
            self.stop_session();
        }
        Ok(())
    }

    /// With a session, the direction is the session's to change, and this only tries its downloads again.
    fn prepare(&mut self, client: ClientId, direction: Direction) -> Result<(), Refusal> {
        self.floor.check_no_other_speaker(client).and(self.check_direction(direction))?;
        self.floor.expect(client, Settings { direction, ..self.config.defaults });
        let is_untranslated = !direction.is_captions() && !self.engine.profile().translates(direction);
        if self.engine.failure().is_some() || (is_untranslated && direction == self.engine.direction()) {
            self.engine.rebuild(self.now);
        }
        self.voice.retry(self.now);
        Ok(())
    }

    /// Speech outlasts its session on the client, so this is never refused. It is for the speaker's own ears.
    fn interrupt(&mut self, client: ClientId) {
        if let Ok(session) = self.floor.session_of(client) {
            session.interrupted_turn = session.last_voiced_turn;
            self.sound.silence();
            if self.audience.wants_voice() {
                self.voice.end_phrase(self.now);
            } else {
                self.voice.silence();
            }
        }
        self.outbox.send(client, Event::Interrupted);
    }

    fn set_source(&mut self, client: ClientId, source: Source) -> Result<(), Refusal> {
        if let Some(applicant) = self.floor.applicant_of(client) {
            check_source(source, applicant.pace)?;
            applicant.source = source;
        } else {
            let session = self.floor.running_session_of(client)?;
            check_source(source, session.pace)?;
            session.set_source(self.now, source);
            self.outbox.send(client, Event::Source { source });
        }
        Ok(())
    }

    fn set_device(&mut self, client: ClientId, label: Option<String>) {
        let label = label.map(|label| label.chars().take(LONGEST_DEVICE_LABEL).collect::<String>());
        let label = label.filter(|label| !label.is_empty());
        if let Some(applicant) = self.floor.applicant_of(client) {
            applicant.device = label;
        } else if let Ok(session) = self.floor.session_of(client) {
            session.device = label;
        }
    }

    /// With no session this only checks the terms, which lets an editor show their faults.
    fn set_glossary(&mut self, client: ClientId, glossary: Glossary, extend: Option<bool>) -> Result<(), Refusal> {
        let (terms, room) = (glossary.terms().len(), self.check_room_for_change());
        let glossary = self.with_own_terms(glossary, extend)?;
        if let Some(applicant) = self.floor.applicant_of(client) {
            applicant.glossary = glossary;
        } else if let Ok(session) = self.floor.running_session_of(client) {
            room?;
            session.has_glossary = !glossary.terms().is_empty();
            self.engine.feed.push_adjustment(Adjustment::Glossary(glossary));
        }
        self.outbox.send(client, Event::Glossary { terms });
        Ok(())
    }

    fn with_own_terms(&self, glossary: Glossary, extend: Option<bool>) -> Result<Glossary, Refusal> {
        match extend {
            Some(true) => self.config.glossary.extended(glossary).map_err(|cause| Refusal::BadGlossary { cause }),
            _ => Ok(glossary),
        }
    }

    fn set_tts(&mut self, client: ClientId, on: bool) -> Result<(), Refusal> {
        if let Some(applicant) = self.floor.applicant_of(client) {
            applicant.tts = on;
        } else {
            self.floor.session_of(client)?.tts.set(self.engine.feed.totals.accepted.ms(), on);
        }
        if on {
            self.voice.revive(self.now);
        }
        Ok(())
    }

    fn ping(&mut self, client: ClientId, captured_ms: Option<f64>, sent_ms: Option<f64>) {
        if let Some(applicant) = self.floor.applicant_of(client) {
            return self.outbox.send(client, Event::Pong { ledger: applicant.ledger(), counts: Counts::default() });
        }
        if self.floor.holds_account(client) {
            let totals = &mut self.engine.feed.totals;
            totals.captured_ms = captured_ms.map_or(totals.captured_ms, |ms| ms as u64);
            totals.sent_ms = sent_ms.map_or(totals.sent_ms, |ms| ms as u64);
        }
        self.outbox.send(client, Event::Pong { ledger: self.ledger(), counts: self.counts() });
    }

    fn change(&mut self, client: ClientId, edit: impl FnOnce(&mut Settings)) -> Result<(), Refusal> {
        if let Some(applicant) = self.floor.applicant_of(client) {
            edit(&mut applicant.settings);
            return Ok(());
        }
        self.check_room_for_change()?;
        let session = self.floor.running_session_of(client)?;
        let before = session.settings;
        edit(&mut session.settings);
        self.engine.change(self.now, session.pace, before, session.settings);
        Ok(())
    }

    fn check_room_for_change(&self) -> Result<(), Refusal> {
        let waiting = self.engine.feed.queued_changes();
        if waiting < MOST_QUEUED_CHANGES { Ok(()) } else { Err(Refusal::TooManyChanges { waiting }) }
    }

    fn check_direction(&self, direction: Direction) -> Result<(), Refusal> {
        let engine = self.engine.profile();
        if engine.hears(direction) {
            return Ok(());
        }
        Err(engine.refusal(direction))
    }
}

/// The computer's sound cannot be held back, and with no gate it would pile up without end.
fn check_source(source: Source, pace: Pace) -> Result<(), Refusal> {
    if source == Source::System && pace == Pace::Held {
        let cause = "the computer's sound is live: start a session without recording for it".to_owned();
        return Err(Refusal::BadRequest { cause });
    }
    Ok(())
}
