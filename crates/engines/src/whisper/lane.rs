//! One text of a sentence, transcript or translation: which of the decoder's words are committed, and when.

use booth_whisper::{Piece, Search, Token};

use super::ear::Writing;
use super::pace::Hold;
use super::script::{Unit, end_of, join, letters};

/// How many tokens are decoded past the first that is held back. They are the partial, and the next step's draft.
const LOOKAHEAD: usize = 4;
/// While the sentence is open, only the last committed tokens are read again: these many where they may still be left,
/// and these many where only their times may move. At its end all are.
const RECHECKED: usize = 8;
const RETIMED: usize = 2;
/// In frames of 20 ms: too little for a whole word.
const BARELY_BEGUN: usize = 8;

#[derive(Default)]
pub(super) struct Lane {
    /// The last result.
    tokens: Vec<Token>,
    /// Its first units, which stand for the committed text. They differ from it once the decoder has changed its mind.
    committed: Vec<Unit>,
    /// The committed text itself, and the frames that its words attended to.
    pub shown: String,
    pub attended: Vec<usize>,
    /// The last word before the cut that began this sentence. Both sides of a cut through a clause may give it.
    seam: Option<String>,
}

/// How much of a result to commit.
#[derive(Debug, Clone, Copy)]
pub(super) enum Until {
    Nothing,
    /// The words that are this far behind the end of `frames`, or that two steps agree on, and attend before `bar`.
    Settled {
        frames: usize,
        hold: Hold,
        bar: usize,
    },
    /// Every word, but not the last mark, as the speaker may go on.
    LastWord,
    End,
}

/// What a step adds to a lane.
#[derive(Debug, Clone, Default)]
pub(super) struct Progress {
    pub committed: String,
    pub unsettled: String,
    /// How many tokens `committed` has.
    pub tokens: usize,
}

impl Lane {
    /// The lane for the rest of a sentence that was cut for being long.
    pub fn after_cut(&self) -> Self {
        Self { seam: self.committed.iter().map(key).rfind(|key| !key.is_empty()), ..Self::default() }
    }

    /// Whether its last word began so near the end of these `frames` that most of its sound lies after them.
    pub fn ends_in_mid_word(&self, frames: usize) -> bool {
        self.attended.last().is_some_and(|onset| onset + BARELY_BEGUN > frames)
    }

    /// Whether `units` begin with the word that ended the part before the cut.
    pub fn echoes(&self, units: &[Unit]) -> bool {
        self.seam.is_some() && units.first().map(key) == self.seam
    }

    /// `search`, going on from the committed text. Without `hold` the sentence is over.
    pub fn search(&self, search: Search, tolerance: Option<f32>, hold: Option<Hold>) -> Search {
        let horizon = hold.map(|hold| (search.frames.saturating_sub(hold.0), LOOKAHEAD));
        let followed = end_of(&self.committed);
        let reread = if tolerance.is_some() { RECHECKED } else { RETIMED };
        let settled = (hold.is_some() && tolerance != Some(0.0)).then(|| followed.saturating_sub(reread));
        Search { draft: self.tokens.clone(), followed, tolerance, settled, horizon, ..search }
    }

    /// How many of `units` the committed text stands for.
    pub fn covers(&self, units: &[Unit]) -> usize {
        resume_at(&self.committed, units).max(usize::from(self.echoes(units)))
    }

    /// Whether `units` lack some of what is committed. Other words in its place are a correction, and no lack.
    pub fn is_lost_in(&self, units: &[Unit]) -> bool {
        let (committed, kept) = (letters(&self.committed), letters(&units[..self.covers(units)]));
        letters(units) < committed || 4 * kept < 3 * committed
    }

    /// The frames that the committed words attended to, when they were committed or in the `last` result.
    ///
    /// While a sentence is open, the attention of a whole clause may rest on the silence before it.
    pub fn attended_with(&self, Writing { pieces, units, .. }: &Writing) -> Vec<usize> {
        let shown = self.shown.to_lowercase();
        // A short word may be in the committed text for another reason.
        let is_shown = |unit: &Unit| key(unit).len() > 3 && shown.contains(&unit.text.trim().to_lowercase());
        let again = (0..units.len()).filter(|&i| is_shown(&units[i])).flat_map(|i| frames_of(pieces, units, i));
        self.attended.iter().copied().chain(again).collect()
    }

    /// Takes a search's result, and commits some of it.
    pub fn advance(&mut self, Writing { pieces, units, .. }: &Writing, until: Until) -> Progress {
        let from = self.covers(units);
        let first = end_of(&units[..from]);
        let to = match until {
            Until::Nothing => from,
            Until::End => units.len(),
            Until::LastWord => units.iter().rposition(Unit::is_word).map_or(from, |last| from.max(last + 1)),
            Until::Settled { frames, hold, bar } => {
                let allowed = pieces[first..].iter().take_while(|piece| piece.frame < bar).count();
                let settled = first + self.settled(&pieces[first..], frames, hold).min(allowed);
                // The last word may go on, whatever it attends to.
                let is_safe = |&end: &usize| units[end].starts_word && units[end - 1].end <= settled;
                (from + 1..units.len()).rev().find(is_safe).unwrap_or(from)
            }
        };
        // A result that stops short of the committed text says nothing about where that text ends.
        if from < units.len() || units.len() >= self.committed.len() {
            self.tokens = pieces.iter().map(|piece| piece.token).collect();
            self.committed = units[..to].to_vec();
        }
        let committed = join(&units[from..to]);
        self.shown += &committed;
        let words = (from..to).filter(|&i| units[i].is_word());
        self.attended.extend(words.flat_map(|i| frames_of(pieces, units, i)));
        // While the speaker goes on, the last unit is a guess.
        let sure = units.len().saturating_sub(usize::from(!matches!(until, Until::Nothing)));
        Progress { committed, unsettled: join(&units[to..sure.max(to)]), tokens: end_of(&units[..to]) - first }
    }

    /// How many of the `new` pieces, which follow the committed text, are settled: the last step wrote them too,
    /// or they are far enough behind the speaker.
    fn settled(&self, new: &[Piece], frames: usize, hold: Hold) -> usize {
        let last_tail = &self.tokens[end_of(&self.committed)..];
        let agreed = new.iter().zip(last_tail).take_while(|(piece, token)| piece.token == **token).count();
        agreed + new[agreed..].iter().take_while(|piece| piece.frame + hold.0 < frames).count()
    }
}

fn frames_of(pieces: &[Piece], units: &[Unit], unit: usize) -> impl Iterator<Item = usize> {
    pieces[end_of(&units[..unit])..units[unit].end].iter().map(|piece| piece.frame)
}

/// A unit without its case, space and punctuation.
fn key(unit: &Unit) -> String {
    unit.text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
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
