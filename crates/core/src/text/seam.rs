//! Joins a new child's text to its predecessor's, with nothing doubled and no words run together.

use std::collections::VecDeque;
use std::ops::Range;

use super::words::{is_unspaced, words};
use crate::Samples;

/// More text than the longest sentence has.
const LONGEST_ECHO_BYTES: usize = 8_000;
/// A new child may take this many more words to say the same thing.
const SLACK_WORDS: usize = 6;
/// Fewer words than this that it has not said by the end of its sentence were a difference of wording.
const LEAST_LEFTOVER_WORDS: usize = 3;
/// A word in common outweighs this many that differ.
const MATCH: i32 = 3;

/// Puts a space between two texts whose writers knew nothing of each other.
#[derive(Debug, Default)]
pub struct Joint {
    last: Option<char>,
    new_writer: bool,
}

impl Joint {
    /// `text`, as it follows what has passed.
    pub fn pass(&mut self, text: &str) -> String {
        let Some(last) = text.chars().next_back() else { return String::new() };
        let runs_together = std::mem::take(&mut self.new_writer)
            && self.last.is_some_and(|c| !c.is_whitespace() && !is_unspaced(c))
            && text.starts_with(|c: char| c.is_alphanumeric() && !is_unspaced(c));
        self.last = Some(last);
        if runs_together { format!(" {text}") } else { text.to_owned() }
    }

    /// The next text has another writer.
    pub fn restart(&mut self) {
        self.new_writer = true;
    }
}

/// The seam in one of the two languages.
///
/// A new child hears again what was not settled, and may word it otherwise. So its text is held back until it has come
/// as far as what was shown, and only the rest is passed on.
#[derive(Debug, Default)]
pub(crate) struct Seam {
    /// The text of the audio that a crash would replay, each piece with the time that the audio had reached.
    shown: VecDeque<(Samples, String)>,
    echo: Option<Echo>,
    joint: Joint,
}

#[derive(Debug)]
struct Echo {
    expected: String,
    said: String,
}

/// Where two texts last agree.
#[derive(Clone, Copy, Default)]
struct Agreement {
    /// The end of their last word in common, in bytes.
    expected: usize,
    said: usize,
}

impl Seam {
    /// The part of `text` to show. It answers the audio up to `at`.
    pub fn pass(&mut self, text: &str, at: Samples) -> String {
        let Some(echo) = &mut self.echo else { return self.show(text, at) };
        echo.said += text;
        if echo.is_over() { self.release(at) } else { String::new() }
    }

    /// Stops waiting for the new child to catch up, as its sentence is over, and gives what it has added.
    pub fn release(&mut self, at: Samples) -> String {
        let Some(echo) = self.echo.take() else { return String::new() };
        let agreement = echo.agreement();
        let (mut new, unsaid) = (&echo.said[agreement.said..], &echo.expected[agreement.expected..]);
        if !echo.expected.trim_end().ends_with(char::is_alphanumeric) {
            new = new.trim_start_matches(|c: char| !c.is_alphanumeric() && !c.is_whitespace());
        }
        // It has ended a sentence sooner than its predecessor did, so the rest is still to come.
        if agreement.said > 0 && words(new).next().is_none() && words(unsaid).count() >= LEAST_LEFTOVER_WORDS {
            self.echo = Some(Echo { expected: unsaid.to_owned(), said: String::new() });
            return String::new();
        }
        // After a word in common, its own spacing holds.
        self.joint.new_writer &= agreement.said == 0;
        self.show(new, at)
    }

    fn show(&mut self, text: &str, at: Samples) -> String {
        let text = self.joint.pass(text);
        let room = LONGEST_ECHO_BYTES.saturating_sub(self.shown.iter().map(|(_, text)| text.len()).sum());
        if (1..=room).contains(&text.len()) {
            self.shown.push_back((at, text.clone()));
        }
        text
    }

    /// The audio up to `at` will not be replayed.
    pub fn settle(&mut self, at: Samples) {
        self.shown.retain(|(reached, _)| *reached > at);
    }

    /// Nothing will be replayed, so words that come again are being said again.
    pub fn expect_no_echo(&mut self) {
        self.shown.clear();
        self.echo = None;
    }

    /// A new child starts on whatever was not settled.
    pub fn restart(&mut self) {
        let expected: String = self.shown.iter().map(|(_, text)| text.as_str()).collect();
        let has_words = words(&expected).next().is_some();
        self.echo = has_words.then_some(Echo { expected, said: String::new() });
        self.joint.restart();
    }
}

