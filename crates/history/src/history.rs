//! What can be done with past sessions.

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Params, Row, params};

use crate::search::Query;
use crate::session::{SENTENCE_COLUMNS, SENTENCE_TABLES, read_gap, read_sentence, timestamp};
use crate::{Error, Hits, Session, Sessions, State, Transcript, database, running};

/// The folder of the dumps, which lies beside the database.
pub const DUMPS: &str = "dumps";
const MAX_TITLE_CHARS: usize = 200;

const SESSIONS: &str = "
    SELECT *,
        (SELECT count(*) FROM sentences WHERE session = number) AS count,
        (SELECT iif(trim(src) = '', tgt, src) FROM sentences WHERE session = number ORDER BY id LIMIT 1) AS preview
    FROM sessions";
/// A session in which nothing was said is kept for its ledger, but shown only to one who names it.
const HAS_SPEECH: &str =
    "(EXISTS (SELECT 1 FROM sentences WHERE session = number) OR EXISTS (SELECT 1 FROM gaps WHERE session = number))";

/// An open history. Its calls block, for a few seconds if another program has locked the file.
pub struct History {
    db: Connection,
    path: PathBuf,
}

impl History {
    /// Opens the database at `path`, which need not exist.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self { db: database::open(path)?, path: path.to_owned() })
    }

    /// The newest sessions that have a sentence or a gap, or the newest from before the session `before`.
    pub fn sessions(&self, limit: usize, before: Option<&str>) -> Result<Sessions, Error> {
        let before = before.map_or(Ok(i64::MAX), |id| self.number(id))?;
        let query = format!("{SESSIONS} WHERE number < ? AND {HAS_SPEECH} ORDER BY number DESC LIMIT ? + 1");
        let count = i32::try_from(limit).unwrap_or(i32::MAX);
        let mut sessions = self.rows(&query, params![before, count], |row| self.read_session(row))?;
        let more = sessions.len() > limit;
        sessions.truncate(limit);
        Ok(Sessions { sessions, more })
    }

    /// The session with exactly this id.
    pub fn session(&self, id: &str) -> Result<Session, Error> {
        let mut found = self.rows(&format!("{SESSIONS} WHERE id = ?"), [id], |row| self.read_session(row))?;
        found.pop().ok_or_else(|| not_found(id))
    }

    /// The session that a person means: by its id, by a beginning that no other id has, or as `last`.
    pub fn find(&self, name: &str) -> Result<Session, Error> {
        let mut found = match name {
            "" => Vec::new(),
            "last" => self.sessions(1, None)?.sessions,
            _ => {
                let query = format!("{SESSIONS} WHERE instr(lower(id), lower(?)) = 1 ORDER BY number DESC LIMIT 2");
                self.rows(&query, [name], |row| self.read_session(row))?
            }
        };
        if let [one, other] = found.as_slice() {
            return Err(Error::Invalid(format!("{name} could be {} or {}: give more of the id", one.id, other.id)));
        }
        found.pop().ok_or_else(|| not_found(name))
    }

    /// A session with its sentences.
    pub fn transcript(&self, id: &str) -> Result<Transcript, Error> {
        let query = format!("SELECT {SENTENCE_COLUMNS} FROM {SENTENCE_TABLES} WHERE sentences.session = ? ORDER BY id");
        let gaps = "SELECT id, start_ms, end_ms, reason FROM gaps WHERE session = ? ORDER BY start_ms";
        // So that they agree while the session runs.
        let _snapshot = self.db.unchecked_transaction().map_err(|error| Error::sqlite(&self.path, &error))?;
        let (session, number) = (self.session(id)?, self.number(id)?);
        let (segments, gaps) = (self.rows(&query, [number], read_sentence)?, self.rows(gaps, [number], read_gap)?);
        Ok(Transcript { session, segments, gaps })
    }

    /// The dump that a sentence was written to, and its place there in milliseconds. The file may be gone.
    pub fn audio(&self, id: &str, sentence: u32) -> Result<Option<(PathBuf, Range<u64>)>, Error> {
        let query =
            "SELECT dump_start_ms, dump_end_ms FROM sentences WHERE session = ? AND id = ? AND dump_end_ms NOT NULL";
        let mut spans = self.rows(query, params![self.number(id)?, sentence], |row| Ok(row.get(0)?..row.get(1)?))?;
        Ok(spans.pop().map(|span| (self.dump(id), span)))
    }

    /// The newest sentences that have every word of `query`, in their source or their translation.
    pub fn search(&self, query: &str, limit: usize) -> Result<Hits, Error> {
        Query::new(query)?.run(&self.db, limit).map_err(|error| Error::sqlite(&self.path, &error))
    }

    /// Gives a session a title. An empty one takes its title away.
    pub fn rename(&self, id: &str, title: &str) -> Result<Session, Error> {
        let title = title.replace(char::is_control, " ");
        if title.trim().chars().count() > MAX_TITLE_CHARS {
            return Err(Error::Invalid(format!("a title has at most {MAX_TITLE_CHARS} characters")));
        }
        self.change("UPDATE sessions SET title = nullif(?, '') WHERE id = ?", [title.trim(), id])?;
        self.session(id)
    }

    /// Deletes a session that is not running, with its dump. Its text is overwritten in the file.
    pub fn delete(&self, id: &str) -> Result<(), Error> {
        if self.session(id)?.state == State::Running {
            return Err(Error::Running(id.to_owned()));
        }
        // The dump goes first: no recording is then left without its entry, and a full disk gains room for the journal.
        let dump = self.dump(id);
        if let Err(error) = fs::remove_file(&dump)
            && !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        {
            return Err(Error::io(&dump, &error));
        }
        running::forget(&self.path, id);
        self.change("DELETE FROM sessions WHERE id = ?", [id])
    }

    fn dump(&self, id: &str) -> PathBuf {
        running::file_of(&self.path.with_file_name(DUMPS), id, "wav")
    }

    fn number(&self, id: &str) -> Result<i64, Error> {
        self.rows("SELECT number FROM sessions WHERE id = ?", [id], |row| row.get(0))?
            .pop()
            .ok_or_else(|| not_found(id))
    }

    fn read_session(&self, row: &Row) -> rusqlite::Result<Session> {
        let id: String = row.get("id")?;
        let ledger: serde_json::Value = serde_json::from_str(&row.get::<_, String>("ledger")?).unwrap_or_default();
        // The row is still locked, so the session cannot finish between these two looks.
        let state = match row.get("finished")? {
            true => State::Finished,
            false if running::is_running(&self.path, &id) => State::Running,
            false => State::Interrupted,
        };
        Ok(Session {
            title: row.get("title")?,
            started_at: timestamp(row.get("started_ms")?),
            direction: row.get("direction")?,
            engine: row.get("engine")?,
            duration_ms: ledger["received_ms"].as_u64().unwrap_or(0),
            sentences: row.get("count")?,
            preview: row.get::<_, Option<String>>("preview")?.unwrap_or_default().trim().to_owned(),
            state,
            has_audio: self.dump(&id).is_file(),
            ledger,
            id,
        })
    }

    fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Error> {
        let rows = self.db.prepare(query).and_then(|mut query| query.query_map(values, read)?.collect());
        rows.map_err(|error| Error::sqlite(&self.path, &error))
    }

    fn change(&self, statement: &str, values: impl Params) -> Result<(), Error> {
        self.db.execute(statement, values).map(drop).map_err(|error| Error::sqlite(&self.path, &error))
    }
}

fn not_found(name: &str) -> Error {
    Error::NotFound(name.chars().take(60).collect())
}
