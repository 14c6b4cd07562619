//! Gets a request answered, through time-outs, overload and outages.

use std::str::FromStr;
use std::time::Duration;
use std::{fmt, io, thread};

use booth_core::child::Line;
use serde_json::Value;
use ureq::http::{Response, StatusCode, Uri, header};
use ureq::{Agent, Body, Proxy, RequestBuilder};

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
const MAX_RESPONSE_BYTES: u64 = 256 << 10;
/// For a gateway that does not list its models.
const DEFAULT_MODEL: &str = "tencent/Hy-SimulMT-30B-A3B-Interleave";

/// The base of an OpenAI-compatible server, ending in its version, such as `http://gpu:8800/v1`.
#[derive(Debug, Clone)]
pub struct RemoteUrl {
    base: String,
    loopback: bool,
}

/// Text that is no such base.
#[derive(Debug, thiserror::Error)]
#[error("give an address such as http://gpu-server:8800, with no password or query: the key goes in BOOTH_REMOTE_KEY")]
pub struct RemoteUrlError;

impl FromStr for RemoteUrl {
    type Err = RemoteUrlError;

    /// Takes the server's root, its `/v1`, or the whole address of its completions.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let uri: Uri = text.trim().parse().map_err(|_| RemoteUrlError)?;
        let (scheme, authority) = (uri.scheme_str().unwrap_or("http"), uri.authority().ok_or(RemoteUrlError)?);
        if !matches!(scheme, "http" | "https") || authority.as_str().contains('@') || uri.query().is_some() {
            return Err(RemoteUrlError);
        }
        let path = uri.path().trim_end_matches('/').trim_end_matches("/chat/completions").trim_end_matches("/v1");
        let loopback = matches!(authority.host(), "localhost" | "127.0.0.1" | "[::1]");
        Ok(Self { base: format!("{scheme}://{authority}{path}/v1"), loopback })
    }
}

impl fmt::Display for RemoteUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.base)
    }
}

pub(super) struct Client {
    agent: Agent,
    url: RemoteUrl,
    model: Option<String>,
    key: Option<String>,
    live: bool,
}

struct Failure {
    cause: String,
    /// `None` if trying again cannot help. Otherwise the pause that the server asks for.
    retry: Option<Duration>,
}

impl Failure {
    fn passing(cause: impl fmt::Display) -> Self {
        Self { cause: cause.to_string(), retry: Some(Duration::ZERO) }
    }
}

impl Client {
    pub fn new(options: &RemoteOptions) -> Self {
        let config = Agent::config_builder()
            .tls_config(booth_models::system_tls())
            .proxy(Proxy::try_from_env().filter(|_| !options.url.loopback))
            .timeout_global(Some(if options.live { LIVE_TIMEOUT } else { RECORDING_TIMEOUT }))
            .http_status_as_error(false)
            // The audio and the key go to the server that the user named, and to no other.
            .max_redirects(0)
            .build();
        let RemoteOptions { url, model, key, live, .. } = options;
        Self { agent: config.new_agent(), url: url.clone(), model: model.clone(), key: key.clone(), live: *live }
    }

    fn attempt(&mut self, request: &mut Value) -> Result<Answer, Failure> {
        if self.model.is_none() {
            let response = self.authorise(self.agent.get(format!("{}/models", self.url))).call();
            let unlisted =
                response.as_ref().is_ok_and(|response| matches!(response.status().as_u16(), 404 | 405 | 501));
            let list = if unlisted { Value::Null } else { self.read(response)? };
            self.model = Some(list["data"][0]["id"].as_str().unwrap_or(DEFAULT_MODEL).to_owned());
        }
        request["model"] = self.model.clone().into();
        request["request_id"] = format!("booth-{:032x}", fastrand::u128(..)).into();
        let post = self.authorise(self.agent.post(format!("{}/chat/completions", self.url)));
        let response = self.read(post.content_type("application/json").send(request.to_string()))?;
        Answer::parse(&response).ok_or_else(|| Failure::passing("its answer is not a chat completion"))
    }

    fn authorise<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        match &self.key {
            Some(key) => request.header(header::AUTHORIZATION, format!("Bearer {key}")),
            None => request,
        }
    }

    fn read(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Value, Failure> {
        let mut response = response.map_err(Failure::passing)?;
        let body =
            response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec().map_err(Failure::passing)?;
        let (status, body) = (response.status(), serde_json::from_slice::<Value>(&body));
        if status.is_success() {
            return body.map_err(|_| Failure::passing("its answer is not JSON"));
        }
        if status.is_server_error() || matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT) {
            let asked = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
            return Err(Failure {
                cause: format!("it answers {status}"),
                retry: Some(Duration::from_secs(asked.unwrap_or(0))),
            });
        }
        let cause = match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                format!("it answers {status}. Put its key in BOOTH_REMOTE_KEY")
            }
            _ => format!(
                "it answers {status}{}. Check --remote and --remote-model",
                self.reason(&body.unwrap_or_default())
            ),
        };
        Err(Failure { cause, retry: None })
    }

    /// The server's own words, which may quote the key.
    fn reason(&self, body: &Value) -> String {
        let Some(said) = body["error"]["message"].as_str().or(body["message"].as_str()) else { return String::new() };
        let said = self.key.as_ref().map_or(said.to_owned(), |key| said.replace(key, "[key]"));
        format!(" ({})", said.chars().take(300).collect::<String>())
    }
}

impl Model for Client {
    fn complete(&mut self, mut request: Value) -> Result<Answer, Error> {
        let (mut pause, mut tries) = (FIRST_PAUSE, 0u32);
        loop {
            let Failure { cause, retry } = match self.attempt(&mut request) {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            };
            tries = tries.saturating_add(1);
            let message = format!("cannot use the server at {}: {cause}", self.url);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_as_people_paste_it() {
        for text in ["gpu:8800", "http://gpu:8800/", " http://gpu:8800/v1/", "http://gpu:8800/v1/chat/completions"] {
            assert_eq!(text.parse::<RemoteUrl>().unwrap().to_string(), "http://gpu:8800/v1");
        }
        assert_eq!("https://gate/team".parse::<RemoteUrl>().unwrap().to_string(), "https://gate/team/v1");
        for text in ["", "/v1", "ws://gpu", "http://me:secret@gpu", "http://gpu/?key=secret"] {
            assert!(text.parse::<RemoteUrl>().is_err(), "{text}");
        }
    }
}
