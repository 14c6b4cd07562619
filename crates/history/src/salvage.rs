//! Reads a session's sentences, and notices when the file has lost some.
//!
//! SQLite has no checksums, and a damaged page may end a scan early with no error. But the search keeps a second copy of
//! each sentence in other pages, and the two counts must agree.

use std::fmt;

use booth_protocol::wire::Segment;
use rusqlite::{Connection, ErrorCode, Row};
use serde::Serialize;

use crate::session::{SENTENCE_COLUMNS, SENTENCE_TABLES, read_gap, read_sentence};
use crate::{Session, Transcript, search};

/// With no count to go by, ids are tried up to here: days of talk.
const MOST_SENTENCES: u64 = 100_000;

/// What a damaged file has lost of a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Damage {
    /// How many sentences, if that is known. With 0, only gaps or the times of words are lost.
    pub sentences: Option<u64>,
    /// From and to which millisecond they are missing.
    pub stretches: Vec<(u64, u64)>,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the history is damaged: ")?;
        match self.sentences {
            Some(0) => return f.write_str("every sentence is here, but some marks or times of words cannot be read"),
            Some(1) => f.write_str("1 sentence of this session cannot be read")?,
            Some(count) => write!(f, "{count} sentences of this session cannot be read")?,
            None => f.write_str("some sentences of this session cannot be read")?,
        }
        let clock = |ms: u64| format!("{}:{:02}:{:02}", ms / 3_600_000, ms / 60_000 % 60, ms / 1_000 % 60);
        self.stretches.iter().try_for_each(|&(start, end)| write!(f, ", from {} to {}", clock(start), clock(end)))
    }
}

/// `None` where the fault is in the file's contents, and not in its lock or its disk.
pub(crate) fn unless_damaged<T>(result: rusqlite::Result<T>) -> rusqlite::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.sqlite_error_code(), None | Some(ErrorCode::DatabaseCorrupt)) => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) fn transcript(db: &Connection, number: i64, mut session: Session) -> rusqlite::Result<Transcript> {
    let stored = unless_damaged(search::count(db, number))?;
    let gaps = "SELECT id, start_ms, end_ms, reason FROM gaps WHERE session = ? ORDER BY start_ms";
    let gaps = all(db, gaps, number, read_gap)?;
    let sentences = format!("SELECT {SENTENCE_COLUMNS} FROM {SENTENCE_TABLES} WHERE sentences.session = ? ORDER BY id");
    let scanned = all(db, &sentences, number, read_sentence)?.filter(|sentences| {
        sentences.len() as u64 >= stored.unwrap_or(0) && sentences.is_sorted_by(|a, b| a.id < b.id)
    });
    let mut segments = match scanned {
        Some(segments) => {
            session.damage = gaps.is_none().then_some(Damage { sentences: Some(0), stretches: Vec::new() });
            segments
        }
        None => {
            let segments = one_by_one(db, number)?;
            session.damage = Some(assess(&segments, stored, session.duration_ms));
            segments
        }
    };
    // The two sides of a call may finish their sentences in another order than they began them.
    segments.sort_by_key(|segment| segment.start_ms);
    Ok(Transcript { session, segments, gaps: gaps.unwrap_or_default() })
}

fn all<T>(
    db: &Connection,
    query: &str,
    session: i64,
    read: fn(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Option<Vec<T>>> {
    unless_damaged(db.prepare(query)?.query_map([session], read)?.collect())
}

/// A look-up passes through fewer pages than a scan, so it finds what lies beyond the damage.
fn one_by_one(db: &Connection, session: i64) -> rusqlite::Result<Vec<Segment>> {
    let mut bare = db.prepare(
        "SELECT id, start_ms, end_ms, src, tgt, direction, NULL, NULL, NULL FROM sentences WHERE session = ? AND id = ?",
    )?;
    let mut detailed = db.prepare(&format!(
        "SELECT {SENTENCE_COLUMNS} FROM {SENTENCE_TABLES} WHERE sentences.session = ? AND sentences.id = ?"
    ))?;
    let mut sentences = Vec::new();
    for id in 0..MOST_SENTENCES {
        if let Some(sentence) = unless_damaged(bare.query_row((session, id), read_sentence))? {
            sentences.push(unless_damaged(detailed.query_row((session, id), read_sentence))?.unwrap_or(sentence));
        }
    }
    Ok(sentences)
}

fn assess(found: &[Segment], stored: Option<u64>, duration_ms: u64) -> Damage {
    let (mut stretches, mut next_id, mut since_ms) = (Vec::new(), 0, 0);
    for segment in found {
        if segment.id > next_id {
            stretches.push((since_ms, segment.start_ms));
        }
        (next_id, since_ms) = (segment.id.saturating_add(1), segment.end_ms);
    }
    if stored.is_some_and(|stored| stored > next_id) {
        stretches.push((since_ms, duration_ms.max(since_ms)));
    }
    Damage { sentences: stored.map(|stored| stored.saturating_sub(found.len() as u64)), stretches }
}
