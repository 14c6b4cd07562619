//! What the core asks of the world outside.

use std::collections::VecDeque;

use booth_protocol::child::Control;
use booth_protocol::voice::Job;
use booth_protocol::wire::Event;
use booth_protocol::{Language, Record, SoundAction};

use crate::Settings;

/// Names one connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub u64);

/// Names one of the voices' processes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct VoiceId(pub usize);

impl VoiceId {
    /// One for each way.
    pub const ALL: [Self; 2] = [Self(0), Self(1)];
}

/// Something for the world outside to do.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Talk to clients.
    Deliver(Delivery),
    /// Act on the engine's process.
    Engine(EngineAction),
    /// Act on a voice's process.
    Voice(VoiceId, VoiceAction),
    /// Act on the computer's sound.
    Sound(SoundAction),
    /// Add to the history.
    Record(Record),
    /// Append to the dump of a session.
    Dump {
        /// The session's id.
        session: String,
        /// Audio that has reached the engine for the first time.
        pcm: Vec<i16>,
    },
    /// Close the dump, if there is one.
    EndDump,
}

/// Something to do for clients.
#[derive(Debug, Clone, PartialEq)]
pub enum Delivery {
    /// Tell these clients, in this order. A WAV follows its event at once.
    Send(Vec<ClientId>, Event, Option<Vec<u8>>),
    /// Tell every client that is not a listener.
    Broadcast(Event),
    /// Close this connection: another has taken its session over.
    Close(ClientId),
    /// The server's own player has been given this, which another session may come to hear.
    Aloud(Aloud),
}

/// A phrase of the voice.
#[derive(Debug, Clone, PartialEq)]
pub struct Aloud {
    /// What it is spoken in.
    pub language: Language,
    /// Its words.
    pub text: String,
    /// How long it lasts.
    pub ms: u64,
    /// Its sound.
    pub wav: Vec<u8>,
}

/// Something to do to the engine's process.
#[derive(Debug, Clone, PartialEq)]
pub enum EngineAction {
    /// Fetch its model if need be, and start it.
    Spawn(Settings),
    /// Write one block to it.
    Audio(Vec<i16>),
    /// Write the start of the next block to it. Only an engine that has asked for these gets them.
    Preview(Vec<i16>),
    /// Write a control to it. Only framed engines get these.
    Control(Control),
    /// Close its stdin, after what has been written.
    CloseInput,
    /// Kill it.
    Kill,
}

/// Something to do to the voice's process.
#[derive(Debug, Clone, PartialEq)]
pub enum VoiceAction {
    /// Fetch a voice for this language if need be, and start it.
    Spawn(Language),
    /// Give it a phrase.
    Say(Job),
    /// Kill it.
    Kill,
}

/// The actions that have yet to be taken, in order.
#[derive(Debug, Default)]
pub(crate) struct Outbox(VecDeque<Action>);

impl Outbox {
    pub fn push(&mut self, action: Action) {
        self.0.push_back(action);
    }

    pub fn pop(&mut self) -> Option<Action> {
        self.0.pop_front()
    }

    pub fn send(&mut self, client: ClientId, event: Event) {
        self.send_to([client], event, None);
    }

    pub fn send_to(&mut self, clients: impl IntoIterator<Item = ClientId>, event: Event, wav: Option<Vec<u8>>) {
        let clients = Vec::from_iter(clients);
        if !clients.is_empty() {
            self.push(Action::Deliver(Delivery::Send(clients, event, wav)));
        }
    }
}
