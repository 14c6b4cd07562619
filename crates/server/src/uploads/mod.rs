//! Recordings that are sent to the server. Each is kept on disk until its turn, and none runs during a live talk.

mod form;
mod page;
mod spool;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use booth_media::Recording;
use booth_protocol::Cause;
use booth_protocol::wire::{Event, Start};
use booth_runtime::{Setup, Studio};
use serde::Serialize;
use tokio::sync::{Mutex, OwnedMutexGuard, OwnedSemaphorePermit, Semaphore, mpsc, watch};

pub use self::form::Form;
pub use self::page::routes;
use self::spool::Spool;
use self::worker::Worker;
use crate::reply::Failure;

/// Of one request. An hour of video is smaller.
pub const LARGEST_BYTES: u64 = 4_000_000_000;
/// That are arriving, waiting or being interpreted.
const MOST_UPLOADS: usize = 16;

/// What the server needs to take recordings.
pub struct Uploads {
    /// For their own engine.
    pub setup: Setup,
    /// Where they wait.
    pub folder: PathBuf,
}

#[derive(Clone)]
pub struct Queue {
    folder: PathBuf,
    slots: Arc<Semaphore>,
    /// Uploads wait for this, in order, rather than in `jobs`, where one that is cancelled would keep its file.
    turn: Arc<Mutex<()>>,
    jobs: mpsc::Sender<Job>,
}

/// A recording that has arrived whole, and can be read.
pub struct Upload {
    pub form: Form,
    length_ms: Option<u64>,
    spool: Spool,
    _slot: OwnedSemaphorePermit,
}

struct Job {
    upload: Upload,
    start: Start,
    wants: Wants,
    /// When nobody follows it any more, the job is cancelled.
    progress: watch::Sender<Progress>,
    _turn: OwnedMutexGuard<()>,
}

#[derive(Clone, Copy)]
pub struct Wants {
    pub translation: bool,
    /// Whether [`Progress`] is to hold the text, as well as the history.
    pub text: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Behind other recordings.
    #[default]
    Waiting,
    /// Behind a live talk.
    Paused,
    Loading,
    Running,
    Done,
    Failed,
}

#[derive(Default, Serialize)]
pub struct Progress {
    pub name: String,
    #[serde(rename = "state")]
    pub stage: Stage,
    pub length_ms: Option<u64>,
    pub done_ms: u64,
    pub session: Option<String>,
    pub failure: Option<Failure>,
    /// What is missing from a result that is done.
    pub shortfall: Option<Cause>,
    /// Its segments and gaps.
    #[serde(skip)]
    pub text: Vec<Event>,
}

impl Progress {
    pub fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Done | Stage::Failed)
    }
}

impl Uploads {
    /// `is_live` says whether a talk is going on.
    pub(crate) fn open(self, is_live: watch::Receiver<bool>) -> (Queue, Worker) {
        spool::clear_leftovers(&self.folder);
        let (jobs, waiting) = mpsc::channel(1);
        let queue =
            Queue { folder: self.folder, slots: Arc::new(Semaphore::new(MOST_UPLOADS)), turn: Arc::default(), jobs };
        (queue, Worker { studio: Studio::new(self.setup).held_by(is_live.clone()), waiting, is_live })
    }
}

impl Queue {
    /// Takes a form with a `file`. What cannot be read is refused now, and not after its wait.
    pub async fn receive(&self, request: Request) -> Result<Upload, Failure> {
        let slot = self.slots.clone().try_acquire_owned().map_err(|_| {
            let message = format!("{MOST_UPLOADS} recordings are waiting already: send this one later");
            Failure::new(StatusCode::TOO_MANY_REQUESTS, "too_many", message)
        })?;
        let (form, spool) = form::receive(request, &self.folder).await?;
        let mut upload = Upload { form, length_ms: None, spool, _slot: slot };
        upload.length_ms = upload.open().await?.length().map(|length| length.ms());
        Ok(upload)
    }

    /// It runs for as long as the result is held.
    pub fn add(&self, upload: Upload, start: Start, wants: Wants) -> watch::Receiver<Progress> {
        let (name, length_ms) = (upload.form.file_name.clone(), upload.length_ms);
        let (progress, followed) = watch::channel(Progress { name, length_ms, ..Progress::default() });
        let Self { turn, jobs, .. } = self.clone();
        tokio::spawn(async move {
            let _turn = tokio::select! {
                () = progress.closed() => return,
                turn = turn.lock_owned() => turn,
            };
            // This fails only when booth is ending, which `followed` then shows.
            let _ = jobs.send(Job { upload, start, wants, progress, _turn }).await;
        });
        followed
    }
}

impl Upload {
    async fn open(&self) -> Result<Recording, Failure> {
        let (name, path) = (self.form.file_name.clone(), self.spool.path());
        let opened = tokio::task::spawn_blocking(move || Recording::open_as(&name, &path, None)).await;
        opened.map_err(|_| Failure::shutting_down())?.map_err(|error| unreadable(&error))
    }
}

fn unreadable(error: &booth_media::Error) -> Failure {
    Failure::caused(StatusCode::BAD_REQUEST, "invalid_file", error.why().worded(error))
}
