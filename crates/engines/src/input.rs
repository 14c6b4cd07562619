//! Reads a child's stdin, raw or framed, on a thread of its own, so that the loop can see what is waiting.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use booth_protocol::BLOCK_LEN;
use booth_protocol::child::{Control, KIND_JSON, KIND_PCM, KIND_PREVIEW, MAX_MESSAGE_BYTES};

pub(crate) const BLOCK_BYTES: usize = 2 * BLOCK_LEN;
/// How many messages may wait. Beyond that the writer blocks.
const QUEUE: usize = 4;

#[derive(Debug)]
pub(crate) enum Message {
    /// At most a block.
    Pcm(Vec<u8>),
    /// More of a block that will come again whole.
    Preview(Vec<u8>),
    Control(Control),
    /// Nothing after this can be trusted.
    Broken(io::Error),
}

/// The messages of `input`. The channel closes at its end.
pub(crate) fn spawn_reader(mut input: impl Read + Send + 'static, framed: bool) -> Receiver<Message> {
    let (sender, receiver) = sync_channel(QUEUE);
    thread::spawn(move || {
        let read = if framed { read_frames(&mut input, &sender) } else { read_pcm(&mut input, &sender) };
        if let Err(cause) = read {
            // If this fails too, the loop has ended and nobody is left to tell.
            let _ = sender.send(Message::Broken(cause));
        }
    });
    receiver
}

fn read_up_to(input: &mut impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(limit);
    input.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_pcm(input: &mut impl Read, sender: &SyncSender<Message>) -> io::Result<()> {
    loop {
        let bytes = read_up_to(input, BLOCK_BYTES)?;
        if bytes.is_empty() {
            return Ok(());
        }
        sender.send(Message::Pcm(bytes)).map_err(io::Error::other)?;
    }
}

/// A frame cut short is the end of the input: whoever wrote it has died.
fn read_frames(input: &mut impl Read, sender: &SyncSender<Message>) -> io::Result<()> {
    while let [kind, a, b, c, d] = read_up_to(input, 5)?[..] {
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        if length > MAX_MESSAGE_BYTES {
            return Err(io::Error::other(format!(
                "a frame of {length} bytes is over the limit of {MAX_MESSAGE_BYTES}"
            )));
        }
        match kind {
            KIND_PCM => read_pcm(&mut input.take(length as u64), sender)?,
            KIND_PREVIEW => sender.send(Message::Preview(read_up_to(input, length)?)).map_err(io::Error::other)?,
            KIND_JSON => {
                let control = serde_json::from_slice(&read_up_to(input, length)?)?;
                sender.send(Message::Control(control)).map_err(io::Error::other)?;
            }
            _ => return Err(io::Error::other(format!("there is no kind of frame numbered {kind}"))),
        }
    }
    Ok(())
}
