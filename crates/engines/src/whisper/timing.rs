//! When each word of a transcript was said, from the frames that its tokens attend to.

use std::ops::Range;

use booth_protocol::{Samples, sentence_end};
use booth_whisper::Piece;

use super::ear::Writing;
use super::script::Unit;
use super::speech::Stretch;

// Lengths are in frames of 20 ms.
/// How long a word lasts after its last token begins, unless a mark or the next word says otherwise.
const USUAL_TAIL: usize = 20;
const LONGEST_TAIL: usize = 50;
/// A digit is short to write, and long to say.
const PER_DIGIT: usize = 15;
/// A sentence's first token that is further than this from its second was not heard where it attends.
const ASTRAY: usize = 45;

/// A word of a transcript, with the marks after it. In a script without spaces, a word as the dictionary has it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Word {
    pub text: String,
    pub units: Range<usize>,
    /// Where its first token begins, and its last.
    pub onset: usize,
    pub last_onset: usize,
    /// About where it ends. It is never after the next word begins.
    pub end: usize,
    pub closes: Closes,
}

impl Word {
    /// Without its case, space and marks.
    pub fn bare(&self) -> String {
        self.text.trim_matches(|letter: char| !letter.is_alphanumeric()).to_lowercase()
    }
}

/// What the marks after a word close.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Closes {
    Nothing,
    Clause,
    Sentence,
}

pub(super) fn words(pieces: &[Piece], units: &[Unit]) -> Vec<Word> {
    let frames = in_order(&pieces.iter().map(|piece| piece.frame).collect::<Vec<_>>());
    let (mut words, mut first_token) = (Vec::<Word>::new(), 0);
    for (i, unit) in units.iter().enumerate() {
        let (onset, last_onset) = (frames[first_token], frames[unit.letters_end - 1]);
        first_token = unit.end;
        match words.last_mut() {
            Some(word) if !unit.is_word() || !unit.starts_word => {
                word.text += &unit.text;
                word.units.end = i + 1;
                if unit.is_word() {
                    (word.last_onset, word.end) = (last_onset, last_onset + USUAL_TAIL);
                } else {
                    word.end = word.end.max(onset.min(word.last_onset + LONGEST_TAIL));
                }
            }
            _ => {
                let (text, end) = (unit.text.clone(), last_onset + USUAL_TAIL);
                words.push(Word { text, units: i..i + 1, onset, last_onset, end, closes: Closes::Nothing });
            }
        }
    }
    for i in 0..words.len() {
        words[i].closes = closes(&words[i].text);
        let digits = words[i].text.matches(|letter: char| letter.is_ascii_digit()).count();
        words[i].end = words[i].end.max(words[i].onset + USUAL_TAIL + PER_DIGIT * digits);
        let opens_sentence = i == 0 || words[i - 1].closes == Closes::Sentence;
        if opens_sentence {
            let next = words.get(i + 1).filter(|_| words[i].closes == Closes::Nothing).map(|next| next.onset);
            bring_home(&mut words[i], next);
        }
        let onset = words[i].onset;
        if let Some(before) = words[..i].last_mut() {
            before.end = before.end.min(onset);
        }
    }
    words
}

/// How many units of `transcript` were spoken. Whisper may go on with a list, or a phrase, after the speaker has stopped:
/// such words attend to silence, or to what other words have used up.
pub(super) fn spoken(transcript: &Writing, stretch: &Stretch) -> usize {
    let words = words(&transcript.pieces, &transcript.units);
    let is_spoken = |&i: &usize| {
        let Word { onset, last_onset, .. } = words[i];
        let moves_on = i == 0 || last_onset > words[i - 1].last_onset;
        moves_on && stretch.voiced_in(onset.saturating_sub(USUAL_TAIL)..last_onset + USUAL_TAIL) > Samples::ZERO
    };
    // One word astray is no sign of that.
    match (0..words.len()).rfind(is_spoken) {
        Some(last) if last + 2 < words.len() => words[last].units.end,
        _ => transcript.units.len(),
    }
}

