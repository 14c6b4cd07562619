//! The loop of a call, in the place of the hub. Its only clients are listeners.

use booth_protocol::Route;
use booth_protocol::wire::{Event, Refusal, Side};
use booth_runtime::{Call, ChildFailure, SHUTDOWN_PATIENCE};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use crate::hub::{Clients, Input};

pub async fn run<E: From<ChildFailure>>(
    call: &mut Call,
    mut inbox: mpsc::Receiver<Input>,
    mut routes: mpsc::Receiver<Route>,
    stop: impl Future<Output = ()>,
    mut report: impl FnMut(Side, &Event) -> Result<(), E>,
) -> Result<(), E> {
    let mut clients = Clients::default();
    let mut give_up: Option<Instant> = None;
    tokio::pin!(stop);
    while call.deliver(&mut report, |delivery| clients.deliver(delivery))? {
        tokio::select! {
            () = call.wait() => {}
            Some(route) = routes.recv() => call.route(route),
            Some(input) = inbox.recv() => handle(call, &mut clients, input),
            () = &mut stop, if give_up.is_none() => {
                give_up = Some(Instant::now() + SHUTDOWN_PATIENCE);
                call.stop();
            }
            () = sleep_until(give_up.unwrap_or_else(Instant::now)), if give_up.is_some() => call.abandon(),
        }
    }
    Ok(())
}

fn handle(call: &mut Call, clients: &mut Clients, input: Input) {
    match input {
        Input::Connected(client, role, _, outbox) => {
            clients.outboxes.insert(client, (role, outbox));
            call.minutes.handle_listener(client);
        }
        Input::Request(client, Ok(request)) => call.minutes.handle_request(client, &request),
        Input::Request(client, Err(refusal)) => clients.send(&[client], Event::Error(refusal), None),
        Input::Audio(client, _) => clients.send(&[client], Event::Error(Refusal::ReadOnly), None),
        Input::Gone(client) => {
            clients.outboxes.remove(&client);
            call.minutes.handle_disconnect(client);
        }
        Input::StaleOverlay | Input::Intent(..) | Input::Unhurry(_) | Input::Room(..) | Input::Status(_) => {}
    }
}
