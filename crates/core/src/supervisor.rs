//! The life of a child process: loading, working, being replaced, being given up on.
//!
//! Every spawn ends in exactly one [`ChildEvent::Exited`] or [`ChildEvent::Unavailable`], and the next spawn waits for
//! it. So no event can come from an earlier child, and two models are never in memory together.

use std::time::Duration;

use booth_protocol::wire::{Progress, State};
use booth_protocol::{Cause, Time, Why};

use crate::EngineProfile;

const MOST_FAILURES: u32 = 5;
/// Doubles with each failure in a row.
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// Enough for a 20 GB model on a slow disk.
const LOAD_PATIENCE: Duration = Duration::from_secs(600);
/// A child that has said `done` gets this long to exit by itself.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

/// News of a child whose stdout carries lines of type `L`.
#[derive(Debug, Clone, PartialEq)]
pub enum ChildEvent<L> {
    /// Its model is being fetched.
    Fetching {
        /// How far that has come.
        progress: Progress,
        /// The files that are not there yet.
        missing: Vec<String>,
    },
    /// It cannot be started, for this reason, and trying again at once would not help.
    Unavailable(Cause),
    /// Among the possible engines, this is the one about to be started.
    Chosen(Box<EngineProfile>),
    /// The process exists.
    Spawned,
    /// It printed a line of its protocol.
    Line(L),
    /// It printed something else.
    Junk,
    /// The process is gone, and all its lines have been passed on.
    Exited {
        /// Its exit status was 0.
        clean: bool,
        /// The status, in words.
        status: String,
        /// The end of its stderr.
        stderr: String,
    },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    /// To be spawned as soon as the deadline, if any, has passed.
    #[default]
    Due,
    Fetching,
    Loading,
    Ready,
    /// A control has been sent, and nothing more is until it is acknowledged.
    Settling,
    /// Its stdin is closed, and `done` is awaited.
    Closing,
    /// It has finished, or is no longer wanted. Its exit is no failure.
    Leaving,
    /// It was killed for not answering.
    Killed,
    Failed,
}

/// What the owner of a [`Supervisor`] must do now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Duty {
    Spawn,
    Kill,
}

#[derive(Debug, Default)]
pub(crate) struct Supervisor {
    phase: Phase,
    deadline: Option<Time>,
    /// Without it, a child may take as long as it likes.
    watchdog: bool,
    spawns: u64,
    failures: u32,
    /// The present child's own account of its fault.
    complaint: Option<Cause>,
    /// It has printed junk since its last line.
    babbling: bool,
    /// Why the last child ended, until another is ready; or what the present one waits for, until it answers.
    fault: Option<Cause>,
    pub download: Option<Progress>,
    pub missing: Vec<String>,
}

