//! One connection's place at the hub: what it can say, and what it is sent.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use booth_core::{ClientId, Place};
use booth_protocol::Direction;
use booth_protocol::wire::{Event, Refusal, Request};
use hyper::body::Bytes;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::Utf8Bytes;

use crate::hub::Input;

/// A client is cut off when this many events wait for it.
const OUTBOX: usize = 2_048;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// May start a session.
    Speaker,
    Listener(Place),
}

/// An event, written out once however many it goes to.
#[derive(Debug)]
pub struct Mail {
    pub event: Event,
    pub json: Utf8Bytes,
    /// The speech of a `speech` event.
    pub wav: Option<Bytes>,
    pub posted: Instant,
}

/// It ends when the client is cut off, or booth ends.
pub type Mailbox = mpsc::Receiver<Arc<Mail>>;

/// Each method waits while the hub is busy. Once the hub has gone they do nothing, as the mailbox may still have its
/// last events to deliver.
pub struct Seat {
    client: ClientId,
    hub: mpsc::Sender<Input>,
}

impl Seat {
    pub async fn take(hub: mpsc::Sender<Input>, role: Role, after: Option<String>) -> (Self, Mailbox) {
        static CONNECTIONS: AtomicU64 = AtomicU64::new(0);
        let seat = Self { client: ClientId(CONNECTIONS.fetch_add(1, Ordering::Relaxed)), hub };
        let (outbox, mailbox) = mpsc::channel(OUTBOX);
        seat.tell(Input::Connected(seat.client, role, after, outbox)).await;
        (seat, mailbox)
    }

    pub async fn audio(&self, pcm: Bytes) {
        self.tell(Input::Audio(self.client, pcm)).await;
    }

    pub async fn request(&self, request: Result<Request, Refusal>) {
        self.tell(Input::Request(self.client, request)).await;
    }

    /// This client may speak later. It is told if another is speaking, and takes nobody's place.
    pub async fn intend(&self, direction: Direction) {
        self.tell(Input::Intent(self.client, direction)).await;
    }

    /// For the rest of its session, this client's audio is a recording: nothing is dropped or skipped, and the client
    /// waits for [`Self::room`] before each block.
    pub async fn unhurry(&self) {
        self.tell(Input::Unhurry(self.client)).await;
    }

    /// Resolves when the session can take another block, or at once unless this client sends a recording.
    pub async fn room(&self) {
        let (answer, answered) = oneshot::channel();
        self.tell(Input::Room(self.client, answer)).await;
        let _ = answered.await;
    }

    pub async fn leave(&self) {
        self.tell(Input::Gone(self.client)).await;
    }

    async fn tell(&self, input: Input) {
        let _ = self.hub.send(input).await;
    }
}
