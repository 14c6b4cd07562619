//! Where to cut a stretch of speech, so that each part is one sentence and none of it goes unheard.
//!
//! Whisper often writes only one of two speakers or languages. Its words' times show that: there is speech that no word
//! came from. Cut off and decoded by itself, that speech is written too.

use std::ops::Range;

use booth_protocol::Samples;

use super::speech::Stretch;
use super::timing::{Closes, Word};

/// How much speech with no word is too much to be a long word or an "uh": between words, and after the last.
const UNHEARD_BETWEEN: Samples = Samples::from_ms(1_400);
const UNHEARD_SO_FAR: Samples = Samples::from_ms(1_000);
/// And before the first word, where a short reply may lie.
const UNHEARD_BEFORE: Samples = Samples::from_ms(700);
/// Nobody says "uh" for as long as this.
const SURELY_WORDS: Samples = Samples::from_ms(3_000);
/// Less will do where the word is followed by a silence, and either by a full stop or by the end of the stretch.
const UNHEARD_APART: Samples = Samples::from_ms(500);

const TOO_LONG: Samples = Samples::from_ms(12_000);
/// A stretch of this length is cut after a word that closes this much, if the audio there dips to this share of its power.
const RULES: [(Samples, Closes, f32); 4] = [
    (Samples::ZERO, Closes::Sentence, 1.0),
    (TOO_LONG, Closes::Clause, SILENT),
    (Samples::from_ms(13_000), Closes::Nothing, 0.003),
    (Samples::from_ms(20_000), Closes::Nothing, f32::MAX),
];
/// A dip to this share of the power around is a silence.
const SILENT: f32 = 0.05;
/// At this length it is cut even with no word to go by.
const LONGEST: Samples = Samples::from_ms(24_000);

// Lengths are in frames of 20 ms.
/// No word is shorter than this, and no part that is cut off is shorter than the next.
const SHORTEST_WORD: usize = 5;
const SHORTEST_PART: usize = 12;
/// How far from a word's estimated edge the silence beside it may lie.
const REACH: usize = 20;
/// A cut this far from the end of the audio can be made at once.
const SETTLING: usize = 50;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Cut {
    pub frame: usize,
    /// How many words lie before it.
    pub words: usize,
    /// Whether a sentence ends here. Otherwise one is too long.
    pub complete: bool,
    /// If the cut is only right should these frames hold words. They may be an "uh".
    pub unheard: Option<Range<usize>>,
}

impl Cut {
    fn at(frame: usize, words: usize) -> Self {
        Self { frame, words, complete: true, unheard: None }
    }

    fn around(stretch: &Stretch, unheard: Range<usize>, frame: usize, words: usize) -> Self {
        Self {
            unheard: (stretch.voiced_in(unheard.clone()) < SURELY_WORDS).then_some(unheard),
            ..Self::at(frame, words)
        }
    }
}

/// What is known of a stretch's transcript.
pub(super) struct Transcript<'a> {
    pub words: &'a [Word],
    /// How many of them are committed. No cut goes among those.
    pub committed: usize,
    /// Whether the decoder had nothing to add.
    pub ended: bool,
}

/// The places to cut `stretch`, which is `over` or still growing.
pub(super) fn find(stretch: &Stretch, transcript: &Transcript, over: bool) -> Vec<Cut> {
    let Transcript { words, committed, ended } = *transcript;
    let between = (committed..words.len()).filter_map(|i| before_word(stretch, words, i, over));
    let after = words.last().filter(|_| ended).and_then(|last| after_last(stretch, words.len(), last, over));
    let mut cuts: Vec<Cut> = Vec::new();
    let closes = |cut: &Cut| words[..cut.words].last().map(|word| word.closes);
    for cut in between.chain(after) {
        // A sentence that is too long is cut as late as it may be, since all that follows the cut is heard again.
        let is_in_time =
            cut.frame + SETTLING < stretch.frames() && stretch.time_of(cut.frame) - stretch.start <= TOO_LONG;
        cuts.pop_if(|last| !last.complete && is_in_time && cut.unheard.is_none() && closes(&cut) >= closes(last));
        let part = cuts.last().map_or(0, |last| last.frame)..cut.frame;
        let leaves_room = part.len() >= SHORTEST_PART && cut.frame + SHORTEST_PART < stretch.frames();
        // After one cut, the rest is no longer too long.
        if leaves_room && stretch.voiced_in(part) > Samples::ZERO && (cut.complete || cuts.is_empty()) {
            cuts.push(cut);
        }
    }
    cuts
}

