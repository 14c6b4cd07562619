//! `/v1`: OpenAI's realtime translation protocol, as one more speaker at the hub. See docs/openai.md.

mod adapter;
mod audio;
mod backlog;
mod connection;
mod settings;
mod wire;

use std::sync::Arc;

use hyper::body::Incoming;
use hyper::header::{HeaderValue, SEC_WEBSOCKET_PROTOCOL};
use hyper::{Request, StatusCode};
use serde_json::json;
use tokio::sync::{Semaphore, mpsc};

use self::settings::MODEL;
use self::wire::Fault;
use crate::hub::Input;
use crate::reply::{Reply, json, unless_reading};
use crate::socket;

const SUBPROTOCOL: &str = "realtime";

pub fn answer(request: Request<Incoming>, slots: &Arc<Semaphore>, hub: &mpsc::Sender<Input>) -> Reply {
    let model = json!({"id": MODEL, "object": "model", "created": 0, "owned_by": "booth"});
    let refusal = unless_reading(request.method());
    match request.uri().path().split('/').skip(2).collect::<Vec<_>>()[..] {
        ["models"] => refusal.unwrap_or_else(|| json(StatusCode::OK, &json!({"object": "list", "data": [model]}))),
        ["models", MODEL] => refusal.unwrap_or_else(|| json(StatusCode::OK, &model)),
        ["realtime", "translations"] => refusal.unwrap_or_else(|| admit(request, slots, hub.clone())),
        _ => {
            let message = "of OpenAI's API, booth serves only /v1/models and the WebSocket /v1/realtime/translations, \
                           which takes any key";
            json(StatusCode::NOT_FOUND, &json!({"error": Fault::invalid("unknown_url", message)}))
        }
    }
}

fn admit(request: Request<Incoming>, slots: &Arc<Semaphore>, hub: mpsc::Sender<Input>) -> Reply {
    let mut query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let model = query.find(|(name, _)| name == "model").map_or(MODEL.into(), |(_, model)| model.into_owned());
    let offers = request.headers().get_all(SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|offer| offer.to_str().ok());
    let is_offered = offers.flat_map(|offer| offer.split(',')).any(|name| name.trim() == SUBPROTOCOL);
    let serve = move |socket| connection::serve(socket, hub, model);
    let mut reply = socket::upgrade(request, slots, connection::MAX_EVENT_BYTES, serve);
    // Chromium hangs up unless one is chosen. Another of the offers holds the client's key, and is never echoed.
    if is_offered {
        reply.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(SUBPROTOCOL));
    }
    reply
}
