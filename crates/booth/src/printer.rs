//! Prints a live session's lines apart from it, so that a reader who pauses holds up neither the sound nor Ctrl-C.

use std::io;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use crate::terminal;

/// Lines, so about an hour of events.
const QUEUE: usize = 20_000;
const FINISH_PATIENCE: Duration = Duration::from_secs(3);
const UNREAD: &str = "the output is not being read, so some of it is lost. Send it to a file instead";

pub struct Printer {
    lines: mpsc::Sender<String>,
    ended: oneshot::Receiver<io::Result<()>>,
}

impl Printer {
    pub fn start() -> Self {
        let ((lines, mut queued), (end, ended)) = (mpsc::channel::<String>(QUEUE), oneshot::channel());
        std::thread::spawn(move || {
            end.send(std::iter::from_fn(|| queued.blocking_recv()).try_for_each(|line| terminal::print(&line)))
        });
        Self { lines, ended }
    }

    /// Never blocks. If it fails, [`Self::finish`] has the cause.
    pub fn print(&self, line: String) -> Result<()> {
        self.lines.try_send(line).ok().context(UNREAD)
    }

    /// Waits for what is queued, but not for long.
    pub async fn finish(self) -> Result<()> {
        drop(self.lines);
        Ok(timeout(FINISH_PATIENCE, self.ended).await.ok().context(UNREAD)???)
    }
}
