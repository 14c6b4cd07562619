//! Sessions and sentences as they are read back.

use std::fmt;
use std::time::{Duration, SystemTime};

use booth_protocol::Direction;
use booth_protocol::wire::{Gap, GapReason, Segment, Word};
use rusqlite::Row;
use rusqlite::types::FromSqlError;
use serde::Serialize;

use crate::Damage;
use crate::export::{Exporter, Format, Text};

/// A stored session, without its sentences.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Session {
    /// As in `started`.
    pub id: String,
    /// What the user named it.
    pub title: Option<String>,
    /// In RFC 3339.
    pub started_at: String,
    /// The direction that it began in. Empty for a recording whose text was not kept.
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
    /// Whether it had one, which has made way for newer ones.
    pub audio_expired: bool,
    /// What could not be read. Only a [`Transcript`] knows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub damage: Option<Damage>,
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
    /// In order of time.
    pub segments: Vec<Segment>,
    /// Likewise.
    pub gaps: Vec<Gap>,
}

/// A stretch of a session's speech.
#[derive(Debug, Clone, Copy)]
pub enum Stretch<'a> {
    /// One that has text.
    Sentence(&'a Segment),
    /// One that has none.
    Gap(Gap),
}

impl Transcript {
    /// The sentences and the gaps, in order of time.
    pub fn stretches(&self) -> Vec<Stretch<'_>> {
        let gaps = self.gaps.iter().copied().map(Stretch::Gap);
        let mut stretches: Vec<_> = self.segments.iter().map(Stretch::Sentence).chain(gaps).collect();
        stretches.sort_by_key(|stretch| match stretch {
            Stretch::Sentence(sentence) => sentence.start_ms,
            Stretch::Gap(gap) => gap.start_ms,
        });
        stretches
    }

    /// The direction that the session began in.
    pub fn direction(&self) -> Direction {
        self.session.direction.parse().unwrap_or_default()
    }

    /// As the content of a file.
    pub fn export(&self, format: Format, text: Text) -> String {
        let (mut exporter, mut file) = Exporter::new(format, text);
        file.extend(self.stretches().into_iter().map(|stretch| match stretch {
            Stretch::Sentence(sentence) => exporter.add(sentence),
            Stretch::Gap(gap) => exporter.add_gap(gap, self.direction()),
        }));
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

/// What [`read_sentence`] expects a row to begin with, and the tables that have it.
pub(crate) const SENTENCE_COLUMNS: &str =
    "sentences.id, start_ms, end_ms, src, tgt, sentences.direction, untranslated, words, side";
pub(crate) const SENTENCE_TABLES: &str =
    "sentences LEFT JOIN details ON details.session = sentences.session AND sentence = sentences.id";

pub(crate) fn read_sentence(row: &Row) -> rusqlite::Result<Segment> {
    let (id, start_ms, end_ms, src, tgt, direction): (_, _, _, _, _, String) = row.try_into()?;
    let (untranslated, words, side): (Option<bool>, Option<String>, Option<String>) =
        (row.get(6)?, row.get(7)?, row.get(8)?);
    // A wiped sector that begins inside the text reaches this too.
    let direction = direction.parse().map_err(|_| FromSqlError::InvalidType)?;
    let words: Vec<(String, u64, u64)> = words.and_then(|words| serde_json::from_str(&words).ok()).unwrap_or_default();
    let words = words.into_iter().map(|(text, start_ms, end_ms)| Word { text, start_ms, end_ms }).collect();
    let (side, untranslated) = (side.and_then(|side| side.parse().ok()), untranslated.unwrap_or(false));
    let segment = Segment { id, direction, side, start_ms, end_ms, src, tgt, untranslated, words };
    // Version 1 had no mark, but what is missing altogether shows.
    Ok(Segment { untranslated: untranslated || segment.lacks_translation(), ..segment })
}

pub(crate) fn read_gap(row: &Row) -> rusqlite::Result<Gap> {
    let (id, start_ms, end_ms, reason): (_, _, _, String) = row.try_into()?;
    let is_unclear = reason == GapReason::Unclear.to_string();
    Ok(Gap { id, start_ms, end_ms, reason: if is_unclear { GapReason::Unclear } else { GapReason::Dropped } })
}

pub(crate) fn timestamp(ms: u64) -> String {
    /// The end of the year 9999, past which RFC 3339 has no form.
    const LATEST_MS: u64 = 253_402_300_799_000;
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(ms.min(LATEST_MS))).to_string()
}
