//! `/v1/audio/transcriptions` and `/v1/audio/translations`.

use std::convert::Infallible;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::post;
use booth_history::export::Text;
use booth_protocol::wire::{Refusal, Start, Status};
use booth_protocol::{Direction, Language};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::formats::Shape;
use super::settings::direction_into;
use super::wire::Fault;
use crate::reply::{Failure, Reply, json, reply};
use crate::socket::Sockets;
use crate::uploads::{Progress, Queue, Wants};

/// OpenAI's formats have no place to say that something is missing.
const SHORTFALL: &str = "x-booth-shortfall";

pub fn routes(sockets: Sockets, queue: Queue) -> Router {
    let route = |text| {
        let (sockets, queue) = (sockets.clone(), queue.clone());
        post(async move |request: Request| answer(&sockets, &queue, request, text).await)
    };
    Router::new()
        .route("/audio/transcriptions", route(Text::Source))
        .route("/audio/translations", route(Text::Translation))
}

async fn answer(sockets: &Sockets, queue: &Queue, request: Request, text: Text) -> Result<Reply, Rejection> {
    let upload = queue.receive(request).await?;
    let status = sockets.status().await.ok_or_else(Failure::shutting_down)?;
    let direction = direction_for(upload.form.get("language"), text, &status)?;
    let shape = Shape::read(&upload.form, text, direction)?;
    let streams = upload.form.get("stream").is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let wants = Wants { translation: text == Text::Translation && !direction.is_captions(), text: true };
    let mut progress = queue.add(upload, Start { direction: Some(direction), ..Start::default() }, wants);
    if streams {
        return Ok(stream(progress, shape));
    }
    let result = progress.wait_for(Progress::is_over).await.map_err(|_| Failure::shutting_down())?;
    result.failure.clone().map_or(Ok(()), Err)?;
    let missing =
        result.shortfall.as_ref().map(|cause| cause.text.replace(|letter: char| !letter.is_ascii_graphic(), " "));
    Ok((missing.map(|words| [(SHORTFALL, words)]), shape.reply(&result)).into_response())
}

fn direction_for(language: Option<&str>, text: Text, status: &Status) -> Result<Direction, Fault> {
    let spoken = language.filter(|tag| !tag.eq_ignore_ascii_case("auto")).map(|tag| {
        let by_name = || Language::all().find(|language| language.name().eq_ignore_ascii_case(tag));
        Language::from_tag(tag).or_else(by_name).ok_or_else(|| Fault::bad_value("language", "a code such as zh or en"))
    });
    let offered = |wanted: &dyn Fn(Direction) -> bool| status.directions.iter().copied().find(|&it| wanted(it));
    let direction = match (spoken.transpose()?, text) {
        (None, Text::Source) => offered(&|it| it.source.is_none()).or(Some(status.direction)),
        (None, _) => direction_into(Language::EN, status),
        (Some(spoken), Text::Source) => {
            offered(&|it| it == Direction::captions(spoken)).or_else(|| offered(&|it| it.source == Some(spoken)))
        }
        (spoken, _) => offered(&|it| it == Direction::new(spoken, Language::EN)),
    };
    direction.ok_or_else(|| {
        let wanted = Direction::new(language.and_then(Language::from_tag), Language::EN);
        let refusal = Refusal::of_direction(&status.engine, wanted, &status.directions, true);
        Fault::invalid("unsupported_language", refusal.to_string()).at("language")
    })
}

/// Each sentence as it is finished, and then the whole text.
fn stream(progress: watch::Receiver<Progress>, shape: Shape) -> Reply {
    let events = futures_util::stream::unfold(Some((progress, 0, String::new())), move |state| async move {
        let (mut progress, mut taken, mut text) = state?;
        let event = |value: Value| format!("data: {value}\n\n");
        let error = |failure: Failure| event(json!({"type": "error", "error": Rejection::from(failure).1}));
        let (events, is_over) = match progress.wait_for(|now| now.text.len() > taken || now.is_over()).await {
            Ok(now) if now.text.len() > taken => {
                let before = text.len();
                shape.append(&mut text, &now.text[std::mem::replace(&mut taken, now.text.len())..]);
                (event(json!({"type": "transcript.text.delta", "delta": text[before..]})), false)
            }
            Ok(now) => (
                now.failure.clone().map_or_else(
                    || event(json!({"type": "transcript.text.done", "text": text, "shortfall": now.shortfall})),
                    error,
                ),
                true,
            ),
            Err(_) => (error(Failure::shutting_down()), true),
        };
        Some((Ok::<_, Infallible>(events), (!is_over).then_some((progress, taken, text))))
    });
    reply("text/event-stream", Body::from_stream(events))
}

struct Rejection(StatusCode, Box<Fault>);

impl From<Fault> for Rejection {
    fn from(fault: Fault) -> Self {
        Self(StatusCode::BAD_REQUEST, fault.into())
    }
}

impl From<Failure> for Rejection {
    fn from(Failure { status, code, message, .. }: Failure) -> Self {
        let fault = if status.is_client_error() { Fault::invalid(code, message) } else { Fault::ours(code, message) };
        Self(status, fault.into())
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Reply {
        // OpenAI's SDKs would otherwise send the whole file again after any 5xx, to fail in the same way.
        let retry = [("x-should-retry", if self.0 == StatusCode::TOO_MANY_REQUESTS { "true" } else { "false" })];
        (retry, json(self.0, &json!({"error": self.1}))).into_response()
    }
}
