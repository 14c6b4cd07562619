//! Finds the part of a sentence that its translation has left out.

use std::ops::Range;

use booth_protocol::{is_han, words};

use super::timing::{Closes, Word};

// Lengths are in frames of 20 ms.
/// A token of the translation stands for the words this near to where it attends.
const REACH: usize = 12;
/// Less than this may be a phrase that English says in a word, or not at all.
const LEAST_FRAMES: usize = 75;
const LEAST_LETTERS: usize = 20;
/// A character of Chinese or Japanese comes to about this many letters of English.
const LETTERS_PER_CHARACTER: usize = 3;
/// A translation with less than the first share of the letters expected is incomplete. From the second on it is whole,
/// wherever its attention went.
const TOO_SHORT: f32 = 0.45;
const LONG_ENOUGH: f32 = 0.9;

/// The words that `translation`, whose tokens `attended` to these frames, has nothing for.
pub(super) fn left_out(words: &[Word], translation: &str, attended: &[usize]) -> Option<Range<usize>> {
    if share(words, translation) >= LONG_ENOUGH {
        return None;
    }
    let is_covered =
        |word: &Word| attended.iter().any(|&frame| frame + REACH >= word.onset && frame <= word.last_onset + REACH);
    let mut start = 0;
    let runs = words.chunk_by(|a, b| is_covered(a) == is_covered(b)).map(|run| {
        start += run.len();
        start - run.len()..start
    });
    let longest = runs.filter(|run| !is_covered(&words[run.start])).max_by_key(|run| letters(&words[run.clone()]))?;
    let missing = &words[longest.clone()];
    let frames = missing.last()?.end.saturating_sub(missing.first()?.onset);
    let matters = (frames >= LEAST_FRAMES && letters(missing) >= LEAST_LETTERS)
        || (frames >= LEAST_FRAMES / 3 && is_too_short(words, translation));
    matters.then(|| to_clause_edges(words, longest))
}

/// Whether the translation of a `part` says more than `translation` had, in spite of where that one's attention went.
pub(super) fn adds_to(translation: &str, part: &str) -> bool {
    let (translation, part) = (translation.to_lowercase(), part.to_lowercase());
    let weighty = words(&part).map(|word| &part[word]).filter(|word| word.len() > 3);
    let (old, new): (Vec<_>, Vec<_>) = weighty.partition(|word| translation.contains(word));
    new.len() >= old.len()
}

/// Whether `translation` cannot hold all that the words say.
pub(super) fn is_too_short(words: &[Word], translation: &str) -> bool {
    letters(words) >= LEAST_LETTERS && share(words, translation) < TOO_SHORT
}

/// Takes in a word at either end, where that completes a clause.
fn to_clause_edges(words: &[Word], Range { start, end }: Range<usize>) -> Range<usize> {
    let is_edge = |at: usize| at == 0 || at == words.len() || words[at - 1].closes != Closes::Nothing;
    let start = (start.saturating_sub(1)..=start).rev().find(|&at| is_edge(at)).unwrap_or(start);
    start..(end..=words.len().min(end + 1)).find(|&at| is_edge(at)).unwrap_or(end)
}

fn share(words: &[Word], translation: &str) -> f32 {
    letters_in(translation) as f32 / letters(words).max(1) as f32
}

/// About how many letters they come to in English.
fn letters(words: &[Word]) -> usize {
    words.iter().map(|word| letters_in(&word.text)).sum()
}

fn letters_in(text: &str) -> usize {
    text.chars()
        .filter(|letter| letter.is_alphanumeric())
        .map(|letter| if is_han(letter) { LETTERS_PER_CHARACTER } else { 1 })
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::whisper::timing::tests::heard;

    #[test]
    fn a_clause_that_no_token_attended_to_is_left_out_unless_the_translation_is_long_enough() {
        let tokens = ["今天", "天气", "很好", "，", "我们", "一起", "去", "图书馆", "学习", "。"];
        let words = heard(&tokens.into_iter().zip((0..).step_by(25)).collect::<Vec<_>>());
        let second = words.iter().position(|word| word.text == "我们").unwrap();
        assert_eq!(left_out(&words, "The weather is fine today.", &[25, 50, 0]), Some(second..words.len()));
        assert_eq!(left_out(&words, "We study at the library.", &[100, 200, 125, 150, 175]), Some(0..second));
        assert_eq!(left_out(&words, "The weather is fine today, and we study at the library together.", &[25]), None);
        assert!(adds_to("Fine today.", " We study there.") && !adds_to("Fine today.", " It is fine today."));
        assert!(is_too_short(&words, "Fine today.") && !is_too_short(&words[..1], ""));
    }
}
