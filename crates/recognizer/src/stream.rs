//! The first pass: sherpa-onnx's streaming recogniser.

use std::io::Write;
use std::path::Path;

use booth_protocol::glossary::Glossary;
use booth_protocol::{Language, SAMPLE_RATE, Samples};
use sherpa_onnx::{OnlineRecognizer, OnlineRecognizerConfig, OnlineStream};

use crate::folder::StreamFiles;
use crate::gate::Gate;
use crate::sentence::Span;
use crate::{Error, hotwords};

/// The model decodes whole chunks, looks ahead and gives its tokens late, so the last comes only after this much silence.
static PADDING: [f32; PADDING_LEN] = [0.0; PADDING_LEN];
const PADDING_LEN: usize = Samples::from_ms(1_500).0 as usize;
/// What each token of a hotword gains: between sherpa-onnx's 1.5 and the 2.5 that X-ASR's makers allow for English.
const HOTWORD_SCORE: f32 = 2.0;
/// The time without a token that ends a sentence when noise hides the pause.
const ENDPOINT_S: f32 = 1.2;
/// Turns a rule off, as 0 would mean its default.
const NEVER_S: f32 = 1e9;

/// What the model has made of the sentence so far.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Guess {
    pub text: String,
    pub words: Option<Span>,
}

pub(crate) struct Stream {
    // Before the recogniser, so that it is dropped first.
    stream: OnlineStream,
    recognizer: OnlineRecognizer,
    files: StreamFiles,
    hotwords: String,
    gate: Gate,
    pub guess: Guess,
}

impl Stream {
    pub fn load(files: StreamFiles, threads: usize) -> Result<Self, Error> {
        let mut pieces = tempfile::NamedTempFile::new().map_err(Error::Temporary)?;
        let table = hotwords::piece_table(&files.vocabulary, files.piece_scores()?);
        pieces.write_all(table.as_bytes()).map_err(Error::Temporary)?;
        let mut config = OnlineRecognizerConfig {
            // Hotwords under greedy search end the process, and they may come at any time.
            decoding_method: Some("modified_beam_search".into()),
            max_active_paths: 4,
            hotwords_score: HOTWORD_SCORE,
            enable_endpoint: true,
            rule1_min_trailing_silence: NEVER_S,
            rule2_min_trailing_silence: ENDPOINT_S,
            rule3_min_utterance_length: NEVER_S,
            ..Default::default()
        };
        let model = &mut config.model_config;
        model.model_type = Some(files.check()?);
        model.transducer.encoder = setting(&files.encoder);
        model.transducer.decoder = setting(&files.decoder);
        model.transducer.joiner = setting(&files.joiner);
        model.tokens = setting(&files.tokens);
        model.modeling_unit = Some(hotwords::modeling_unit(&files.vocabulary).into());
        model.bpe_vocab = setting(pieces.path());
        model.num_threads = threads as i32;
        let recognizer = OnlineRecognizer::create(&config).ok_or_else(|| refused(&files.folder))?;
        let (stream, gate) = (recognizer.create_stream(), Gate::new(Samples::ZERO));
        Ok(Self { stream, recognizer, files, hotwords: String::new(), gate, guess: Guess::default() })
    }

    pub fn files(&self) -> &StreamFiles {
        &self.files
    }

    /// They hold from the next restart.
    pub fn set_hotwords(&mut self, glossary: &Glossary) {
        self.hotwords = hotwords::hotwords(glossary, &self.files.vocabulary);
    }

    /// Starts a new stream, whose first audio was heard at `origin`.
    pub fn restart(&mut self, origin: Samples) {
        self.stream = match self.hotwords.as_str() {
            "" => self.recognizer.create_stream(),
            hotwords => self.recognizer.create_stream_with_hotwords(hotwords),
        };
        (self.gate, self.guess) = (Gate::new(origin), Guess::default());
    }

    /// Whether the guess changed.
    pub fn feed(&mut self, audio: &[f32], silent: bool) -> bool {
        let audio = self.gate.pass(audio, silent);
        if !audio.is_empty() {
            self.stream.accept_waveform(SAMPLE_RATE as i32, &audio);
        }
        let mut decoded = false;
        while self.recognizer.is_ready(&self.stream) {
            self.recognizer.decode(&self.stream);
            decoded = true;
        }
        let Some(guess) = decoded.then(|| self.read()).flatten().filter(|guess| *guess != self.guess) else {
            return false;
        };
        self.guess = guess;
        true
    }

    /// Decodes to the last word. Only a restart may follow.
    pub fn drain(&mut self) {
        self.feed(&PADDING, false);
    }

    /// Whether the model has had words, and then none for a while.
    pub fn is_endpoint(&self) -> bool {
        self.guess.words.is_some() && self.recognizer.is_endpoint(&self.stream)
    }

    fn read(&self) -> Option<Guess> {
        let result = self.recognizer.get_result(&self.stream)?;
        let timed = result.tokens.iter().zip(result.timestamps.unwrap_or_default());
        let spoken = timed.filter(|(token, _)| token.contains(char::is_alphanumeric));
        let times: Vec<Samples> =
            spoken.map(|(_, seconds)| self.gate.true_time(Samples::from_ms((seconds * 1e3).round() as u64))).collect();
        let words = times.first().zip(times.last()).map(|(&start, &end)| Span { start, end });
        Some(Guess { text: result.text, words })
    }
}

impl StreamFiles {
    /// A model for one language would turn the other into nonsense, so only one with both may be left to detect it.
    pub fn check_language(&self, source: Option<Language>) -> Result<(), Error> {
        let known = self.vocabulary.languages();
        let wanted = source.map_or(vec![Language::ZH, Language::EN], |source| vec![source]);
        match wanted.iter().find(|wanted| !known.iter().any(|known| known.code() == wanted.code())) {
            Some(wanted) => Err(Error::Language { folder: self.folder.clone(), wanted: wanted.name() }),
            None => Ok(()),
        }
    }
}

/// A path as sherpa-onnx's configuration takes it.
pub(crate) fn setting(path: &Path) -> Option<String> {
    Some(path.to_string_lossy().into_owned())
}

pub(crate) fn refused(folder: &Path) -> Error {
    Error::unusable(folder, "sherpa-onnx refused it, for the reason in the log")
}
