//! `/v1`: OpenAI's routes for files, and its realtime translation, as one more speaker at the hub. See docs/openai.md.

mod adapter;
mod audio;
mod backlog;
mod connection;
mod files;
mod formats;
mod settings;
mod wire;

use std::collections::HashMap;

use axum::Router;
use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::SEC_WEBSOCKET_PROTOCOL;
use axum::response::IntoResponse;
use axum::routing::get;
use serde_json::json;

use self::settings::MODEL;
use self::wire::Fault;
use crate::reply::{Reply, json, only_get};
use crate::socket::Sockets;
use crate::uploads::Queue;

const SUBPROTOCOL: &str = "realtime";

pub fn routes(sockets: Sockets, queue: Queue) -> Router {
    let model = || json!({"id": MODEL, "object": "model", "created": 0, "owned_by": "booth"});
    Router::new()
        .route("/models", get(async move || json(StatusCode::OK, &json!({"object": "list", "data": [model()]}))))
        .route(&format!("/models/{MODEL}"), get(async move || json(StatusCode::OK, &model())))
        .route("/realtime/translations", get(admit).with_state(sockets.clone()))
        .method_not_allowed_fallback(async || only_get())
        .merge(files::routes(sockets, queue))
        .fallback(nowhere)
}

async fn nowhere() -> Reply {
    let message = "of OpenAI's API, booth serves only /v1/models, /v1/audio/transcriptions, /v1/audio/translations \
                   and the WebSocket /v1/realtime/translations, which take any key";
    json(StatusCode::NOT_FOUND, &json!({"error": Fault::invalid("unknown_url", message)}))
}

async fn admit(sockets: State<Sockets>, mut query: Query<HashMap<String, String>>, request: Request) -> Reply {
    let model = query.remove("model").unwrap_or_else(|| MODEL.into());
    let offers = request.headers().get_all(SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|offer| offer.to_str().ok());
    let is_offered = offers.flat_map(|offer| offer.split(',')).any(|name| name.trim() == SUBPROTOCOL);
    let serve = move |socket, hub| connection::serve(socket, hub, model);
    let reply = sockets.upgrade(request, connection::MAX_EVENT_BYTES, serve);
    // Chromium hangs up unless one is chosen. Another of the offers holds the client's key, and is never echoed.
    (is_offered.then_some([(SEC_WEBSOCKET_PROTOCOL, SUBPROTOCOL)]), reply).into_response()
}
