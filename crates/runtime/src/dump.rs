//! A WAV per session of the audio that reached the engine, written apart from the session so that a disk cannot hold it up.

use std::fmt::Display;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::thread::JoinHandle;

use booth_history::{DATABASE, Recordings, Room};
use booth_protocol::{Cause, Condition, DumpTrouble, SAMPLE_RATE, Why};
use hound::{SampleFormat, WavSpec, WavWriter};
use tokio::sync::mpsc;

const LIMITS: Limits = Limits { cap: 2_000_000_000, step: 2_000_000, reserve: 50_000_000 };
/// Blocks, so over three minutes of audio.
const QUEUE: usize = 256;
/// So many are still at work only on a disk that has stopped.
const MOST_WRITERS: usize = 4;

/// A session's id, and why its dump has ended.
pub type Fault = (String, Condition);

/// In bytes.
#[derive(Clone, Copy)]
struct Limits {
    /// For all the dumps together.
    cap: u64,
    /// Old dumps make way for this much at a time: about a minute.
    step: u64,
    /// What a dump leaves of the disk, for days of text.
    reserve: u64,
}

pub struct Dumps {
    folder: PathBuf,
    faults: mpsc::Sender<Fault>,
    /// To the running session's writer, which closes its file when this is dropped.
    queue: Option<SyncSender<Vec<i16>>>,
    writers: Vec<JoinHandle<()>>,
}

impl Dumps {
    pub fn new(folder: PathBuf, faults: mpsc::Sender<Fault>) -> Self {
        Self { folder, faults, queue: None, writers: Vec::new() }
    }

    pub fn append(&mut self, session: &str, pcm: Vec<i16>) {
        if self.queue.is_none() {
            self.begin(session.to_owned());
        }
        // A writer that has gone has said why.
        if self.queue.as_ref().is_none_or(|queue| matches!(queue.try_send(pcm), Err(TrySendError::Full(_)))) {
            let _ = self.faults.try_send((session.to_owned(), ended(DumpTrouble::Slow)));
        }
    }

    fn begin(&mut self, session: String) {
        self.writers.retain(|writer| !writer.is_finished());
        if self.writers.len() == MOST_WRITERS {
            return;
        }
        let (queue, queued) = sync_channel(QUEUE);
        let (folder, faults) = (self.folder.clone(), self.faults.clone());
        self.queue = Some(queue);
        self.writers.push(std::thread::spawn(move || {
            if let Err(fault) = write(&folder, &session, LIMITS, queued) {
                let _ = faults.try_send((session, fault));
            }
        }));
    }

    /// Deleting a file frees no space while it is open.
    pub fn end(&mut self) {
        self.queue = None;
    }

    /// Waits for what is queued.
    pub fn finish(mut self) {
        self.end();
        self.writers.into_iter().for_each(|writer| drop(writer.join()));
    }
}

fn write(
    folder: &Path,
    session: &str,
    limits: Limits,
    blocks: impl IntoIterator<Item = Vec<i16>>,
) -> Result<(), Condition> {
    let recordings = Recordings::beside(&folder.with_file_name(DATABASE));
    let unwritable = |error: &dyn Display| {
        let why = Why::Unwritable { path: folder.display().to_string(), said: error.to_string() };
        failed(why.worded(format!("cannot write to {}: {error}", folder.display())))
    };
    check_disk(folder, limits)?;
    let _running = recordings.mark(session).map_err(|error| unwritable(&error))?;
    let mut room_left = make_room(&recordings, limits)?;
    let mut wav = create(&recordings.file(session)).map_err(|error| unwritable(&error))?;
    for pcm in blocks {
        check_disk(folder, limits)?;
        let bytes = size_of_val(&pcm[..]) as u64;
        if room_left < bytes {
            room_left = make_room(&recordings, limits)?;
        }
        room_left = room_left.saturating_sub(bytes);
        // Flushing rewrites the header too, which keeps the file readable after a kill.
        let written = pcm.into_iter().try_for_each(|sample| wav.write_sample(sample)).and_then(|()| wav.flush());
        written.map_err(|error| unwritable(&error))?;
    }
    Ok(())
}

/// Text comes first, so the sound stops while there is still room. The folder may not be there yet.
fn check_disk(folder: &Path, limits: Limits) -> Result<(), Condition> {
    match folder.ancestors().find_map(|folder| fs4::available_space(folder).ok()) {
        Some(free) if free < limits.reserve => Err(ended(DumpTrouble::Disk)),
        _ => Ok(()),
    }
}

/// Gives the bytes that may be written before it is asked again.
fn make_room(recordings: &Recordings, limits: Limits) -> Result<u64, Condition> {
    match recordings.shrink_to(limits.cap - limits.step).map_err(|error| failed(error.cause()))? {
        Room::Enough => Ok(limits.step),
        Room::TakenByTitled => Err(ended(DumpTrouble::Titled)),
        Room::TakenByRunning => Err(ended(DumpTrouble::Long)),
    }
}

/// Readable by the user alone: it is a recording of their meeting.
fn create(file: &Path) -> hound::Result<WavWriter<BufWriter<File>>> {
    let spec = WavSpec { channels: 1, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
    WavWriter::new(BufWriter::new(booth_system::new_private_file(file)?), spec)
}

fn ended(trouble: DumpTrouble) -> Condition {
    Condition::DumpFailed { trouble, cause: None }
}

fn failed(cause: Cause) -> Condition {
    Condition::DumpFailed { trouble: DumpTrouble::Failed, cause: Some(cause) }
}

#[cfg(test)]
mod tests {
    use booth_history::{DUMPS, new_session_id};

    use super::*;

    const SMALL: Limits = Limits { cap: 10_000, step: 2_000, reserve: 0 };

    #[test]
    fn an_old_dump_makes_way_and_one_session_cannot_pass_the_cap() {
        let (temp, session) = (tempfile::tempdir().unwrap(), new_session_id());
        let folder = temp.path().join(DUMPS);
        let old = "20200101T000000Z-00000000";
        assert_eq!(write(&folder, old, SMALL, [vec![1; 2_000]]), Ok(()));

        assert_eq!(write(&folder, &session, SMALL, vec![vec![1; 900]; 10]), Err(ended(DumpTrouble::Long)));
        assert!(!folder.join(format!("{old}.wav")).exists());
        assert_eq!(hound::WavReader::open(folder.join(format!("{session}.wav"))).unwrap().len(), 4_500);
    }

    #[test]
    fn nothing_is_recorded_into_the_room_that_is_kept_for_the_text() {
        let temp = tempfile::tempdir().unwrap();
        let limits = Limits { reserve: u64::MAX, ..SMALL };
        let written = write(&temp.path().join(DUMPS), &new_session_id(), limits, [vec![1; 900]]);
        assert_eq!((written, temp.path().read_dir().unwrap().count()), (Err(ended(DumpTrouble::Disk)), 0));
    }
}
