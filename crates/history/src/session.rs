//! Sessions and sentences as they are read back.

use std::fmt;
use std::time::{Duration, SystemTime};

use booth_core::export::{Exporter, Format, Sentence, Text};
use booth_core::wire::Segment;
use rusqlite::Row;
use serde::Serialize;

/// A stored session, without its sentences.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Session {
    /// As in `started`.
    pub id: String,
    /// What the user named it.
    pub title: Option<String>,
    /// In RFC 3339.
    pub started_at: String,
    /// The direction that it began in.
    pub direction: String,
    /// The engine's name.
    pub engine: String,
    /// How much audio it received.
    pub duration_ms: u64,
    /// How many sentences it has.
    pub sentences: u64,
    /// Its first sentence: the source, or the translation where there is none.
    pub preview: String,
    /// Whether it is over, and how.
    pub state: State,
    /// Whether its dump is still there.
    pub has_audio: bool,
    /// Final if it is finished, and otherwise as of its last sentence.
    pub ledger: serde_json::Value,
}

/// Whether a session is over, and how.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Some booth is recording it.
    Running,
    /// It was stopped.
    Finished,
    /// Its booth ended first.
    Interrupted,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A session with its sentences.
#[derive(Debug, Serialize)]
pub struct Transcript {
    /// The facts about it.
    pub session: Session,
    /// In order.
    pub segments: Vec<Sentence>,
}

impl Transcript {
    /// As the content of a file.
    pub fn export(&self, format: Format, text: Text) -> String {
        let (mut exporter, mut file) = Exporter::new(format, text);
        file.extend(self.segments.iter().map(|sentence| exporter.add(sentence)));
        file + &exporter.finish(&self.session)
    }
}

/// A page of the list, newest first.
#[derive(Debug, Serialize)]
pub struct Sessions {
    /// Up to the limit.
    pub sessions: Vec<Session>,
    /// Whether there are older ones.
    pub more: bool,
}

/// What [`read_sentence`] expects a row to begin with.
pub(crate) const SENTENCE_COLUMNS: &str = "sentences.id, start_ms, end_ms, src, tgt, sentences.direction";

pub(crate) fn read_sentence(row: &Row) -> rusqlite::Result<Sentence> {
    let (id, start_ms, end_ms, src, tgt, direction) = row.try_into()?;
    Ok(Sentence { segment: Segment { id, start_ms, end_ms, src, tgt }, direction })
}

pub(crate) fn timestamp(ms: u64) -> String {
    /// The end of the year 9999, past which RFC 3339 has no form.
    const LATEST_MS: u64 = 253_402_300_799_000;
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(ms.min(LATEST_MS))).to_string()
}
