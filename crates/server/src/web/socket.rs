//! Carries one WebSocket's frames to and from the hub.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use booth_core::ClientId;
use booth_core::wire::{Event, Refusal, Request};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::hub::Input;

const MAX_FRAME_BYTES: usize = 1 << 20;
/// A client is cut off when this many events wait for it, or when one has waited this long.
const OUTBOX: usize = 2_048;
const WRITE_PATIENCE: Duration = Duration::from_secs(10);
const CLOSE_PATIENCE: Duration = Duration::from_millis(800);

type Socket = WebSocketStream<TokioIo<Upgraded>>;

pub async fn serve(stream: Upgraded, hub: mpsc::Sender<Input>) {
    static CONNECTIONS: AtomicU64 = AtomicU64::new(0);
    let client = ClientId(CONNECTIONS.fetch_add(1, Ordering::Relaxed));
    let limits = WebSocketConfig::default()
        .read_buffer_size(32 << 10)
        .max_frame_size(Some(MAX_FRAME_BYTES))
        .max_message_size(Some(MAX_FRAME_BYTES));
    let socket = WebSocketStream::from_raw_socket(TokioIo::new(stream), Role::Server, Some(limits)).await;
    let (mut sink, mut frames) = socket.split();
    let (outbox, queued) = mpsc::channel(OUTBOX);
    let _ = hub.send(Input::Connected(client, outbox)).await;
    let too_large = tokio::select! {
        ending = read(&mut frames, client, &hub) => matches!(ending, Some(Error::Capacity(_))),
        () = write(&mut sink, queued) => false,
    };
    let _ = hub.send(Input::Gone(client)).await;
    if let Ok(socket) = sink.reunite(frames) {
        let _ = timeout(CLOSE_PATIENCE, close(socket, too_large)).await;
    }
}

async fn read(frames: &mut SplitStream<Socket>, client: ClientId, hub: &mpsc::Sender<Input>) -> Option<Error> {
    loop {
        let input = match frames.next().await? {
            Ok(Message::Binary(bytes)) => Input::Audio(client, bytes),
            Ok(Message::Text(text)) => Input::Request(client, Request::parse(&text)),
            Ok(_) => continue,
            Err(error) => return Some(error),
        };
        // Once the hub has gone, the writer still has its last events to deliver.
        let _ = hub.send(input).await;
    }
}

async fn write(sink: &mut SplitSink<Socket, Message>, mut queued: mpsc::Receiver<Message>) {
    while let Some(message) = queued.recv().await
        && let Ok(Ok(())) = timeout(WRITE_PATIENCE, sink.send(message)).await
    {}
}

async fn close(mut socket: Socket, too_large: bool) -> Result<(), Error> {
    let mut farewell = CloseFrame { code: CloseCode::Away, reason: "".into() };
    if too_large {
        let message = "a frame may be at most 1 MiB: send the audio in smaller frames";
        socket.send(Message::text(crate::json(&Event::Error(Refusal::new("frame_too_large", message))))).await?;
        farewell = CloseFrame { code: CloseCode::Size, reason: message.into() };
    }
    socket.close(Some(farewell)).await?;
    // Closing with input unread would reset the connection, and the client would lose what it was last told.
    tokio::io::AsyncWriteExt::shutdown(socket.get_mut()).await?;
    tokio::io::copy(socket.get_mut(), &mut tokio::io::sink()).await?;
    Ok(())
}
