//! The work on one sentence: its encoding, its transcript and its translation.

use std::collections::HashSet;

use booth_core::Language;
use booth_whisper::{Encoding, FRAME_LEN, Model, Piece, Search, Task};

use super::lane::{Lane, Progress};
use super::listener::Reading;
use super::pace::Pace;
use super::script;
use crate::Error;
use crate::engine::{Event, Step, Text};
use crate::sentences::Sentence;
use crate::vad::peak;

// Lengths are in frames of 20 ms.
/// Whisper was trained on 30 s. With less than this in all, or less silence after the speech, it tends to loop.
const LEAST_FRAMES: usize = 500;
const OPEN_PADDING: usize = 50;
const FINAL_PADDING: usize = 100;
/// How much old audio is encoded again with the new, as it had heard too little of what followed.
const REVISED: usize = 75;
/// A committed token of the translation is left once another's logit is higher by this much: 20 times as likely.
const TOLERANCE: f32 = 3.0;

/// The encoding of padding, which saves every sentence from making its own.
pub(super) fn encode_silence(model: &mut Model) -> Result<Encoding, Error> {
    // The features put silence 80 dB under the loudest sound, so there has to be one about as loud as speech.
    let beep: Vec<f32> = (0..5 * FRAME_LEN).map(|i| 0.25 * (i as f32 * 0.2).sin()).collect();
    let mut encoding = Encoding::default();
    model.encode(&mut encoding, &model.features(&beep, LEAST_FRAMES), 0..LEAST_FRAMES)?;
    Ok(encoding)
}

#[derive(Default)]
pub(super) struct Draft {
    encoding: Encoding,
    /// The frames of audio in `encoding`.
    frames: usize,
    language: Option<Language>,
    transcript: Lane,
    translation: Lane,
    /// The best transcript so far, which may differ from what was committed.
    best: String,
}

impl Draft {
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The language that it is being written in. `None` until it has given text that can be believed.
    pub fn language(&self) -> Option<Language> {
        self.language
    }

    /// Makes way for the next sentence, and gives this one's final transcript if it had any text.
    pub fn finish(&mut self, sentence: &Sentence) -> Option<String> {
        let done = std::mem::take(self);
        if !sentence.complete {
            (self.transcript, self.translation) = (done.transcript.after_cut(), done.translation.after_cut());
        }
        Some(done.best).filter(|text| !text.is_empty())
    }

    /// Encodes what is new in the sentence. One that is `over` at first sight is encoded whole, which is exact.
    pub fn encode(
        &mut self,
        model: &mut Model,
        silence: &Encoding,
        sentence: &Sentence,
        over: bool,
    ) -> Result<(), Error> {
        let gain = 0.5 / peak(&sentence.audio).max(1e-4);
        let audio: Vec<f32> = sentence.audio.iter().map(|sample| sample * gain).collect();
        let frames = audio.len() / FRAME_LEN;
        let padding = if over { FINAL_PADDING } else { OPEN_PADDING };
        let features = model.features(&audio, LEAST_FRAMES.max(frames + padding));
        if self.frames == 0 && !over {
            self.encoding = silence.clone();
        }
        let stale = self.frames.saturating_sub(REVISED)..frames + OPEN_PADDING;
        self.frames = frames;
        Ok(model.encode(&mut self.encoding, &features, stale)?)
    }

    /// Decodes what was encoded, and commits what is settled at `pace`, or with `None` everything.
    pub fn write(
        &mut self,
        model: &mut Model,
        sentence: &Sentence,
        Reading { language, min_confidence }: Reading,
        into_english: bool,
        pace: Option<Pace>,
        step: &mut Step,
    ) -> Result<(), Error> {
        let changed = self.language.is_some_and(|before| before != language);
        let vocabulary = model.vocabulary();
        let search = |lane: &Lane, task, prompt: &str, tolerance, hold| -> Result<Search, Error> {
            let header = vocabulary.header(language.code(), task, &vocabulary.encode(prompt))?;
            let tolerance = if changed { Some(0.0) } else { tolerance };
            Ok(lane.search(header, vocabulary.allowed(task), tolerance, self.frames, hold))
        };
        let holds = [pace.map(|pace| pace.transcript), pace.map(|pace| pace.translation)];
        // The final transcript owes nothing to what was committed. The translation leaves it when it proves wrong.
        let free = pace.is_none().then_some(0.0);
        let mut searches = vec![search(&self.transcript, Task::Transcribe, script::prompt(language), free, holds[0])?];
        if into_english && language != Language::EN {
            searches.push(search(&self.translation, Task::Translate, "", Some(TOLERANCE), holds[1])?);
        }
        let results = model.search(&self.encoding, &searches)?;
        if self.language.is_none() && confidence(&results[0]) < min_confidence {
            return Ok(());
        }
        self.language = Some(language);

        let (vocabulary, frames) = (model.vocabulary(), self.frames);
        let mut advance = |lane: &mut Lane, i: usize, language| {
            let units = script::units(&results[i], |token| vocabulary.bytes(token), language);
            let mut progress = lane.advance(&results[i], &units, frames, holds[i]);
            if pace.is_none() && sentence.complete {
                progress.end_with(script::full_stop(&progress.whole, language));
            }
            step.tokens += progress.tokens;
            progress
        };
        let src = advance(&mut self.transcript, 0, language);
        let tgt = match results.len() {
            1 if into_english => src.clone(),
            1 => Progress::default(),
            _ => advance(&mut self.translation, 1, Language::EN),
        };
        if !src.whole.trim().is_empty() {
            self.best = src.whole.trim().to_owned();
        }
        step.events.push(Event::Commit(Text { src: src.committed, tgt: tgt.committed }));
        if pace.is_some() {
            step.events.push(Event::Partial(Text { src: src.unsettled, tgt: tgt.unsettled }));
        }
        Ok(())
    }
}

/// The mean log-probability of a result. Each token counts once, as the decoder grows sure of whatever it repeats.
fn confidence(pieces: &[Piece]) -> f32 {
    let mut seen = HashSet::new();
    let total: f32 = pieces.iter().filter(|piece| seen.insert(piece.token)).map(|piece| piece.log_probability).sum();
    total / seen.len().max(1) as f32
}
