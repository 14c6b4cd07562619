//! Turns a glossary into hotwords that sherpa-onnx can take without harm.

use std::collections::BTreeSet;

use booth_protocol::Language;
use booth_protocol::glossary::{Glossary, Term};

use crate::vocabulary::{Vocabulary, WORD_START};
use crate::words::is_unspaced;

/// How sherpa-onnx is to cut a hotword into tokens. Some models write each Chinese character as a word of its own.
pub(crate) fn modeling_unit(vocabulary: &Vocabulary) -> &'static str {
    if vocabulary.has("们") { "cjkchar+bpe" } else { "bpe" }
}

/// The table by which it cuts words: the makers' scores, or else ones that favour the longest tokens.
pub(crate) fn piece_table(vocabulary: &Vocabulary, scores: Option<Vec<(String, f32)>>) -> String {
    let by_length = |token: &str| (token.to_owned(), token.chars().count().pow(2) as f32);
    let scores = scores.unwrap_or_else(|| vocabulary.tokens().map(by_length).collect());
    let usable = scores.iter().filter(|(piece, _)| vocabulary.has(piece) && !piece.trim().is_empty());
    usable.map(|(piece, score)| format!("{piece}\t{score}\n")).collect()
}

/// Each side of each term that the model can spell, one to a line.
pub(crate) fn hotwords(glossary: &Glossary, vocabulary: &Vocabulary) -> String {
    let sides = glossary.terms().iter().flat_map(Term::sides);
    let phrases: BTreeSet<String> = sides.filter_map(|side| spell(side, vocabulary)).collect();
    Vec::from_iter(phrases).join("\n")
}

/// All of a term or none, as the rest of one would boost the wrong words. Only letters pass, so nothing can be read
/// as sherpa-onnx's own syntax, in which `/` parts phrases and a stray `:` or `#` ends the process.
fn spell(term: &str, vocabulary: &Vocabulary) -> Option<String> {
    let term = if term.contains(is_unspaced) { Language::ZH.in_script(term) } else { term.to_owned() };
    let term = if vocabulary.is_upper_case() { term.to_uppercase() } else { term };
    let mut spaced = String::new();
    for c in term.chars() {
        match c {
            '-' | '·' => spaced.push(' '),
            '’' => spaced.push('\''),
            _ if is_unspaced(c) => spaced.extend([' ', c, ' ']),
            _ => spaced.push(c),
        }
    }
    let words: Vec<&str> = spaced.split_whitespace().collect();
    (!words.is_empty() && words.iter().all(|word| can_spell(word, vocabulary))).then(|| words.join(" "))
}

fn can_spell(word: &str, vocabulary: &Vocabulary) -> bool {
    let known = |c: char| vocabulary.has(c.encode_utf8(&mut [0; 4]));
    if word.starts_with(is_unspaced) {
        let listed = if modeling_unit(vocabulary) == "bpe" { vocabulary.has_word(word) } else { vocabulary.has(word) };
        listed && word.starts_with(char::is_alphabetic)
    } else {
        word.starts_with(char::is_alphabetic)
            && known(WORD_START)
            && word.chars().all(|c| (c.is_alphabetic() || c == '\'') && known(c))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prepared(tokens: &str, terms: &[(&str, &str)]) -> String {
        let terms: Vec<Term> = terms.iter().map(|(term, translation)| Term::new(term, translation)).collect();
        hotwords(&terms.try_into().unwrap(), &Vocabulary::new(tokens.split(' ')))
    }

    #[test]
    fn both_sides_are_spelt_as_the_model_writes() {
        let terms = [("We-be", "我們"), ("我们", "")];
        assert_eq!(prepared("▁ ▁我 ▁们 ▁the W b e", &terms), "We be\n我 们");
        assert_eq!(prepared("▁ 我 们 W B E", &terms), "WE BE\n我 们");
        assert_eq!(prepared("我 们", &terms), "我 们");
    }

    #[test]
    fn a_term_with_a_sign_or_an_unknown_character_is_left_out_whole() {
        let terms = [("C#", ":)"), ("a/b", "#"), ("我们旗", "-"), ("C :9", "@a"), ("我们，", "C4"), ("a\0b", "")];
        assert_eq!(prepared("▁ 我 们 A B C # : ) / @ ，", &terms), "A B");
    }
}
