//! Makes a model's output readable: its spaces, its capitals and its full stop.

use crate::words::{is_spaced_letter, is_unspaced};

/// Leaves spaces only between spaced words, and no mark of the last sentence before the first word.
pub(crate) fn tidy(raw: &str) -> String {
    let raw = raw.replace(char::REPLACEMENT_CHARACTER, "");
    let mut text = String::new();
    for word in raw.trim_start_matches(|c: char| !c.is_alphanumeric() && !"$¥€£\"“《「".contains(c)).split_whitespace()
    {
        let closes = word.starts_with([',', '.', '?', '!', ';', ':']);
        if !(text.is_empty() || closes || text.ends_with(is_unspaced) || word.starts_with(is_unspaced)) {
            text.push(' ');
        }
        text += word;
    }
    text
}

/// Turns ALL CAPITALS into a sentence. A letter alone is being spelt out, unless it is the article.
pub(crate) fn sentence_case(text: &str) -> String {
    let chinese = text.contains(is_unspaced);
    let mut cased = String::new();
    for piece in text.split_inclusive(|c: char| !c.is_ascii_alphabetic()) {
        let letters = piece.bytes().take_while(u8::is_ascii_alphabetic).count();
        let spelt = letters == 1 && !cased.ends_with('\'') && (chinese || !piece.starts_with('A'));
        let kept = usize::from(letters > 0 && (spelt || cased.is_empty()));
        cased += &piece[..kept];
        cased += &piece[kept..].to_ascii_lowercase();
    }
    cased
}

/// Gives these terms the capitals that they have in the glossary.
pub(crate) fn respell(mut text: String, terms: &[&str]) -> String {
    let lower = text.to_ascii_lowercase();
    for term in terms.iter().filter(|term| term.contains(|c: char| c.is_ascii_uppercase())) {
        for (start, _) in lower.match_indices(&term.to_ascii_lowercase()) {
            let end = start + term.len();
            if !lower[..start].ends_with(is_spaced_letter) && !lower[end..].starts_with(is_spaced_letter) {
                text.replace_range(start..end, term);
            }
        }
    }
    text
}

/// Ends a sentence that would otherwise run into the next.
pub(crate) fn with_full_stop(mut text: String) -> String {
    if text.ends_with(char::is_alphanumeric) {
        text.push(if text.contains(is_unspaced) { '。' } else { '.' });
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_spaced_words_keep_their_spaces() {
        assert_eq!(tidy("。 我 们 用 deep learning ， 好 吗 ？"), "我们用deep learning，好吗？");
        assert_eq!(tidy(" Well , yes ."), "Well, yes.");
        assert_eq!(tidy("안녕 하세요"), "안녕 하세요");
    }

    #[test]
    fn capitals_become_a_sentence_with_the_terms_as_the_user_spells_them() {
        let text = sentence_case("TODAY I'M SURE IT'S A PLAN B FOR OPENAI SAID AI");
        assert_eq!(respell(text, &["OpenAI", "AI", "today"]), "Today I'm sure it's a plan B for OpenAI said AI");
        assert_eq!(sentence_case("这个MODEL用A P I"), "这个model用A P I");
    }
}
