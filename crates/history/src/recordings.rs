//! The folder of dumps beside the database: which files are booth's own, and which of them make way for new ones.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use booth_protocol::{Ledger, Samples};

use crate::session::timestamp;
use crate::{Error, History, Mark, Session, State, id, running};

/// The folder of the dumps, which lies beside the database.
pub const DUMPS: &str = "dumps";
const WAV_HEADER_BYTES: u64 = 44;

/// The dumps of one history. There may be some even where its database is off, or has been moved away.
pub struct Recordings {
    database: PathBuf,
}

pub(crate) struct Recording {
    pub id: String,
    pub started_ms: u64,
    bytes: u64,
}

/// Whether there is room for more sound, or else what takes it.
#[derive(Debug, PartialEq, Eq)]
pub enum Room {
    /// There is.
    Enough,
    /// Sessions that the user has named.
    TakenByTitled,
    /// Sessions that are still being recorded.
    TakenByRunning,
}

impl Recordings {
    /// Those of the history at `database`.
    pub fn beside(database: &Path) -> Self {
        Self { database: database.to_owned() }
    }

    /// Where a session's dump is, if it has one.
    pub fn file(&self, session: &str) -> PathBuf {
        running::file_of(&self.folder(), session, "wav")
    }

    /// While the mark is kept, no booth lets this session's dump expire.
    pub fn mark(&self, session: &str) -> io::Result<Mark> {
        Mark::for_sound(&self.database, session)
    }

    /// Lets the oldest expire until all take at most `most_bytes`. Those of titled or running sessions never do, and if
    /// they alone take more, none does.
    pub fn shrink_to(&self, most_bytes: u64) -> Result<Room, Error> {
        let size = |recordings: &[Recording]| recordings.iter().map(|recording| recording.bytes).sum::<u64>();
        let all = self.list()?;
        let mut total = size(&all);
        if total <= most_bytes {
            return Ok(Room::Enough);
        }
        let titled = History::open(&self.database)?.titled()?;
        let (running, stopped): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|recording| running::is_running(&self.database, &recording.id));
        let (named, spare): (Vec<_>, Vec<_>) =
            stopped.into_iter().partition(|recording| titled.contains(&recording.id));
        if size(&running) + size(&named) > most_bytes {
            return Ok(if named.is_empty() { Room::TakenByRunning } else { Room::TakenByTitled });
        }
        for oldest in spare {
            if total > most_bytes {
                self.remove(&oldest.id)?;
                tracing::info!("the recording of session {} has expired, to make room for new ones", oldest.id);
                total -= oldest.bytes;
            }
        }
        Ok(Room::Enough)
    }

    /// booth's own, oldest first. Whatever else is in the folder is the user's.
    pub(crate) fn list(&self) -> Result<Vec<Recording>, Error> {
        let entries = match fs::read_dir(self.folder()) {
            Err(error) if is_absent(&error) => return Ok(Vec::new()),
            entries => entries.map_err(|error| Error::io(&self.folder(), &error))?,
        };
        let read = |entry: fs::DirEntry| self.get(entry.file_name().to_str()?.strip_suffix(".wav")?);
        let mut recordings: Vec<_> = entries.flatten().filter_map(read).collect();
        recordings.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(recordings)
    }

    /// What is known of a session from its dump alone.
    pub(crate) fn as_session(&self, session: &str) -> Option<Session> {
        let Recording { id, started_ms, bytes } = self.get(session)?;
        let duration_ms = Samples(bytes.saturating_sub(WAV_HEADER_BYTES) / 2).ms();
        Some(Session {
            title: None,
            started_at: timestamp(started_ms),
            direction: String::new(),
            engine: String::new(),
            duration_ms,
            sentences: 0,
            preview: String::new(),
            state: if running::is_running(&self.database, &id) { State::Running } else { State::Finished },
            has_audio: true,
            audio_expired: false,
            damage: None,
            ledger: serde_json::json!(Ledger {
                received_ms: duration_ms,
                processed_ms: duration_ms,
                ..Ledger::default()
            }),
            id,
        })
    }

    pub(crate) fn remove(&self, session: &str) -> Result<(), Error> {
        let file = self.file(session);
        fs::remove_file(&file).or_else(|error| if is_absent(&error) { Ok(()) } else { Err(Error::io(&file, &error)) })
    }

    fn get(&self, session: &str) -> Option<Recording> {
        let started_ms = id::started_ms(session)?;
        let facts = fs::symlink_metadata(self.file(session)).ok().filter(fs::Metadata::is_file)?;
        Some(Recording { id: session.to_owned(), started_ms, bytes: facts.len() })
    }

    fn folder(&self) -> PathBuf {
        self.database.with_file_name(DUMPS)
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
