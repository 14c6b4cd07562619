//! Tokens into text: whole characters, word boundaries, and one script for Chinese.

use booth_protocol::Language;
use booth_whisper::{Piece, Token};
use icu_segmenter::WordSegmenter;

/// The least text that can be committed: a word or the mark after it, or in a language without spaces the characters
/// of a token or two.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Unit {
    /// With the space before it.
    pub text: String,
    /// How many tokens there are up to its end.
    pub end: usize,
    /// The same, without the marks that it may end in.
    pub letters_end: usize,
    pub starts_word: bool,
}

impl Unit {
    /// Whether it is more than a mark.
    pub fn is_word(&self) -> bool {
        self.text.contains(char::is_alphanumeric)
    }
}

pub(super) fn join(units: &[Unit]) -> String {
    units.iter().map(|unit| unit.text.as_str()).collect()
}

pub(super) fn letters(units: &[Unit]) -> usize {
    units.iter().map(|unit| unit.text.matches(char::is_alphanumeric).count()).sum()
}

/// How many tokens these first units have.
pub(super) fn end_of(units: &[Unit]) -> usize {
    units.last().map_or(0, |unit| unit.end)
}

/// Text for the decoder to carry on from, which steers it to one script and to punctuation.
pub(super) fn prompt(language: Language) -> &'static str {
    if language.code() == "zh" { "以下是普通话的句子。" } else { "" }
}

/// What to add to a finished sentence that would otherwise run into the next.
pub(super) fn full_stop(text: &str, language: Language) -> &'static str {
    match text.chars().next_back() {
        Some(last) if last.is_alphanumeric() && has_wide_marks(language) => "。",
        Some(last) if last.is_alphanumeric() && !language.is_spaced() => " ",
        _ => "",
    }
}

fn has_wide_marks(language: Language) -> bool {
    matches!(language.code(), "zh" | "yue" | "ja")
}

/// Groups a result into units. Bytes that make no character are left out.
pub(super) fn units<'a>(pieces: &[Piece], bytes_of: impl Fn(Token) -> &'a [u8], language: Language) -> Vec<Unit> {
    let (mut units, mut bytes) = (Vec::<Unit>::new(), Vec::new());
    for (i, piece) in pieces.iter().enumerate() {
        bytes.extend(bytes_of(piece.token));
        if str::from_utf8(&bytes).is_err_and(|error| error.error_len().is_none()) {
            continue;
        }
        let text = String::from_utf8_lossy(&bytes).replace(char::REPLACEMENT_CHARACTER, "");
        bytes.clear();
        match units.last_mut() {
            Some(word) if text.is_empty() || (language.is_spaced() && continues(&word.text, &text)) => {
                word.letters_end = if text.contains(char::is_alphanumeric) { i + 1 } else { word.letters_end };
                word.text += &text;
                word.end = i + 1;
            }
            _ => units.push(Unit { text, end: i + 1, letters_end: i + 1, starts_word: true }),
        }
    }
    if !language.is_spaced() {
        tidy_unspaced(&mut units, language);
    } else if let Some(first) = units.first_mut().filter(|first| !first.text.starts_with(' ')) {
        first.text.insert(0, ' ');
    }
    units
}

/// Whether `text` belongs to `word`. A mark after a letter does not: the decoder ends all that it has heard so far with
/// one, and the word need not wait to see whether it stays.
fn continues(word: &str, text: &str) -> bool {
    let closes = matches!(text, "." | "," | "?" | "!" | "...") && word.ends_with(char::is_lowercase);
    !text.starts_with(' ') && !closes
}

/// Converts the script and finds the words, both of which need the characters around.
fn tidy_unspaced(units: &mut [Unit], language: Language) {
    let written = join(units);
    let text = language.in_script(&written);
    let words = WordSegmenter::new_dictionary(Default::default());
    let boundaries: Vec<usize> = words.segment_str(&text).collect();
    // The conversions give one character for each.
    let mut letters = text.char_indices().peekable();
    let mut before = None;
    for unit in units {
        unit.starts_word = letters.peek().is_none_or(|(at, _)| boundaries.contains(at));
        let length = unit.text.chars().count();
        unit.text.clear();
        for (_, letter) in letters.by_ref().take(length) {
            let after_han = has_wide_marks(language) && before.is_none_or(|before: char| !before.is_ascii());
            match letter {
                ' ' if after_han => {}
                ',' | '?' | '!' if after_han => unit.text.extend(char::from_u32(u32::from(letter) + FULL_WIDTH)),
                _ => unit.text.push(letter),
            }
            before = unit.text.chars().next_back().or(before);
        }
    }
}

/// From an ASCII mark to its full-width form.
const FULL_WIDTH: u32 = 0xfee0;

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// The units of text that was written as these tokens.
    pub fn units_of(tokens: &[&[u8]], language: Language) -> Vec<Unit> {
        let piece = |token| Piece { token, frame: 0, log_probability: 0.0 };
        units(&(0..tokens.len() as Token).map(piece).collect::<Vec<_>>(), |token| tokens[token as usize], language)
    }

    fn words(tokens: &[&[u8]], language: Language) -> String {
        let spell = |unit: &Unit| format!("{}{}", if unit.starts_word { "|" } else { "" }, unit.text);
        units_of(tokens, language).iter().map(spell).collect()
    }

    #[test]
    fn chinese_comes_out_in_the_chosen_script_and_in_whole_words() {
        let tokens = ["我們", " ", "理", "发", ",", "發", "现", "問題"].map(str::as_bytes);
        assert_eq!(words(&tokens, Language::ZH).replace("||", "|"), "|我们|理发|，|发现|问题");
        assert_eq!(words(&tokens, Language::ZH_TW).replace('|', ""), "我們理髮，發現問題");
    }

    #[test]
    fn a_character_split_over_tokens_comes_whole_or_not_at_all() {
        let (head, tail) = "馆".as_bytes().split_at(2);
        assert_eq!(words(&[head, tail], Language::ZH), "|馆");
        assert_eq!(words(&[head, "好".as_bytes(), tail, head], Language::ZH), "|好");
    }

    #[test]
    fn spaced_words_carry_their_space_even_at_the_start_of_a_sentence() {
        assert_eq!(
            words(&["Un", "sett", "led", " words", ".", " 3", ".", "5"].map(str::as_bytes), Language::EN),
            "| Unsettled| words|.| 3.5"
        );
    }
}
