//! Keeps other web sites out.
//!
//! Any page may open a WebSocket to localhost, and DNS rebinding lets it make `Origin` equal `Host`. So each must name
//! this server on loopback. A request with no `Origin` is not from a foreign page's script.

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;

use crate::reply::{Reply, refuse};

pub async fn only_local(State(port): State<u16>, request: Request, next: Next) -> Reply {
    if is_local(request.headers(), port) {
        return next.run(request).await;
    }
    refuse(StatusCode::FORBIDDEN, format!("Host and Origin must be this server: open http://127.0.0.1:{port}/"))
}

fn is_local(headers: &HeaderMap, port: u16) -> bool {
    let all_name_us = |header, scheme| {
        let mut values = headers.get_all(header).iter().map(|value| value.to_str().ok()?.strip_prefix(scheme));
        values.all(|authority| authority.is_some_and(|authority| names_us(authority, port)))
    };
    headers.contains_key(HOST) && all_name_us(HOST, "") && all_name_us(ORIGIN, "http://")
}

fn names_us(authority: &str, port: u16) -> bool {
    // Browsers leave HTTP's own port out.
    let host = authority.strip_suffix(&format!(":{port}")).or((port == 80).then_some(authority));
    host.is_some_and(|host| ["127.0.0.1", "localhost", "[::1]"].iter().any(|ours| host.eq_ignore_ascii_case(ours)))
}
