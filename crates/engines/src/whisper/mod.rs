//! The `whisper` engine: transcript and translation from one encoder pass a step. See `docs/whisper.md`.

mod draft;
mod lane;
mod listener;
mod pace;
mod script;

use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread;

use booth_core::child::Line;
use booth_core::{BLOCK_LEN, Direction, Language, Latency, pcm_to_floats};
use booth_whisper::{Encoding, Model, Task};

use self::draft::Draft;
use self::listener::{Listener, Reading};
use self::pace::Pace;
use crate::Error;
use crate::child::{self, Mode};
use crate::engine::{Engine, Event, Step};
use crate::sentences::{Sentence, Sentences};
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
    /// How many threads compute. By default, the cores, up to four.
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
    child::run(|| Whisper::load(&options), mode, input, output)
}

pub(crate) struct Whisper {
    model: Model,
    /// What each sentence's encoding starts from.
    silence: Encoding,
    vad: Vad,
    sentences: Sentences,
    direction: Direction,
    latency: Latency,
    listener: Listener,
    /// The work so far on the open sentence.
    draft: Draft,
    /// Whether the last sound that was decoded gave no text.
    noise: bool,
    /// Whether it gives its own translation, where the target is English.
    translates: bool,
}

impl Whisper {
    /// As the recogniser of another engine, which does the translating.
    pub fn load_recognizer(options: &WhisperOptions) -> Result<Self, Error> {
        Ok(Self { translates: false, ..Self::load(options)? })
    }

    fn load(options: &WhisperOptions) -> Result<Self, Error> {
        let &WhisperOptions { direction, latency, ref model_dir, ref lib_dir, .. } = options;
        let cores = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let vad = Vad::load(lib_dir)?;
        let mut model = Model::load(model_dir, lib_dir, options.threads.unwrap_or(cores.min(MAX_THREADS)))?;
        let silence = draft::encode_silence(&mut model)?;
        let listener = Listener::new(direction);
        let mut engine = Self {
            model,
            silence,
            vad,
            sentences: Sentences::default(),
            direction,
            latency,
            listener,
            draft: Draft::default(),
            noise: false,
            translates: true,
        };
        engine.reset(None)?;
        Ok(engine)
    }

    /// Decodes a sentence that is over (`pace` is `None`) or still open.
    fn decode(&mut self, sentence: &Sentence, pace: Option<Pace>, step: &mut Step) -> Result<(), Error> {
        let Self { model, silence, draft, listener, direction, translates, .. } = self;
        let over = pace.is_none();
        draft.encode(model, silence, sentence, over)?;
        // Text in the chosen language settles the matter. Anything else is judged again with more audio.
        let mut reading = draft.language().map(|language| Reading { language, min_confidence: f32::MIN });
        if reading.is_none() || draft.language().map(Language::code) != direction.source.map(Language::code) {
            let heard = model.listen(draft.encoding())?;
            reading = listener.judge(&heard, sentence.voiced, over).or(reading);
        }
        if let Some(reading) = reading {
            let into_english = *translates && direction.target == Language::EN && !direction.is_captions();
            draft.write(model, sentence, reading, into_english, pace, step)?;
        }
        self.noise = draft.language().is_none();
        let notice = draft.language().and_then(|language| listener.confirm(language, sentence.voiced));
        step.events.extend(notice.map(Event::Line));
        Ok(())
    }

    fn finish(&mut self, sentence: &Sentence, step: &mut Step) -> Result<(), Error> {
        self.decode(sentence, None, step)?;
        if let Some(src) = self.draft.finish(sentence) {
            let [start_ms, end_ms] = [sentence.speech_start, sentence.speech_end].map(|at| Some(at.ms()));
            step.events.push(Event::Line(Line::Segment { src: Some(src), start_ms, end_ms }));
            step.speech = true;
        }
        Ok(())
    }
}

impl Engine for Whisper {
    fn step(&mut self, pcm: &[i16], flush: bool) -> Result<Step, Error> {
        let audio = pcm_to_floats(pcm);
        let mut finished = Vec::new();
        for block in audio.chunks(BLOCK_LEN) {
            for frame in block.chunks(VAD_FRAME) {
                finished.extend(self.sentences.push(frame, self.vad.probability(frame)?));
            }
            if block.len() == BLOCK_LEN {
                finished.extend(self.sentences.cut_if_too_long());
            }
        }
        if flush {
            finished.extend(self.sentences.close(true));
        }

        let mut step = Step::default();
        for sentence in &finished {
            self.finish(sentence, &mut step)?;
        }
        let sentences = std::mem::take(&mut self.sentences);
        if let Some(sentence) = sentences.open() {
            if let Some(pace) = Pace::of(self.latency).filter(|pace| sentence.len() >= pace.first_look) {
                self.decode(sentence, Some(pace), &mut step)?;
            }
            step.speech |= !self.noise;
        }
        self.sentences = sentences;
        Ok(step)
    }

    fn reset(&mut self, settings: Option<(Direction, Latency)>) -> Result<(), Error> {
        (self.direction, self.latency) = settings.unwrap_or((self.direction, self.latency));
        self.listener = Listener::new(self.direction);
        self.vad.reset();
        (self.draft, self.noise) = (Draft::default(), false);
        // Fail now, not at the first sentence.
        self.model.vocabulary().header(self.direction.source.unwrap_or(Language::EN).code(), Task::Transcribe, &[])?;
        Ok(())
    }
}
