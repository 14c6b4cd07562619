//! Piper: English, from espeak-ng's phonemes.

use std::collections::BTreeMap;

use serde::Deserialize;
use sherpa_onnx::{OfflineTtsModelConfig, OfflineTtsVitsModelConfig};

use super::Files;
use super::prepared::Prepared;
use super::sherpa::{Sherpa, Symbols, setting};
use crate::espeak::Espeak;
use crate::{Error, Sound, Speaker, text};

/// The JSON file beside a Piper model.
#[derive(Deserialize)]
struct Config {
    audio: Audio,
    espeak: Accent,
    inference: Inference,
    phoneme_id_map: BTreeMap<char, [u32; 1]>,
}

#[derive(Deserialize)]
struct Audio {
    sample_rate: u32,
}

#[derive(Deserialize)]
struct Accent {
    voice: String,
}

#[derive(Deserialize)]
struct Inference {
    noise_scale: f32,
    noise_w: f32,
}

pub(super) struct Piper {
    espeak: Espeak,
    symbols: Symbols,
    sherpa: Sherpa,
}

impl Piper {
    pub fn load(files: &Files) -> Result<Self, Error> {
        let config: Config = files.json()?;
        let espeak = Espeak::new(&config.espeak.voice)?;
        let symbols = Symbols(config.phoneme_id_map.into_iter().map(|(symbol, [id])| (symbol, id)).collect());
        let rate = config.audio.sample_rate.to_string();
        let metadata = [("sample_rate", &*rate), ("n_speakers", "1"), ("language", "English"), ("comment", "piper")];
        let mut prepared = Prepared::new(&files.folder);
        let vits = OfflineTtsVitsModelConfig {
            model: setting(&prepared.model(&files.path(".onnx"), &metadata)?),
            tokens: setting(&prepared.text("tokens.txt", &symbols.table())?),
            noise_scale: config.inference.noise_scale,
            noise_scale_w: config.inference.noise_w,
            ..Default::default()
        };
        let sherpa = Sherpa::load(files, prepared, OfflineTtsModelConfig { vits, ..Default::default() })?;
        Ok(Self { espeak, symbols, sherpa })
    }
}

impl Speaker for Piper {
    fn speak(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        self.sherpa.say_phonemes(&phonemes(&self.espeak, text)?, &self.symbols, speed)
    }
}

/// espeak-ng drops punctuation, which the model needs for its melody, so each clause goes by itself.
pub(super) fn phonemes(espeak: &Espeak, text: &str) -> Result<String, Error> {
    let mut clauses = Vec::new();
    for (words, mark) in text::clauses(&text::english::spoken(text)) {
        clauses.push(espeak.phonemes(words)? + mark);
    }
    Ok(clauses.join(" "))
}
