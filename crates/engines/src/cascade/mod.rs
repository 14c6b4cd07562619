//! The `cascade` engine: a recogniser feeds a translator. See `docs/cascade.md`.

mod health;
mod relay;
mod script;
mod worker;

use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use booth_protocol::wire::Segment;
use booth_protocol::{Cadence, Direction, Latency};
use booth_translate::{Chat, Failure, Gguf, Model, Policy};

use self::relay::{Manner, Relay};
use self::script::Script;
use crate::child::{self, Mode};
use crate::engine::Engine;
use crate::whisper::Whisper;
use crate::zipformer::Zipformer;
use crate::{Error, RemoteUrl, WhisperOptions, ZipformerOptions};

/// What turns the speech into text.
pub enum Recognizer {
    /// Whisper. The cascade's own direction and latency hold, and not the ones in here.
    Whisper(WhisperOptions),
    /// A streaming Zipformer, SenseVoice, or both.
    Zipformer(ZipformerOptions),
    /// These sentences, in order of time, whatever the audio holds.
    Script(Vec<Segment>),
}

/// What translates the text.
pub enum Translator {
    /// A model that llama.cpp runs in this process.
    Gguf {
        /// Its file.
        file: PathBuf,
        /// The folder of native libraries.
        lib_dir: PathBuf,
        /// How many threads it computes on.
        threads: NonZeroUsize,
    },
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
    /// How often to translate. By default, as often as the machine allows.
    pub cadence: Option<Cadence>,
}

/// Runs the `cascade` engine on stdin and stdout until stdin closes.
pub fn run_cascade(options: CascadeOptions) -> Result<(), Error> {
    match &options.recognizer {
        Recognizer::Whisper(whisper) => {
            let CascadeOptions { direction, latency, .. } = options;
            run(|| Whisper::load(&WhisperOptions { direction, latency, ..whisper.clone() }, false), &options)
        }
        Recognizer::Zipformer(zipformer) => run(|| Zipformer::load(zipformer, options.direction), &options),
        Recognizer::Script(sentences) => run(|| Ok(Script::new(sentences.clone(), options.direction)), &options),
    }
}

/// Asks a translator's server for one sentence, to learn whether it answers at all.
pub fn try_translator(url: RemoteUrl, model: Option<String>, key: Option<String>) -> Result<(), Failure> {
    let request = Policy::new(Direction::ZH_EN, Latency::Sentence, Default::default()).ask_whole("大家早上好。");
    request.map_or(Ok(()), |request| Chat::new(url, model, key, false).write(&request).map(drop))
}

fn run<R: Engine>(load_recognizer: impl FnOnce() -> Result<R, Error>, options: &CascadeOptions) -> Result<(), Error> {
    let &CascadeOptions { direction, latency, framed, live, cadence, .. } = options;
    let load = || {
        let model = options.translator.as_ref().map(|translator| load_translator(translator, options)).transpose()?;
        Ok(Relay::new(load_recognizer()?, model, Manner { direction, latency, cadence, live }))
    };
    child::run(load, Mode { framed, catch_up: live }, io::stdin(), io::stdout())
}

fn load_translator(translator: &Translator, options: &CascadeOptions) -> Result<Box<dyn Model>, Error> {
    Ok(match translator {
        Translator::Gguf { file, lib_dir, threads } => {
            Box::new(Gguf::load(file, lib_dir, *threads).map_err(Error::Translator)?)
        }
        Translator::Url { url, model, key } => {
            Box::new(Chat::new(url.clone(), model.clone(), key.clone(), options.live))
        }
    })
}
