//! What a streaming model's tokens say about it.

use std::collections::HashSet;

use booth_protocol::Language;

/// Marks a token that starts a word.
pub(crate) const WORD_START: char = '▁';

pub(crate) struct Vocabulary {
    tokens: HashSet<String>,
    /// How many tokens there are, with any repeats.
    pub listed: usize,
}

impl Vocabulary {
    pub fn new<'a>(tokens: impl IntoIterator<Item = &'a str>) -> Self {
        let tokens: Vec<String> = tokens.into_iter().map(str::to_owned).collect();
        Self { listed: tokens.len(), tokens: tokens.into_iter().collect() }
    }

    pub fn has(&self, token: &str) -> bool {
        self.tokens.contains(token)
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.has(&format!("{WORD_START}{word}"))
    }

    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().map(String::as_str)
    }

    /// Judged by each language's commonest words, as a Chinese model may well have Latin letters.
    pub fn languages(&self) -> Vec<Language> {
        let chinese = ["的", "们"].iter().all(|word| self.has(word) || self.has_word(word));
        let english =
            ["the", "and", "of"].iter().all(|word| self.has_word(word) || self.has_word(&word.to_uppercase()));
        [(chinese, Language::ZH), (english, Language::EN)].into_iter().filter(|it| it.0).map(|it| it.1).collect()
    }

    /// Whether it writes all its Latin letters as capitals.
    pub fn is_upper_case(&self) -> bool {
        !self.has_word("the")
    }
}
