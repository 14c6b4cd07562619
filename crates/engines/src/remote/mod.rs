//! The `remote` engine: Hy-SimulMT on a vLLM server. See `docs/remote.md`.

mod chat;
mod client;
mod turns;

use std::io;

use booth_protocol::Direction;

use self::client::Client;
use self::turns::Turns;
use crate::child::{self, Mode};
use crate::{Error, RemoteUrl};

/// How to run the `remote` engine.
pub struct RemoteOptions {
    /// The server.
    pub url: RemoteUrl,
    /// The name under which it serves the model. By default, the first that it lists.
    pub model: Option<String>,
    /// Sent as a bearer token, and kept out of every message.
    pub key: Option<String>,
    /// The first direction.
    pub direction: Direction,
    /// Whether stdin carries frames, or else plain PCM.
    pub framed: bool,
    /// Whether someone is speaking now. Then it catches up when it is behind, and waits out an outage of any length.
    pub live: bool,
}

/// Runs the `remote` engine on stdin and stdout until stdin closes.
pub fn run_remote(options: RemoteOptions) -> Result<(), Error> {
    let mode = Mode { framed: options.framed, catch_up: options.live };
    let load = || Turns::new(Client::new(&options), options.direction);
    child::run(load, mode, io::stdin(), io::stdout())
}
