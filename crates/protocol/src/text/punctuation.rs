//! Where sentences end, for engines that do not say.

const ABBREVIATIONS: &[&str] = &["mr", "mrs", "ms", "dr", "prof", "st", "vs", "e.g", "i.e", "u.s", "u.k", "a.m", "p.m"];
const STOPS: &[char] = &['.', '!', '?', '。', '！', '？'];
const CLOSERS: &[char] = &['"', '\'', ')', '”', '’', '」', '』', '）', '》'];

/// The first sentence end in `text` after byte `from`, past any closing quotes.
///
/// A full stop after a digit at the very end is not one yet, as the rest of "3.5" may follow.
pub fn sentence_end(text: &str, from: usize) -> Option<usize> {
    text.match_indices(STOPS).find_map(|(at, stop)| {
        let before = &text[..at];
        let after = text[at..].trim_start_matches(STOPS).trim_start_matches(CLOSERS);
        let inside_word = stop.is_ascii() && after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == ',');
        let maybe_decimal = after.is_empty() && before.ends_with(|c: char| c.is_ascii_digit());
        let no_stop = stop == "." && (maybe_decimal || is_abbreviation(before));
        let end = text.len() - after.len();
        (end > from && !inside_word && !no_stop).then_some(end)
    })
}

/// Whether `text` ends in a digit and a full stop, and `next` shows that this was no decimal point.
pub fn ended_in_number(text: &str, next: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    text.strip_suffix('.').is_some_and(|before| before.ends_with(is_digit)) && !next.starts_with(is_digit)
}

fn is_abbreviation(before: &str) -> bool {
    let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_initial = word.len() == 1 && word != "I" && word.bytes().all(|byte| byte.is_ascii_uppercase());
    is_initial || ABBREVIATIONS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether `text` only describes a sound, as "[Music]" does in subtitles. It is shown, and not spoken.
pub fn is_aside(text: &str) -> bool {
    let inside = text
        .trim()
        .trim_end_matches(['.', '。'])
        .strip_prefix(['[', '【'])
        .and_then(|rest| rest.strip_suffix([']', '】']));
    inside.is_some_and(|inside| !inside.contains([']', '】']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_ends_at_its_stop_and_closing_quote() {
        for (text, first) in [
            ("Good morning. How", Some("Good morning.")),
            ("他说：“你好。”然后", Some("他说：“你好。”")),
            ("Really?! Yes", Some("Really?!")),
            ("It was in 2021. Then", Some("It was in 2021.")),
            ("Dr. Li and J. Smith of the U.S. team", None),
            ("up 3.5% at example.org", None),
            ("up 3.", None),
        ] {
            assert_eq!(sentence_end(text, 0).map(|end| &text[..end]), first);
        }
    }
}
