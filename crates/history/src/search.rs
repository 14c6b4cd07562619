//! Finds sentences by their words.
//!
//! A full-text index needs word breaks, which Chinese lacks, drops punctuation, and keeps traces of what is deleted.
//! So this scans instead: a thousand hours are about 100 MB, and kept in long rows they are read in a moment.

use booth_protocol::wire::Segment;
use memchr::memmem::Finder;
use rusqlite::{Connection, Row, params};
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::Error;
use crate::salvage::unless_damaged;
use crate::session::{SENTENCE_COLUMNS, SENTENCE_TABLES, read_sentence, timestamp};

/// Sentences in a passage. More make the scan faster, and each new sentence dearer to write.
const PASSAGE: u64 = 100;
const MAX_QUERY_CHARS: usize = 200;

/// What a search found, newest first.
#[derive(Debug, Default, Serialize)]
pub struct Hits {
    /// The sessions whose title has every word, up to the limit.
    pub sessions: Vec<crate::Session>,
    /// Up to the limit.
    pub hits: Vec<Hit>,
    /// Whether there are older ones.
    pub more: bool,
    /// Whether some sentences could not be read.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub damaged: bool,
}

/// A sentence that has every word of the query.
#[derive(Debug, Serialize)]
pub struct Hit {
    /// Its session's id.
    pub session: String,
    /// Its session's title.
    pub title: Option<String>,
    /// When its session began, in RFC 3339.
    pub started_at: String,
    /// The sentence.
    pub segment: Segment,
}

/// The folded words of a query, the longest first, as that is likely the rarest.
pub(crate) struct Query(Vec<Finder<'static>>);

impl Query {
    pub fn new(text: &str) -> Result<Self, Error> {
        if text.chars().count() > MAX_QUERY_CHARS {
            return Err(Error::Invalid(format!("a search has at most {MAX_QUERY_CHARS} characters")));
        }
        let mut words: Vec<_> = text.split_whitespace().map(fold).filter(|word| !word.is_empty()).collect();
        if words.is_empty() {
            return Err(Error::Invalid("give a word to search for".into()));
        }
        words.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        words.dedup();
        Ok(Self(words.iter().map(|word| Finder::new(word).into_owned()).collect()))
    }

    pub fn run(&self, db: &Connection, limit: usize) -> rusqlite::Result<Hits> {
        let mut found = Hits::default();
        let scanned = unless_damaged(self.scan(db, limit, &mut found))?;
        found.damaged |= scanned.is_none();
        Ok(found)
    }

    /// The ids of the sessions whose title has every word, newest first.
    pub fn titled(&self, db: &Connection) -> rusqlite::Result<Vec<String>> {
        let mut titles = db.prepare("SELECT id, title FROM sessions WHERE title IS NOT NULL ORDER BY number DESC")?;
        let rows = titles.query_map([], |row| <(String, String)>::try_from(row))?.map_while(Result::ok);
        Ok(rows.filter(|(_, title)| self.matches(fold(title).as_bytes())).map(|(id, _)| id).collect())
    }

    fn scan(&self, db: &Connection, limit: usize, found: &mut Hits) -> rusqlite::Result<()> {
        let mut scan = db.prepare("SELECT session, first, lines FROM passages ORDER BY session DESC, first DESC")?;
        let mut fetch = db.prepare(&format!(
            "SELECT {SENTENCE_COLUMNS}, sessions.id AS session_id, title, started_ms
             FROM {SENTENCE_TABLES} JOIN sessions ON number = sentences.session
             WHERE sentences.session = ? AND sentences.id >= ? ORDER BY sentences.id LIMIT 1 OFFSET ?"
        ))?;
        let mut passages = scan.query([])?;
        while let Some(passage) = passages.next()? {
            let (session, first): (i64, i64) = (passage.get(0)?, passage.get(1)?);
            for line in self.lines_in(passage.get_ref(2)?.as_bytes()?).into_iter().rev() {
                if found.hits.len() == limit {
                    found.more = true;
                    return Ok(());
                }
                let hit = fetch.query_row(params![session, first, line], |row| {
                    let (segment, started_at) = (read_sentence(row)?, timestamp(row.get("started_ms")?));
                    Ok(Hit { session: row.get("session_id")?, title: row.get("title")?, started_at, segment })
                });
                // Where sentences are missing, the count leads to another.
                match unless_damaged(hit)?.filter(|hit| self.matches(line_of(&hit.segment).as_bytes())) {
                    Some(hit) => found.hits.push(hit),
                    None => found.damaged = true,
                }
            }
        }
        Ok(())
    }

    fn matches(&self, text: &[u8]) -> bool {
        self.0.iter().all(|word| word.find(text).is_some())
    }

    /// The numbers of the lines that have every word.
    fn lines_in(&self, passage: &[u8]) -> Vec<usize> {
        if !self.matches(passage) {
            return Vec::new();
        }
        let mut start = 0;
        let lines =
            memchr::memchr_iter(b'\n', passage).map(|end| &passage[std::mem::replace(&mut start, end + 1)..end]);
        lines.enumerate().filter(|(_, line)| self.matches(line)).map(|(number, _)| number).collect()
    }
}

/// Makes a sentence searchable. A session's sentences must come in order.
pub(crate) fn add(db: &Connection, session: i64, segment: &Segment) -> rusqlite::Result<()> {
    db.prepare_cached(
        "INSERT INTO passages VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET lines = lines || excluded.lines",
    )?
    .execute(params![session, segment.id - segment.id % PASSAGE, line_of(segment)])
    .map(drop)
}

/// How many sentences were stored for a session, by their second copy.
pub(crate) fn count(db: &Connection, session: i64) -> rusqlite::Result<u64> {
    let mut passages = db.prepare("SELECT lines FROM passages WHERE session = ?")?;
    let lines = |row: &Row| Ok(memchr::memchr_iter(b'\n', row.get_ref(0)?.as_bytes()?).count() as u64);
    passages.query_map([session], lines)?.sum()
}

fn line_of(segment: &Segment) -> String {
    format!("{}\t{}\n", fold(&segment.src), fold(&segment.tgt))
}

/// Text without case, accents, width or spacing, but for one space before each word of a script that spaces its words.
///
/// So `ai` finds "AI模型" and "aim" but not "said", and Chinese is found anywhere. This is part of the stored format.
fn fold(text: &str) -> String {
    let is_accent = |letter: &char| ('\u{300}'..='\u{36f}').contains(letter);
    let (mut folded, mut in_word) = (String::new(), false);
    for letter in text.nfkd().flat_map(char::to_lowercase).filter(|letter| !is_accent(letter)).nfc() {
        // Latin, Greek and Cyrillic.
        let is_spaced = letter < '\u{530}' && letter.is_alphanumeric();
        if is_spaced && !in_word {
            folded.push(' ');
        }
        in_word = is_spaced;
        match letter {
            '‘' | '’' => folded.push('\''),
            '“' | '”' => folded.push('"'),
            'ς' => folded.push('σ'),
            'ß' => folded.push_str("ss"),
            _ if letter.is_whitespace() || letter.is_control() => {}
            _ => folded.push(letter),
        }
    }
    folded
}
