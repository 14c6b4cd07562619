//! The `cascade` engine: a recogniser feeds a translator. See `docs/cascade.md`.

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use booth_core::{Direction, Latency};

use crate::child::{self, Mode};
use crate::whisper::Whisper;
use crate::{Error, RemoteUrl, WhisperOptions};

/// What turns the speech into text.
pub enum Recognizer {
    /// Whisper. The cascade's own direction and latency hold, and not the ones in here.
    Whisper(WhisperOptions),
}

/// What translates the text.
pub enum Translator {
    /// A model that llama.cpp runs in this process.
    Gguf(PathBuf),
    /// An OpenAI-compatible server.
    Url {
        /// Its base.
        url: RemoteUrl,
        /// The name under which it serves the model. By default, the first that it lists.
        model: Option<String>,
        /// Sent as a bearer token, and kept out of every message.
        key: Option<String>,
    },
}

/// How to run the `cascade` engine.
pub struct CascadeOptions {
    /// The first stage.
    pub recognizer: Recognizer,
    /// The second. Without one there is only the source text.
    pub translator: Option<Translator>,
    /// The first direction.
    pub direction: Direction,
    /// The first latency.
    pub latency: Latency,
    /// Whether stdin carries frames, or else plain PCM.
    pub framed: bool,
    /// Whether someone is speaking now. Then what is slow skips steps. Otherwise the clock decides nothing.
    pub live: bool,
    /// How many threads a GGUF translator computes on. By default, half the cores when live, and else all.
    pub threads: Option<NonZeroUsize>,
}

/// Runs the `cascade` engine on stdin and stdout until stdin closes.
pub fn run_cascade(options: CascadeOptions) -> Result<(), Error> {
    let CascadeOptions { recognizer, direction, latency, framed, live, .. } = options;
    let mode = Mode { framed, catch_up: live };
    match recognizer {
        Recognizer::Whisper(whisper) => {
            let load = || Whisper::load_recognizer(&WhisperOptions { direction, latency, ..whisper });
            child::run(load, mode, io::stdin(), io::stdout())
        }
    }
}
