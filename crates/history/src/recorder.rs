//! Stores records on a thread of its own, so that no disk or lock can hold up a session.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use booth_protocol::wire::Segment;
use booth_protocol::{Cause, Direction, Ledger, Record, Why};
use rusqlite::{Connection, TransactionBehavior, params};

use crate::history::MAX_TITLE_CHARS;
use crate::running::Mark;
use crate::{Error, database, search};

/// Records, so some sixteen hours of talk.
const QUEUE: usize = 10_000;
const RETRY: Duration = Duration::from_secs(1);

/// A record, and when it was made.
type Dated = (SystemTime, Record);

/// Writes sessions to the history as they go.
pub struct Recorder {
    queue: SyncSender<Dated>,
    /// Carries nothing: dropping it ends the retries.
    open: SyncSender<()>,
    shared: Arc<Shared>,
    writer: JoinHandle<()>,
}

/// What the writer must know even while it takes nothing from the queue.
#[derive(Default)]
struct Shared {
    lost: AtomicU64,
    /// The session that has not ended.
    live: Mutex<Option<String>>,
}

impl Recorder {
    /// Touches `path` only once there is a record. `report` gets why it cannot store, and `None` once it can again.
    pub fn new(path: PathBuf, report: impl Fn(Option<Cause>) + Send + 'static) -> Self {
        let ((queue, queued), (open, closed)) = (sync_channel(QUEUE), sync_channel(0));
        let shared = Arc::<Shared>::default();
        let writer = Writer { path, marks: BTreeMap::new(), shared: shared.clone() };
        Self { queue, open, shared, writer: std::thread::spawn(move || writer.run(&queued, &closed, report)) }
    }

