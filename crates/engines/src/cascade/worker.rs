//! Runs the translator on a thread of its own, so that the recogniser never waits for it.

use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use booth_protocol::Why;
use booth_translate::{Failure, Kind, Model, Request, translate};

use crate::Error;

/// What came of a request.
pub(super) struct Answer {
    /// `None` if it was cancelled.
    pub request: Option<Request>,
    /// `None` if the model wrote something else.
    pub translation: Result<Option<String>, Failure>,
    pub took: Duration,
}

/// Works on one request at a time.
pub(super) struct Worker {
    /// `None` only while it is dropped.
    thread: Option<(SyncSender<Request>, JoinHandle<()>)>,
    answers: Receiver<Answer>,
    /// With the time when it was begun.
    current: Option<(Request, Instant)>,
    /// Whether the answer to `current` is still wanted.
    wanted: bool,
    /// As in [`Model::is_local`].
    pub is_local: bool,
}

impl Worker {
    pub fn spawn(mut model: Box<dyn Model>) -> Self {
        let ((ask, requests), (reply, answers)) = (sync_channel::<Request>(1), sync_channel(1));
        let is_local = model.is_local();
        let thread = thread::spawn(move || {
            for request in requests {
                // This fails only while the worker is dropped, which also ends the loop.
                let _ = reply.send(work(&mut *model, request));
            }
        });
        Self { thread: Some((ask, thread)), answers, current: None, wanted: false, is_local }
    }

    pub fn is_busy(&self) -> bool {
        self.current.is_some()
    }

    /// How long the current request has been waiting for its answer.
    pub fn silence(&self) -> Duration {
        self.current.as_ref().map_or(Duration::ZERO, |(_, began)| began.elapsed())
    }

    /// It must not be busy. If its thread has died, [`Self::answer`] says so.
    pub fn start(&mut self, request: Request) {
        if let Some((ask, _)) = &self.thread {
            let _ = ask.send(request.clone());
        }
        (self.current, self.wanted) = (Some((request, Instant::now())), true);
    }

    /// Hurries the current request to an end.
    pub fn cancel(&mut self) {
        self.current.iter().for_each(|(request, _)| request.cancel());
        self.wanted = false;
    }

    /// Likewise, but only if it is of this kind.
    pub fn cancel_if(&mut self, kind: Kind) {
        if self.current.as_ref().is_some_and(|(request, _)| request.kind == kind) {
            self.cancel();
        }
    }

    /// The answer, if it comes in time.
    pub fn answer(&mut self, patience: Duration) -> Result<Option<Answer>, Error> {
        match self.answers.recv_timeout(patience) {
            Ok(answer) => {
                self.current = None;
                Ok(Some(Answer { request: answer.request.filter(|_| self.wanted), ..answer }))
            }
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                Err(Error::Translator(Why::ModelFailed { said: String::new() }.worded("the translator has crashed")))
            }
        }
    }
}

fn work(model: &mut dyn Model, request: Request) -> Answer {
    if request.kind == Kind::Trial {
        // The instructions are read once for the whole talk, so they are not timed.
        let mut instructions = request.clone();
        instructions.source.clear();
        model.read_ahead(&instructions);
    }
    let began = Instant::now();
    let translation = if request.kind == Kind::Ahead {
        model.read_ahead(&request);
        Ok(None)
    } else {
        translate(model, &request)
    };
    Answer { request: Some(request), translation, took: began.elapsed() }
}

impl Drop for Worker {
    /// Waits for the model to be freed, as Metal aborts a process that exits while it holds one.
    fn drop(&mut self) {
        self.cancel();
        if let Some((ask, thread)) = self.thread.take() {
            drop(ask);
            let _ = thread.join();
        }
    }
}