impl Supervisor {
    pub fn new(watchdog: bool) -> Self {
        Self { watchdog, ..Self::default() }
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// Whether a loaded child's answers count.
    pub fn is_up(&self) -> bool {
        matches!(self.phase, Phase::Ready | Phase::Settling | Phase::Closing)
    }

    pub fn fault(&self) -> Option<&Cause> {
        self.fault.as_ref()
    }

    pub fn deadline(&self) -> Option<Time> {
        self.deadline
    }

    pub fn state(&self) -> State {
        match self.phase {
            _ if self.download.is_some() => State::Downloading,
            Phase::Ready | Phase::Settling => State::Ready,
            Phase::Failed => State::Failed,
            Phase::Due | Phase::Fetching | Phase::Loading if self.spawns <= 1 && self.failures == 0 => State::Loading,
            _ => State::Restarting,
        }
    }

    pub fn enter(&mut self, phase: Phase) {
        (self.phase, self.deadline, self.download) = (phase, None, None);
    }

    pub fn poll(&mut self, now: Time) -> Option<Duty> {
        match (self.phase, self.deadline) {
            (_, Some(deadline)) if now < deadline => return None,
            (Phase::Due, _) => {
                self.enter(Phase::Fetching);
                self.spawns += 1;
                (self.complaint, self.babbling) = (None, false);
                return Some(Duty::Spawn);
            }
            (_, None) => return None,
            (Phase::Leaving | Phase::Fetching, _) => self.deadline = None,
            (phase, _) => {
                let (why, fault) = match phase {
                    Phase::Loading => (Why::NotLoading, "it did not finish loading"),
                    _ => (Why::NotAnswering, "it stopped answering"),
                };
                let junk = if self.babbling { ", and printed lines that booth cannot read" } else { "" };
                let waited_for = self.fault.take().filter(|_| phase != Phase::Loading);
                self.fault = Some(waited_for.unwrap_or(why.worded([fault, junk].concat())));
                self.enter(Phase::Killed);
            }
        }
        Some(Duty::Kill)
    }

    /// Takes in everything but the lines, which only the owner can read.
    pub fn handle<L>(&mut self, now: Time, event: &ChildEvent<L>) {
        match event {
            ChildEvent::Fetching { progress, missing } => {
                self.download = Some(*progress);
                self.missing.clone_from(missing);
            }
            ChildEvent::Unavailable(reason) => {
                self.fault = Some(reason.clone());
                self.enter(Phase::Failed);
            }
            ChildEvent::Spawned => {
                self.missing.clear();
                self.enter(Phase::Loading);
                self.expect_answer(now, Some(LOAD_PATIENCE));
            }
            ChildEvent::Exited { .. } if self.phase == Phase::Leaving => self.enter(Phase::Due),
            ChildEvent::Exited { status, stderr, .. } => self.fail(now, status, stderr),
            ChildEvent::Line(_) => self.babbling = false,
            ChildEvent::Junk => self.babbling = true,
            ChildEvent::Chosen(_) => {}
        }
    }

    fn fail(&mut self, now: Time, status: &str, stderr: &str) {
        let cause = match self.fault.take() {
            Some(fault) if self.phase == Phase::Killed => fault,
            _ => Why::Ended { said: format!("{status}\n{}", stderr.trim()) }.worded(format!("it ended with {status}")),
        };
        self.fault = Some(match (self.complaint.take(), stderr.trim()) {
            (Some(complaint), _) => complaint,
            (None, "") => cause,
            (None, stderr) => cause.clone().worded(format!("{cause}.\nIts log ends: {stderr}")),
        });
        self.failures += 1;
        if self.failures >= MOST_FAILURES {
            self.enter(Phase::Failed);
        } else {
            self.enter(Phase::Due);
            self.deadline = Some(now + FIRST_BACKOFF * 2u32.pow(self.failures - 1));
        }
    }

    pub fn handle_ready(&mut self) {
        if self.phase == Phase::Loading {
            self.fault = None;
            self.enter(Phase::Ready);
        }
    }

    pub fn handle_complaint(&mut self, cause: Cause) {
        self.complaint = Some(cause);
    }

    /// The child has answered. Only `new_work` forgives earlier failures, or audio that kills every child would be
    /// replayed for ever.
    pub fn handle_answer(&mut self, new_work: bool) {
        (self.deadline, self.fault) = (None, None);
        if new_work {
            (self.failures, self.complaint) = (0, None);
        }
    }

    /// The child cannot answer yet, for this reason. With `patient`, that counts as a sign of life.
    pub fn handle_waiting(&mut self, reason: Cause, patient: bool) {
        self.fault = Some(reason);
        self.deadline.take_if(|_| patient);
    }

    /// Whether a child is there and able to work.
    pub fn is_working(&self) -> bool {
        self.is_up() && self.fault.is_none()
    }

    /// Starts the watchdog if it is not running, or with `None` stops it.
    pub fn expect_answer(&mut self, now: Time, patience: Option<Duration>) {
        self.deadline = patience.filter(|_| self.watchdog).map(|patience| self.deadline.unwrap_or(now + patience));
    }

    /// The child has said `done`.
    pub fn let_leave(&mut self, now: Time) {
        self.enter(Phase::Leaving);
        self.deadline = Some(now + EXIT_PATIENCE);
    }

    /// The kill ends the download, and the child is then unavailable.
    pub fn cancel_download(&mut self, now: Time) {
        if self.phase == Phase::Fetching && self.download.is_some() {
            self.deadline = Some(now);
        }
    }

    /// The user wants a fresh child, and this one is in no state to be asked to finish.
    pub fn try_again(&mut self, now: Time) {
        self.failures = 0;
        match self.phase {
            Phase::Fetching => {}
            Phase::Due | Phase::Failed => self.enter(Phase::Due),
            _ => (self.phase, self.deadline) = (Phase::Leaving, Some(now)),
        }
    }
}