    /// Never blocks. What cannot be stored waits; when too much waits, the newest is lost and counted.
    pub fn record(&self, record: Record) {
        *self.shared.live.lock().unwrap_or_else(PoisonError::into_inner) = still_running(&record).map(str::to_owned);
        let is_sentence = matches!(record, Record::Sentence { .. });
        if self.queue.try_send((SystemTime::now(), record)).is_err() && is_sentence {
            self.shared.lost.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Waits for what is queued, with one more try if the database has been failing.
    pub fn finish(self) {
        drop((self.queue, self.open));
        let _ = self.writer.join();
    }
}

struct Writer {
    path: PathBuf,
    /// For each session that runs, or has records waiting.
    marks: BTreeMap<String, Mark>,
    shared: Arc<Shared>,
}

impl Writer {
    fn run(mut self, queued: &Receiver<Dated>, closed: &Receiver<()>, report: impl Fn(Option<Cause>)) {
        let (mut reported, mut last_try) = (None, false);
        let mut tell = |news: Option<Cause>| {
            if reported != news {
                reported.clone_from(&news);
                report(news);
            }
        };
        while let Ok(first) = queued.recv() {
            let batch: Vec<_> = std::iter::once(first).chain(queued.try_iter().take(QUEUE)).collect();
            while let Err(error) = self.store(&batch) {
                self.release_the_stopped();
                let lost = self.shared.lost.load(Ordering::Relaxed);
                if last_try {
                    let unstored = batch.into_iter().chain(queued);
                    let count = unstored.filter(|(_, record)| matches!(record, Record::Sentence { .. })).count();
                    return tracing::warn!("sentences missing from the history: {}. {error}", lost + count as u64);
                }
                tell(Some(if lost == 0 {
                    error.cause()
                } else {
                    error.cause().worded(format!("{error}. Sentences lost so far: {lost}"))
                }));
                last_try = closed.recv_timeout(RETRY) == Err(RecvTimeoutError::Disconnected);
            }
            if let lost @ 1.. = self.shared.lost.swap(0, Ordering::Relaxed) {
                tracing::warn!("sentences missing from the history: {lost}");
                tell(Some(
                    Why::HistoryBusy { path: self.path.display().to_string() }
                        .worded(format!("it could not be written for too long. Sentences lost: {lost}")),
                ));
            }
            tell(None);
        }
    }

    /// All or nothing. The file is opened each time, so whatever was wrong with it may be mended meanwhile.
    fn store(&mut self, batch: &[Dated]) -> Result<(), Error> {
        let mut db = database::create(&self.path)?;
        for session in batch.iter().map(|(_, record)| record.session()) {
            if !self.marks.contains_key(session) {
                let mark = Mark::for_text(&self.path, session).map_err(|error| Error::io(&self.path, &error))?;
                self.marks.insert(session.to_owned(), mark);
            }
        }
        let stored = db.transaction_with_behavior(TransactionBehavior::Immediate).and_then(|change| {
            // What waited must not bring back a session that was deleted meanwhile.
            let is_deleted = |record: &Record| self.marks.get(record.session()).is_some_and(Mark::is_forgotten);
            let mut wanted = batch.iter().filter(|(_, record)| !is_deleted(record));
            wanted.try_for_each(|(time, record)| insert(&change, *time, record))?;
            change.commit()
        });
        stored.map_err(|error| Error::sqlite(&self.path, &error))?;
        let unfinished = batch.last().and_then(|(_, record)| still_running(record));
        self.marks.retain(|session, _| Some(session.as_str()) == unfinished);
        Ok(())
    }

    /// A session whose end cannot be stored has stopped all the same, and may be deleted to make room.
    fn release_the_stopped(&mut self) {
        let live = self.shared.live.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.marks
            .iter_mut()
            .filter(|(session, _)| Some(*session) != live.as_ref())
            .for_each(|(_, mark)| mark.release());
    }
}

fn still_running(record: &Record) -> Option<&str> {
    (!matches!(record, Record::Ended { .. })).then(|| record.session())
}

fn insert(db: &Connection, time: SystemTime, record: &Record) -> rusqlite::Result<()> {
    let json = |ledger: &Ledger| serde_json::json!(ledger).to_string();
    let now_ms = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
    // Every record adds its session, in case the beginning was lost or the file was moved away.
    let note_session = |session: &str, direction: &Direction, engine: &str, ledger: &Ledger| {
        let values =
            params![session, now_ms.saturating_sub(ledger.received_ms), direction.to_string(), engine, json(ledger)];
        db.prepare_cached(
            "INSERT INTO sessions (id, started_ms, direction, engine, ledger) VALUES (?, ?, ?, ?, ?)
             ON CONFLICT (id) DO UPDATE SET ledger = excluded.ledger RETURNING number",
        )?
        .query_one(values, |row| row.get::<_, i64>(0))
    };
    match record {
        Record::Began { session, direction, engine } => {
            note_session(session, direction, engine, &Ledger::default()).map(drop)
        }
        Record::Titled { session, title } => {
            let title = String::from_iter(title.replace(char::is_control, " ").trim().chars().take(MAX_TITLE_CHARS));
            db.execute("UPDATE sessions SET title = nullif(?, '') WHERE id = ?", [&title, session]).map(drop)
        }
        Record::Gap { session, direction, gap, ledger } => {
            let values = params![
                note_session(session, direction, "", ledger)?,
                gap.id,
                gap.start_ms,
                gap.end_ms,
                gap.reason.to_string()
            ];
            db.execute("INSERT OR IGNORE INTO gaps VALUES (?, ?, ?, ?, ?)", values).map(drop)
        }
        Record::Sentence { session, direction, segment, dump_ms, ledger } => {
            let (number, direction) = (note_session(session, direction, "", ledger)?, segment.direction.to_string());
            let (dump_start, dump_end) = dump_ms.unzip();
            let (id, start, end) = (segment.id, segment.start_ms, segment.end_ms);
            let added = db
                .prepare_cached("INSERT OR IGNORE INTO sentences VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?
                .execute(params![number, id, start, end, segment.src, segment.tgt, direction, dump_start, dump_end])?;
            // A commit may be reported as failed and yet have happened, and is then repeated.
            if added == 0 {
                Ok(())
            } else {
                add_details(db, number, segment).and_then(|()| search::add(db, number, segment))
            }
        }
        Record::Ended { session, ledger } => db
            .execute("UPDATE sessions SET ledger = ?, finished = 1 WHERE id = ?", params![json(ledger), session])
            .map(drop),
    }
}

fn add_details(db: &Connection, session: i64, segment: &Segment) -> rusqlite::Result<()> {
    if !segment.untranslated && segment.words.is_empty() && segment.side.is_none() {
        return Ok(());
    }
    let words: Vec<_> = segment.words.iter().map(|word| (&word.text, word.start_ms, word.end_ms)).collect();
    let (words, side) = (serde_json::json!(words).to_string(), segment.side.map(|side| side.to_string()));
    let values = params![session, segment.id, segment.untranslated, words, side];
    db.prepare_cached("INSERT INTO details VALUES (?, ?, ?, ?, ?)")?.execute(values).map(drop)
}
