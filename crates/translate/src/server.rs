//! One request to an OpenAI-compatible server, and what its failure means.

use std::fmt;
use std::time::Duration;

use booth_protocol::{Cause, Why};
use serde_json::Value;
use ureq::http::{Response, StatusCode, header};
use ureq::{Agent, Body, Proxy, RequestBuilder};

use crate::RemoteUrl;

const MAX_RESPONSE_BYTES: u64 = 256 << 10;

/// Why a request has no answer.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    /// The cause, and the fix if there is one.
    pub cause: Cause,
    /// `None` if trying again cannot help. Otherwise the pause that the server asks for.
    pub retry: Option<Duration>,
    /// The HTTP status, if the server has answered with one.
    pub status: Option<u16>,
}

/// How to talk to a server.
pub struct ServerOptions {
    /// Where it is.
    pub url: RemoteUrl,
    /// The name under which it serves the model. By default, the first that it lists.
    pub model: Option<String>,
    /// The name to try if it lists none.
    pub unlisted_model: &'static str,
    /// Sent as a bearer token, and kept out of every message.
    pub key: Option<String>,
    /// For each request.
    pub timeout: Duration,
    /// For messages: the variable that gives the key.
    pub key_variable: &'static str,
    /// For messages: the flags that give the address and the model.
    pub flags: &'static str,
}

/// A client of one server.
pub struct Server {
    agent: Agent,
    options: ServerOptions,
}

impl Server {
    /// Sends nothing yet.
    pub fn new(options: ServerOptions) -> Self {
        let config = Agent::config_builder()
            .tls_config(booth_models::system_tls())
            .proxy(Proxy::try_from_env().filter(|_| !options.url.loopback))
            .http_status_as_error(false)
            // The speech and the key go to the server that the user named, and to no other.
            .max_redirects(0)
            .build();
        Self { agent: config.new_agent(), options }
    }

    /// Posts the chat request that `request` makes for the model's name, which is filled in, and gives the response.
    pub fn complete(&mut self, mut request: impl FnMut(&str) -> Value) -> Result<Value, Failure> {
        let RemoteUrl { base, other, .. } = self.options.url.clone();
        let mut answered = self.post(base, &mut request)?;
        if let Some(other) = other.filter(|_| matches!(answered.2.status().as_u16(), 404 | 405)) {
            let second = self.post(other, &mut request)?;
            // The first 404 may be about the model, and say so.
            if second.2.status() != StatusCode::NOT_FOUND {
                answered = second;
            }
        }
        let (base, model, response) = answered;
        let body = self.read(response)?;
        // Only now are the guesses known to be right.
        (self.options.url.base, self.options.url.other, self.options.model) = (base, None, Some(model));
        Ok(body)
    }

    /// Gives each request this long from now on.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.options.timeout = timeout;
    }

    /// A failure that may pass.
    pub fn passing(&self, cause: impl fmt::Display) -> Failure {
        let why = Why::ServerUnreachable { url: self.options.url.to_string(), said: cause.to_string() };
        self.failure(why, cause, Some(Duration::ZERO))
    }

    /// Likewise, for an answer that makes no sense.
    pub fn senseless(&self, cause: impl fmt::Display) -> Failure {
        let why = Why::ServerRefuses { url: self.options.url.to_string(), said: String::new() };
        self.failure(why, cause, Some(Duration::ZERO))
    }

    fn failure(&self, why: Why, cause: impl fmt::Display, retry: Option<Duration>) -> Failure {
        Failure {
            cause: why.worded(format!("cannot use the server at {}: {cause}", self.options.url)),
            retry,
            status: None,
        }
    }

    fn post(&self, base: String, request: &mut impl FnMut(&str) -> Value) -> Result<Posted, Failure> {
        let model = match &self.options.model {
            Some(model) => model.clone(),
            None => self.first_model(&base)?,
        };
        let mut request = request(&model);
        request["model"] = model.as_str().into();
        let post = self.prepare(self.agent.post(format!("{base}/chat/completions"))).content_type("application/json");
        Ok((base, model, post.send(request.to_string()).map_err(|cause| self.passing(cause))?))
    }

    /// A server need not list its models, so whatever it answers will do. Only silence is a failure.
    fn first_model(&self, base: &str) -> Result<String, Failure> {
        let list = match self.prepare(self.agent.get(format!("{base}/models"))).call() {
            Ok(response) => self.read(response).unwrap_or_default(),
            Err(cause @ ureq::Error::Timeout(_)) => return Err(self.passing(cause)),
            Err(_) => Value::Null,
        };
        Ok(list["data"][0]["id"].as_str().unwrap_or(self.options.unlisted_model).to_owned())
    }

    fn prepare<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let request = request.config().timeout_global(Some(self.options.timeout)).build();
        match &self.options.key {
            Some(key) => request.header(header::AUTHORIZATION, format!("Bearer {key}")),
            None => request,
        }
    }

    fn read(&self, mut response: Response<Body>) -> Result<Value, Failure> {
        let body = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec();
        let body = serde_json::from_slice::<Value>(&body.map_err(|cause| self.passing(cause))?);
        let status = response.status();
        if status.is_success() {
            return body.map_err(|_| self.senseless("its answer is not JSON"));
        }
        let url = self.options.url.to_string();
        let refusal = |why, cause, retry| Failure { status: Some(status.as_u16()), ..self.failure(why, cause, retry) };
        if status.is_server_error() || matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT) {
            let asked = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
            let why = Why::ServerUnreachable { url, said: status.to_string() };
            return Err(refusal(why, format!("it answers {status}"), Some(Duration::from_secs(asked.unwrap_or(0)))));
        }
        let ServerOptions { key_variable, flags, .. } = self.options;
        if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            let why = Why::ServerWantsKey { url, variable: key_variable.to_owned() };
            return Err(refusal(why, format!("it answers {status}. Put its key in {key_variable}"), None));
        }
        let said = format!("{status}{}", self.reason(&body.unwrap_or_default()));
        Err(refusal(Why::ServerRefuses { url, said: said.clone() }, format!("it answers {said}. Check {flags}"), None))
    }

    /// The server's own words, which may quote the key.
    fn reason(&self, body: &Value) -> String {
        let Some(said) = body["error"]["message"].as_str().or(body["message"].as_str()) else { return String::new() };
        let said = self.options.key.as_ref().map_or(said.to_owned(), |key| said.replace(key, "[key]"));
        format!(" ({})", said.chars().take(300).collect::<String>())
    }
}

/// The base and the model that were tried, and the response.
type Posted = (String, String, Response<Body>);
