//! What each HTTP request gets.

use std::convert::Infallible;
use std::sync::Arc;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::hub::Input;
use super::{MAX_SOCKETS, guard, socket};

const PAGE: &str = include_str!("../../../../static/live.html");
/// The page asks for nothing outside itself, and no other site may frame it to borrow its microphone.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data:; \
                      media-src blob:; worker-src blob:; connect-src 'self' ws://127.0.0.1:* ws://localhost:*; \
                      frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

type Reply = Response<Full<Bytes>>;

#[derive(Clone)]
pub struct Routes {
    pub port: u16,
    pub hub: mpsc::Sender<Input>,
    pub sockets: Arc<Semaphore>,
}

impl Routes {
    pub async fn answer(&self, request: Request<Incoming>) -> Result<Reply, Infallible> {
        if !guard::is_local(request.headers(), self.port) {
            let message = format!("Host and Origin must be this server: open http://127.0.0.1:{}/", self.port);
            return Ok(refuse(StatusCode::FORBIDDEN, message));
        }
        if !matches!(*request.method(), Method::GET | Method::HEAD) {
            let mut reply = refuse(StatusCode::METHOD_NOT_ALLOWED, "booth answers only GET");
            reply.headers_mut().insert(header::ALLOW, HeaderValue::from_static("GET, HEAD"));
            return Ok(reply);
        }
        Ok(match request.uri().path() {
            "/" | "/live.html" => reply("text/html; charset=utf-8", PAGE),
            "/api/status" => self.status().await,
            "/ws" => self.upgrade(request),
            _ => refuse(StatusCode::NOT_FOUND, "booth serves /, /ws and /api/status"),
        })
    }

    async fn status(&self) -> Reply {
        let (answer, answered) = oneshot::channel();
        let _ = self.hub.send(Input::Status(answer)).await;
        match answered.await {
            Ok(status) => reply("application/json", crate::json(&status)),
            Err(_) => refuse(StatusCode::SERVICE_UNAVAILABLE, "booth is shutting down"),
        }
    }

    fn upgrade(&self, request: Request<Incoming>) -> Reply {
        let accepted = match create_response_with_body(&request, Full::default) {
            Ok(accepted) => accepted,
            Err(error) => return refuse(StatusCode::BAD_REQUEST, format!("/ws is a WebSocket: {error}")),
        };
        let Ok(slot) = self.sockets.clone().try_acquire_owned() else {
            let message = format!("too_many_sockets: booth serves at most {MAX_SOCKETS} sockets. Close some first");
            return refuse(StatusCode::SERVICE_UNAVAILABLE, message);
        };
        let hub = self.hub.clone();
        tokio::spawn(async move {
            if let Ok(stream) = hyper::upgrade::on(request).await {
                socket::serve(stream, hub).await;
            }
            drop(slot);
        });
        accepted
    }
}

fn reply(content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(body.into()));
    for (name, value) in [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        reply.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    reply
}

fn refuse(status: StatusCode, message: impl Into<String>) -> Reply {
    let mut reply = reply("text/plain; charset=utf-8", message.into() + "\n");
    *reply.status_mut() = status;
    reply
}
