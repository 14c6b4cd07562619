//! What a new child says of the audio that it hears again, set against what its predecessor had shown.

use std::ops::Range;

use booth_protocol::{Samples, sentence_end, words};

/// A new child may take this many more words to say the same thing.
const SLACK_WORDS: usize = 6;
/// A word in common outweighs this many that differ.
const MATCH: i32 = 3;

#[derive(Debug)]
pub(super) struct Echo {
    /// The end of the sentences before the open one. It may or may not come again, so only a close likeness counts.
    pub finished: String,
    /// What was shown of the open sentence. It is sure to come again, perhaps in other words.
    pub open: String,
    /// How far the audio had come.
    pub reached: Samples,
    pub said: String,
}

/// A word in lower case, and where it ends in its text.
type Key = (String, usize);

fn keys(text: &str, most: usize) -> Vec<Key> {
    words(text).take(most).map(|Range { start, end }| (text[start..end].to_lowercase(), end)).collect()
}

fn without_leading_marks(text: &str) -> &str {
    text.trim_start_matches(|letter: char| !letter.is_alphanumeric() && !letter.is_whitespace())
}

impl Echo {
    pub fn new(finished: String, open: String, reached: Samples) -> Self {
        Self { finished, open, reached, said: String::new() }
    }

    /// Whether the new child has come as far as its predecessor.
    pub fn is_over(&self) -> bool {
        let (new, unsaid) = self.difference();
        let [new_words, unsaid_words] = [new, unsaid].map(|text| words(text).count());
        match unsaid_words {
            _ if self.past_finished().is_none() => false,
            // A mark that was shown may yet be said again.
            0 => !new.trim().is_empty() || self.open.ends_with(char::is_alphanumeric),
            _ => new_words > unsaid_words + SLACK_WORDS,
        }
    }

    /// What the new child has said after the last word in common, and what was shown after it.
    pub fn difference(&self) -> (&str, &str) {
        let said = self.past_finished().unwrap_or(&self.said);
        let (open_end, said_end) = agreement(&self.open, said);
        let has_its_mark = said_end > 0 && !self.open.trim_end().ends_with(char::is_alphanumeric);
        (
            if has_its_mark { without_leading_marks(&said[said_end..]) } else { &said[said_end..] },
            &self.open[open_end..],
        )
    }

    /// What was said after any repeat of the finished text, unless it may still be in the middle of one.
    fn past_finished(&self) -> Option<&str> {
        let old = keys(&self.finished, usize::MAX);
        let new = keys(&self.said, old.len() + 1);
        let agree = |old: &[Key], new: &[Key]| old.iter().zip(new).all(|(old, new)| old.0 == new.0);
        let exact = match (0..old.len()).map(|start| &old[start..]).find(|ending| agree(ending, &new)) {
            Some(ending) => Some(new.get(ending.len() - 1)?.1),
            None => None,
        };
        let is_reworded = |&end: &usize| {
            let sentence = keys(&self.said[..end], usize::MAX);
            4 * sentence.iter().filter(|word| old.iter().any(|old| old.0 == word.0)).count()
                >= 3 * sentence.len().max(1)
        };
        let end = exact.or_else(|| sentence_end(&self.said, 0).filter(is_reworded));
        Some(end.map_or(&self.said, |end| without_leading_marks(&self.said[end..])))
    }
}

/// Where in each text the best alignment of their beginnings ends: after their last word in common.
fn agreement(shown: &str, said: &str) -> (usize, usize) {
    let shown = keys(shown, usize::MAX);
    let said = keys(said, 2 * shown.len() + SLACK_WORDS);
    let mut scores: Vec<i32> = (0..).map(|skipped: i32| -skipped).take(said.len() + 1).collect();
    let (mut best, mut ends) = (0, (0, 0));
    for (old, old_end) in &shown {
        let mut diagonal = scores[0];
        scores[0] -= 1;
        for (j, (new, new_end)) in said.iter().enumerate() {
            let paired = diagonal + if old == new { MATCH } else { -1 };
            if old == new && paired > best {
                (best, ends) = (paired, (*old_end, *new_end));
            }
            let score = paired.max(scores[j].max(scores[j + 1]) - 1);
            diagonal = std::mem::replace(&mut scores[j + 1], score);
        }
    }
    ends
}
