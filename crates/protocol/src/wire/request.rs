//! Text frames from a client.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::Refusal;
use crate::glossary::Glossary;
use crate::{Cause, Direction, Latency};

/// The longest text frame.
pub const MAX_CONTROL_BYTES: usize = 64 << 10;
/// A refusal may quote the control, and thousands can wait for a client that does not read. So of a long one, only this
/// many bytes at each end are kept.
const REFUSAL_END_BYTES: usize = 250;
/// Likewise, only so many unknown fields are named, each by so many characters.
const MOST_UNKNOWN: usize = 8;
const UNKNOWN_CHARS: usize = 40;

/// A control from a client.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(missing_docs, reason = "the fields are those of docs/protocol.md")]
pub enum Request {
    /// Opens a session, or takes one over.
    Start(Start),
    /// Finishes everything received, then ends the session.
    Stop,
    /// Asks for the ledger, and gives the client's part of it.
    Ping { captured_ms: Option<f64>, sent_ms: Option<f64> },
    /// Changes the direction of the audio that follows.
    Direction { direction: Direction },
    /// Changes the latency for the audio that follows.
    Latency { latency: Latency },
    /// Replaces the terms for the audio that follows.
    Glossary {
        #[serde(deserialize_with = "list_or_table")]
        terms: Glossary,
        extend: Option<bool>,
    },
    /// Turns the voice on or off.
    Tts { on: bool },
    /// Empties the voice's queue.
    Interrupt,
    /// Chooses where the audio comes from.
    Source { source: Source },
    /// The microphone's level before any gain, where 1 is full scale.
    Level { rms: f64 },
    /// Names the microphone, for the log and for notices.
    Device { label: Option<String>, rate: Option<f64> },
    /// Restarts the engine.
    Rebuild,
    /// Gets the engine and the voice ready for a direction, with whatever download that takes.
    Prepare { direction: Direction },
    /// Ends the download of a model. What has come is kept.
    Cancel,
    /// Any other type. [`Request::parse`] refuses it.
    #[serde(other)]
    Unknown,
}

/// The settings of a new session. What is left out is the server's default.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Start {
    /// What to interpret into what.
    pub direction: Option<Direction>,
    /// How soon to commit to words.
    pub latency: Option<Latency>,
    /// Terms in place of the server's.
    #[serde(default, deserialize_with = "optional_terms")]
    pub glossary: Option<Glossary>,
    /// Whether those terms add to the server's instead.
    pub extend: Option<bool>,
    /// Whether to speak the translation.
    pub tts: Option<bool>,
    /// Where the audio comes from.
    pub source: Option<Source>,
    /// Whether the audio can wait, so that it is read only as fast as the engine goes.
    pub recording: Option<bool>,
    /// The id of a session to take over.
    pub resume: Option<String>,
    /// With `resume`: the first turn that the client lacks.
    pub next_turn: Option<u64>,
    /// With `resume`: the first segment that the client lacks.
    pub next_segment: Option<u64>,
    /// With `resume`: the first gap that the client lacks.
    pub next_gap: Option<u64>,
    /// With `resume`: how much speech the client could not capture meanwhile.
    pub missed_ms: Option<u64>,
    /// The names of the other fields: misspelt, or from a later release.
    #[serde(flatten, deserialize_with = "names")]
    pub unknown: Vec<String>,
}

/// Where a session's audio comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The client's binary frames.
    #[default]
    Mic,
    /// The client's binary frames too, but of something that can be paused.
    Tab,
    /// What the computer is playing.
    System,
}

/// Terms as a list, as an object from term to translation, or as the text of a CSV or TSV file.
fn optional_terms<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Glossary>, D::Error> {
    let list = match Value::deserialize(deserializer)? {
        Value::String(table) => return Glossary::from_table(&table).map(Some).map_err(de::Error::custom),
        Value::Object(pairs) => pairs.into_iter().map(|(term, translation)| vec![term.into(), translation]).collect(),
        list => list,
    };
    serde_json::from_value(list).map_err(de::Error::custom)
}

fn list_or_table<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Glossary, D::Error> {
    optional_terms(deserializer).map(Option::unwrap_or_default)
}

fn names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let fields = BTreeMap::<String, de::IgnoredAny>::deserialize(deserializer)?;
    Ok(fields.keys().take(MOST_UNKNOWN).map(|name| name.escape_debug().take(UNKNOWN_CHARS).collect()).collect())
}

