//! Opens WebSockets, and carries the frames of booth's own protocol to and from the hub.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract;
use axum::http::StatusCode;
use booth_protocol::wire::{Event, Refusal, Request};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{self, CloseFrame, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::hub::Input;
use crate::reply::{Reply, refuse};
use crate::seat::{Mailbox, Role, Seat};

pub const MAX_SOCKETS: u32 = 256;
const MAX_FRAME_BYTES: usize = 1 << 20;
/// A listener has next to nothing to say, and may be anyone, so it cannot crowd out the speaker's audio.
const MAX_LISTENER_FRAME_BYTES: usize = 1 << 10;
const LISTENER_FRAME_GAP: Duration = Duration::from_millis(50);
/// A client is cut off when an event has waited this long for it.
const WRITE_PATIENCE: Duration = Duration::from_secs(10);
const CLOSE_PATIENCE: Duration = Duration::from_millis(800);

pub type Socket = WebSocketStream<TokioIo<Upgraded>>;

/// The way to the hub, which both ports share.
#[derive(Clone)]
pub struct Sockets {
    pub hub: mpsc::Sender<Input>,
    pub slots: Arc<Semaphore>,
}

impl Sockets {
    /// `None` if booth is shutting down.
    pub async fn status(&self) -> Option<booth_protocol::wire::Status> {
        let (answer, answered) = tokio::sync::oneshot::channel();
        self.hub.send(Input::Status(answer)).await.ok()?;
        answered.await.ok()
    }

    pub fn new(hub: mpsc::Sender<Input>) -> Self {
        Self { hub, slots: Arc::new(Semaphore::new(MAX_SOCKETS as usize)) }
    }

    /// Answers a request for a WebSocket, and runs `serve` on it if a slot is free.
    pub fn upgrade<Served: Future<Output = ()> + Send>(
        &self,
        request: extract::Request,
        max_frame_bytes: usize,
        serve: impl FnOnce(Socket, mpsc::Sender<Input>) -> Served + Send + 'static,
    ) -> Reply {
        let accepted = match create_response_with_body(&request, Body::empty) {
            Ok(accepted) => accepted,
            Err(error) => return refuse(StatusCode::BAD_REQUEST, format!("this address is a WebSocket: {error}")),
        };
        let Ok(slot) = self.slots.clone().try_acquire_owned() else {
            let message = format!("too_many_sockets: booth serves at most {MAX_SOCKETS} sockets. Close some first");
            return refuse(StatusCode::SERVICE_UNAVAILABLE, message);
        };
        let limits = WebSocketConfig::default()
            .read_buffer_size(max_frame_bytes.min(32 << 10))
            .max_frame_size(Some(max_frame_bytes))
            .max_message_size(Some(max_frame_bytes));
        let hub = self.hub.clone();
        tokio::spawn(async move {
            if let Ok(stream) = hyper::upgrade::on(request).await {
                let socket =
                    WebSocketStream::from_raw_socket(TokioIo::new(stream), protocol::Role::Server, Some(limits));
                serve(socket.await, hub).await;
            }
            drop(slot);
        });
        accepted
    }

    /// Answers a request for a socket of booth's own protocol.
    pub fn admit(&self, request: extract::Request, role: Role) -> Reply {
        let limit = if role == Role::Speaker { MAX_FRAME_BYTES } else { MAX_LISTENER_FRAME_BYTES };
        let mut query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let after = query.find(|(name, _)| name == "after").map(|(_, id)| id.into_owned());
        self.upgrade(request, limit, move |socket, hub| serve(socket, hub, role, after))
    }
}

async fn serve(socket: Socket, hub: mpsc::Sender<Input>, role: Role, after: Option<String>) {
    let (mut sink, mut frames) = socket.split();
    let (seat, mailbox) = Seat::take(hub, role, after).await;
    let too_large = tokio::select! {
        ending = read(&mut frames, &seat, role) => matches!(ending, Some(Error::Capacity(_))),
        _ = deliver(&mut sink, mailbox) => false,
    };
    seat.leave().await;
    let mut farewell = CloseFrame { code: CloseCode::Away, reason: "".into() };
    let mut last_word = None;
    if too_large {
        let refusal = Refusal::FrameTooLarge { listener: matches!(role, Role::Listener(_)) };
        farewell = CloseFrame { code: CloseCode::Size, reason: refusal.to_string().into() };
        last_word = Some(Message::text(booth_protocol::json(&Event::Error(refusal))));
    }
    if let Ok(socket) = sink.reunite(frames) {
        close(socket, last_word, farewell).await;
    }
}

async fn read(frames: &mut SplitStream<Socket>, seat: &Seat, role: Role) -> Option<Error> {
    loop {
        match frames.next().await? {
            Ok(Message::Binary(bytes)) => {
                seat.room().await;
                seat.audio(bytes).await;
            }
            Ok(Message::Text(text)) => seat.request(Request::parse(&text)).await,
            Ok(_) => {}
            Err(error) => return Some(error),
        }
        if role != Role::Speaker {
            sleep(LISTENER_FRAME_GAP).await;
        }
    }
}

async fn deliver(sink: &mut SplitSink<Socket, Message>, mut mailbox: Mailbox) -> Option<()> {
    loop {
        let mail = mailbox.recv().await?;
        write(sink, Message::Text(mail.json.clone()), mail.posted).await?;
        if let Some(wav) = &mail.wav {
            write(sink, Message::Binary(wav.clone()), mail.posted).await?;
        }
    }
}

/// Sends a message that has been `due` since then. `None` if the client has gone, or is to be cut off.
pub async fn write(sink: &mut SplitSink<Socket, Message>, message: Message, due: Instant) -> Option<()> {
    let written = timeout_at(due + WRITE_PATIENCE, sink.send(message)).await;
    written.inspect_err(|_| tracing::warn!("cutting off a client that does not read")).ok()?.ok()
}

/// Closes politely, but does not wait long.
pub async fn close(mut socket: Socket, last_word: Option<Message>, farewell: CloseFrame) {
    let closing = async {
        if let Some(message) = last_word {
            socket.send(message).await?;
        }
        socket.close(Some(farewell)).await?;
        // Closing with input unread would reset the connection, and the client would lose what it was last told.
        tokio::io::AsyncWriteExt::shutdown(socket.get_mut()).await?;
        tokio::io::copy(socket.get_mut(), &mut tokio::io::sink()).await?;
        Ok::<(), Error>(())
    };
    let _ = timeout(CLOSE_PATIENCE, closing).await;
}
