//! `/api/sessions` and `/api/search`. The work is done on other threads, so that no query holds up a session.

use std::collections::HashMap;
use std::io::Cursor;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use booth_history::export::Format;
use booth_history::{Error, History};
use hound::{WavReader, WavWriter};
use http_body_util::{BodyExt, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Request, StatusCode};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::reply::{Reply, json, reply};

/// More requests wait their turn: the cores are the engine's.
const WORKERS: usize = 2;
const MAX_BODY_BYTES: usize = 8 * 1024;
const BODY_PATIENCE: Duration = Duration::from_secs(10);
const USUAL_LIMIT: usize = 50;
const MAX_LIMIT: usize = 500;
/// Of one sentence's audio, which is held in memory.
const LONGEST_CLIP_MS: u64 = 300_000;

#[derive(Clone)]
pub struct Context {
    database: Option<PathBuf>,
    workers: Arc<Semaphore>,
}

impl Context {
    /// `database` is `None` when the history is off.
    pub fn new(database: Option<PathBuf>) -> Self {
        Self { database, workers: Arc::new(Semaphore::new(WORKERS)) }
    }
}

pub async fn answer(request: Request<Incoming>, context: &Context) -> Reply {
    let answered = async {
        let Some(database) = context.database.clone() else {
            let message = "the history is off: start booth without --no-history";
            return Err(Failure::new(StatusCode::NOT_FOUND, "history_off", message));
        };
        let (head, body) = request.into_parts();
        let Ok(Ok(body)) = timeout(BODY_PATIENCE, Limited::new(body, MAX_BODY_BYTES).collect()).await else {
            let message = format!("a body has at most {MAX_BODY_BYTES} bytes, and is sent at once");
            return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message));
        };
        let worker = context.workers.clone().acquire_owned().await;
        let work = spawn_blocking(move || {
            let _held_even_if_the_client_leaves = worker;
            route(&Request::from_parts(head, body.to_bytes()), &History::open(&database)?)
        });
        work.await
            .map_err(|_| Failure::new(StatusCode::SERVICE_UNAVAILABLE, "history_failed", "booth is shutting down"))?
    };
    answered.await.unwrap_or_else(Failure::into_reply)
}

#[derive(Deserialize)]
struct Rename {
    /// Must be there, though it may be null.
    #[serde(deserialize_with = "Option::deserialize")]
    title: Option<String>,
}

/// An id is only ever looked up in the database, which names the files.
fn route(request: &Request<Bytes>, history: &History) -> Result<Reply, Failure> {
    let query =
        Query(form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes()).into_owned().collect());
    let path: Vec<_> = request.uri().path().split('/').skip(2).collect();
    Ok(match (path.as_slice(), request.method().as_str()) {
        (["search"], "GET" | "HEAD") => as_json(&history.search(query.get("q").unwrap_or_default(), query.limit()?)?),
        (["sessions"], "GET" | "HEAD") => as_json(&history.sessions(query.limit()?, query.get("before"))?),
        (["sessions", id], "GET" | "HEAD") => as_json(&history.transcript(id)?),
        (["sessions", id], "PATCH") => {
            let Rename { title } = serde_json::from_slice(request.body())
                .map_err(|_| Error::Invalid(r#"the body must be JSON such as {"title": "Monday's talk"}"#.into()))?;
            as_json(&history.rename(id, &title.unwrap_or_default())?)
        }
        (["sessions", id], "DELETE") => {
            history.delete(id)?;
            let mut done = reply("text/plain", "");
            *done.status_mut() = StatusCode::NO_CONTENT;
            done
        }
        (["sessions", id, "export"], "GET" | "HEAD") => export(history, id, &query)?,
        (["sessions", id, "segments", number, "audio"], "GET" | "HEAD") => {
            let place = number.parse().map_or(Ok(None), |number| history.audio(id, number))?;
            let wav = place.and_then(|(dump, span_ms)| clip(&dump, span_ms));
            let message = "there is no recording of this sentence: the dump was off, or has made way for newer ones";
            reply("audio/wav", wav.ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "no_audio", message))?)
        }
        (["sessions", _], _) => wrong_method("GET, HEAD, PATCH, DELETE"),
        (["search" | "sessions"] | ["sessions", _, "export"] | ["sessions", _, "segments", _, "audio"], _) => {
            wrong_method("GET, HEAD")
        }
        _ => return Err(Failure::new(StatusCode::NOT_FOUND, "not_found", "no such address: see docs/history-api.md")),
    })
}

fn export(history: &History, id: &str, query: &Query) -> Result<Reply, Error> {
    let format = query.parse("format")?.unwrap_or(Format::Srt);
    let file = history.transcript(id)?.export(format, query.parse("text")?.unwrap_or(format.usual_text()));
    let mut reply = reply(
        match format {
            Format::Srt => "application/x-subrip; charset=utf-8",
            Format::Vtt => "text/vtt; charset=utf-8",
            Format::Text => "text/plain; charset=utf-8",
            Format::Json => "application/json",
        },
        file,
    );
    let name: String = form_urlencoded::byte_serialize(id.as_bytes()).collect();
    let attachment = HeaderValue::try_from(format!("attachment; filename=\"booth-{name}.{}\"", format.extension()));
    reply.headers_mut().extend(attachment.map(|value| (header::CONTENT_DISPOSITION, value)));
    Ok(reply)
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

struct Query(HashMap<String, String>);

impl Query {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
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

struct Failure {
    status: StatusCode,
    code: &'static str,
    message: String,
}

impl Failure {
    fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into() }
    }

    fn into_reply(self) -> Reply {
        json(self.status, &serde_json::json!({"code": self.code, "message": self.message}))
    }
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
        Self::new(status, code, error.to_string())
    }
}

fn wrong_method(allowed: &'static str) -> Reply {
    let message = format!("this address answers only {allowed}");
    let mut reply = Failure::new(StatusCode::METHOD_NOT_ALLOWED, "bad_request", message).into_reply();
    reply.headers_mut().insert(header::ALLOW, HeaderValue::from_static(allowed));
    reply
}

fn as_json(value: &impl Serialize) -> Reply {
    json(StatusCode::OK, value)
}
