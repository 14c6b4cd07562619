//! Joins a new child's text to its predecessor's, with nothing doubled and no words run together.

/// As much text as 30 s of speech can give.
const LONGEST_ECHO: usize = 2_000;

/// The seam in one of the two languages.
#[derive(Debug, Default)]
pub struct Seam {
    /// The letters shown for audio that a crash would replay.
    shown: Vec<char>,
    /// How many of them the present child has said.
    matched: usize,
    last: Option<char>,
    new_child: bool,
}

impl Seam {
    /// The part of `text` to show.
    pub fn pass(&mut self, text: &str) -> String {
        let text = self.strip_echo(text);
        let Some(last) = text.chars().last() else { return String::new() };
        let runs_together = std::mem::take(&mut self.new_child)
            && self.last.is_some_and(|c| c.is_ascii_graphic())
            && text.starts_with(|c: char| c.is_ascii_alphanumeric());
        self.last = Some(last);
        self.shown.truncate(self.matched);
        self.shown.extend(text.chars().filter(|c| c.is_alphanumeric()).take(LONGEST_ECHO - self.matched));
        self.matched = self.shown.len();
        if runs_together { format!(" {text}") } else { text.to_owned() }
    }

    /// Takes off the words that repeat what the last child had shown. A word that differs anywhere is kept whole.
    fn strip_echo<'a>(&mut self, text: &'a str) -> &'a str {
        let mut cut = 0;
        for (at, c) in text.char_indices() {
            if !c.is_alphanumeric() {
                cut = if c.is_whitespace() { at } else { at + c.len_utf8() };
            } else if self.shown.get(self.matched).is_some_and(|shown| shown.to_lowercase().eq(c.to_lowercase())) {
                self.matched += 1;
                cut = if c.is_ascii() { cut } else { at + c.len_utf8() };
            } else {
                let is_echo = text[..cut].contains(char::is_alphanumeric);
                return if is_echo { &text[cut..] } else { text };
            }
        }
        if text.contains(char::is_alphanumeric) { "" } else { text }
    }

    /// What has been shown will not be replayed.
    pub fn settle(&mut self) {
        self.shown.drain(..self.matched);
        self.matched = 0;
    }

    pub(crate) fn expect_no_echo(&mut self) {
        self.shown.truncate(self.matched);
    }

    /// A new child starts on whatever was not settled.
    pub fn restart(&mut self) {
        self.matched = 0;
        self.new_child = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn across_a_crash(before: &[&str], after: &[&str]) -> String {
        let mut seam = Seam::default();
        let shown: String = before.iter().map(|text| seam.pass(text)).collect();
        seam.restart();
        shown + &after.iter().map(|text| seam.pass(text)).collect::<String>()
    }

    #[test]
    fn replayed_words_are_not_shown_twice() {
        assert_eq!(across_a_crash(&["so we", " went"], &["So", " we went home."]), "so we went home.");
        assert_eq!(across_a_crash(&["今天，天气"], &["今天天", "气很好"]), "今天，天气很好");
    }

    #[test]
    fn other_words_are_kept_whole_and_apart() {
        assert_eq!(across_a_crash(&["we went"], &["Wednesday came"]), "we went Wednesday came");
        assert_eq!(across_a_crash(&["we went"], &["we were"]), "we went were");
        assert_eq!(across_a_crash(&["no", " no", " no"], &[]), "no no no");
    }
}
