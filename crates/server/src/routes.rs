//! What each HTTP request to the main port gets.

use std::path::PathBuf;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::from_fn_with_state;
use axum::response::Redirect;
use axum::routing::{MethodRouter, get};
use booth_core::{Config, Place};
use booth_protocol::wire::Event;

use crate::reply::{HISTORY_PAGE, LISTEN_PAGE, LIVE_PAGE, Reply, json, only_get, page, refuse};
use crate::seat::Role;
use crate::share::Invitation;
use crate::socket::Sockets;
use crate::uploads::Queue;
use crate::{glossary, guard, history, openai, uploads};

/// What is served to a speaker, beside what [`routes`] has.
pub fn for_speakers(sockets: Sockets, invitation: Option<Invitation>, config: &Config, queue: Queue) -> Router {
    Router::new()
        .route("/", get(async || page(LIVE_PAGE)))
        .route("/live.html", get(async || page(LIVE_PAGE)))
        .route("/api/status", get(status))
        .route("/api/share", get(share).with_state(invitation))
        .route("/ws", socket(Role::Speaker))
        .method_not_allowed_fallback(async || only_get())
        .with_state(sockets.clone())
        .route("/api/glossary", glossary::route(config.glossary.clone()))
        .merge(uploads::routes(queue.clone(), config))
        .nest_service("/v1", openai::routes(sockets, queue))
}

/// What is served in its place during a call.
pub fn for_a_call() -> Router {
    Router::new().route("/", get(async || Redirect::temporary("/listen")))
}

/// `database` is `None` when the history is off.
pub fn routes(port: u16, sockets: Sockets, database: Option<PathBuf>, more: Router) -> Router {
    let has_history = database.is_some();
    Router::new()
        .route("/history", get(async || page(HISTORY_PAGE)))
        .route("/listen", get(async || page(LISTEN_PAGE)))
        .route("/overlay", get(async || page(LISTEN_PAGE)))
        .route("/ws/listen", socket(Role::Listener(Place::Here)))
        .method_not_allowed_fallback(async || only_get())
        .with_state(sockets)
        .merge(more)
        .merge(database.map(history::routes).unwrap_or_default())
        .fallback(async move |method: Method, uri: Uri| nowhere(&method, uri.path(), has_history))
        // Last, as a layer covers only what is above it.
        .layer(from_fn_with_state(port, guard::only_local))
}

fn socket(role: Role) -> MethodRouter<Sockets> {
    get(async move |sockets: State<Sockets>, request: Request| sockets.admit(request, role))
}

async fn status(sockets: State<Sockets>) -> Reply {
    match sockets.status().await {
        Some(status) => json(StatusCode::OK, &Event::Status(status.into())),
        None => refuse(StatusCode::SERVICE_UNAVAILABLE, "booth is shutting down"),
    }
}

async fn share(State(invitation): State<Option<Invitation>>) -> Reply {
    match invitation {
        Some(invitation) => json(StatusCode::OK, &invitation),
        None => refuse(StatusCode::NOT_FOUND, "sharing is off: start booth with --share"),
    }
}

fn nowhere(method: &Method, path: &str, has_history: bool) -> Reply {
    match (&path.split('/').collect::<Vec<_>>()[..], method) {
        (["", "api", "sessions" | "search", ..], _) => history::nowhere(has_history),
        (_, &Method::GET | &Method::HEAD) => {
            refuse(StatusCode::NOT_FOUND, "there is nothing at this address: booth's page is at /")
        }
        _ => only_get(),
    }
}
