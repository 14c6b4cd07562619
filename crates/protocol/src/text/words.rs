//! What a word is, in text of any language.

use std::ops::Range;

/// Whether `letter` is of a script that does not space its words: Chinese, Japanese, Thai, Lao, Tibetan, Burmese, Khmer.
pub fn is_unspaced(letter: char) -> bool {
    let southeast_asian = matches!(letter, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}');
    let kana_or_wide = matches!(letter, '\u{3000}'..='\u{30ff}' | '\u{ff00}'..='\u{ffef}');
    is_han(letter) || kana_or_wide || southeast_asian
}

/// Whether `letter` is a Chinese character.
pub fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Where each word of `text` lies. In a script without spaces, each character counts as one.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut letters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = letters.find(|(_, letter)| letter.is_alphanumeric())?;
        let mut end = start + first.len_utf8();
        while let Some((at, letter)) = letters.next_if(|&(_, letter)| !is_unspaced(first) && goes_on(letter)) {
            end = at + letter.len_utf8();
        }
        Some(start..end)
    })
}

/// Accents, and the signs that join letters in Indic scripts, are no letters and yet lie inside a word.
fn goes_on(letter: char) -> bool {
    let joins = matches!(letter, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{963}' | '\u{970}'..='\u{dff}');
    (letter.is_alphanumeric() || joins) && !is_unspaced(letter)
}
