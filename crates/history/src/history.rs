//! What can be done with past sessions.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, ErrorCode, Params, Row, params};

use crate::salvage::{self, unless_damaged};
use crate::search::{self, Query};
use crate::session::timestamp;
use crate::{Error, Hits, Recordings, Session, Sessions, State, Transcript, database, running};

/// The name of the database in the data folder.
pub const DATABASE: &str = "history.sqlite";
pub(crate) const MAX_TITLE_CHARS: usize = 200;

/// Of a session's sentences: how many there are, whether any was recorded, and the first.
const CONTENTS: &str = "
    SELECT count(*), count(dump_end_ms) > 0,
        (SELECT iif(trim(src) = '', tgt, src) FROM sentences WHERE session = ?1 ORDER BY id LIMIT 1)
    FROM sentences WHERE session = ?1";

/// An open history. Its calls block, for a few seconds if another program has locked the file.
pub struct History {
    db: Connection,
    path: PathBuf,
    recordings: Recordings,
}

impl History {
    /// Opens the database at `path`, which need not exist.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self { db: database::open(path)?, path: path.to_owned(), recordings: Recordings::beside(path) })
    }

    /// The newest sessions, or the newest from before the session `before`.
    pub fn sessions(&self, limit: usize, before: Option<&str>) -> Result<Sessions, Error> {
        let ids = self.ids()?;
        let after = |id| ids.iter().position(|listed| listed == id).map(|at| at + 1).ok_or_else(|| not_found(id));
        let rest = &ids[before.map_or(Ok(0), after)?..];
        // Another program may delete one meanwhile.
        let page = rest.iter().take(limit).filter_map(|id| self.look_up(id).transpose());
        Ok(Sessions { sessions: page.collect::<Result<_, _>>()?, more: rest.len() > limit })
    }

    /// The session with exactly this id.
    pub fn session(&self, id: &str) -> Result<Session, Error> {
        self.look_up(id)?.ok_or_else(|| not_found(id))
    }

    /// The session that a person means: by its id, by a beginning that no other id has, or as `last`.
    pub fn find(&self, name: &str) -> Result<Session, Error> {
        let mut ids = self.ids()?;
        match name {
            "" => ids.clear(),
            "last" => ids.truncate(1),
            _ => ids.retain(|id| id.to_lowercase().starts_with(&name.to_lowercase())),
        }
        match ids.as_slice() {
            [] => Err(not_found(name)),
            [id] => self.session(id),
            [one, other, ..] => Err(Error::Invalid(format!("{name} could be {one} or {other}: give more of the id"))),
        }
    }

    /// A session with its sentences, or with those that can still be read.
    pub fn transcript(&self, id: &str) -> Result<Transcript, Error> {
        let failed = |error| Error::sqlite(&self.path, &error);
        // So that they agree while the session runs.
        let _snapshot = self.db.unchecked_transaction().map_err(failed)?;
        let session = self.session(id)?;
        match self.number(id)? {
            Some(number) => salvage::transcript(&self.db, number, session).map_err(failed),
            None => Ok(Transcript { session, segments: Vec::new(), gaps: Vec::new() }),
        }
    }

    /// The dump that a sentence was written to, and its place there in milliseconds. The file may be gone.
    pub fn audio(&self, id: &str, sentence: u32) -> Result<Option<(PathBuf, Range<u64>)>, Error> {
        let query =
            "SELECT dump_start_ms, dump_end_ms FROM sentences WHERE session = ? AND id = ? AND dump_end_ms NOT NULL";
        let number = self.number(id)?.ok_or_else(|| not_found(id))?;
        let mut spans = self.rows(query, params![number, sentence], |row| Ok(row.get(0)?..row.get(1)?))?;
        Ok(spans.pop().map(|span| (self.recordings.file(id), span)))
    }

    /// The newest sentences that have every word of `query`, in their source or their translation.
    pub fn search(&self, query: &str, limit: usize) -> Result<Hits, Error> {
        let (query, failed) = (Query::new(query)?, |error| Error::sqlite(&self.path, &error));
        let titled = query.titled(&self.db).map_err(failed)?;
        let sessions =
            titled.iter().take(limit).filter_map(|id| self.look_up(id).transpose()).collect::<Result<_, _>>()?;
        Ok(Hits { sessions, ..query.run(&self.db, limit).map_err(failed)? })
    }

    /// Gives a session a title. An empty one takes its title away.
    pub fn rename(&self, id: &str, title: &str) -> Result<Session, Error> {
        let title = title.replace(char::is_control, " ");
        if title.trim().chars().count() > MAX_TITLE_CHARS {
            return Err(Error::Invalid(format!("a title has at most {MAX_TITLE_CHARS} characters")));
        }
        if self.number(id)?.is_none() {
            self.session(id)?;
            let file = self.recordings.file(id);
            return Err(Error::Invalid(format!("{id} is only a recording: to keep it, copy {}", file.display())));
        }
        let renamed = self.db.execute("UPDATE sessions SET title = nullif(?, '') WHERE id = ?", [title.trim(), id]);
        renamed.map_err(|error| Error::sqlite(&self.path, &error))?;
        self.session(id)
    }

    /// Deletes a session that is not running, with its dump. Its text is overwritten in the file.
    pub fn delete(&self, id: &str) -> Result<(), Error> {
        if self.session(id)?.state == State::Running {
            return Err(Error::Running(id.to_owned()));
        }
        running::forget(&self.path, id);
        // The dump goes first, so that a full disk gains room for the journal.
        self.recordings.remove(id)?;
        let delete = || self.db.execute("DELETE FROM sessions WHERE id = ?", [id]);
        let deleted = delete().or_else(|error| match error.sqlite_error_code() {
            // There is still none. Doing without is unsafe only if the power fails at this very moment.
            Some(ErrorCode::DiskFull) => self
                .db
                .execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA temp_store = MEMORY")
                .and_then(|()| delete()),
            _ => Err(error),
        });
        deleted.map(drop).map_err(|error| Error::sqlite(&self.path, &error))
    }

    pub(crate) fn titled(&self) -> Result<HashSet<String>, Error> {
        Ok(HashSet::from_iter(self.rows("SELECT id FROM sessions WHERE title NOT NULL", [], |row| row.get(0))?))
    }

    /// Of all that is stored, newest first: the sessions in the database, and among them the recordings that have none.
    fn ids(&self) -> Result<Vec<String>, Error> {
        let query = "SELECT id, started_ms FROM sessions ORDER BY number DESC";
        let stored: Vec<(String, u64)> = self.rows(query, [], |row| row.try_into())?;
        let known: HashSet<_> = stored.iter().map(|(id, _)| id).collect();
        let mut strays = self.recordings.list()?;
        strays.retain(|recording| !known.contains(&recording.id));
        let mut ids = Vec::new();
        for (id, started_ms) in stored {
            ids.extend(
                std::iter::from_fn(|| strays.pop_if(|newest| newest.started_ms > started_ms)).map(|stray| stray.id),
            );
            ids.push(id);
        }
        ids.extend(strays.into_iter().rev().map(|stray| stray.id));
        Ok(ids)
    }

    fn look_up(&self, id: &str) -> Result<Option<Session>, Error> {
        let stored = self.rows("SELECT * FROM sessions WHERE id = ?", [id], |row| self.read_session(row))?.pop();
        Ok(stored.or_else(|| self.recordings.as_session(id)))
    }

    fn number(&self, id: &str) -> Result<Option<i64>, Error> {
        Ok(self.rows("SELECT number FROM sessions WHERE id = ?", [id], |row| row.get(0))?.pop())
    }

    fn read_session(&self, row: &Row) -> rusqlite::Result<Session> {
        let (id, number): (String, i64) = (row.get("id")?, row.get("number")?);
        let ledger: serde_json::Value = serde_json::from_str(&row.get::<_, String>("ledger")?).unwrap_or_default();
        // The row is still locked, so the session cannot finish between these two looks.
        let state = match row.get("finished")? {
            true => State::Finished,
            false if running::is_running(&self.path, &id) => State::Running,
            false => State::Interrupted,
        };
        let contents = self.db.prepare_cached(CONTENTS)?.query_one([number], |row| row.try_into());
        let (sentences, was_recorded, preview): (u64, bool, Option<String>) = match unless_damaged(contents)? {
            Some(contents) => contents,
            None => (unless_damaged(search::count(&self.db, number))?.unwrap_or(0), false, None),
        };
        let has_audio = self.recordings.file(&id).is_file();
        Ok(Session {
            title: row.get("title")?,
            started_at: timestamp(row.get("started_ms")?),
            direction: row.get("direction")?,
            engine: row.get("engine")?,
            duration_ms: ledger["received_ms"].as_u64().unwrap_or(0),
            sentences,
            preview: preview.unwrap_or_default().trim().to_owned(),
            state,
            has_audio,
            audio_expired: was_recorded && !has_audio && state != State::Running,
            damage: None,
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
}

fn not_found(name: &str) -> Error {
    Error::NotFound(name.chars().take(60).collect())
}
