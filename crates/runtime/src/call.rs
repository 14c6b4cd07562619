//! The two sessions of a call, side by side, and their minutes.

use std::path::PathBuf;

use booth_core::{Action, Delivery, Minutes};
use booth_history::{Recorder, new_session_id};
use booth_protocol::wire::{Event, Request, Side, Source, Start};
use booth_protocol::{Condition, Direction, Route};

use crate::driver::Setup;
use crate::log::Log;
use crate::solo::{ChildFailure, Solo};

const SIDES: [Side; 2] = [Side::You, Side::Them];

/// After anything is done to it, and after each [`Self::wait`], call [`Self::deliver`].
pub struct Call {
    /// Listeners go here.
    pub minutes: Minutes,
    /// Where they are kept, unless the history is off.
    pub database: Option<PathBuf>,
    ends: Vec<End>,
    /// Theirs starts once yours has, or each engine's self-check would find the machine busy.
    theirs: Option<Setup>,
    history: Option<Recorder>,
}

struct End {
    solo: Solo,
    log: Log,
    is_running: bool,
}

impl End {
    fn start(mut setup: Setup) -> Self {
        // The minutes are the history, and a session has no place for two recordings.
        (setup.config.history, setup.config.dump) = (None, None);
        let start = Start { tts: Some(setup.config.voice), source: Some(Source::System), ..Start::default() };
        Self { solo: Solo::start(setup, start), log: Log::default(), is_running: true }
    }
}

impl Call {
    /// `direction` goes both ways, from the user's own language.
    pub fn start(direction: Direction, yours: Setup, theirs: Setup) -> Self {
        let warn = |fault: Option<_>| {
            fault.into_iter().for_each(|cause| tracing::warn!("{}", Condition::HistoryFailed { cause }))
        };
        let database = yours.config.history.clone();
        let history = database.clone().map(|database| Recorder::new(database, warn));
        Self {
            minutes: Minutes::new(new_session_id(), direction),
            database,
            ends: vec![End::start(yours)],
            theirs: Some(theirs),
            history,
        }
    }

    /// Waits for news of either side. Cancel safe.
    pub async fn wait(&mut self) {
        match &mut self.ends[..] {
            [yours, theirs] => tokio::select! {
                () = yours.solo.driver.wait() => {}
                () = theirs.solo.driver.wait() => {}
            },
            [yours, ..] => yours.solo.driver.wait().await,
            [] => {}
        }
    }

    /// Gives `report` each side's events, and `send` what is for listeners. False once both sessions are over.
    pub fn deliver<E: From<ChildFailure>>(
        &mut self,
        report: &mut impl FnMut(Side, &Event) -> Result<(), E>,
        mut send: impl FnMut(Delivery),
    ) -> Result<bool, E> {
        for side in SIDES {
            self.deliver_side(side, report)?;
        }
        let is_running = self.ends.iter().any(|end| end.is_running);
        if !is_running {
            self.minutes.end();
        }
        while let Some(action) = self.minutes.poll_action() {
            match (action, &self.history) {
                (Action::Deliver(delivery), _) => send(delivery),
                (Action::Record(record), Some(history)) => history.record(record),
                _ => {}
            }
        }
        Ok(is_running)
    }

    fn deliver_side<E: From<ChildFailure>>(
        &mut self,
        side: Side,
        report: &mut impl FnMut(Side, &Event) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(End { solo, log, is_running }) = self.ends.get_mut(side as usize) else { return Ok(()) };
        let (ledger, mut has_started) = (solo.driver.core.ledger(), false);
        let _whose = tracing::error_span!("call", %side).entered();
        self.minutes.note_ledger(side, ledger);
        *is_running &= solo.deliver(&mut |event: &Event, _| {
            has_started |= matches!(event, Event::Started { .. });
            log.write(event);
            self.minutes.handle(side, event.clone());
            report(side, event)
        })?;
        let aloud = std::mem::take(&mut solo.aloud);
        if let Some(other) = self.ends.get_mut(1 - side as usize) {
            aloud.iter().for_each(|speech| other.solo.driver.core.handle_other_voice(speech));
        }
        self.ends.extend(self.theirs.take_if(|_| has_started).map(End::start));
        Ok(())
    }

    /// Does this with the user's microphone from now on.
    pub fn route(&mut self, route: Route) {
        if let Some(End { solo, .. }) = self.ends.first_mut() {
            solo.driver.core.handle_route(solo.driver.now(), route);
        }
    }

    /// Has both sides finish their sentences.
    pub fn stop(&mut self) {
        self.theirs = None;
        self.ends.iter_mut().filter(|end| end.is_running).for_each(|end| end.solo.request(Request::Stop));
    }

    /// The program can wait no longer.
    pub fn abandon(&mut self) {
        self.ends.iter_mut().filter(|end| end.is_running).for_each(|end| end.solo.driver.abandon());
    }

    /// Gives the user their sound back, ends the children, and finishes the history.
    pub async fn close(self) {
        // Theirs first: with the virtual microphone gone, the system might choose another default output.
        for end in self.ends.into_iter().rev() {
            end.solo.driver.close().await;
        }
        self.history.into_iter().for_each(Recorder::finish);
    }
}
