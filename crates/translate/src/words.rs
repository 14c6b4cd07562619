//! Where a translation may be cut, and how two versions of one line up.

use std::collections::HashSet;

use booth_protocol::Language;
use icu_segmenter::WordSegmenter;

/// The end of each word in `text`, with the punctuation that follows it. A space belongs to the next word.
pub(crate) fn ends(text: &str, language: Language) -> Vec<usize> {
    let starts: Vec<usize> = if language.is_spaced() {
        text.match_indices(' ').map(|(at, _)| at).collect()
    } else {
        let opens_word =
            |&at: &usize| text[at..].starts_with(|c: char| c.is_alphanumeric() || " “‘（《「『".contains(c));
        let follows_word = |&at: &usize| !text[..at].ends_with([' ', '-', '“', '‘', '（', '《', '「', '『']);
        let words = WordSegmenter::new_dictionary(Default::default());
        words.segment_str(text).filter(opens_word).filter(follows_word).collect()
    };
    starts.into_iter().chain([text.len()]).filter(|&end| end > 0).collect()
}

/// What texts are compared by, each with its end: a word in lower case, or a character where words have no spaces.
fn keys(text: &str, language: Language) -> Vec<(String, usize)> {
    let mut keys: Vec<(String, usize)> = Vec::new();
    let mut in_word = false;
    for (at, c) in text.char_indices() {
        let joins = language.is_spaced() || c.is_ascii();
        if c.is_alphanumeric() && !(in_word && joins) {
            keys.push(Default::default());
        }
        in_word = joins && (c.is_alphanumeric() || (in_word && c != ' '));
        if let Some((key, end)) = keys.last_mut().filter(|_| c != ' ') {
            key.extend(c.to_lowercase().filter(|c| c.is_alphanumeric()));
            *end = at + c.len_utf8();
        }
    }
    keys
}

/// The words in lower case and without punctuation, where each Chinese character is one.
pub(crate) fn plain(text: &str) -> Vec<String> {
    let script = if text.contains(booth_protocol::is_unspaced) { Language::ZH } else { Language::EN };
    keys(text, script).into_iter().map(|(key, _)| key).collect()
}

/// The length of the start of `new` that `old` already stands for, though it may be worded otherwise.
pub(crate) fn covered(old: &str, new: &str, language: Language) -> usize {
    let splits_word = |rest: &str| language.is_spaced() && rest.starts_with(char::is_alphanumeric);
    if old.is_empty() || new.strip_prefix(old).is_some_and(|rest| !splits_word(rest)) {
        return old.len();
    }
    let ends = ends(new, language);
    let (old, new) = (keys(old, language), keys(new, language));
    // Edit distance to each start of `new`. A key in common outweighs two edits, or the shortest would win too easily.
    let mut costs: Vec<i32> = (0..).take(new.len() + 1).collect();
    for (old_key, _) in &old {
        let mut diagonal = costs[0];
        costs[0] += 1;
        for (j, (new_key, _)) in new.iter().enumerate() {
            let best = (diagonal + if old_key == new_key { -2 } else { 1 }).min(costs[j].min(costs[j + 1]) + 1);
            diagonal = std::mem::replace(&mut costs[j + 1], best);
        }
    }
    // Of equals the shortest, as saying a thing twice is better than leaving it out.
    let count = (0..costs.len()).min_by_key(|&j| costs[j]).unwrap_or(0);
    let end = new[..count].last().map_or(0, |&(_, end)| end);
    ends.into_iter().rfind(|&word_end| word_end <= end).unwrap_or(0)
}

/// The clauses that `text` adds to `shown`. One that is only reworded leaves the length as it was, and does not count.
pub(crate) fn missing_clauses<'a>(text: &'a str, shown: &str, language: Language) -> Vec<&'a str> {
    let shown = keys(shown, language);
    let surplus = keys(text, language).len().saturating_sub(shown.len());
    let shown: HashSet<String> = shown.into_iter().map(|(key, _)| key).collect();
    let is_missing = |clause: &&str| {
        let keys = keys(clause, language);
        let missing = keys.iter().filter(|(key, _)| !shown.contains(key)).count();
        surplus >= 2 && 2 * surplus >= missing && 2 * missing > keys.len()
    };
    text.split(['，', '；', '。', ';']).flat_map(|part| part.split(", ")).map(str::trim).filter(is_missing).collect()
}