/// The token that opens a sentence attends to where the last one ended, even when Whisper skips what lies between.
fn bring_home(word: &mut Word, next_onset: Option<usize>) {
    let second = if word.last_onset > word.onset { Some(word.last_onset) } else { next_onset };
    if let Some(second) = second.filter(|&second| second > word.onset + ASTRAY) {
        word.onset = second - USUAL_TAIL;
        word.last_onset = word.last_onset.max(word.onset);
        word.end = word.end.max(second);
    }
}

fn closes(word: &str) -> Closes {
    let word = word.trim();
    let trails_off = word.ends_with("...") || word.ends_with('…');
    // The space settles that a stop after a digit is no decimal point.
    if !trails_off && sentence_end(&format!("{word} "), 0).is_some() {
        Closes::Sentence
    } else if trails_off || word.ends_with([',', ';', ':', '，', '；', '：']) {
        Closes::Clause
    } else {
        Closes::Nothing
    }
}

/// Attention strays now and then. This keeps the most frames that are in order, and puts the others beside them.
fn in_order(frames: &[usize]) -> Vec<usize> {
    /// The tokens of one character attend to about the same frame, in either order.
    const JITTER: usize = 3;
    // For each frame: how long the best chain that ends in it is, and the link before.
    let mut chains: Vec<(usize, Option<usize>)> = Vec::new();
    for &frame in frames {
        let fitting = (0..chains.len()).rev().filter(|&i| frames[i] <= frame + JITTER);
        let before = fitting.max_by_key(|&i| chains[i].0);
        chains.push((before.map_or(1, |i| chains[i].0 + 1), before));
    }
    let last = (0..chains.len()).rev().max_by_key(|&i| chains[i].0);
    let kept: Vec<usize> = std::iter::successors(last, |&i| chains[i].1).collect();
    let mut reached = kept.last().map_or(0, |&first| frames[first]);
    let place = |(i, &frame): (usize, &usize)| {
        reached = if kept.contains(&i) { reached.max(frame) } else { reached };
        reached
    };
    frames.iter().enumerate().map(place).collect()
}

#[cfg(test)]
pub(super) mod tests {
    use booth_protocol::Language;

    use super::*;
    use crate::whisper::script::tests::units_of;

    /// The words of tokens that attend to these frames.
    pub fn heard(tokens: &[(&str, usize)]) -> Vec<Word> {
        let Writing { pieces, units, .. } = writing(tokens);
        words(&pieces, &units)
    }

    fn writing(tokens: &[(&str, usize)]) -> Writing {
        let language = if tokens.iter().all(|(text, _)| text.is_ascii()) { Language::EN } else { Language::ZH };
        let units = units_of(&tokens.iter().map(|(text, _)| text.as_bytes()).collect::<Vec<_>>(), language);
        let pieces: Vec<_> = tokens.iter().map(|&(_, frame)| Piece { token: 0, frame, log_probability: 0.0 }).collect();
        Writing { pieces, units, ended: true }
    }

    #[test]
    fn a_list_that_goes_on_past_the_speech_was_not_spoken() {
        let stretch = crate::whisper::speech::tests::stretch(&[60, 60]);
        let list = [(" 1", 0), (" 2", 20), (" 3", 40), (" 4", 20), (" 5", 100)];
        assert_eq!([5, 4].map(|length| spoken(&writing(&list[..length]), &stretch)), [3, 4]);
    }

    fn spans(tokens: &[(&str, usize)]) -> Vec<String> {
        heard(tokens).iter().map(|word| format!("{} {}-{}", word.text.trim(), word.onset, word.end)).collect()
    }

    #[test]
    fn a_word_has_its_marks_and_lasts_until_the_next_or_its_mark() {
        assert_eq!(spans(&[("我", 0), ("们", 8), ("学", 20), ("习", 30), ("。", 60)]), ["我们 0-20", "学习。 20-60"]);
    }

    #[test]
    fn a_token_that_strays_is_kept_in_order() {
        let tokens = [(" 20", 250), ("th", 10), (" century", 20), (" work", 200), (" has", 60), (" shown", 70)];
        assert_eq!(spans(&tokens), ["20th 10-20", "century 20-20", "work 20-40", "has 60-70", "shown 70-90"]);
    }
}
