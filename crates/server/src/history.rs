//! `/api/sessions` and `/api/search`. The work is done on other threads, so that no query holds up a session.

use std::collections::HashMap;
use std::io::Cursor;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::rejection::PathRejection;
use axum::extract::{self, Query};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use booth_history::export::Format;
use booth_history::{Error, History};
use hound::{WavReader, WavWriter};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::reply::{Failure, Reply, json, reply};

/// More requests wait their turn: the cores are the engine's.
const WORKERS: usize = 2;
const MAX_BODY_BYTES: usize = 8 * 1024;
const BODY_PATIENCE: Duration = Duration::from_secs(10);
const USUAL_LIMIT: usize = 50;
const MAX_LIMIT: usize = 500;
/// Of one sentence's audio, which is held in memory.
const LONGEST_CLIP_MS: u64 = 300_000;

type Answer = Result<Reply, Failure>;
type Parameters = HashMap<String, String>;

pub fn routes(database: PathBuf) -> Router {
    let workers = Arc::new(Semaphore::new(WORKERS));
    let run = |work: fn(&History, &Asked) -> Answer| {
        let (database, workers) = (database.clone(), workers.clone());
        move |path, query, body| async move {
            let asked = Asked::read(path, query, body).await?;
            let worker = workers.acquire_owned().await;
            let work = spawn_blocking(move || {
                let _held_even_if_the_client_leaves = worker;
                work(&History::open(&database)?, &asked)
            });
            let ending = |_| Failure::new(StatusCode::SERVICE_UNAVAILABLE, "history_failed", "booth is shutting down");
            work.await.map_err(ending)?
        }
    };
    let only = |allowed| async move || wrong_method(allowed);
    let search = run(|history, asked| as_json(&history.search(asked.get("q").unwrap_or_default(), asked.limit()?)?));
    let sessions = run(|history, asked| as_json(&history.sessions(asked.limit()?, asked.get("before"))?));
    let transcript = run(|history, asked| as_json(&history.transcript(&asked.id)?));
    let session = get(transcript).patch(run(rename)).delete(run(delete));
    Router::new()
        .route("/api/search", get(search))
        .route("/api/sessions", get(sessions))
        .route("/api/sessions/{id}", session.fallback(only("GET, HEAD, PATCH, DELETE")))
        .route("/api/sessions/{id}/export", get(run(export)))
        .route("/api/sessions/{id}/segments/{number}/audio", get(run(audio)))
        .method_not_allowed_fallback(only("GET, HEAD"))
}

/// For an address of this API that has no route, as none has while the history is off.
pub fn nowhere(has_history: bool) -> Reply {
    let off =
        Failure::new(StatusCode::NOT_FOUND, "history_off", "the history is off: start booth without --no-history");
    if has_history { no_such_address() } else { off }.into_response()
}

fn rename(history: &History, asked: &Asked) -> Answer {
    #[derive(Deserialize)]
    struct Rename {
        /// Must be there, though it may be null.
        #[serde(deserialize_with = "Option::deserialize")]
        title: Option<String>,
    }
    let Rename { title } = serde_json::from_slice(&asked.body)
        .map_err(|_| Error::Invalid(r#"the body must be JSON such as {"title": "Monday's talk"}"#.into()))?;
    as_json(&history.rename(&asked.id, &title.unwrap_or_default())?)
}

fn delete(history: &History, asked: &Asked) -> Answer {
    history.delete(&asked.id)?;
    Ok((StatusCode::NO_CONTENT, reply("text/plain", "")).into_response())
}

fn audio(history: &History, asked: &Asked) -> Answer {
    let place = asked.number.parse().map_or(Ok(None), |number| history.audio(&asked.id, number))?;
    let wav = place.and_then(|(dump, span_ms)| clip(&dump, span_ms));
    let message = "there is no recording of this sentence: the dump was off, or has expired";
    Ok(reply("audio/wav", wav.ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "no_audio", message))?))
}