impl Echo {
    fn is_over(&self) -> bool {
        let agreement = self.agreement();
        let (new, unsaid) = (&self.said[agreement.said..], &self.expected[agreement.expected..]);
        let [new_words, unsaid_words] = [new, unsaid].map(|text| words(text).count());
        match unsaid_words {
            // A mark that was shown may yet be said again.
            0 => unsaid.trim().is_empty() || !new.trim().is_empty(),
            _ => new_words > unsaid_words + SLACK_WORDS,
        }
    }

    /// The end of the best alignment of the two texts' beginnings.
    fn agreement(&self) -> Agreement {
        let keys = |text: &str, most: usize| -> Vec<(String, usize)> {
            words(text).take(most).map(|Range { start, end }| (text[start..end].to_lowercase(), end)).collect()
        };
        let expected = keys(&self.expected, usize::MAX);
        let said = keys(&self.said, 2 * expected.len() + SLACK_WORDS);
        let mut scores: Vec<i32> = (0..).map(|skipped: i32| -skipped).take(said.len() + 1).collect();
        let mut best = (0, Agreement::default());
        for (old, old_end) in &expected {
            let mut diagonal = scores[0];
            scores[0] -= 1;
            for (j, (new, new_end)) in said.iter().enumerate() {
                let paired = diagonal + if old == new { MATCH } else { -1 };
                if old == new && paired > best.0 {
                    best = (paired, Agreement { expected: *old_end, said: *new_end });
                }
                let score = paired.max(scores[j].max(scores[j + 1]) - 1);
                diagonal = std::mem::replace(&mut scores[j + 1], score);
            }
        }
        best.1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `#` ends the new child's sentence.
    fn across_a_crash(before: &[&str], after: &[&str]) -> String {
        let (mut seam, at) = (Seam::default(), Samples(1));
        let mut shown: String = before.iter().map(|text| seam.pass(text, at)).collect();
        seam.restart();
        shown.extend(after.iter().map(|&text| if text == "#" { seam.release(at) } else { seam.pass(text, at) }));
        shown
    }

    #[test]
    fn replayed_words_are_not_shown_twice() {
        assert_eq!(across_a_crash(&["so we", " went"], &["So", " we went home."]), "so we went home.");
        assert_eq!(across_a_crash(&["今天，天气"], &["今天天", "气很好"]), "今天，天气很好");
        assert_eq!(across_a_crash(&["Yes,"], &["Yes", ",", " please"]), "Yes, please");
        assert_eq!(across_a_crash(&["the rail"], &["the rail", "way"]), "the railway");
    }

    #[test]
    fn nor_are_they_when_the_new_child_words_them_otherwise() {
        let after = ["Today", " we are going", " to the library", " together."];
        assert_eq!(across_a_crash(&["We go to the library"], &after), "We go to the library together.");
        assert_eq!(across_a_crash(&["他也没有权利推翻"], &["它也没有权力", "推翻税法"]), "他也没有权利推翻税法");
    }

    #[test]
    fn nor_when_it_ends_the_sentence_sooner() {
        let after = ["We left.", "#", " Then it was", " dark.", "#"];
        assert_eq!(across_a_crash(&["We left, then it was"], &after), "We left, then it was dark.");
    }

    #[test]
    fn other_words_are_kept_whole_and_apart() {
        assert_eq!(across_a_crash(&["we went"], &["Wednesday came", "#"]), "we went Wednesday came");
        assert_eq!(across_a_crash(&["we went"], &["we were", "#"]), "we went were");
        assert_eq!(across_a_crash(&["no", " no", " no"], &["#"]), "no no no");
        assert_eq!(across_a_crash(&["a"], &["b c d e f g h i"]), "a b c d e f g h i");
    }

    #[test]
    fn so_they_are_in_every_script_that_spaces_its_words() {
        for (before, after) in
            [("привет", "пример"), ("καλημέρα", "καλά"), ("안녕", "안경"), ("नमस्ते", "नमस्कार"), ("été", "étang")]
        {
            assert_eq!(across_a_crash(&[before], &[after, "#"]), format!("{before} {after}"));
        }
        assert_eq!(across_a_crash(&["你好"], &["再见", "#"]), "你好再见");
    }
}
