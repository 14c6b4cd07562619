//! The tones that change with the next syllable.

use super::{NUMERALS, Syllable};

/// `breaks` are the places where words start and end.
pub(super) fn apply(syllables: &mut [Syllable], breaks: &[usize]) {
    // From the right, so that 不 in 不一样 sees the tone that 一 has taken.
    for at in (0..syllables.len()).rev() {
        match syllables[at] {
            Syllable { written: '一', .. } => syllables[at].tone = tone_of_yi(syllables, at, breaks),
            Syllable { written: '不', sound: "bu", tone: 2 | 4 } => {
                syllables[at].tone = if syllables.get(at + 1).is_some_and(|next| next.tone == 4) { 2 } else { 4 };
            }
            _ => {}
        }
    }
    // A third tone rises before another. Words go first, which is why 小老虎 keeps its first.
    for across_words in [false, true] {
        for next in (1..syllables.len()).filter(|next| breaks.contains(next) == across_words) {
            if syllables[next - 1].tone == 3 && syllables[next].tone == 3 {
                syllables[next - 1].tone = 2;
            }
        }
    }
}

/// 一 keeps its first tone as a digit, an ordinal or the end of a word, and changes where it counts something.
fn tone_of_yi(syllables: &[Syllable], at: usize, breaks: &[usize]) -> u8 {
    let is_among = |at: Option<usize>, characters: &str| {
        at.and_then(|at| syllables.get(at)).is_some_and(|syllable| characters.contains(syllable.written))
    };
    let (before, after) = (at.checked_sub(1), Some(at + 1));
    let Some(next) = syllables.get(at + 1) else { return 1 };
    let multiplies = is_among(after, "百千万亿") && !is_among(before, "十第点");
    let is_digit = is_among(before, NUMERALS)
        || is_among(before, "第点之")
        || is_among(after, NUMERALS)
        || is_among(after, "月号")
        || (is_among(before, "月") && next.written == '日')
        || (next.written == '点' && is_among(Some(at + 2), NUMERALS));
    let ends_a_word = !breaks.contains(&at) && breaks.contains(&(at + 1)) && !is_among(before, "这那每哪另同有是了不");
    match next.tone {
        _ if !multiplies && (is_digit || ends_a_word) => 1,
        4 | 5 => 2,
        _ => 4,
    }
}