fn export(history: &History, asked: &Asked) -> Answer {
    let format = asked.parse("format")?.unwrap_or(Format::Srt);
    let transcript = history.transcript(&asked.id)?;
    let file = transcript.export(format, asked.parse("text")?.unwrap_or(format.usual_text()));
    let content_type = match format {
        Format::Srt => "application/x-subrip; charset=utf-8",
        Format::Vtt => "text/vtt; charset=utf-8",
        Format::Text => "text/plain; charset=utf-8",
        Format::Json => "application/json",
    };
    let name: String = form_urlencoded::byte_serialize(asked.id.as_bytes()).collect();
    let attachment = format!("attachment; filename=\"booth-{name}.{}\"", format.extension());
    let damage = transcript.session.damage.map(|damage| [("booth-damage", damage.to_string())]);
    Ok(([(header::CONTENT_DISPOSITION, attachment)], damage, reply(content_type, file)).into_response())
}

/// As much of the span as the dump holds, if it holds any.
fn clip(dump: &Path, span_ms: Range<u64>) -> Option<Vec<u8>> {
    let mut dump = WavReader::open(dump).ok()?;
    let (spec, length) = (dump.spec(), u64::from(dump.duration()));
    let sample_at = |ms: u64| (ms.saturating_mul(spec.sample_rate.into()) / 1000).min(length);
    let (start, end) = (sample_at(span_ms.start), sample_at(span_ms.end.min(span_ms.start + LONGEST_CLIP_MS)));
    if start >= end {
        return None;
    }
    dump.seek(start as u32).ok()?;
    let mut wav = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut wav, spec).ok()?;
    let mut samples = dump.samples::<i16>().take((end - start) as usize).map_while(Result::ok);
    samples.try_for_each(|sample| writer.write_sample(sample)).and_then(|()| writer.finalize()).ok()?;
    Some(wav.into_inner())
}

/// A request, read whole.
struct Asked {
    /// It is only ever looked up in the database, which names the files.
    id: String,
    number: String,
    query: Parameters,
    body: Bytes,
}

impl Asked {
    async fn read(
        path: Result<extract::Path<Parameters>, PathRejection>,
        Query(query): Query<Parameters>,
        body: Body,
    ) -> Result<Self, Failure> {
        let Ok(Ok(body)) = timeout(BODY_PATIENCE, to_bytes(body, MAX_BODY_BYTES)).await else {
            let message = format!("a body has at most {MAX_BODY_BYTES} bytes, and is sent at once");
            return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message));
        };
        let mut path = path.map_err(|_| no_such_address())?;
        let [id, number] = ["id", "number"].map(|name| path.remove(name).unwrap_or_default());
        Ok(Self { id, number, query, body })
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn parse<T: FromStr<Err = &'static str>>(&self, name: &str) -> Result<Option<T>, Error> {
        self.get(name).map(str::parse).transpose().map_err(|problem: &str| Error::Invalid(problem.into()))
    }

    fn limit(&self) -> Result<usize, Error> {
        let limit = self.get("limit").map_or(Ok(USUAL_LIMIT), str::parse).ok();
        let limit = limit.filter(|limit| (1..=MAX_LIMIT).contains(limit));
        limit.ok_or_else(|| Error::Invalid(format!("the limit is a number from 1 to {MAX_LIMIT}")))
    }
}

fn no_such_address() -> Failure {
    Failure::new(StatusCode::NOT_FOUND, "not_found", "no such address: see docs/history-api.md")
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let (status, code) = match error {
            Error::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
            Error::Running(_) => (StatusCode::CONFLICT, "running"),
            Error::Invalid(_) => (StatusCode::BAD_REQUEST, "bad_request"),
            Error::Newer { .. } => (StatusCode::CONFLICT, "history_newer"),
            Error::Unusable { .. } => (StatusCode::SERVICE_UNAVAILABLE, "history_failed"),
        };
        Self { why: error.cause().why, ..Self::new(status, code, error.to_string()) }
    }
}

fn wrong_method(allowed: &'static str) -> Reply {
    let message = format!("this address answers only {allowed}");
    ([(header::ALLOW, allowed)], Failure::new(StatusCode::METHOD_NOT_ALLOWED, "bad_request", message)).into_response()
}

fn as_json(value: &impl Serialize) -> Answer {
    Ok(json(StatusCode::OK, value))
}
