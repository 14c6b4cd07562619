//! The calls into sherpa-onnx, which ends the process over much that it dislikes.

use std::collections::BTreeMap;
use std::path::Path;

use sherpa_onnx::{GenerationConfig, OfflineTts, OfflineTtsConfig, OfflineTtsModelConfig};

use super::Files;
use super::prepared::Prepared;
use crate::{Error, Sound, text};

/// Shapes differ from run to run, so a memory plan made for one would be kept and never used again. A thread that
/// spins while it waits would take a core from the engine.
const RUNTIME_OPTIONS: &str = "EnableMemPattern=0\nSessionConfig.session.intra_op.allow_spinning=0\n";
/// The most symbols in one run, some 7 s of speech. The longest run sets the memory, and 510 end Kokoro's process.
const MAX_SYMBOLS: usize = 130;

/// The phonemes that a model knows, with their ids.
pub(super) struct Symbols(pub BTreeMap<char, u32>);

impl Symbols {
    /// As sherpa-onnx reads them.
    pub fn table(&self) -> String {
        self.0.iter().map(|(symbol, id)| format!("{symbol} {id}\n")).collect()
    }
}

pub(super) struct Sherpa(OfflineTts);

impl Sherpa {
    pub fn load(files: &Files, mut prepared: Prepared, model: OfflineTtsModelConfig) -> Result<Self, Error> {
        let options = prepared.text("runtime.conf", RUNTIME_OPTIONS)?;
        let provider = Some(format!("cpu:{}", options.display()));
        let model = OfflineTtsModelConfig { num_threads: files.threads.get() as i32, provider, ..model };
        let tts = OfflineTts::create(&OfflineTtsConfig { model, max_num_sentences: 1, ..Default::default() });
        tts.filter(|tts| tts.sample_rate() > 0).map(Self).ok_or_else(|| files.unusable("sherpa-onnx refused it"))
    }

    /// Says phonemes, which have a space between words and may have punctuation. Unknown ones are left out.
    pub fn say_phonemes(&self, phonemes: &str, symbols: &Symbols, speed: f32) -> Result<Option<Sound>, Error> {
        let known: String = phonemes.chars().filter(|symbol| symbols.0.contains_key(symbol)).collect();
        self.say_pieces(&known, MAX_SYMBOLS, |piece| {
            let phoneme_codepoints = Some(vec![piece.chars().map(|symbol| symbol as i32).collect()]);
            self.generate("", GenerationConfig { phoneme_codepoints, speed, ..Default::default() })
        })
    }

    /// Says text through the model's own lexicon.
    pub fn say_text(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        // A Chinese character is about four symbols.
        self.say_pieces(text, MAX_SYMBOLS / 4, |piece| {
            self.generate(piece, GenerationConfig { speed, ..Default::default() })
        })
    }

    fn say_pieces(
        &self,
        whole: &str,
        max_chars: usize,
        say: impl Fn(&str) -> Option<Vec<f32>>,
    ) -> Result<Option<Sound>, Error> {
        let rate = self.0.sample_rate().unsigned_abs();
        let mut samples = Vec::new();
        for piece in text::pieces(whole, max_chars) {
            let mut sound = Sound { rate, samples: say(piece).ok_or(Error::Synthesis)? };
            sound.trim();
            sound.rest(text::pause_after(piece));
            samples.append(&mut sound.samples);
        }
        Ok((!samples.is_empty()).then_some(Sound { rate, samples }))
    }

    fn generate(&self, text: &str, config: GenerationConfig) -> Option<Vec<f32>> {
        let config = GenerationConfig { silence_scale: 1.0, ..config };
        let audio = self.0.generate_with_config(text, &config, None::<fn(&[f32], f32) -> bool>)?;
        Some(audio.samples().to_vec())
    }
}

/// A path as sherpa-onnx's configuration takes it.
pub(super) fn setting(path: &Path) -> Option<String> {
    Some(path.to_string_lossy().into_owned())
}
