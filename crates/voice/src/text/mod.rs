//! Text as it is written, turned into text as it is said.

pub(crate) mod chinese;
pub(crate) mod english;
mod numerals;
mod rules;
#[cfg(test)]
mod tests;

use std::iter;
use std::time::Duration;

/// What ends a sentence, and what ends a clause, in both widths.
const FULL_STOPS: &[char] = &['.', '!', '?', '。', '！', '？', '…'];
const COMMAS: &[char] = &[',', ';', ':', '，', '；', '：', '、', '—'];
const CLOSERS: &[char] = &['"', '\'', '”', '’', ')', '）', '」', '』', '》', ' '];

/// Without control characters, and with single spaces.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// The silence that suits the end of `text`. A phrase that stops in mid-sentence runs straight on into the next.
pub(crate) fn pause_after(text: &str) -> Duration {
    Duration::from_millis(match text.trim_end_matches(CLOSERS) {
        text if text.ends_with(FULL_STOPS) => 280,
        text if text.ends_with(COMMAS) => 120,
        _ => 0,
    })
}

/// The clauses of a spoken form, each with its closing mark, which the last may lack.
pub(crate) fn clauses(spoken: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_mark = |c: char| FULL_STOPS.contains(&c) || COMMAS.contains(&c);
    let mut rest = spoken;
    let next = move || {
        // The dots of U.S.A and example.org end nothing.
        let ends = |&(at, mark): &(usize, &str)| {
            mark != "." || !rest[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric())
        };
        let (at, mark) = rest.match_indices(is_mark).find(ends).unwrap_or((rest.len(), ""));
        let clause = (!rest.is_empty()).then_some((rest[..at].trim(), mark));
        rest = &rest[at + mark.len()..];
        clause
    };
    iter::from_fn(next).filter(|(words, _)| words.contains(char::is_alphanumeric))
}

/// `text` in pieces of at most `max_chars`, cut after a sentence if possible, else after a clause, else after a word.
pub(crate) fn pieces(text: &str, max_chars: usize) -> impl Iterator<Item = &str> {
    let mut rest = text;
    let next = move || {
        let end = rest.char_indices().nth(max_chars).map_or(rest.len(), |(limit, _)| {
            let after = |marks: &[char]| rest[..limit].rmatch_indices(marks).next().map(|(at, mark)| at + mark.len());
            [FULL_STOPS, COMMAS, &[' ']].into_iter().find_map(after).unwrap_or(limit)
        });
        let piece;
        (piece, rest) = rest.split_at(end);
        (!piece.is_empty()).then_some(piece.trim())
    };
    iter::from_fn(next).filter(|piece| piece.contains(char::is_alphabetic))
}

/// Gives each letter, digit and mark the one form that the rules know. A wide mark is never part of a number.
fn plain(text: &str) -> String {
    let mut plain = String::new();
    for c in text.chars() {
        match c {
            '，' | '、' | '—' => plain += ", ",
            '。' | '…' => plain += ". ",
            '！'..='～' => plain.extend(char::from_u32(u32::from(c) - 0xFEE0)),
            '‐' | '‑' | '–' | '−' => plain.push('-'),
            '〜' => plain.push('~'),
            '’' => plain.push('\''),
            '￥' => plain.push('¥'),
            '℃' => plain += "°C",
            '℉' => plain += "°F",
            '½' => plain += " 1/2",
            '¼' => plain += " 1/4",
            '¾' => plain += " 3/4",
            '₀'..='₉' => plain.extend(char::from_digit(u32::from(c) - u32::from('₀'), 10)),
            '①'..='⑨' => plain += &format!(" {}, ", u32::from(c) - u32::from('①') + 1),
            '\u{AD}' | '\u{200B}'..='\u{200D}' | '\u{300}'..='\u{36F}' | '\u{FEFF}' => {}
            _ => plain.push(c),
        }
    }
    plain
}

/// Drops what the rules have left that is not said: quotes, brackets, emoji.
fn sayable(text: &str) -> String {
    let text = one_line(&text.replace(|c: char| !c.is_alphanumeric() && !",.;:!?'-".contains(c), " "));
    text.replace(" ,", ",").replace(" .", ".")
}
