//! How a term sounds, roughly, and how near two sounds are.

use booth_protocol::is_unspaced;
use pinyin::ToPinyin;

/// A spelling in which what is easily misheard is the same.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Sound {
    letters: String,
    /// For Chinese. It is 0 for words of an alphabet.
    syllables: usize,
    /// Which letters it has, one bit each, to rule most pairs out quickly.
    has: u32,
}

/// Anything shorter sounds like too much else.
const LEAST_SYLLABLES: usize = 2;
const LEAST_LETTERS: usize = 4;

const PINYIN_MERGERS: [(&str, &str); 5] = [("zh", "z"), ("ch", "c"), ("sh", "s"), ("ng", "n"), ("ü", "v")];
const LATIN_MERGERS: [(&str, &str); 12] = [
    ("ph", "f"),
    ("ck", "k"),
    ("ce", "se"),
    ("ci", "si"),
    ("c", "k"),
    ("q", "k"),
    ("x", "ks"),
    ("z", "s"),
    ("v", "b"),
    ("y", "i"),
    ("ew", "u"),
    ("ea", "e"),
];

impl Sound {
    /// `None` for text that is too short, or is neither all Chinese nor all of an alphabet.
    pub fn of(text: &str) -> Option<Self> {
        let text: String =
            text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        let merged = |text: String, mergers: &[(&str, &str)]| {
            mergers.iter().fold(text, |text, (from, to)| text.replace(from, to))
        };
        let (letters, syllables) = if text.contains(is_unspaced) {
            let syllables =
                text.chars().map(|letter| Some(merged(letter.to_pinyin()?.plain().to_owned(), &PINYIN_MERGERS)));
            let syllables = syllables.collect::<Option<Vec<_>>>().filter(|all| all.len() >= LEAST_SYLLABLES)?;
            (syllables.concat(), syllables.len())
        } else {
            let mut letters: Vec<char> = merged(text, &LATIN_MERGERS).chars().collect();
            letters.dedup();
            (letters.len() >= LEAST_LETTERS).then(|| (letters.into_iter().collect(), 0))?
        };
        let has = letters.chars().fold(0, |has, letter| has | 1 << (u32::from(letter) % 32));
        Some(Self { letters, syllables, has })
    }

    /// The share of the letters that differ, if it is `most` or less.
    pub fn distance(&self, other: &Self, most: f32) -> Option<f32> {
        let length = self.letters.len().max(other.letters.len()) as f32;
        let least_edits = (self.letters.len().abs_diff(other.letters.len()) as u32)
            .max((self.has ^ other.has).count_ones().div_ceil(2));
        if self.syllables != other.syllables || least_edits as f32 / length > most {
            return None;
        }
        Some(strsim::levenshtein(&self.letters, &other.letters) as f32 / length).filter(|&distance| distance <= most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distance(a: &str, b: &str) -> Option<f32> {
        Sound::of(a)?.distance(&Sound::of(b)?, 0.4)
    }

    #[test]
    fn homophones_are_the_same_and_mishearings_are_near() {
        assert_eq!([distance("征信", "争信"), distance("Kubernetes", " Cuber netes")], [Some(0.0); 2]);
        assert!(distance("亚马逊", "亚玛信").is_some() && distance("TeamViewer", " Team Bure").is_some());
    }

    #[test]
    fn other_words_other_lengths_and_very_short_terms_are_not() {
        for (a, b) in
            [("马球", "足协"), ("西安", "先"), ("ledger", " window"), ("AI", " eye"), ("马", "吗"), ("mama", "妈妈")]
        {
            assert_eq!(distance(a, b), None, "{a}");
        }
    }
}
