//! Decodes a recording on a thread of its own, a little ahead of the engine.

use std::thread::JoinHandle;

use booth_media::{Error, Recording};
use tokio::sync::mpsc;

/// Chunks of at most a block.
const AHEAD: usize = 16;

/// A recording that is being read. Its remarks and its damage go to the log.
pub struct Reading(JoinHandle<Option<Error>>);

impl Reading {
    /// Starts it, and gives its audio.
    pub fn start(recording: Recording) -> (Self, mpsc::Receiver<Vec<i16>>) {
        let (chunks, audio) = mpsc::channel(AHEAD);
        (Self(std::thread::spawn(move || read(recording, &chunks))), audio)
    }

    /// Once its audio has ended: the fault that ended it, or else the last damage.
    pub fn finish(self) -> anyhow::Result<Option<Error>> {
        self.0.join().map_err(|_| anyhow::anyhow!("the decoder failed. Convert the file to WAV first"))
    }
}

fn read(mut recording: Recording, chunks: &mpsc::Sender<Vec<i16>>) -> Option<Error> {
    let mut fault = None;
    loop {
        let chunk = recording.next();
        recording.take_remarks().iter().for_each(|remark| tracing::warn!("{remark}"));
        match chunk.map(|chunk| chunk.map(|pcm| chunks.blocking_send(pcm))) {
            Some(Ok(Ok(()))) => {}
            Some(Err(error)) => {
                if error.is_damage() {
                    tracing::warn!("{error}");
                }
                fault = Some(error);
            }
            Some(Ok(Err(_))) | None => return fault,
        }
    }
}
