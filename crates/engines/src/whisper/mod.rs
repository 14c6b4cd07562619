//! The `whisper` engine: transcript and translation from one encoder pass a step. See `docs/whisper.md`.

mod coverage;
mod cuts;
mod draft;
mod ear;
mod hesitation;
mod lane;
mod listener;
mod look;
mod pace;
mod script;
mod sentences;
mod speech;
mod terms;
mod threads;
mod timing;

use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use booth_protocol::glossary::Glossary;
use booth_protocol::{BLOCK_LEN, Direction, Latency, Samples, pcm_to_floats};

use self::ear::Ear;
use self::sentences::Sentences;
use self::terms::Terms;
use self::threads::Threads;
use crate::Error;
use crate::child::{self, Mode};
use crate::engine::{Engine, Step};
use crate::vad::{VAD_FRAME, Vad};

/// More threads than this cost CPU and gain little: the decoder waits for memory.
const MAX_THREADS: NonZeroUsize = NonZeroUsize::new(4).expect("4 is not zero");

/// How to run the `whisper` engine.
#[derive(Debug, Clone)]
pub struct WhisperOptions {
    /// Holds the model's published files. The graphs built from them are cached in it.
    pub model_dir: PathBuf,
    /// Holds ONNX Runtime and `silero_vad.onnx`.
    pub lib_dir: PathBuf,
    /// The first direction.
    pub direction: Direction,
    /// The first latency.
    pub latency: Latency,
    /// Whether stdin carries frames, or else plain PCM.
    pub framed: bool,
    /// Whether to take all waiting blocks in one step, or else one step per block.
    pub catch_up: bool,
    /// How many threads may compute. By default, the cores, up to four.
    pub threads: Option<NonZeroUsize>,
}

/// Runs the `whisper` engine on stdin and stdout until stdin closes.
pub fn run_whisper(options: WhisperOptions) -> Result<(), Error> {
    run_whisper_on(options, io::stdin(), io::stdout())
}

/// As [`run_whisper`], on other streams.
pub fn run_whisper_on(
    options: WhisperOptions,
    input: impl Read + Send + 'static,
    output: impl Write,
) -> Result<(), Error> {
    let mode = Mode { framed: options.framed, catch_up: options.catch_up };
    child::run(|| Whisper::load(&options, true), mode, input, output)
}

pub(crate) struct Whisper {
    vad: Vad,
    sentences: Sentences,
    /// `None` for a recording, which always has them all.
    threads: Option<Threads>,
}

impl Whisper {
    /// One that `translates` gives its own English. Otherwise it is the recogniser of another engine.
    pub fn load(options: &WhisperOptions, translates: bool) -> Result<Self, Error> {
        let &WhisperOptions { direction, latency, ref model_dir, ref lib_dir, threads, catch_up, .. } = options;
        let cores = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let vad = Vad::load(lib_dir)?;
        let most = threads.unwrap_or(cores.min(MAX_THREADS));
        let ear = Ear::load(model_dir, lib_dir, if catch_up { NonZeroUsize::MIN } else { most })?;
        let threads = catch_up.then(|| Threads::up_to(most));
        let mut engine = Self { vad, sentences: Sentences::new(ear, direction, latency, translates), threads };
        engine.reset(None)?;
        Ok(engine)
    }
}

impl Engine for Whisper {
    fn step(&mut self, pcm: &[i16], flush: bool) -> Result<Step, Error> {
        let (mut step, began) = (Step::default(), Instant::now());
        for block in pcm_to_floats(pcm).chunks(BLOCK_LEN) {
            self.sentences.bound(&mut step)?;
            for frame in block.chunks(VAD_FRAME) {
                self.sentences.push(frame, self.vad.probability(frame)?, &mut step)?;
            }
        }
        if flush {
            self.sentences.flush(&mut step)?;
        }
        self.sentences.advance(&mut step)?;
        let speech = Duration::from_millis(Samples::of(pcm).ms());
        if let Some(threads) =
            self.threads.as_mut().filter(|_| step.speech).and_then(|it| it.after(speech, began.elapsed()))
        {
            self.sentences.ear.model.set_threads(threads);
        }
        Ok(step)
    }

    fn reset(&mut self, settings: Option<(Direction, Latency)>) -> Result<(), Error> {
        let (direction, latency) = settings.unzip();
        latency.into_iter().for_each(|latency| self.set_latency(latency));
        self.vad.reset();
        self.sentences.reset(direction)
    }

    fn tells_languages(&self) -> bool {
        true
    }

    fn set_glossary(&mut self, glossary: &Glossary) -> Result<(), Error> {
        self.sentences.terms = Terms::new(glossary);
        Ok(())
    }

    fn set_latency(&mut self, latency: Latency) {
        self.sentences.next_latency = latency;
    }
}
