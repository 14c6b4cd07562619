//! Carries out the steps of one [`Adapter`], between its socket and its seat.

use std::time::SystemTime;

use booth_protocol::Time;
use booth_protocol::wire::{Event, Request};
use futures_util::future::{Fuse, FutureExt};
use futures_util::stream::{SplitSink, SplitStream, StreamExt};
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::adapter::{Adapter, Step};
use super::settings::Settings;
use super::wire::Fault;
use crate::hub::Input;
use crate::seat::{Mailbox, Role, Seat};
use crate::socket::{self, Socket};

/// Four minutes of audio. The protocol sets no size for a chunk, so a program may send a short recording as one.
pub const MAX_EVENT_BYTES: usize = 16 << 20;

pub async fn serve(socket: Socket, hub: mpsc::Sender<Input>, model: String) {
    let (mut sink, mut frames) = socket.split();
    let (seat, mailbox) = Seat::take(hub, Role::Speaker, None).await;
    let code = converse(&mut sink, &mut frames, &seat, mailbox, &model).await.unwrap_or(CloseCode::Away);
    // Many clients just hang up. The protocol cannot resume, so their session is not left waiting for that.
    seat.request(Ok(Request::Stop)).await;
    seat.leave().await;
    if let Ok(socket) = sink.reunite(frames) {
        socket::close(socket, None, CloseFrame { code, reason: "".into() }).await;
    }
}

/// `None` if the client or booth has gone.
async fn converse(
    sink: &mut SplitSink<Socket, Message>,
    frames: &mut SplitStream<Socket>,
    seat: &Seat,
    mut mailbox: Mailbox,
    model: &str,
) -> Option<CloseCode> {
    let Event::Status(status) = mailbox.recv().await?.event.clone() else { return None };
    let unix_s = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let settings = Settings::new(format!("sess_{:016x}", fastrand::u64(..)), model, unix_s, &status);
    let (mut adapter, epoch) = (Adapter::new(settings, *status), Instant::now());
    let mut ending = None;
    let mut room = std::pin::pin!(Fuse::terminated());
    loop {
        while let Some(step) = adapter.poll() {
            match step {
                Step::Tell(text) => socket::write(sink, Message::text(text), Instant::now()).await?,
                Step::Close => ending = Some(CloseCode::Normal),
                Step::Request(request) => seat.request(Ok(request)).await,
                Step::Audio(pcm) => seat.audio(pcm.into()).await,
                Step::Intend(direction) => seat.intend(direction).await,
                Step::Unhurry => seat.unhurry().await,
                Step::AskForRoom => room.set(seat.room().fuse()),
            }
        }
        if ending.is_some() {
            return ending;
        }
        tokio::select! {
            mail = mailbox.recv() => {
                let mail = mail?;
                match (&mail.event, &mail.wav) {
                    (Event::Speech { turns, .. }, Some(wav)) => adapter.handle_speech(turns, wav),
                    (event, _) => adapter.handle_event(Time(epoch.elapsed()), event),
                }
            }
            () = &mut room => adapter.handle_room(),
            frame = frames.next(), if adapter.wants_input() => match frame? {
                Ok(Message::Text(text)) => adapter.handle_text(Time(epoch.elapsed()), &text),
                Ok(Message::Binary(_)) => {
                    let message = "this protocol has no binary frames: send session.input_audio_buffer.append";
                    adapter.complain(Fault::invalid("invalid_event", message));
                }
                Ok(_) => {}
                Err(Error::Capacity(_)) => {
                    let message = "an event may be at most 16 MiB: send the audio in smaller chunks";
                    adapter.complain(Fault::invalid("frame_too_large", message));
                    ending = Some(CloseCode::Size);
                }
                Err(_) => return None,
            },
        }
    }
}