/// Where to cut a stretch that has grown too long for Whisper, whatever it holds.
pub(super) fn forced(stretch: &Stretch) -> Option<Samples> {
    let last_second = stretch.frames().saturating_sub(50)..stretch.frames();
    (stretch.len() >= LONGEST).then(|| stretch.time_of(stretch.dip(last_second).frame))
}

fn before_word(stretch: &Stretch, words: &[Word], i: usize, over: bool) -> Option<Cut> {
    let (word, before) = (&words[i], words[..i].last());
    let just_before = word.onset.saturating_sub(REACH)..word.onset;
    let Some(before) = before else {
        let unheard = stretch.voiced_in(0..word.onset.saturating_sub(SHORTEST_WORD));
        let frame = stretch.dip(just_before).frame;
        return (unheard >= UNHEARD_BEFORE).then(|| Cut::around(stretch, 0..frame, frame, i));
    };
    if stretch.voiced_in(before.end..word.onset) >= UNHEARD_BETWEEN {
        let [start, end] = [just_after(before), just_before].map(|side| stretch.dip(side).frame);
        return Some(if before.closes == Closes::Sentence {
            Cut::at(start, i)
        } else {
            Cut::around(stretch, start..end, end, i)
        });
    }
    // Whisper may end the audio's last word with a stop, and make up another.
    if stretch.voiced_in(word.onset.saturating_sub(SHORTEST_WORD)..stretch.frames()) == Samples::ZERO {
        return None;
    }
    let mut dip = stretch.dip((before.last_onset + SHORTEST_WORD).min(word.onset)..word.onset);
    // With no silence between the two, the quietest moment may be a consonant of the first.
    if dip.depth > SILENT {
        dip = stretch.dip(word.onset.saturating_sub(SHORTEST_WORD)..word.onset);
    }
    // Once it is over, only what has been heard so far counts as its length, or every comma would be a cut.
    let length = if over { stretch.time_of(word.onset) - stretch.start } else { stretch.len() };
    let allows = |&(least, closes, depth): &(Samples, Closes, f32)| {
        length >= least && before.closes >= closes && dip.depth <= depth
    };
    RULES.iter().any(allows).then(|| Cut { complete: before.closes == Closes::Sentence, ..Cut::at(dip.frame, i) })
}

fn after_last(stretch: &Stretch, words: usize, last: &Word, over: bool) -> Option<Cut> {
    let unheard = stretch.voiced_in(last.end..stretch.frames());
    let dip = stretch.dip(just_after(last));
    // Whisper writes a long number only once it has heard all of it.
    let enough = if over || last.closes == Closes::Sentence { UNHEARD_SO_FAR } else { UNHEARD_BETWEEN + UNHEARD_APART };
    // A little speech straight after the word may be the word itself, drawn out.
    let stands_apart = (over || last.closes == Closes::Sentence) && unheard >= UNHEARD_APART && dip.depth <= SILENT;
    let cut = match last.closes {
        Closes::Sentence => Cut::at(dip.frame, words),
        _ => Cut::around(stretch, dip.frame..stretch.frames(), dip.frame, words),
    };
    (stands_apart || unheard >= enough).then_some(cut)
}

fn just_after(word: &Word) -> Range<usize> {
    word.last_onset + SHORTEST_WORD..word.end.max(word.last_onset + REACH) + REACH / 2
}

#[cfg(test)]
mod tests;
