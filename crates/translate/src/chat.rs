//! A model behind an OpenAI-compatible server.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::prompt::{self, Message};
use crate::{Failure, Model, RemoteUrl, Request, Server, ServerOptions};

/// Long enough for a server to load its model. A recording can wait longer than an audience.
const LIVE_TIMEOUT: Duration = Duration::from_secs(15);
const RECORDING_TIMEOUT: Duration = Duration::from_secs(120);
/// A whole sentence is asked for again after each of these. A step is not, as the next one replaces it.
const PAUSES: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(800)];
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// A server gives a model that has no template ChatML's, and does not know that this ends its turn.
const STOP: &str = "<|im_end|>";

/// Translates by `/chat/completions`.
pub struct Chat {
    server: Server,
    timeout: Duration,
    /// Whether the server goes on from an answer that is begun for it. `None` until it has answered.
    continues: Option<bool>,
}

impl Chat {
    /// Sends nothing yet.
    pub fn new(url: RemoteUrl, model: Option<String>, key: Option<String>, live: bool) -> Self {
        let timeout = if live { LIVE_TIMEOUT } else { RECORDING_TIMEOUT };
        let (key_variable, flags) = ("BOOTH_TRANSLATOR_KEY", "--translator and --translator-model");
        let options = ServerOptions { url, model, unlisted_model: "default", key, timeout, key_variable, flags };
        Self { server: Server::new(options), timeout, continues: None }
    }

    fn attempt(&mut self, request: &Request) -> Result<String, Failure> {
        if self.continues != Some(true) || request.committed.is_empty() {
            return self.complete(request, "");
        }
        let began = Instant::now();
        self.complete(request, &request.committed).or_else(|failure| {
            // It refuses this for some models, with a status that differs by version.
            let whole = if began.elapsed() < self.timeout { self.complete(request, "")? } else { return Err(failure) };
            self.continues = Some(false);
            Ok(whole)
        })
    }

    fn complete(&mut self, request: &Request, begun: &str) -> Result<String, Failure> {
        let response = self.server.complete(|model| body(request, begun, model))?;
        let choice = &response["choices"][0];
        if !choice["message"].is_object() {
            return Err(self.server.passing("its answer is not a chat completion"));
        }
        // The API leaves it open, and other servers would start afresh. Only llama-server gives these timings.
        self.continues.get_or_insert(response["timings"]["predicted_n"].is_number());
        let content = choice["message"]["content"].as_str().unwrap_or_default();
        let only_thought = content.is_empty() || (content.contains("<think>") && !content.contains("</think>"));
        if only_thought && choice["finish_reason"] == "length" {
            let cause = "its model thinks for too long. Turn thinking off on the server, or choose another model";
            return Err(Failure { retry: None, ..self.server.passing(cause) });
        }
        // Some versions repeat what was begun.
        let rest = content.strip_prefix(&prompt::inert(begun)).unwrap_or(content);
        // A server need not keep to `max_tokens`, and no token is longer than this.
        Ok(begun.chars().chain(rest.chars().take(16 * request.max_tokens())).collect())
    }
}

fn body(request: &Request, begun: &str, model: &str) -> Value {
    let mut messages = if prompt::is_hy_mt(model) { vec![prompt::hy_mt(request)] } else { prompt::chat(request) };
    messages.extend((!begun.is_empty()).then(|| Message::assistant(prompt::inert(begun))));
    let messages: Vec<Value> = messages.iter().map(|one| json!({"role": one.role, "content": one.content})).collect();
    json!({"messages": messages, "temperature": 0, "max_tokens": request.max_tokens(), "stop": [STOP], "stream": false})
}

impl Model for Chat {
    fn write(&mut self, request: &Request) -> Result<String, Failure> {
        let began = Instant::now();
        let mut outcome = self.attempt(request);
        for pause in PAUSES {
            let Err(Failure { retry: Some(asked), .. }) = outcome else { break };
            if !request.over || request.is_cancelled() || began.elapsed() >= self.timeout {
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
