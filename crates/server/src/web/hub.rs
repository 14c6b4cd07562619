//! The one task that owns the core. Sockets reach it through a bounded queue, and it never waits for any of them.

use std::collections::HashMap;
use std::time::Duration;

use booth_core::wire::{Event, Refusal, Request, State};
use booth_core::{ClientId, Delivery};
use hyper::body::Bytes;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};
use tokio_tungstenite::tungstenite::Message;

use crate::driver::Driver;

/// How long the last sentence may take once the program is told to end.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(8);

pub enum Input {
    Connected(ClientId, mpsc::Sender<Message>),
    Audio(ClientId, Bytes),
    Request(ClientId, Result<Request, Refusal>),
    Gone(ClientId),
    Status(oneshot::Sender<Event>),
}

#[derive(Default)]
struct Clients {
    outboxes: HashMap<ClientId, mpsc::Sender<Message>>,
    logged_engine: Option<State>,
    logged_voice: Option<State>,
}

pub async fn run(driver: &mut Driver, mut inbox: mpsc::Receiver<Input>, stop: impl Future<Output = ()>) {
    let mut clients = Clients::default();
    let mut give_up: Option<Instant> = None;
    tokio::pin!(stop);
    loop {
        while let Some(delivery) = driver.poll_delivery() {
            clients.deliver(delivery);
        }
        if give_up.is_some() && driver.core.is_idle() {
            return;
        }
        tokio::select! {
            () = driver.wait() => {}
            Some(input) = inbox.recv() => clients.handle(driver, input),
            () = &mut stop, if give_up.is_none() => {
                give_up = Some(Instant::now() + SHUTDOWN_PATIENCE);
                driver.core.handle_shutdown(driver.now());
            }
            () = sleep_until(give_up.unwrap_or_else(Instant::now)), if give_up.is_some() => {
                return tracing::warn!("the engine did not finish: {} ms of audio is left", driver.core.ledger().pending_ms);
            }
        }
    }
}

impl Clients {
    fn handle(&mut self, driver: &mut Driver, input: Input) {
        let now = driver.now();
        match input {
            Input::Connected(client, outbox) => {
                self.outboxes.insert(client, outbox);
                driver.core.handle_connect(client);
            }
            Input::Audio(client, bytes) => driver.core.handle_audio(now, client, &bytes),
            Input::Request(client, Ok(request)) => driver.core.handle_request(now, client, request),
            Input::Request(client, Err(refusal)) => self.deliver(Delivery::Send(client, Event::Error(refusal))),
            Input::Gone(client) => {
                self.outboxes.remove(&client);
                driver.core.handle_disconnect(now, client);
            }
            Input::Status(answer) => drop(answer.send(Event::Status(driver.core.status().into()))),
        }
    }

    /// Dropping a client's outbox ends its socket, which then reports itself gone.
    fn deliver(&mut self, delivery: Delivery) {
        match delivery {
            Delivery::Send(client, event) => {
                self.log(&event);
                self.send(client, Message::text(crate::json(&event)));
            }
            Delivery::Speak(client, event, wav) => {
                self.send(client, Message::text(crate::json(&event)));
                self.send(client, Message::binary(wav));
            }
            Delivery::Broadcast(event) => {
                self.log(&event);
                let message = Message::text(crate::json(&event));
                self.outboxes.retain(|_, outbox| offer(outbox, message.clone()));
            }
            Delivery::Close(client) => drop(self.outboxes.remove(&client)),
        }
    }

    fn send(&mut self, client: ClientId, message: Message) {
        if self.outboxes.get(&client).is_some_and(|outbox| !offer(outbox, message)) {
            self.outboxes.remove(&client);
        }
    }

    /// What the person at the terminal should know. Never what was said.
    fn log(&mut self, event: &Event) {
        match event {
            Event::Status(status) => {
                log_state(&mut self.logged_engine, "engine", &status.engine, status.state, status.message.as_deref());
                if let Some(voice) = &status.voice {
                    log_state(&mut self.logged_voice, "voice", &voice.name, voice.state, voice.message.as_deref());
                }
            }
            Event::Started { session, direction, .. } => tracing::info!("session {session}: {direction}"),
            Event::Notice(notice) if notice.active => tracing::warn!("{}: {}", notice.code, notice.message),
            Event::Stopped { ledger, .. } => tracing::info!("session over: {}", crate::json(ledger)),
            _ => {}
        }
    }
}

fn log_state(logged: &mut Option<State>, role: &str, name: &str, state: State, cause: Option<&str>) {
    match cause {
        _ if logged.replace(state) == Some(state) => {}
        Some(cause) => tracing::warn!("{role} {name}: {state}: {cause}"),
        None => tracing::info!("{role} {name}: {state}"),
    }
}

fn offer(outbox: &mpsc::Sender<Message>, message: Message) -> bool {
    let outcome = outbox.try_send(message);
    if let Err(mpsc::error::TrySendError::Full(_)) = outcome {
        tracing::warn!("cutting off a client that does not read");
    }
    outcome.is_ok()
}
