//! The model, and how audio is put to it.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::Path;

use booth_protocol::Language;
use booth_whisper::{Encoding, FRAME_LEN, Found, Memory, Model, Padding, Piece, Search, Task};

use super::listener::plain_language;
use super::script::{self, Unit};
use crate::Error;
use crate::vad::peak;

// Lengths are in frames of 20 ms.
/// Whisper was trained on 30 s. With less than this in all, or less silence after the speech, it tends to loop.
const LEAST_FRAMES: usize = 500;
const OPEN_PADDING: usize = 50;
const FINAL_PADDING: usize = 100;
/// Of that silence, only this much is encoded with the speech, while it goes on and when it is over.
const OPEN_EDGE: usize = 12;
const FINAL_EDGE: usize = 20;
/// How much old audio is encoded again with the new, as it had heard too little of what followed.
const REVISED: usize = 25;
/// How much is for the final transcript, and when its end has been cut off, as it had heard someone else follow.
const REVISED_AT_END: usize = 120;
/// Anything shorter would be mostly padding, and a quick exchange has many such sentences.
const SHORT: usize = 150;

pub(super) struct Ear {
    pub model: Model,
    /// The encoding of padding, which saves every sentence from making its own.
    silence: Encoding,
}

/// How some audio is to be encoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Care {
    /// More will follow.
    Open,
    /// This is its end.
    Final,
    /// The same, and at first sight it is encoded with all its padding, unless it is short. A translation gains by that.
    Exact,
}

/// The encoding of some audio, which may have grown or been cut since.
#[derive(Default)]
pub(super) struct Encoded {
    pub encoding: Encoding,
    /// The frames of audio in it.
    pub frames: usize,
}

/// What the decoder wrote.
#[derive(Debug, Clone, Default)]
pub(super) struct Writing {
    pub pieces: Vec<Piece>,
    pub units: Vec<Unit>,
    /// Whether it had nothing to add, and was not stopped at the horizon.
    pub ended: bool,
}

impl Ear {
    pub fn load(model_dir: &Path, lib_dir: &Path, threads: NonZeroUsize) -> Result<Self, Error> {
        let mut model = Model::load(model_dir, lib_dir, threads)?;
        // The features put silence 80 dB under the loudest sound, so there has to be one about as loud as speech.
        let beep: Vec<f32> = (0..5 * FRAME_LEN).map(|i| 0.25 * (i as f32 * 0.2).sin()).collect();
        let (mut silence, features) = (Encoding::default(), model.features(&beep, LEAST_FRAMES));
        model.encode(&mut silence, &features, 0, None)?;
        Ok(Self { model, silence })
    }

    /// Encodes what has changed in `audio`.
    pub fn encode(&mut self, encoded: &mut Encoded, audio: &[f32], care: Care) -> Result<(), Error> {
        let gain = 0.5 / peak(audio).max(1e-4);
        let audio: Vec<f32> = audio.iter().map(|sample| sample * gain).collect();
        let (before, frames) = (encoded.frames, audio.len() / FRAME_LEN);
        encoded.frames = frames;
        if before == 0 && care == Care::Exact && frames >= SHORT {
            let features = self.model.features(&audio, LEAST_FRAMES.max(frames + FINAL_PADDING));
            return Ok(self.model.encode(&mut encoded.encoding, &features, 0, None)?);
        }
        let over = care != Care::Open;
        let end = frames + if over { FINAL_EDGE } else { OPEN_EDGE };
        let kept = before.min(frames).saturating_sub(if over || frames < before { REVISED_AT_END } else { REVISED });
        let padding = Padding { encoding: &self.silence, from: end.min(LEAST_FRAMES - OPEN_PADDING) };
        Ok(self.model.encode(&mut encoded.encoding, &self.model.features(&audio, end), kept, Some(padding))?)
    }

    /// A search of all of `encoded`, from nothing. It takes `prompt` as the text that came before.
    pub fn search(&self, encoded: &Encoded, language: Language, task: Task, prompt: &str) -> Result<Search, Error> {
        let vocabulary = self.model.vocabulary();
        let header = vocabulary.header(language.code(), task, &vocabulary.encode(prompt))?;
        Ok(Search::new(header, vocabulary.allowed(task), encoded.frames))
    }

    /// Runs the searches in one batch, with the `memory` of their last run. Each comes with the language that it writes.
    pub fn write(
        &mut self,
        encoded: &Encoded,
        searches: Vec<(Search, Language)>,
        memory: &mut Memory,
    ) -> Result<Vec<Writing>, Error> {
        let (searches, languages): (Vec<_>, Vec<_>) = searches.into_iter().unzip();
        let results = self.model.search(&encoded.encoding, &searches, memory)?;
        let vocabulary = self.model.vocabulary();
        let writing = |(Found { pieces, ended }, language): (Found, _)| Writing {
            units: script::units(&pieces, |token| vocabulary.bytes(token), language),
            pieces,
            ended,
        };
        Ok(results.into_iter().zip(languages).map(writing).collect())
    }

    /// The English for some audio, heard by itself.
    pub fn translate(&mut self, audio: &[f32], language: Language) -> Result<Writing, Error> {
        let mut encoded = Encoded::default();
        self.encode(&mut encoded, audio, Care::Exact)?;
        self.write_one(&encoded, self.search(&encoded, language, Task::Translate, "")?, Language::EN)
    }

    /// The words of some audio, heard by itself: in `expected`, unless it is plainly in another language.
    pub fn transcribe(&mut self, audio: &[f32], expected: Language) -> Result<Writing, Error> {
        let mut encoded = Encoded::default();
        self.encode(&mut encoded, audio, Care::Exact)?;
        let language = plain_language(&self.model.listen(&encoded.encoding)?).unwrap_or(expected);
        self.write_one(&encoded, self.search(&encoded, language, Task::Transcribe, script::prompt(language))?, language)
    }

    pub fn write_one(&mut self, encoded: &Encoded, search: Search, language: Language) -> Result<Writing, Error> {
        Ok(self.write(encoded, vec![(search, language)], &mut Memory::default())?.pop().unwrap_or_default())
    }
}

impl Writing {
    pub fn text(&self) -> String {
        script::join(&self.units)
    }

    /// Keeps this many units.
    pub fn truncate(&mut self, units: usize) {
        if units < self.units.len() {
            self.units.truncate(units);
            self.pieces.truncate(script::end_of(&self.units));
        }
    }

    /// The mean log-probability. Each token counts once, as the decoder grows sure of whatever it repeats.
    pub fn confidence(&self) -> f32 {
        let mut seen = HashSet::new();
        let new = self.pieces.iter().filter(|piece| seen.insert(piece.token));
        let total: f32 = new.map(|piece| piece.log_probability).sum();
        total / seen.len().max(1) as f32
    }
}
