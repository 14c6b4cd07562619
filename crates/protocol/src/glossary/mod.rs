//! The user's own terms, and how they are to be translated.

mod header;
mod table;

use serde::{Deserialize, Serialize};

pub use self::table::MAX_CELLS;
use crate::Why;

/// The most terms in a glossary.
pub const MAX_TERMS: usize = 5_000;
/// The most text in a glossary, which keeps it within one frame to an engine.
const MAX_BYTES: usize = 400_000;
/// The most characters in a term or a translation. Anything longer is a sentence.
const LONGEST_TERM: usize = 100;

/// A term, which alone is a hotword, and its translation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Spelling")]
pub struct Term {
    /// One line, never empty.
    pub term: String,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translation: Option<String>,
}

/// The ways to write a term in JSON.
#[derive(Deserialize)]
#[serde(untagged, expecting = r#"a term is "text", ["text", "translation"] or {"term": …, "translation": …}"#)]
enum Spelling {
    Alone(String),
    Listed((String,)),
    Pair(String, Option<String>),
    Named {
        #[serde(alias = "src", alias = "source")]
        term: String,
        #[serde(alias = "tgt", alias = "target")]
        translation: Option<String>,
    },
}

impl From<Spelling> for Term {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::Alone(term) | Spelling::Listed((term,)) => Self::new(&term, ""),
            Spelling::Pair(term, translation) | Spelling::Named { term, translation } => {
                Self::new(&term, &translation.unwrap_or_default())
            }
        }
    }
}

impl Term {
    /// Both are tidied to one line. An empty translation is none.
    pub fn new(term: &str, translation: &str) -> Self {
        let tidy = |text: &str| {
            let words = text.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
        };
        Self { term: tidy(term), translation: Some(tidy(translation)).filter(|text| !text.is_empty()) }
    }

    /// The term, and its translation if it has one. Either may be what the speaker says.
    pub fn sides(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.term.as_str()).chain(self.translation.as_deref())
    }
}

/// Terms with no repeats. One glossary serves both directions.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Term>")]
pub struct Glossary(Vec<Term>);

/// Why terms do not make a glossary. Each index counts the terms given, from 0.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum GlossaryError {
    #[error("a glossary may have at most 5,000 terms and 400 kB of text: keep those of this talk")]
    TooMany,
    #[error("the translation {1:?} has no term: put one before it")]
    NoTerm(usize, String),
    #[error("{1:?}… is over {LONGEST_TERM} characters: give terms, not sentences")]
    TooLong(usize, String),
    #[error("{1:?} is translated both as {2:?} and as {3:?}: keep one")]
    Conflict(usize, String, String, String),
}

impl GlossaryError {
    /// As values, for terms whose lines `line_of` knows.
    fn why(self, line_of: impl Fn(usize) -> u64) -> Why {
        match self {
            Self::TooMany => Why::TooManyTerms,
            Self::NoTerm(at, translation) => Why::NoTerm { line: line_of(at), translation },
            Self::TooLong(at, term) => Why::TermTooLong { line: line_of(at), term },
            Self::Conflict(at, term, first, second) => Why::TermConflict { line: line_of(at), term, first, second },
        }
    }
}

impl TryFrom<Vec<Term>> for Glossary {
    type Error = GlossaryError;

    fn try_from(given: Vec<Term>) -> Result<Self, Self::Error> {
        let (mut terms, mut places) = (Vec::<Term>::new(), std::collections::HashMap::new());
        for (index, entry) in given.into_iter().enumerate() {
            if let Some(long) = entry.sides().find(|side| side.chars().count() > LONGEST_TERM) {
                return Err(GlossaryError::TooLong(index, long.chars().take(20).collect()));
            }
            let earlier = places.get(&entry.term).and_then(|&place: &usize| terms.get_mut(place));
            match (earlier, entry.translation) {
                (_, Some(translation)) if entry.term.is_empty() => {
                    return Err(GlossaryError::NoTerm(index, translation));
                }
                (_, None) if entry.term.is_empty() => {}
                (Some(Term { translation: Some(first), .. }), Some(second)) if *first != second => {
                    return Err(GlossaryError::Conflict(index, entry.term, first.clone(), second));
                }
                (Some(earlier), translation) => earlier.translation = earlier.translation.take().or(translation),
                (None, _) if places.len() == MAX_TERMS => return Err(GlossaryError::TooMany),
                (None, translation) => {
                    places.insert(entry.term.clone(), terms.len());
                    terms.push(Term { term: entry.term, translation });
                }
            }
        }
        if terms.iter().flat_map(Term::sides).map(str::len).sum::<usize>() > MAX_BYTES {
            return Err(GlossaryError::TooMany);
        }
        Ok(Self(terms))
    }
}

impl Glossary {
    /// In the order given.
    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    /// These terms and `more`, which win where both have a term.
    pub fn extended(&self, more: Self) -> Result<Self, crate::Cause> {
        let replaced = std::collections::HashSet::<_>::from_iter(more.0.iter().map(|entry| entry.term.clone()));
        let kept = self.0.iter().filter(|entry| !replaced.contains(&entry.term)).cloned();
        Self::try_from(Vec::from_iter(more.0.into_iter().chain(kept)))
            .map_err(|error| error.clone().why(|_| 0).worded(error))
    }

    /// The pairs that `sentence` holds, each as what was said and what it must become. A pair whose translation is what
    /// was said is turned round.
    pub fn pairs_in(&self, sentence: &str) -> Vec<(&str, &str)> {
        let sentence = sentence.to_lowercase();
        let pairs = self.0.iter().filter_map(|entry| Some((entry.term.as_str(), entry.translation.as_deref()?)));
        pairs.filter_map(|(a, b)| [(a, b), (b, a)].into_iter().find(|(said, _)| holds(&sentence, said))).collect()
    }

    /// Every term or translation that `sentence` holds.
    pub fn words_in(&self, sentence: &str) -> Vec<&str> {
        let sentence = sentence.to_lowercase();
        self.0.iter().flat_map(Term::sides).filter(|side| holds(&sentence, side)).collect()
    }
}

/// In any letter case, and as a whole word or its plural where words are spaced: "AI" is not in "said".
fn holds(lower_sentence: &str, term: &str) -> bool {
    let term = term.to_lowercase();
    // Below U+0E00 lie the scripts that space their words.
    let in_word = |c: char| c.is_alphanumeric() && c < '\u{e00}';
    lower_sentence.match_indices(&term).any(|(at, _)| {
        let (before, after) = (&lower_sentence[..at], &lower_sentence[at + term.len()..]);
        let ends = ["", "s", "es"]
            .iter()
            .filter_map(|plural| after.strip_prefix(plural))
            .any(|rest| !rest.starts_with(in_word));
        !(term.starts_with(in_word) && before.ends_with(in_word)) && (ends || !term.ends_with(in_word))
    })
}

#[cfg(test)]
mod tests;
