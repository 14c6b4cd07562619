//! One text of a sentence, transcript or translation: which of the decoder's words are committed, and when.

use std::sync::Arc;

use booth_whisper::{Piece, Search, Token};

use super::pace::Hold;
use super::script::Unit;

/// How many tokens are decoded past the first that is held back. They are the partial, and the next step's draft.
const LOOKAHEAD: usize = 4;

#[derive(Default)]
pub(super) struct Lane {
    /// The last result.
    tokens: Vec<Token>,
    /// Its first units, which stand for the committed text. They differ from it once the decoder has changed its mind.
    committed: Vec<Unit>,
    /// The last word before the cut that began this sentence. Both sides of a cut through a word may hear it.
    seam: Option<String>,
}

/// What a step adds to a lane.
#[derive(Debug, Clone, Default)]
pub(super) struct Progress {
    pub committed: String,
    pub unsettled: String,
    /// The whole result, from the start of the sentence.
    pub whole: String,
    /// How many tokens `committed` has.
    pub tokens: usize,
}

impl Progress {
    pub fn end_with(&mut self, mark: &str) {
        self.committed += mark;
        self.whole += mark;
    }
}

impl Lane {
    /// The lane for the rest of a sentence that was cut for being long.
    pub fn after_cut(&self) -> Self {
        Self { seam: self.committed.iter().map(key).rfind(|key| !key.is_empty()), ..Self::default() }
    }

    /// The search that goes on from the committed text. Without `hold` the sentence is over.
    pub fn search(
        &self,
        header: Vec<Token>,
        allowed: Arc<[bool]>,
        tolerance: Option<f32>,
        frames: usize,
        hold: Option<Hold>,
    ) -> Search {
        let horizon = hold.map(|hold| (frames.saturating_sub(hold.0), LOOKAHEAD));
        Search {
            header,
            allowed,
            draft: self.tokens.clone(),
            followed: end_of(&self.committed),
            tolerance,
            frames,
            horizon,
        }
    }

    /// Takes a search's result over `frames` of audio, and commits the words that are settled.
    pub fn advance(&mut self, pieces: &[Piece], units: &[Unit], frames: usize, hold: Option<Hold>) -> Progress {
        let echo = usize::from(self.seam.is_some() && units.first().map(key) == self.seam);
        let from = resume_at(&self.committed, units).max(echo);
        let first = end_of(&units[..from]);
        let to = hold.map_or(units.len(), |hold| {
            let settled = first + self.settled(&pieces[first..], frames, hold);
            // The last word may go on, whatever it attends to.
            let is_safe = |&end: &usize| units[end].starts_word && units[end - 1].end <= settled;
            (from + 1..units.len()).rev().find(is_safe).unwrap_or(from)
        });
        let join = |units: &[Unit]| units.iter().map(|unit| unit.text.as_str()).collect::<String>();
        // A result that stops short of the committed text says nothing about where that text ends. One that stops far
        // short has given up, and is no correction either.
        let gave_up = 4 * units.len() < 3 * self.committed.len() && from == units.len();
        if from < units.len() || units.len() >= self.committed.len() {
            self.tokens = pieces.iter().map(|piece| piece.token).collect();
            self.committed = units[..to].to_vec();
        }
        Progress {
            committed: join(&units[from..to]),
            unsettled: join(&units[to..units.len().saturating_sub(1).max(to)]),
            whole: join(if gave_up { &self.committed } else { &units[echo..] }),
            tokens: end_of(&units[..to]) - first,
        }
    }

    /// How many of the `new` pieces, which follow the committed text, are settled: the last step wrote them too,
    /// or they are far enough behind the speaker.
    fn settled(&self, new: &[Piece], frames: usize, hold: Hold) -> usize {
        let last_tail = &self.tokens[end_of(&self.committed)..];
        let agreed = new.iter().zip(last_tail).take_while(|(piece, token)| piece.token == **token).count();
        agreed + new[agreed..].iter().take_while(|piece| piece.frame + hold.0 < frames).count()
    }
}

/// A unit without its case, space and punctuation.
fn key(unit: &Unit) -> String {
    unit.text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

/// How many tokens these first units have.
fn end_of(units: &[Unit]) -> usize {
    units.last().map_or(0, |unit| unit.end)
}

/// How many of `units` the committed text already stands for: the prefix that aligns best with it.
///
/// A word in common outweighs two edits: under plain edit distance a short prefix wins too easily, and words double.
/// A mark in common says little.
fn resume_at(committed: &[Unit], units: &[Unit]) -> usize {
    let keys: Vec<String> = units.iter().map(key).collect();
    let mut costs: Vec<i32> = (0..).take(units.len() + 1).collect();
    for old in committed.iter().map(key) {
        let mut diagonal = costs[0];
        costs[0] += 1;
        for (j, new) in keys.iter().enumerate() {
            let reward = if old.is_empty() { 0 } else { -2 };
            let best = (diagonal + if old == *new { reward } else { 1 }).min(costs[j].min(costs[j + 1]) + 1);
            diagonal = std::mem::replace(&mut costs[j + 1], best);
        }
    }
    // Where the last words differ, a spaced text gives the new ones too, as an interpreter corrects a slip. A misheard
    // character is nearly always a homophone, which is no better for being said twice.
    let corrects = units.first().is_some_and(|unit| unit.text.starts_with(' '));
    (0..=units.len()).min_by_key(|&j| (costs[j], if corrects { j } else { j.abs_diff(committed.len()) })).unwrap_or(0)
}

#[cfg(test)]
mod tests;
