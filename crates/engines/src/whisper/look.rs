//! What one look at a stretch of speech gave, and second looks at parts of it.

use std::ops::Range;

use booth_protocol::Language;
use booth_whisper::{Search, Token};

use super::cuts::Cut;
use super::ear::{Ear, Writing};
use super::speech::Stretch;
use super::timing::{self, Word};
use super::{hesitation, script};
use crate::Error;

/// A translation of a part by itself is believed from this mean log-probability on.
const LEAST_CONFIDENCE: f32 = -1.8;
/// A lone word in speech that the transcript skipped is believed from this mean log-probability on.
const LONE_WORD_CONFIDENCE: f32 = -0.7;

/// One look at a stretch.
pub(super) struct Look {
    pub language: Language,
    pub transcript: Writing,
    pub words: Vec<Word>,
    /// Where English is wanted of another language.
    pub translation: Option<Writing>,
    /// Whether English is wanted. Where it is what was spoken, the transcript serves.
    pub into_english: bool,
}

/// What was heard of a sentence before it was cut from its neighbours. By itself it may give less, and must not.
pub(super) struct Foreheard {
    pub language: Language,
    tokens: Vec<Token>,
    pub letters: usize,
}

impl Look {
    /// These of its words, unless there are none.
    pub fn foreheard(&self, words: Range<usize>) -> Option<Foreheard> {
        let (Writing { pieces, units, .. }, words) = (&self.transcript, self.words.get(words)?);
        let (start, end) = (words.first()?.units.start, words.last()?.units.end);
        let tokens =
            pieces[script::end_of(&units[..start])..script::end_of(&units[..end])].iter().map(|piece| piece.token);
        Some(Foreheard {
            language: self.language,
            tokens: tokens.collect(),
            letters: script::letters(&units[start..end]),
        })
    }

    /// The English for some of its words, heard by themselves, if it can be believed.
    pub fn translate_alone(
        &self,
        ear: &mut Ear,
        stretch: &Stretch,
        words: Range<usize>,
    ) -> Result<Option<String>, Error> {
        let edge = |at: usize| match (self.words[..at].last(), self.words.get(at)) {
            (None, _) => 0,
            (_, None) => stretch.frames(),
            (Some(before), Some(after)) => stretch.dip(before.last_onset.midpoint(after.onset)..after.onset).frame,
        };
        let writing = ear.translate(stretch.audio_in(edge(words.start)..edge(words.end)), self.language)?;
        Ok((writing.confidence() >= LEAST_CONFIDENCE).then(|| writing.text()))
    }

    /// Whether `cut` is right. What it takes for unheard must hold more than an "uh" or the edge of a word beside it.
    pub fn bears_out(&self, ear: &mut Ear, stretch: &Stretch, cut: &Cut) -> Result<bool, Error> {
        let Some(unheard) = cut.unheard.clone() else { return Ok(true) };
        let writing = ear.transcribe(stretch.audio_in(unheard), self.language)?;
        let beside = &self.words[cut.words.saturating_sub(1)..self.words.len().min(cut.words + 2)];
        let is_new =
            |word: &&Word| !hesitation::is_filler(word) && beside.iter().all(|other| other.bare() != word.bare());
        Ok(match timing::words(&writing.pieces, &writing.units).iter().filter(is_new).count() {
            0 => false,
            1 => writing.confidence() >= LONE_WORD_CONFIDENCE,
            _ => true,
        })
    }
}

impl Foreheard {
    /// For a sentence that goes on, whose first words were too near the edge to be kept.
    pub fn language_alone(self) -> Self {
        Self { tokens: Vec::new(), letters: 0, ..self }
    }

    /// A quarter less may be an "uh" that is left out, or a number written in digits.
    pub fn is_lost_in(&self, transcript: &Writing) -> bool {
        4 * script::letters(&transcript.units) < 3 * self.letters
    }

    pub fn search(&self, search: Search, tolerance: Option<f32>) -> Search {
        Search { draft: self.tokens.clone(), followed: self.tokens.len(), tolerance, ..search }
    }
}
