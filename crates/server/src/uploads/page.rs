//! `/api/recordings`: those that are dropped on the page. They go on if it is closed, and end in the history.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::{delete, get};
use booth_core::Config;
use booth_protocol::Direction;
use booth_protocol::wire::Start;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{LARGEST_BYTES, Progress, Queue, Wants};
use crate::history;
use crate::reply::{Failure, Reply, json, reply};

/// Beyond this many, the oldest that is over leaves the list.
const MOST_LISTED: usize = 50;

#[derive(Clone)]
struct Recordings {
    queue: Queue,
    direction: Direction,
    list: Arc<Mutex<List>>,
}

#[derive(Default)]
struct List {
    entries: BTreeMap<u64, watch::Receiver<Progress>>,
    last_id: u64,
}

pub fn routes(queue: Queue, config: &Config) -> Router {
    if config.history.is_none() {
        return Router::new().route("/api/recordings", axum::routing::any(async || history::nowhere(false)));
    }
    Router::new()
        .route("/api/recordings", get(list).post(add))
        .route("/api/recordings/{id}", delete(remove))
        .with_state(Recordings { queue, direction: config.defaults.direction, list: Arc::default() })
}

impl Recordings {
    fn list(&self) -> MutexGuard<'_, List> {
        self.list.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn list(recordings: State<Recordings>) -> Reply {
    let listed = Vec::from_iter(recordings.list().entries.iter().map(|(&id, progress)| entry(id, progress)));
    json(StatusCode::OK, &json!({"recordings": listed, "largest_bytes": LARGEST_BYTES}))
}

async fn add(recordings: State<Recordings>, request: Request) -> Result<Reply, Failure> {
    let upload = recordings.queue.receive(request).await?;
    let Start { direction, glossary, extend, .. } = serde_json::from_str(upload.form.get("start").unwrap_or("{}"))
        .map_err(|error| {
            Failure::new(StatusCode::BAD_REQUEST, "bad_request", format!("start cannot be read: {error}"))
        })?;
    let direction = direction.unwrap_or(recordings.direction);
    let start = Start { direction: Some(direction), glossary, extend, ..Start::default() };
    let progress = recordings.queue.add(upload, start, Wants { translation: !direction.is_captions(), text: false });

    let List { entries, last_id } = &mut *recordings.list();
    *last_id += 1;
    let added = entry(*last_id, &progress);
    entries.insert(*last_id, progress);
    let oldest = entries.iter().find(|(_, progress)| progress.borrow().is_over()).map(|(&id, _)| id);
    if let Some(id) = oldest.filter(|_| entries.len() > MOST_LISTED) {
        entries.remove(&id);
    }
    Ok(json(StatusCode::ACCEPTED, &added))
}

/// Cancels it, if it is not over.
async fn remove(recordings: State<Recordings>, Path(id): Path<u64>) -> Reply {
    recordings.list().entries.remove(&id);
    (StatusCode::NO_CONTENT, reply("text/plain", "")).into_response()
}

fn entry(id: u64, progress: &watch::Receiver<Progress>) -> Value {
    let mut entry = json!(*progress.borrow());
    entry["id"] = id.into();
    entry
}
