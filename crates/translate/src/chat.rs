//! A model behind an OpenAI-compatible server.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::prompt::{self, Message};
use crate::{Failure, Model, RemoteUrl, Request, Server, ServerOptions};

/// An audience cannot wait long for an answer.
const LIVE_TIMEOUT: Duration = Duration::from_secs(15);
/// For a recording, and for a server that may have to load its model: Ollama gives up loading if its client does.
const LONG_TIMEOUT: Duration = Duration::from_secs(120);
/// Ollama unloads a model that has been idle for five minutes.
const STAYS_LOADED: Duration = Duration::from_secs(240);
/// A whole sentence is asked for again after each of these. A step is not, as the next one replaces it.
const PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(800)];
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// A server gives a model that has no template ChatML's, and does not know that this ends its turn.
const STOP: &str = "<|im_end|>";

/// Translates by `/chat/completions`.
pub struct Chat {
    server: Server,
    live: bool,
    last_answer: Option<Instant>,
    /// Whether to tell the model not to think. A strict server refuses the field.
    forbids_thought: bool,
    /// Whether the server goes on from an answer that is begun for it. `None` until it has answered.
    continues: Option<bool>,
}

impl Chat {
    /// Sends nothing yet.
    pub fn new(url: RemoteUrl, model: Option<String>, key: Option<String>, live: bool) -> Self {
        let timeout = LONG_TIMEOUT;
        let (key_variable, flags) = ("BOOTH_TRANSLATOR_KEY", "--translator and --translator-model");
        let options = ServerOptions { url, model, unlisted_model: "default", key, timeout, key_variable, flags };
        Self { server: Server::new(options), live, last_answer: None, forbids_thought: true, continues: None }
    }

    fn timeout(&self) -> Duration {
        let is_loaded = self.last_answer.is_some_and(|answered| answered.elapsed() < STAYS_LOADED);
        if self.live && is_loaded { LIVE_TIMEOUT } else { LONG_TIMEOUT }
    }

    fn post(&mut self, request: &Request, begun: &str) -> Result<Value, Failure> {
        self.server.set_timeout(self.timeout());
        let mut post = |forbids_thought| self.server.complete(|model| body(request, begun, model, forbids_thought));
        let response = match post(self.forbids_thought) {
            Err(Failure { status: Some(400 | 422), .. }) if self.forbids_thought && self.last_answer.is_none() => {
                post(false).inspect(|_| self.forbids_thought = false)
            }
            response => response,
        };
        response.inspect(|_| self.last_answer = Some(Instant::now()))
    }

    fn attempt(&mut self, request: &Request) -> Result<String, Failure> {
        if self.continues != Some(true) || request.committed.is_empty() {
            return self.complete(request, "");
        }
        let began = Instant::now();
        self.complete(request, &request.committed).or_else(|failure| {
            // It refuses this for some models, with a status that differs by version.
            let whole =
                if began.elapsed() < self.timeout() { self.complete(request, "")? } else { return Err(failure) };
            self.continues = Some(false);
            Ok(whole)
        })
    }

    fn complete(&mut self, request: &Request, begun: &str) -> Result<String, Failure> {
        let response = self.post(request, begun)?;
        let choice = &response["choices"][0];
        if !choice["message"].is_object() {
            return Err(self.server.senseless("its answer is not a chat completion"));
        }
        // The API leaves it open, and other servers would start afresh. Only llama-server gives these timings.
        self.continues.get_or_insert(response["timings"]["predicted_n"].is_number());
        let content = choice["message"]["content"].as_str().unwrap_or_default();
        let only_thought = content.is_empty() || (content.contains("<think>") && !content.contains("</think>"));
        if only_thought && choice["finish_reason"] == "length" {
            let cause = "its model thinks for too long. Turn thinking off on the server, or choose another model";
            return Err(Failure { retry: None, ..self.server.senseless(cause) });
        }
        // Some versions repeat what was begun.
        let rest = content.strip_prefix(&prompt::inert(begun)).unwrap_or(content);
        // A server need not keep to `max_tokens`, and no token is longer than this.
        Ok(begun.chars().chain(rest.chars().take(16 * request.max_tokens())).collect())
    }
}

fn body(request: &Request, begun: &str, model: &str, forbids_thought: bool) -> Value {
    let mut messages = if prompt::is_hy_mt(model) { vec![prompt::hy_mt(request)] } else { prompt::chat(request) };
    messages.extend((!begun.is_empty()).then(|| Message::assistant(prompt::inert(begun))));
    let messages: Vec<Value> = messages.iter().map(|one| json!({"role": one.role, "content": one.content})).collect();
    let mut body = json!({"messages": messages, "temperature": 0, "max_tokens": request.max_tokens(), "stop": [STOP], "stream": false});
    if forbids_thought {
        body["reasoning_effort"] = "none".into();
    }
    body
}

impl Model for Chat {
    fn write(&mut self, request: &Request) -> Result<String, Failure> {
        let began = Instant::now();
        let mut outcome = self.attempt(request);
        for pause in PAUSES {
            let Err(Failure { retry: Some(asked), .. }) = outcome else { break };
            if !request.kind.is_final() || request.is_cancelled() || began.elapsed() >= self.timeout() {
                break;
            }
            thread::sleep(pause.max(asked).min(LONGEST_PAUSE));
            outcome = self.attempt(request);
        }
        outcome
    }
}

#[cfg(test)]
mod tests;
