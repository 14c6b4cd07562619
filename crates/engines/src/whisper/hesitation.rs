//! Tells a pause for thought from the end of a sentence, by the words before it.

use booth_protocol::Samples;

use super::timing::{Closes, Word};

/// After this pause the words so far are written out, and it ends a sentence that looks finished.
pub(super) const PAUSE: Samples = Samples::from_ms(600);
/// How long a sentence waits that has no full stop, and one that cannot be finished.
const UNSURE: Samples = Samples::from_ms(1_300);
const UNFINISHED: Samples = Samples::from_ms(2_500);

/// Words that lead on to others. Whisper puts a full stop even after these.
#[rustfmt::skip]
const LEADING_ON: &[&str] = &[
    "a", "an", "the", "and", "or", "but", "because", "if", "of", "to", "for", "with", "from", "my", "our", "your",
    "their", "we", "they",
    "和", "跟", "与", "但是", "可是", "然而", "因为", "所以", "如果", "而且", "然后", "就是", "这个", "那个", "把",
];
/// These do so only where Whisper has put no stop.
const MAY_LEAD_ON: &[&str] =
    &["is", "are", "was", "were", "have", "will", "in", "on", "at", "that", "this", "so", "是", "在", "要"];
/// Whisper leaves the stop off a few words, and off much Chinese, but seldom off a finished sentence of this many.
const MANY_WORDS: usize = 5;
const FILLERS: &[&str] = &["uh", "um", "er", "eh", "ah", "hmm", "mm", "euh", "äh", "ähm", "呃", "嗯", "啊", "额"];

pub(super) fn is_filler(word: &Word) -> bool {
    FILLERS.contains(&word.bare().as_str())
}

/// How long a pause after these words ends their sentence.
pub(super) fn patience(words: &[Word]) -> Samples {
    let Some(last) = words.last() else { return PAUSE };
    let asks = last.text.ends_with(['?', '？']);
    match last.closes {
        _ if words.len() > 1 && is_filler(last) => UNFINISHED,
        _ if LEADING_ON.contains(&last.bare().as_str()) && !asks => UNFINISHED,
        Closes::Clause => UNFINISHED,
        Closes::Nothing if MAY_LEAD_ON.contains(&last.bare().as_str()) => UNFINISHED,
        Closes::Nothing if words.len() >= MANY_WORDS && last.text.starts_with(' ') => UNFINISHED,
        Closes::Nothing => UNSURE,
        Closes::Sentence => PAUSE,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::whisper::timing::tests::heard;

    #[test]
    fn a_sentence_waits_the_longer_the_less_finished_it_looks() {
        for (tokens, expected) in [
            (&[" Thank", " you", "."][..], PAUSE),
            (&[" What", " for", "?"], PAUSE),
            (&[" two"], UNSURE),
            (&["换", "一首", "歌"], UNSURE),
            (&[" We", " are"], UNFINISHED),
            (&[" I", " went", " to", "."], UNFINISHED),
            (&[" So", ",", " um", "."], UNFINISHED),
            (&["然而"], UNFINISHED),
        ] {
            assert_eq!(
                patience(&heard(&tokens.iter().map(|&token| (token, 0)).collect::<Vec<_>>())),
                expected,
                "{tokens:?}"
            );
        }
    }
}