impl Request {
    /// Reads one text frame.
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        if text.len() > MAX_CONTROL_BYTES {
            return Err(Refusal::ControlTooLarge { bytes: text.len() });
        }
        let value: Value = serde_json::from_str(text).map_err(|error| Refusal::BadJson { cause: abridge(error) })?;
        let Some(kind) = value["type"].as_str() else {
            let cause = r#"a control is an object with a type, such as {"type":"stop"}"#.to_owned();
            return Err(Refusal::BadRequest { cause });
        };
        if let Some(Err(error)) = value["direction"].as_str().map(str::parse::<Direction>) {
            return Err(Refusal::UnknownDirection { cause: abridge(error) });
        }
        match Self::deserialize(&value) {
            Ok(Self::Unknown) => Err(Refusal::UnknownType { control: abridge(kind.escape_debug()) }),
            Ok(request) => Ok(request),
            Err(error) if kind == "glossary" || optional_terms(&value["glossary"]).is_err() => {
                let table = value[if kind == "glossary" { "terms" } else { "glossary" }].as_str();
                let fault = table.and_then(|table| Glossary::from_table(table).err());
                Err(Refusal::BadGlossary { cause: fault.unwrap_or_else(|| Cause::quoted(abridge(error))) })
            }
            Err(error) => Err(Refusal::BadRequest { cause: abridge(format!("bad {kind} control: {error}")) }),
        }
    }
}

fn abridge(cause: impl ToString) -> String {
    let message = cause.to_string();
    let head = message.floor_char_boundary(REFUSAL_END_BYTES);
    let tail = message.ceil_char_boundary(message.len().saturating_sub(REFUSAL_END_BYTES));
    if head < tail { format!("{}…{}", &message[..head], &message[tail..]) } else { message }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_bad_control_is_refused_by_name() {
        let long = format!(r#"{{"type":"ping","pad":"{}"}}"#, " ".repeat(MAX_CONTROL_BYTES));
        let terms = Vec::from_iter((0..5_001).map(|n| n.to_string()));
        let many = serde_json::json!({"type": "start", "glossary": terms}).to_string();
        let deep = "[".repeat(10_000);
        for (text, code, words) in [
            ("{", "bad_json", "JSON object"),
            (&deep, "bad_json", "JSON object"),
            ("[1]", "bad_request", "with a type"),
            (r#"{"type":7}"#, "bad_request", "with a type"),
            (r#"{"type":"dance"}"#, "unknown_type", "dance"),
            (r#"{"type":"start","direction":"xx-en"}"#, "unknown_direction", "xx-en"),
            (r#"{"type":"start","latency":"fast"}"#, "bad_request", "low, balanced or sentence"),
            (r#"{"type":"direction"}"#, "bad_request", "direction"),
            (r#"{"type":"glossary","terms":"a,b\na,c"}"#, "bad_glossary", "line 2"),
            (&many, "bad_glossary", "5,000"),
            (&long, "control_too_large", "64 KiB"),
        ] {
            let refusal = Request::parse(text).unwrap_err();
            assert_eq!(refusal.name(), code);
            assert!(refusal.to_string().contains(words), "{refusal:?}");
        }
    }

    #[test]
    fn a_refusal_does_not_repeat_a_long_control_and_keeps_its_end() {
        let long = "长".repeat(20_000);
        for (text, ending) in
            [(format!(r#"{{"type":"{long}"}}"#), "长\""), (format!(r#"{{"type":"tts","on":"{long}"}}"#), "a boolean")]
        {
            let message = Request::parse(&text).unwrap_err().to_string();
            assert!(message.len() < 1_100 && message.ends_with(ending), "{message}");
        }
    }

    #[test]
    fn a_refusal_stays_short_on_the_wire_when_what_it_quotes_needs_escaping() {
        let unprintable = r"\u0001".repeat(5_000);
        for text in [format!(r#"{{"type":"{unprintable}"}}"#), format!(r#"{{"type":"tts","on":"{unprintable}"}}"#)] {
            let told = crate::json(&crate::wire::Event::Error(Request::parse(&text).unwrap_err()));
            assert!(told.len() < 1_500, "{told}");
        }
    }

    #[test]
    fn nulls_are_passed_over_and_the_unknown_fields_of_a_start_are_named() {
        let request = Request::parse(r#"{"type":"start","direction":"ZH:EN","latency":null,"colour":"red"}"#);
        let start = Start { direction: Some(Direction::ZH_EN), unknown: vec!["colour".into()], ..Start::default() };
        assert_eq!(request, Ok(Request::Start(start)));
        assert_eq!(Request::parse(r#"{"type":"stop","why":1}"#), Ok(Request::Stop));
    }
}
