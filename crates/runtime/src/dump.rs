//! A WAV per session of the audio that reached the engine, written apart from the session so that a disk cannot hold it up.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use booth_protocol::SAMPLE_RATE;
use hound::{SampleFormat, WavSpec, WavWriter};
use tokio::sync::mpsc;

const CAP_BYTES: u64 = 2_000_000_000;
/// Old dumps make way for this much at a time: about a minute.
const ROOM_BYTES: u64 = 2_000_000;
/// Blocks, so over three minutes of audio.
const QUEUE: usize = 256;

/// A session's id, and why its dump has ended.
pub type Fault = (String, String);

enum Job {
    Append(String, Vec<i16>),
    Close,
}

pub struct Dumps {
    queue: SyncSender<Job>,
    faults: mpsc::Sender<Fault>,
    writer: JoinHandle<()>,
}

impl Dumps {
    pub fn new(folder: PathBuf, faults: mpsc::Sender<Fault>) -> Self {
        let (queue, queued) = sync_channel(QUEUE);
        let report = faults.clone();
        let writer = std::thread::spawn(move || {
            let mut folder = Folder { path: folder, cap: CAP_BYTES, room: ROOM_BYTES, open: None };
            let mut ended = None;
            for job in queued {
                let Job::Append(session, pcm) = job else {
                    folder.open = None;
                    continue;
                };
                if ended.as_ref() != Some(&session)
                    && let Err(error) = folder.append(&session, &pcm)
                {
                    let reason = format!("cannot write to {}: {error}", folder.path.display());
                    let _ = report.try_send((session.clone(), reason));
                    ended = Some(session);
                }
            }
        });
        Self { queue, faults, writer }
    }

    pub fn append(&self, session: String, pcm: Vec<i16>) {
        if self.queue.try_send(Job::Append(session.clone(), pcm)).is_err() {
            let _ = self.faults.try_send((session, "the disk is too slow".to_owned()));
        }
    }

    /// Deleting a file frees no space while it is open. If the queue is full, the next session closes it.
    pub fn close_file(&self) {
        let _ = self.queue.try_send(Job::Close);
    }

    /// Waits for what is queued.
    pub fn finish(self) {
        drop(self.queue);
        let _ = self.writer.join();
    }
}

struct Folder {
    path: PathBuf,
    cap: u64,
    room: u64,
    open: Option<Open>,
}

struct Open {
    file: PathBuf,
    wav: WavWriter<BufWriter<File>>,
    room_left: u64,
}

impl Folder {
    fn append(&mut self, session: &str, pcm: &[i16]) -> hound::Result<()> {
        let file = self.path.join(format!("{session}.wav"));
        let mut open = match self.open.take() {
            Some(open) if open.file == file => open,
            _ => Open { wav: create(&file)?, file, room_left: 0 },
        };
        let bytes = size_of_val(pcm) as u64;
        if open.room_left < bytes {
            self.make_room(&open.file)?;
            open.room_left = self.room;
        }
        open.room_left = open.room_left.saturating_sub(bytes);
        pcm.iter().try_for_each(|&sample| open.wav.write_sample(sample))?;
        // This rewrites the header too, which keeps the file readable after a kill.
        open.wav.flush()?;
        self.open = Some(open);
        Ok(())
    }

    fn make_room(&self, keep: &Path) -> io::Result<()> {
        let mut dumps = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            let file = entry?.path();
            if let (Some("wav"), Ok(facts)) = (file.extension().and_then(|ending| ending.to_str()), file.metadata()) {
                dumps.push((facts.modified()?, facts.len(), file));
            }
        }
        dumps.sort();
        let mut needed = self.room + dumps.iter().map(|(_, bytes, _)| bytes).sum::<u64>();
        for (_, bytes, file) in dumps {
            if needed > self.cap && file != keep {
                fs::remove_file(file)?;
                needed -= bytes;
            }
        }
        if needed > self.cap { Err(io::Error::other("it has reached the limit of 2 GB")) } else { Ok(()) }
    }
}

/// Readable by the user alone: it is a recording of their meeting.
fn create(file: &Path) -> hound::Result<WavWriter<BufWriter<File>>> {
    let spec = WavSpec { channels: 1, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
    WavWriter::new(BufWriter::new(booth_history::new_private_file(file)?), spec)
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn the_oldest_dumps_make_way_and_one_session_cannot_pass_the_cap() {
        let temp = tempfile::tempdir().unwrap();
        for (name, age, bytes) in [("b.wav", 300, 4_000), ("a.wav", 200, 4_000), ("notes.txt", 900, 50_000)] {
            let file = File::create(temp.path().join(name)).unwrap();
            file.set_len(bytes).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        let mut folder = Folder { path: temp.path().to_owned(), cap: 10_000, room: 2_000, open: None };
        let left = || ["b.wav", "a.wav", "notes.txt"].map(|name| temp.path().join(name).exists());

        folder.append("new", &[1; 900]).unwrap();
        assert_eq!(left(), [true, true, true]);
        folder.append("new", &[1; 900]).unwrap();
        assert_eq!(left(), [false, true, true]);

        let error = (0..10).find_map(|_| folder.append("new", &[1; 900]).err()).unwrap();
        assert!(error.to_string().contains("limit"), "{error}");
        assert_eq!(left(), [false, false, true]);
        assert_eq!(hound::WavReader::open(temp.path().join("new.wav")).unwrap().len(), 4_500);
    }
}
