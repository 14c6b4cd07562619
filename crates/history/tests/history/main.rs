//! The history on real files.
#![expect(clippy::unwrap_used, reason = "the helpers are test code too")]

mod damage;
mod faults;
mod first_format;
mod recordings;
mod search;
mod sessions;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use booth_history::{History, Recorder};
use booth_protocol::wire::Segment;
use booth_protocol::{Direction, Ledger, Record};
use tempfile::TempDir;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A data folder whose name means something in a URI.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::with_prefix("历史 #1 100%25").unwrap())
    }

    fn database(&self) -> PathBuf {
        self.0.path().join("history.sqlite")
    }

    fn open(&self) -> History {
        History::open(&self.database()).unwrap()
    }

    fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.database()).unwrap()
    }

    /// A recorder, and what it reports.
    fn recorder(&self) -> (Recorder, Receiver<Option<String>>) {
        let (report, reports) = channel();
        (Recorder::new(self.database(), move |news| drop(report.send(news.map(|cause| cause.text)))), reports)
    }

    /// Stores a finished session.
    fn store(&self, session: &str, sentences: &[(&str, &str)]) {
        let (recorder, reports) = self.recorder();
        recorder.record(began(session));
        (0..).zip(sentences).for_each(|(id, (src, tgt))| recorder.record(sentence(session, id, src, tgt)));
        recorder.record(ended(session));
        recorder.finish();
        assert_eq!(reports.try_recv().ok(), None);
    }

    fn files(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }
}

fn began(session: &str) -> Record {
    Record::Began { session: session.into(), direction: Direction::ZH_EN, engine: "whisper".into() }
}

/// Each takes a second.
fn sentence(session: &str, id: u64, src: &str, tgt: &str) -> Record {
    let (start_ms, end_ms) = (id * 1000, id * 1000 + 1000);
    Record::Sentence {
        session: session.into(),
        direction: Direction::ZH_EN,
        segment: Segment { id, start_ms, end_ms, src: src.into(), tgt: tgt.into(), ..Segment::default() },
        dump_ms: Some((start_ms / 2, end_ms / 2)),
        ledger: Ledger { received_ms: end_ms, processed_ms: end_ms, ..Ledger::default() },
    }
}

fn ended(session: &str) -> Record {
    Record::Ended {
        session: session.into(),
        ledger: Ledger { received_ms: 9_000, dropped_ms: 9_000, ..Ledger::default() },
    }
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never came true");
        std::thread::sleep(Duration::from_millis(20));
    }
}
