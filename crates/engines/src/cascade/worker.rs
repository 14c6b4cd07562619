//! Runs the translator on a thread of its own, so that the recogniser never waits for it.

use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use booth_translate::{Failure, Model, Request, translate};

use crate::Error;

/// A translation, or `None` if the model wrote something else.
pub(super) type Answer = Result<Option<String>, Failure>;

/// Works on one request at a time.
pub(super) struct Worker {
    /// `None` only while it is dropped.
    thread: Option<(SyncSender<Request>, JoinHandle<()>)>,
    answers: Receiver<Answer>,
    current: Option<Request>,
    /// Whether the answer to `current` is still wanted.
    wanted: bool,
}

impl Worker {
    pub fn spawn(mut model: Box<dyn Model>) -> Self {
        let ((ask, requests), (reply, answers)) = (sync_channel::<Request>(1), sync_channel(1));
        let thread = thread::spawn(move || {
            for request in requests {
                // This fails only while the worker is dropped, which also ends the loop.
                let _ = reply.send(translate(&mut *model, &request));
            }
        });
        Self { thread: Some((ask, thread)), answers, current: None, wanted: false }
    }

    pub fn is_busy(&self) -> bool {
        self.current.is_some()
    }

    /// It must not be busy. If its thread has died, [`Self::answer`] says so.
    pub fn start(&mut self, request: Request) {
        if let Some((ask, _)) = &self.thread {
            let _ = ask.send(request.clone());
        }
        (self.current, self.wanted) = (Some(request), true);
    }

    /// Hurries the current request to an end.
    pub fn cancel(&mut self) {
        self.current.iter().for_each(Request::cancel);
        self.wanted = false;
    }

    /// The answer, if it comes in time, with its request unless that was cancelled.
    pub fn answer(&mut self, patience: Duration) -> Result<Option<(Option<Request>, Answer)>, Error> {
        match self.answers.recv_timeout(patience) {
            Ok(answer) => Ok(Some((self.current.take().filter(|_| self.wanted), answer))),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(Error::Translator("the translator has crashed".to_owned())),
        }
    }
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
