//! Who has the floor: how a session is applied for, opened, taken over and ended.

use booth_protocol::glossary::Glossary;
use booth_protocol::wire::{Refusal, Source};
use booth_protocol::{Ledger, Samples, Time};

use crate::audio::Totals;
use crate::session::Session;
use crate::{ClientId, Pace, Settings};

/// A `start` that waits for the engine, or for the last session to finish.
#[derive(Debug)]
pub(crate) struct Applicant {
    pub client: ClientId,
    pub settings: Settings,
    pub glossary: Glossary,
    pub tts: bool,
    pub source: Source,
    pub pace: Pace,
    pub unknown_fields: Vec<String>,
    pub device: Option<String>,
    pub rejected_bytes: u64,
}

impl Applicant {
    pub fn ledger(&self) -> Ledger {
        Totals { rejected_bytes: self.rejected_bytes, ..Totals::default() }.ledger(Samples::ZERO)
    }
}

pub(crate) struct Floor {
    applicant: Option<Applicant>,
    session: Option<Session>,
    /// A client that may speak later, and how. It has no claim on the floor.
    expected: Option<(ClientId, Settings)>,
    /// The speaker whose ledger the feed holds, also after their session has ended.
    account_holder: Option<ClientId>,
    closed: bool,
    new_session_id: Box<dyn FnMut() -> String + Send>,
}

impl Floor {
    pub fn new(new_session_id: Box<dyn FnMut() -> String + Send>) -> Self {
        Self { applicant: None, session: None, expected: None, account_holder: None, closed: false, new_session_id }
    }

    pub fn is_idle(&self) -> bool {
        self.session.is_none() && self.applicant.is_none()
    }

    pub fn session(&self) -> Option<&Session> {
        self.session.as_ref()
    }

    pub fn session_mut(&mut self) -> Option<&mut Session> {
        self.session.as_mut()
    }

    pub fn session_of(&mut self, client: ClientId) -> Result<&mut Session, Refusal> {
        self.session.as_mut().filter(|session| session.client() == Some(client)).ok_or(Refusal::NoSession)
    }

    /// The session of `client`, if it still takes audio.
    pub fn running_session_of(&mut self, client: ClientId) -> Result<&mut Session, Refusal> {
        self.session_of(client).ok().filter(|session| !session.stopping).ok_or(Refusal::NoSession)
    }

    pub fn applicant_of(&mut self, client: ClientId) -> Option<&mut Applicant> {
        self.applicant.as_mut().filter(|applicant| applicant.client == client)
    }

    pub fn has_applicant(&self) -> bool {
        self.applicant.is_some()
    }

    /// The settings of the applicant, once the last session is out of the way.
    pub fn next_settings(&self) -> Option<Settings> {
        self.applicant.as_ref().filter(|_| self.session.is_none()).map(|applicant| applicant.settings)
    }

    /// What the engine should get ready for, while it has no session.
    pub fn likely_settings(&self) -> Option<Settings> {
        let expected = self.expected.filter(|_| self.session.is_none()).map(|(_, settings)| settings);
        self.next_settings().or(expected)
    }

    /// The direction that a client has said it will want.
    pub fn expected(&self) -> Option<Settings> {
        self.expected.filter(|_| self.is_idle()).map(|(_, settings)| settings)
    }

    pub fn expect(&mut self, client: ClientId, settings: Settings) {
        self.expected = Some((client, settings));
    }

    /// Who has the floor, or is about to.
    pub fn speaker(&self) -> Option<ClientId> {
        let running = self.session.as_ref().filter(|session| session.is_listening()).and_then(Session::client);
        self.applicant.as_ref().map(|applicant| applicant.client).or(running)
    }

    pub fn speakers_pace(&self) -> Option<Pace> {
        self.applicant.as_ref().map(|applicant| applicant.pace).or(self.session.as_ref().map(|session| session.pace))
    }

    pub fn check_no_other_speaker(&self, client: ClientId) -> Result<(), Refusal> {
        if self.speaker().is_some_and(|speaker| speaker != client) { Err(Refusal::Busy { own: false }) } else { Ok(()) }
    }

    pub fn holds_account(&self, client: ClientId) -> bool {
        self.account_holder == Some(client)
    }

    /// With `start_over`, a speaker may leave their own session for a new one.
    pub fn apply(&mut self, applicant: Applicant, start_over: bool) -> Result<(), Refusal> {
        if self.closed {
            return Err(Refusal::ShuttingDown);
        }
        self.check_no_other_speaker(applicant.client)?;
        if self.speaker().is_some() && !start_over {
            return Err(Refusal::Busy { own: true });
        }
        (self.applicant, self.expected) = (Some(applicant), None);
        Ok(())
    }

    pub fn withdraw(&mut self, client: ClientId) -> Option<Applicant> {
        self.expected.take_if(|(expected, _)| *expected == client);
        self.applicant.take_if(|applicant| applicant.client == client)
    }

    /// Returns who is turned away.
    pub fn turn_away(&mut self) -> Option<ClientId> {
        self.applicant.take().map(|applicant| applicant.client)
    }

    /// Opens the applicant's session, and returns what they applied with.
    pub fn admit(&mut self, now: Time) -> Option<Applicant> {
        let applicant = self.applicant.take()?;
        self.session = Some(Session::new(now, (self.new_session_id)(), &applicant));
        self.account_holder = Some(applicant.client);
        Some(applicant)
    }

    /// The session that `client` is to take over.
    pub fn claim(&mut self, client: ClientId, id: &str) -> Result<&mut Session, Refusal> {
        let session = self.session.as_mut().filter(|session| session.id == id && self.applicant.is_none());
        let session = session.ok_or(Refusal::UnknownSession)?;
        self.account_holder = Some(client);
        Ok(session)
    }

    pub fn end_session(&mut self) {
        self.session = None;
    }

    /// Takes no more applicants.
    pub fn close(&mut self) {
        self.closed = true;
    }
}
