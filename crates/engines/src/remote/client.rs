//! Gets a request answered, through time-outs, overload and outages.

use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::Duration;
use std::{io, thread};

use booth_protocol::child::Line;
use booth_protocol::{Cause, Why};
use booth_translate::{Failure, Server, ServerOptions};
use serde_json::Value;

use super::RemoteOptions;
use super::chat::Answer;
use super::turns::Model;
use crate::Error;
use crate::child::write_line;

/// Enough for a busy server to translate 30 s of speech whole.
const LIVE_TIMEOUT: Duration = Duration::from_secs(15);
/// An answer this late is an outage for now. Saying so keeps the backlog, before its usual limit drops any.
const LATE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
const FIRST_PAUSE: Duration = Duration::from_millis(200);
/// A recording can wait for a busy server, but should not wait for ever for an absent one.
const RECORDING_TIMEOUT: Duration = Duration::from_secs(60);
const RECORDING_TRIES: u32 = 5;
/// After this many, the fault may lie in the request rather than in the server.
const DOUBTFUL_TRIES: u32 = 3;
/// For a gateway that does not list its models.
const DEFAULT_MODEL: &str = "tencent/Hy-SimulMT-30B-A3B-Interleave";

pub(super) struct Client {
    server: Server,
    live: bool,
}

impl Client {
    pub fn new(options: &RemoteOptions) -> Self {
        let server = Server::new(ServerOptions {
            url: options.url.clone(),
            model: options.model.clone(),
            unlisted_model: DEFAULT_MODEL,
            key: options.key.clone(),
            timeout: if options.live { LIVE_TIMEOUT } else { RECORDING_TIMEOUT },
            key_variable: "BOOTH_REMOTE_KEY",
            flags: "--remote and --remote-model",
        });
        Self { server, live: options.live }
    }

    fn attempt(&mut self, request: &Value) -> Result<Answer, Failure> {
        let response = self.server.complete(|_| {
            let mut request = request.clone();
            request["request_id"] = format!("booth-{:032x}", fastrand::u128(..)).into();
            request
        })?;
        Answer::parse(&response).ok_or_else(|| self.server.senseless("its answer is not a chat completion"))
    }

    /// [`Self::attempt`], with a sign of life for the supervisor while the answer is late.
    fn attempt_aloud(&mut self, request: &Value) -> Result<Answer, Failure> {
        let (answered, waiting) = sync_channel::<()>(0);
        let live = self.live;
        thread::scope(|scope| {
            scope.spawn(move || {
                while live && waiting.recv_timeout(LATE) == Err(RecvTimeoutError::Timeout) {
                    let _ = say_waiting(Why::ServerSlow.worded("the server is slow to answer"));
                }
            });
            let outcome = self.attempt(request);
            drop(answered);
            outcome
        })
    }
}

impl Model for Client {
    fn complete(&mut self, request: &Value, insist: bool) -> Result<Option<Answer>, Error> {
        let (mut pause, mut tries) = (FIRST_PAUSE, 0u32);
        loop {
            let Failure { cause, retry, .. } = match self.attempt_aloud(request) {
                Ok(answer) => return Ok(Some(answer)),
                Err(failure) => failure,
            };
            tries = tries.saturating_add(1);
            let Some(asked) = retry.filter(|_| self.live || tries < RECORDING_TRIES) else {
                return Err(Error::Remote(cause));
            };
            // This fails once booth has gone, which ends the loop.
            say_waiting(cause)?;
            if self.live && !insist && tries == DOUBTFUL_TRIES {
                return Ok(None);
            }
            thread::sleep(pause.max(asked).min(LONGEST_PAUSE));
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }
}

fn say_waiting(cause: Cause) -> Result<(), Error> {
    write_line(&mut io::stdout().lock(), &Line::Waiting(cause.into()))
}
