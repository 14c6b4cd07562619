//! Keeps loops, chatter, echoes and the wrong language from the audience.

use crate::Request;
use crate::echo::is_echo;
use crate::prompt::JOINER;
use crate::script::{is_wrong_language, weight};

/// A phrase of up to this many characters that comes this often in a row, to fill this many, is a loop.
const LONGEST_LOOP: usize = 80;
const LOOP_TURNS: usize = 3;
const LOOP_CHARS: usize = 12;
const COLONS: [char; 2] = [':', '：'];
const QUOTES: [(char, char); 3] = [('"', '"'), ('“', '”'), ('「', '」')];
/// A model that introduces its translation does it with one of these, or with the name of the language.
const LABELS: [&str; 7] = ["translat", "翻译", "翻譯", "译文", "譯文", "中文", "英文"];
const LONGEST_LABEL: usize = 60;

/// The translation in what a model wrote, if there is one.
pub(crate) fn judge(written: &str, request: &Request) -> Option<String> {
    let target = request.direction.target;
    let (line, _) = answer(written, request);
    let line = &line[..loop_start(line, &request.source).unwrap_or(line.len())];
    let line = line.replace([JOINER, char::REPLACEMENT_CHARACTER], "").replace(char::is_control, " ");
    let text = target.in_script(&line.split_whitespace().collect::<Vec<_>>().join(" "));
    let terms: usize = request.terms.iter().map(|(_, translation)| weight(translation)).sum();
    let rambles = weight(&text) > 3 * weight(&request.source) + terms + weight(&request.committed) + 20;
    let is_text = text.contains(char::is_alphanumeric);
    if !is_text || rambles || is_wrong_language(&text, request) || is_echo(written, &text, request) {
        tracing::debug!("refused a translation of {} bytes", written.len());
        return None;
    }
    Some(text)
}

/// Whether whatever the model goes on to write would be cut off.
pub(crate) fn is_enough(written: &str, request: &Request) -> bool {
    let (line, ended) = answer(written, request);
    ended || loop_start(line, &request.source).is_some()
}

/// The line that holds the translation, without what introduces it, and whether it has ended.
fn answer<'a>(written: &'a str, request: &Request) -> (&'a str, bool) {
    let mut text = written.trim_start();
    if text.starts_with("<think>") {
        text = text.split_once("</think>").unwrap_or_default().1.trim_start();
    }
    if let Some((label, rest)) = text.split_once(COLONS)
        && is_label(label, rest, request)
    {
        text = rest.trim_start_matches('*').trim_start();
    }
    let (line, ended) = text.split_once('\n').map_or((text, false), |(line, _)| (line, true));
    let line = line.trim_end();
    let quoted = |text: &'a str| QUOTES.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    let speaker_quotes = QUOTES.iter().any(|&(open, _)| request.source.contains(open));
    let inner = quoted(line).filter(|inner| !speaker_quotes && !QUOTES.iter().any(|&(open, _)| inner.contains(open)));
    (inner.unwrap_or(line), ended)
}

fn is_label(label: &str, rest: &str, request: &Request) -> bool {
    if label.contains('\n') || label.chars().count() > LONGEST_LABEL || request.source.contains(COLONS) {
        return false;
    }
    let names_it = |text: &str| {
        let (text, name) = (text.to_lowercase(), request.direction.target.name().to_lowercase());
        text.contains(&name) || LABELS.iter().any(|word| text.contains(word))
    };
    // A speaker may talk of translation too.
    let has_own_line = rest.trim_start_matches([' ', '*']).starts_with('\n') && !rest.trim().is_empty();
    names_it(label) && (!names_it(&request.source) || has_own_line)
}

/// Where the second turn of a loop begins. What the speaker repeats, the translation may repeat some more.
fn loop_start(text: &str, source: &str) -> Option<usize> {
    let found = find_loop(text, LOOP_CHARS)?;
    let allowed = find_loop(source, LOOP_TURNS).is_some() && weight(text) <= 3 * weight(source);
    // A turn may begin inside a word, which is then kept whole.
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let rest = &text[found..];
    let rest = if text[..found].ends_with(is_letter) && rest.contains(' ') {
        rest.trim_start_matches(is_letter)
    } else {
        rest
    };
    (!allowed).then_some(text.len() - rest.len())
}

fn find_loop(text: &str, least_chars: usize) -> Option<usize> {
    let (places, chars): (Vec<usize>, Vec<char>) = text.char_indices().unzip();
    let with_period = |period: usize| {
        let mut run = 0;
        (period..chars.len()).find_map(|i| {
            run = if chars[i] == chars[i - period] { run + 1 } else { 0 };
            let is_long = run + period >= (LOOP_TURNS * period).max(least_chars);
            // The zeros of a large number are no loop.
            let is_number = || run < LONGEST_LOOP && !chars[i - period..i].iter().any(|c| c.is_alphabetic());
            (is_long && !is_number()).then(|| places[i + 1 - run])
        })
    };
    (1..=LONGEST_LOOP).filter_map(with_period).min()
}

#[cfg(test)]
mod tests;
