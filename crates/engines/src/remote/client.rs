//! Gets a request answered, through time-outs, overload and outages.

use std::time::Duration;
use std::{io, thread};

use booth_core::child::Line;
use booth_translate::{Failure, Server, ServerOptions};
use serde_json::Value;

use super::RemoteOptions;
use super::chat::Answer;
use super::turns::Model;
use crate::Error;
use crate::child::write_line;

/// With the longest pause, this stays inside the 10 s after which the supervisor takes a silent child for hung.
const LIVE_TIMEOUT: Duration = Duration::from_secs(6);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
const FIRST_PAUSE: Duration = Duration::from_millis(200);
/// A recording can wait for a busy server, but should not wait for ever for an absent one.
const RECORDING_TIMEOUT: Duration = Duration::from_secs(60);
const RECORDING_TRIES: u32 = 5;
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
        Answer::parse(&response).ok_or_else(|| self.server.passing("its answer is not a chat completion"))
    }
}

impl Model for Client {
    fn complete(&mut self, request: Value) -> Result<Answer, Error> {
        let (mut pause, mut tries) = (FIRST_PAUSE, 0u32);
        loop {
            let Failure { message, retry } = match self.attempt(&request) {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            tries = tries.saturating_add(1);
            let Some(asked) = retry.filter(|_| self.live || tries < RECORDING_TRIES) else {
                return Err(Error::Remote(message));
            };
            // This fails once booth has gone, which ends the loop.
            write_line(&mut io::stdout(), &Line::Waiting { message })?;
            thread::sleep(pause.max(asked).min(LONGEST_PAUSE));
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }
}
