//! Melo: Chinese with English words in it. It reads text, through a lexicon of words and phrases of its own.

use sherpa_onnx::{OfflineTtsModelConfig, OfflineTtsVitsModelConfig};

use super::Files;
use super::prepared::Prepared;
use super::sherpa::{Sherpa, setting};
use crate::{Error, Sound, Speaker, mandarin, text};

pub(super) struct Melo(Sherpa);

impl Melo {
    pub fn load(files: &Files) -> Result<Self, Error> {
        let vits = OfflineTtsVitsModelConfig {
            model: setting(&files.path(".onnx")),
            lexicon: setting(&files.path("lexicon.txt")),
            tokens: setting(&files.path("tokens.txt")),
            ..Default::default()
        };
        Sherpa::load(files, Prepared::new(&files.folder), OfflineTtsModelConfig { vits, ..Default::default() })
            .map(Self)
    }
}

impl Speaker for Melo {
    fn speak(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        self.0.say_text(&readable(text), speed)
    }
}

/// Only what the lexicon has: Chinese characters, English words, single letters and four marks.
pub(super) fn readable(text: &str) -> String {
    let keep = |c: char| match c {
        '\'' | ' ' => Some(c),
        // What is left inside a clause parts the letters of an abbreviation.
        '.' | '-' => Some(' '),
        _ => (c.is_ascii_alphabetic() || mandarin::has_reading(c)).then_some(c),
    };
    let clause = |(words, mark): (&str, &str)| {
        words.chars().filter_map(keep).collect::<String>() + &mark.replace([';', ':'], ",")
    };
    text::clauses(&text::chinese::spoken(text)).map(clause).collect::<Vec<_>>().join(" ")
}
