//! The one task that owns the core. Sockets reach it through a bounded queue, and it never waits for any of them.

use std::collections::HashMap;
use std::sync::Arc;

use booth_core::{ClientId, Delivery};
use booth_protocol::Direction;
use booth_protocol::wire::{Event, Refusal, Request, Status};
use booth_runtime::{Driver, Log, SHUTDOWN_PATIENCE};
use hyper::body::Bytes;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until};

use crate::seat::{Mail, Role};

pub enum Input {
    /// A listener may name the last talk whose end it has seen.
    Connected(ClientId, Role, Option<String>, mpsc::Sender<Arc<Mail>>),
    StaleOverlay,
    Audio(ClientId, Bytes),
    Request(ClientId, Result<Request, Refusal>),
    Intent(ClientId, Direction),
    Unhurry(ClientId),
    Room(ClientId, oneshot::Sender<()>),
    Gone(ClientId),
    Status(oneshot::Sender<Status>),
}

#[derive(Default)]
pub struct Clients {
    pub outboxes: HashMap<ClientId, (Role, mpsc::Sender<Arc<Mail>>)>,
    waiting_for_room: HashMap<ClientId, oneshot::Sender<()>>,
    log: Log,
}

/// `is_live` is kept true while there is a session, or someone waits for one.
pub async fn run(
    driver: &mut Driver,
    mut inbox: mpsc::Receiver<Input>,
    is_live: &watch::Sender<bool>,
    stop: impl Future<Output = ()>,
) {
    let mut clients = Clients::default();
    let mut give_up: Option<Instant> = None;
    tokio::pin!(stop);
    loop {
        while let Some(delivery) = driver.poll_delivery() {
            clients.deliver(delivery);
        }
        // Dropping the sender is the answer.
        clients.waiting_for_room.retain(|&client, _| driver.core.should_wait(client));
        let is_busy = !driver.core.is_idle();
        is_live.send_if_modified(|was| std::mem::replace(was, is_busy) != is_busy);
        if give_up.is_some() && !is_busy {
            return;
        }
        tokio::select! {
            () = driver.wait() => {}
            Some(input) = inbox.recv() => clients.handle(driver, input),
            () = &mut stop, if give_up.is_none() => {
                give_up = Some(Instant::now() + SHUTDOWN_PATIENCE);
                driver.core.handle_shutdown(driver.now());
            }
            () = sleep_until(give_up.unwrap_or_else(Instant::now)), if give_up.is_some() => driver.abandon(),
        }
    }
}

impl Clients {
    fn handle(&mut self, driver: &mut Driver, input: Input) {
        let now = driver.now();
        match input {
            Input::Connected(client, role, after, outbox) => {
                self.outboxes.insert(client, (role, outbox));
                match role {
                    Role::Speaker => driver.core.handle_connect(client),
                    Role::Listener(place) => driver.core.handle_listener(now, client, place, after.as_deref()),
                }
            }
            Input::StaleOverlay => driver.core.handle_stale_overlay(now),
            Input::Audio(client, bytes) => driver.core.handle_audio(now, client, &bytes),
            Input::Request(client, Ok(request)) => driver.core.handle_request(now, client, request),
            Input::Request(client, Err(refusal)) => self.send(&[client], Event::Error(refusal), None),
            Input::Intent(client, direction) => driver.core.handle_intent(now, client, direction),
            Input::Unhurry(client) => driver.core.handle_unhurry(now, client),
            Input::Room(client, answer) => drop(self.waiting_for_room.insert(client, answer)),
            Input::Gone(client) => {
                self.outboxes.remove(&client);
                driver.core.handle_disconnect(now, client);
            }
            Input::Status(answer) => drop(answer.send(driver.core.status())),
        }
    }

    /// Dropping a client's outbox ends its socket, which then reports itself gone.
    pub fn deliver(&mut self, delivery: Delivery) {
        match delivery {
            Delivery::Send(clients, event, wav) => {
                // What listeners alone are told is an echo.
                if clients.iter().any(|client| matches!(self.outboxes.get(client), Some((Role::Speaker, _)))) {
                    self.log.write(&event);
                }
                self.send(&clients, event, wav);
            }
            Delivery::Broadcast(event) => {
                self.log.write(&event);
                let speakers = self.outboxes.iter().filter(|(_, (role, _))| *role == Role::Speaker);
                self.send(&Vec::from_iter(speakers.map(|(client, _)| *client)), event, None);
            }
            Delivery::Close(client) => drop(self.outboxes.remove(&client)),
            Delivery::Aloud(_) => {}
        }
    }

    pub fn send(&mut self, clients: &[ClientId], event: Event, wav: Option<Vec<u8>>) {
        let (json, wav) = (booth_protocol::json(&event).into(), wav.map(Bytes::from));
        let mail = Arc::new(Mail { json, event, wav, posted: Instant::now() });
        for client in clients {
            if let Some(Err(error)) = self.outboxes.get(client).map(|(_, outbox)| outbox.try_send(mail.clone())) {
                if matches!(error, mpsc::error::TrySendError::Full(_)) {
                    tracing::warn!("cutting off a client that does not read");
                }
                self.outboxes.remove(client);
            }
        }
    }
}
