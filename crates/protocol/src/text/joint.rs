//! Keeps words apart where one writer takes over from another.

use super::is_unspaced;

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

    /// The next text follows on from what has passed, and has its own spacing.
    pub fn carry_on(&mut self) {
        self.new_writer = false;
    }

    /// The next text has another writer.
    pub fn restart(&mut self) {
        self.new_writer = true;
    }
}
