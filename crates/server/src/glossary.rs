//! `/api/glossary`: the server's own terms, and the table in a file that the page cannot read by itself.

use axum::body::{Body, to_bytes};
use axum::http::StatusCode;
use axum::routing::{MethodRouter, get};
use booth_protocol::glossary::Glossary;
use booth_protocol::wire::{Event, Refusal};
use booth_runtime::glossary_file::{MAX_BYTES, table_in};
use serde_json::json;
use tokio::task::spawn_blocking;

use crate::reply::{Reply, json, refuse};

pub fn route(glossary: Glossary) -> MethodRouter {
    get(async move || json(StatusCode::OK, &json!({"terms": glossary}))).post(read)
}

async fn read(body: Body) -> Reply {
    let Ok(bytes) = to_bytes(body, MAX_BYTES).await else {
        return refuse(StatusCode::PAYLOAD_TOO_LARGE, "a glossary's file has at most 4 MiB");
    };
    match spawn_blocking(move || table_in(&bytes)).await {
        Ok(Ok(table)) => json(StatusCode::OK, &json!({"table": table})),
        Ok(Err(cause)) => json(StatusCode::BAD_REQUEST, &Event::Error(Refusal::BadGlossary { cause })),
        Err(_) => refuse(StatusCode::BAD_REQUEST, "that file cannot be read: save it as \"CSV UTF-8\""),
    }
}
