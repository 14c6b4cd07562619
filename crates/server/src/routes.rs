//! What each HTTP request to the main port gets.

use std::sync::Arc;

use booth_core::Place;
use hyper::body::Incoming;
use hyper::{Request, StatusCode};
use tokio::sync::{Semaphore, mpsc, oneshot};

use crate::hub::Input;
use crate::reply::{HISTORY_PAGE, LISTEN_PAGE, LIVE_PAGE, Reply, json, page, refuse, unless_reading};
use crate::seat::Role;
use crate::share::Invitation;
use crate::{guard, history, openai, socket};

pub struct Routes {
    pub port: u16,
    pub hub: mpsc::Sender<Input>,
    pub sockets: Arc<Semaphore>,
    pub invitation: Option<Invitation>,
    pub history: history::Context,
}

impl Routes {
    pub async fn answer(&self, request: Request<Incoming>) -> Reply {
        if !guard::is_local(request.headers(), self.port) {
            let message = format!("Host and Origin must be this server: open http://127.0.0.1:{}/", self.port);
            return refuse(StatusCode::FORBIDDEN, message);
        }
        if matches!(request.uri().path().split('/').collect::<Vec<_>>()[..], ["", "api", "sessions" | "search", ..]) {
            return history::answer(request, &self.history).await;
        }
        if request.uri().path().starts_with("/v1/") {
            return openai::answer(request, &self.sockets, &self.hub);
        }
        if let Some(refusal) = unless_reading(request.method()) {
            return refusal;
        }
        match request.uri().path() {
            "/" | "/live.html" => page(LIVE_PAGE),
            "/history" => page(&HISTORY_PAGE),
            "/listen" | "/overlay" => page(&LISTEN_PAGE),
            "/api/status" => self.status().await,
            "/api/share" => match &self.invitation {
                Some(invitation) => json(StatusCode::OK, invitation),
                None => refuse(StatusCode::NOT_FOUND, "sharing is off: start booth with --share"),
            },
            "/ws" => socket::admit(request, &self.sockets, self.hub.clone(), Role::Speaker),
            "/ws/listen" => socket::admit(request, &self.sockets, self.hub.clone(), Role::Listener(Place::Here)),
            _ => refuse(StatusCode::NOT_FOUND, "there is nothing at this address: booth's page is at /"),
        }
    }

    async fn status(&self) -> Reply {
        let (answer, answered) = oneshot::channel();
        let _ = self.hub.send(Input::Status(answer)).await;
        match answered.await {
            Ok(status) => json(StatusCode::OK, &status),
            Err(_) => refuse(StatusCode::SERVICE_UNAVAILABLE, "booth is shutting down"),
        }
    }
}
