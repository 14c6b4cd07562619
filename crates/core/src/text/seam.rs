//! Joins a new child's text to its predecessor's, with nothing doubled and no words run together.

use std::collections::VecDeque;

use booth_protocol::{Joint, Samples, words};

use super::echo::Echo;

/// More text than the longest sentence has.
const LONGEST_ECHO_BYTES: usize = 8_000;
/// A sentence that ends this long before the audio of what was shown is shorter than the one that was open.
const SOONER: Samples = Samples::from_ms(1_500);

/// The seam in one of the two languages.
///
/// A new child hears again what was not settled, and may word it otherwise. So its text is held back until it has come
/// as far as what was shown, and only the rest is passed on.
#[derive(Debug, Default)]
pub(crate) struct Seam {
    /// The text of the audio that a crash would replay: the end of finished sentences, and the open one.
    finished: Pieces,
    open: Pieces,
    echo: Option<Echo>,
    joint: Joint,
}

/// Texts, each with the time that the audio had reached.
type Pieces = VecDeque<(Samples, String)>;

impl Seam {
    /// The part of `text` to show. It answers the audio up to `at`.
    pub fn pass(&mut self, text: &str, at: Samples) -> String {
        let Some(echo) = &mut self.echo else { return self.show(text, at) };
        echo.said += text;
        if echo.is_over() { self.release(at, None) } else { String::new() }
    }

    /// Stops waiting for the new child to catch up, and gives what it has added. Its sentence may have `ended`.
    pub fn release(&mut self, at: Samples, ended: Option<Samples>) -> String {
        let Some(echo) = self.echo.take() else { return String::new() };
        let (new, unsaid) = echo.difference();
        if ended.is_some_and(|end| end + SOONER < echo.reached) && words(new).next().is_none() {
            self.echo = Some(Echo::new(String::new(), unsaid.to_owned(), echo.reached));
            return String::new();
        }
        // After a word in common, its own spacing holds.
        if new.len() < echo.said.len() {
            self.joint.carry_on();
        }
        self.show(new, at)
    }

    fn show(&mut self, text: &str, at: Samples) -> String {
        let text = self.joint.pass(text);
        let kept: usize = self.finished.iter().chain(&self.open).map(|(_, text)| text.len()).sum();
        if !text.is_empty() && kept + text.len() <= LONGEST_ECHO_BYTES {
            self.open.push_back((at, text.clone()));
        }
        text
    }

    /// What has been shown is a finished sentence, but for its `rest`.
    pub fn end_sentence(&mut self, rest: &str) {
        self.finished.append(&mut self.open);
        if let Some((at, text)) = self.finished.back_mut().filter(|(_, text)| !rest.is_empty() && text.ends_with(rest))
        {
            self.open.push_back((*at, text.split_off(text.len() - rest.len())));
        }
    }

    /// The audio up to `at` will not be replayed.
    pub fn settle(&mut self, at: Samples) {
        self.finished.retain(|(reached, _)| *reached > at);
        self.open.retain(|(reached, _)| *reached > at);
    }

    /// Nothing will be replayed, so words that come again are being said again.
    pub fn expect_no_echo(&mut self) {
        self.settle(Samples::END);
        self.echo = None;
    }

    /// A new child starts on whatever was not settled.
    pub fn restart(&mut self) {
        let [finished, open] =
            [&self.finished, &self.open].map(|pieces| pieces.iter().map(|(_, text)| &**text).collect());
        let shown = self.open.back().or(self.finished.back()).map(|&(reached, _)| Echo::new(finished, open, reached));
        self.echo = shown.or(self.echo.take().map(|echo| Echo { said: String::new(), ..echo }));
        self.joint.restart();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `#` ends a sentence, and `%` one that ends well before the crash.
    fn across_a_crash(before: &[&str], after: &[&str]) -> String {
        let (mut seam, at, mut shown) = (Seam::default(), Samples::from_ms(5_000), String::new());
        for &text in before {
            match text {
                "#" => seam.end_sentence(""),
                _ => shown += &seam.pass(text, at),
            }
        }
        seam.restart();
        shown.extend(after.iter().map(|&text| match text {
            "#" => seam.release(at, Some(at)),
            "%" => seam.release(at, Some(Samples::ZERO)),
            _ => seam.pass(text, at),
        }));
        shown
    }

    #[test]
    fn the_end_of_a_finished_sentence_may_come_again_and_costs_the_next_one_nothing() {
        let before = ["The weather is good.", "#"];
        for after in [&[" is good", ". We", " left."][..], &["It is good weather. We left."], &["We left."]] {
            assert_eq!(across_a_crash(&before, after), "The weather is good. We left.");
        }
        assert_eq!(across_a_crash(&before, &["The", " shop is shut."]), "The weather is good. The shop is shut.");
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
        let after = ["We left.", "%", " Then it was", " dark.", "#"];
        assert_eq!(across_a_crash(&["We left, then it was"], &after), "We left, then it was dark.");
        let reordered = ["To the shop I went.", "#", " He went to the park.", "#"];
        assert!(across_a_crash(&["I went to the shop"], &reordered).ends_with(" He went to the park."));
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
