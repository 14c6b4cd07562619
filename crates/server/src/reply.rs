//! HTTP replies, each with the headers that keep it to itself, and the pages.

use axum::body::Body;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use booth_protocol::{Cause, Why};

/// A page asks for nothing outside this server, and no other site may frame it to borrow its microphone.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data:; \
                      media-src blob:; worker-src blob:; connect-src 'self' ws://127.0.0.1:* ws://localhost:*; \
                      frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

// build.rs joins them from `static/`.
pub const LIVE_PAGE: &str = include_str!(concat!(env!("OUT_DIR"), "/live.html"));
pub const LISTEN_PAGE: &str = include_str!(concat!(env!("OUT_DIR"), "/listen.html"));
pub const HISTORY_PAGE: &str = include_str!(concat!(env!("OUT_DIR"), "/history.html"));

pub type Reply = Response;

pub fn reply(content_type: &'static str, body: impl Into<Body>) -> Reply {
    let mut reply = Response::new(body.into());
    for (name, value) in [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // A shared page's address is its key.
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        reply.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    reply
}

pub fn page(html: &'static str) -> Reply {
    reply("text/html; charset=utf-8", html)
}

pub fn json(status: StatusCode, body: &impl serde::Serialize) -> Reply {
    (status, reply("application/json", booth_protocol::json(body))).into_response()
}

pub fn refuse(status: StatusCode, message: impl Into<String>) -> Reply {
    (status, reply("text/plain; charset=utf-8", message.into() + "\n")).into_response()
}

/// The refusal of any method that could change something.
pub fn only_get() -> Reply {
    let refusal = refuse(StatusCode::METHOD_NOT_ALLOWED, "this address answers only GET");
    ([(header::ALLOW, "GET, HEAD")], refusal).into_response()
}

/// The refusal of a request to `/api`.
#[derive(Clone, serde::Serialize)]
pub struct Failure {
    #[serde(skip)]
    pub status: StatusCode,
    pub code: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Box<Why>>,
}

impl Failure {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), why: None }
    }

    pub fn caused(status: StatusCode, code: &'static str, Cause { text, why }: Cause) -> Self {
        Self { status, code, message: text, why }
    }

    pub fn shutting_down() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "shutting_down", "booth is shutting down")
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Reply {
        json(self.status, &self)
    }
}
