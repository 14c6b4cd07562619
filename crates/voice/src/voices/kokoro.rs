//! Kokoro: Chinese from our own phonemes, and the English words in it from espeak-ng's.

use std::collections::BTreeMap;
use std::path::Path;

use booth_models::Store;
use serde::Deserialize;
use sherpa_onnx::{OfflineTtsKokoroModelConfig, OfflineTtsModelConfig};

use super::Files;
use super::prepared::Prepared;
use super::sherpa::{Sherpa, Symbols, setting};
use crate::catalog::{self, KOKORO_SPEAKER};
use crate::espeak::Espeak;
use crate::{Error, Sound, Speaker, mandarin, text};

const METADATA: &[(&str, &str)] = &[
    ("sample_rate", "24000"),
    ("n_speakers", "1"),
    ("has_espeak", "1"),
    ("style_dim", "510,1,256"),
    ("version", "2"),
    ("speaker_names", "zf_xiaoxiao"),
];

/// Where Kokoro's English symbols differ from espeak-ng's: it has one for each diphthong and affricate.
const ENGLISH_SYMBOLS: &[(&str, &str)] = &[
    ("eɪ", "A"),
    ("aɪ", "I"),
    ("oʊ", "O"),
    ("aʊ", "W"),
    ("ɔɪ", "Y"),
    ("dʒ", "ʤ"),
    ("tʃ", "ʧ"),
    ("ɜː", "ɜɹ"),
    ("ɚ", "əɹ"),
    ("ɹɹ", "ɹ"),
    ("ː", ""),
];

#[derive(Deserialize)]
struct Tokenizer {
    model: Vocabulary,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: BTreeMap<char, u32>,
}

pub(super) struct Kokoro {
    espeak: Espeak,
    symbols: Symbols,
    sherpa: Sherpa,
}

impl Kokoro {
    pub fn load(files: &Files, store: &Store, lib_dir: &Path) -> Result<Self, Error> {
        let espeak = Espeak::new("en-us")?;
        let symbols = Symbols(files.json::<Tokenizer>()?.model.vocab);
        let speaker = catalog::bundled_speaker(lib_dir).unwrap_or_else(|| {
            let model = catalog::model(KOKORO_SPEAKER);
            Files { model, folder: store.folder(model), ..*files }.path(".bin")
        });
        let mut prepared = Prepared::new(&files.folder);
        let kokoro = OfflineTtsKokoroModelConfig {
            model: setting(&prepared.model(&files.path(".onnx"), METADATA)?),
            tokens: setting(&prepared.text("tokens.txt", &symbols.table())?),
            voices: setting(&speaker),
            ..Default::default()
        };
        let sherpa = Sherpa::load(files, prepared, OfflineTtsModelConfig { kokoro, ..Default::default() })?;
        Ok(Self { espeak, symbols, sherpa })
    }
}

impl Speaker for Kokoro {
    fn speak(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        self.sherpa.say_phonemes(&phonemes(&self.espeak, text)?, &self.symbols, speed)
    }
}

pub(super) fn phonemes(espeak: &Espeak, text: &str) -> Result<String, Error> {
    let mut clauses = Vec::new();
    for (clause, mark) in text::clauses(&text::chinese::spoken(text)) {
        let mut words = Vec::new();
        for run in mandarin::runs(clause) {
            if run.starts_with(mandarin::has_reading) {
                words.extend(mandarin::read(run).iter().map(|word| word.iter().map(mandarin::ipa).collect::<String>()));
            } else if run.contains(char::is_alphabetic) {
                words.push(ENGLISH_SYMBOLS.iter().fold(espeak.phonemes(run)?, |ipa, (from, to)| ipa.replace(from, to)));
            }
        }
        clauses.push(words.join(" ") + mark);
    }
    Ok(clauses.join(" "))
}
