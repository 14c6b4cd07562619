//! The events of OpenAI's protocol, both ways.

use data_encoding::BASE64;
use serde::Serialize;
use serde_json::Value;

const LONGEST_EVENT_ID: usize = 512;

#[derive(Debug, PartialEq)]
pub enum ClientEvent {
    /// Holds the `session` object, which [`Settings`](super::settings::Settings) reads.
    Update(Value),
    /// 24 kHz PCM, perhaps ending in half a sample.
    Append(Vec<u8>),
    Close,
}

/// The Node SDK drops an event in which an optional field is null, so none of these has one.
#[derive(Debug, Serialize)]
#[serde(tag = "type")]
pub enum ServerEvent {
    #[serde(rename = "session.created")]
    Created { session: Value },
    #[serde(rename = "session.updated")]
    Updated { session: Value },
    #[serde(rename = "session.input_transcript.delta")]
    Source { delta: String, elapsed_ms: u64 },
    #[serde(rename = "session.output_transcript.delta")]
    Translation { delta: String, elapsed_ms: u64 },
    #[serde(rename = "session.output_audio.delta")]
    Speech { delta: String, elapsed_ms: u64, sample_rate: u32, channels: u16, format: &'static str },
    #[serde(rename = "session.closed")]
    Closed,
    #[serde(rename = "error")]
    Error { error: Fault },
}

/// The `error` object, on the socket and over HTTP.
#[derive(Debug, PartialEq, Serialize)]
pub struct Fault {
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub code: String,
    pub message: String,
    pub param: Option<String>,
    /// The client's event that is at fault.
    pub event_id: Option<String>,
}

impl Fault {
    /// The client has to mend it.
    pub fn invalid(code: &str, message: impl Into<String>) -> Self {
        Self { kind: "invalid_request_error", code: code.into(), message: message.into(), param: None, event_id: None }
    }

    /// It lies with booth.
    pub fn ours(code: &str, message: impl Into<String>) -> Self {
        Self { kind: "server_error", ..Self::invalid(code, message) }
    }

    pub fn bad_value(param: &str, wanted: &str) -> Self {
        Self::invalid("invalid_value", format!("{param} must be {wanted}")).at(param)
    }

    pub fn at(self, param: &str) -> Self {
        Self { param: Some(param.into()), ..self }
    }
}

/// Reads one text frame. Its `event_id`, if it has one, comes first, as a refusal has to name it.
pub fn parse(text: &str) -> (Option<String>, Result<ClientEvent, Fault>) {
    let mut event: Value = match serde_json::from_str(text) {
        Ok(event) => event,
        Err(error) => return (None, Err(Fault::invalid("invalid_json", format!("an event must be JSON: {error}")))),
    };
    let id = match &event["event_id"] {
        Value::Null => None,
        Value::String(id) if id.chars().count() <= LONGEST_EVENT_ID => Some(id.clone()),
        _ => return (None, Err(Fault::bad_value("event_id", "a string of at most 512 characters"))),
    };
    let read = match event["type"].as_str() {
        Some("session.update") => Ok(ClientEvent::Update(event["session"].take())),
        Some("session.input_audio_buffer.append") => (event["audio"].as_str())
            .and_then(|audio| BASE64.decode(audio.as_bytes()).ok())
            .map(ClientEvent::Append)
            .ok_or_else(|| Fault::bad_value("audio", "24 kHz mono PCM16 in Base64")),
        Some("session.close") => Ok(ClientEvent::Close),
        _ => {
            let types = "session.update, session.input_audio_buffer.append or session.close";
            Err(Fault::invalid("invalid_event", format!("an event's type must be {types}")).at("type"))
        }
    };
    (id, read)
}
