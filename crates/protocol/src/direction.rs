//! What to interpret into what, and how soon.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Language, is_unspaced};

/// A source and a target language. The same language twice means captions alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Direction {
    /// `None` is `auto`: the engine detects it.
    pub source: Option<Language>,
    /// The language to read or hear.
    pub target: Language,
    /// Speech in the target language goes into the source language too.
    pub both_ways: bool,
}

/// Text that does not name a direction.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "unknown direction {0:?}: give two language codes, the spoken one first, such as zh-en, en:zh-TW or auto-en, or zh+en for both ways"
)]
pub struct DirectionError(String);

impl Direction {
    /// Chinese into English.
    pub const ZH_EN: Self = Self::new(Some(Language::ZH), Language::EN);

    /// One way.
    pub const fn new(source: Option<Language>, target: Language) -> Self {
        Self { source, target, both_ways: false }
    }

    /// Both ways, if these are two languages.
    pub fn between(one: Language, other: Language) -> Option<Self> {
        (!one.is(other)).then_some(Self { source: Some(one), target: other, both_ways: true })
    }

    /// Captions alone, in this language.
    pub const fn captions(language: Language) -> Self {
        Self::new(Some(language), language)
    }

    /// From its source into its target, and no other way.
    pub fn forth(self) -> Self {
        Self::new(self.source, self.target)
    }

    /// From its target into its source, if it names one.
    pub fn back(self) -> Option<Self> {
        Some(Self::new(Some(self.target), self.source?))
    }

    /// The one or two ways that it goes.
    pub fn ways(self) -> impl Iterator<Item = Self> {
        std::iter::once(self.forth()).chain(self.back().filter(|_| self.both_ways))
    }

    /// The way that speech in `language` goes. In one direction, what is in the target language stays as it is.
    pub fn way_for(self, language: Option<Language>) -> Self {
        match language.filter(|language| language.is(self.target) && !self.is_captions()) {
            Some(_) => self.back().filter(|_| self.both_ways).unwrap_or(Self::captions(self.target)),
            None => Self::new(self.source.or(language), self.target),
        }
    }

    /// Whether the speech is only written down, in its own language.
    pub fn is_captions(self) -> bool {
        self.source.is_some_and(|source| source.is(self.target))
    }

    /// Which of its two languages most of `text` is in, if their scripts tell them apart.
    pub fn written_in(self, text: &str) -> Option<Language> {
        let source = self.source.filter(|source| source.is_spaced() != self.target.is_spaced())?;
        let letters = text.chars().filter(|letter| letter.is_alphabetic());
        // A Chinese character says as much as a few letters, and an English name is common among them.
        let lean: i64 = letters.map(|letter| if is_unspaced(letter) { -5 } else { 1 }).sum();
        (lean != 0).then_some(if (lean > 0) == source.is_spaced() { source } else { self.target })
    }
}

impl Default for Direction {
    fn default() -> Self {
        Self::ZH_EN
    }
}

impl FromStr for Direction {
    type Err = DirectionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let lower = text.trim().to_lowercase().replace("->", ":");
        let pair = |source: &str, target: &str| {
            let source = if source.trim() == "auto" { None } else { Some(parse_tag(source)?) };
            Some(Self::new(source, parse_tag(target)?))
        };
        let split_at = |(at, mark): (usize, &str)| pair(&lower[..at], &lower[at + mark.len()..]);
        // The last split that works: in `pt-BR-en` the region is also a language code, and belongs to the source.
        let direction = match lower.match_indices([':', '：', '>', '→', '/', ',', '+', '＋']).next() {
            Some(mark @ (_, "+" | "＋")) => split_at(mark).and_then(|way| Self::between(way.source?, way.target)),
            Some(mark) => split_at(mark),
            None => lower.rmatch_indices(['-', '_', ' ']).take(MAX_SUBTAGS).find_map(split_at),
        };
        direction.ok_or_else(|| DirectionError(text.chars().take(40).collect()))
    }
}

/// Language, script and region.
const MAX_SUBTAGS: usize = 3;

/// Reads a tag such as `zh-Hant-TW`. The script and region matter only for Chinese.
fn parse_tag(tag: &str) -> Option<Language> {
    let subtags: Vec<&str> = tag.trim().split(['-', '_']).collect();
    let (code, rest) = subtags.split_first()?;
    let language = Language::from_code(code)?;
    let is_script = |subtag: &str| subtag.len() == 4 && subtag.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_region = |subtag: &str| match subtag.as_bytes() {
        letters @ [_, _] => letters.iter().all(u8::is_ascii_alphabetic) && !matches!(subtag, "en" | "zh"),
        digits => digits.len() == 3 && digits.iter().all(u8::is_ascii_digit),
    };
    let well_formed = match *rest {
        [] => true,
        [one] => is_script(one) || is_region(one),
        [script, region] => is_script(script) && is_region(region),
        _ => false,
    };
    let traditional = language == Language::ZH && matches!(rest.first(), Some(&("hant" | "tw" | "hk" | "mo")));
    well_formed.then_some(if traditional { Language::ZH_TW } else { language })
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source {
            Some(source) if self.both_ways => write!(f, "{source}+{}", self.target),
            Some(source) => write!(f, "{source}-{}", self.target),
            None => write!(f, "auto-{}", self.target),
        }
    }
}

impl TryFrom<String> for Direction {
    type Error = DirectionError;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Direction> for String {
    fn from(direction: Direction) -> Self {
        direction.to_string()
    }
}

/// How long the engine listens before it commits to words.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Latency {
    /// Soonest, at some cost in accuracy.
    Low,
    /// About two seconds behind the speaker.
    #[default]
    Balanced,
    /// Waits for each sentence, and gives the best text.
    Sentence,
}

impl FromStr for Latency {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().as_str() {
            "low" => Ok(Self::Low),
            "balanced" => Ok(Self::Balanced),
            "sentence" => Ok(Self::Sentence),
            _ => Err("the latency is low, balanced or sentence"),
        }
    }
}

impl TryFrom<String> for Latency {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Latency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Low => "low",
            Self::Balanced => "balanced",
            Self::Sentence => "sentence",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directions_are_read_as_people_type_them() {
        for (typed, meant) in [
            ("zh-en", "zh-en"),
            (" ZH-EN ", "zh-en"),
            ("zh-CN:en-US", "zh-en"),
            ("zh_CN-en_US", "zh-en"),
            ("zh -> en", "zh-en"),
            ("zh→en", "zh-en"),
            ("en:zh-TW", "en-zh-TW"),
            ("en-zh-tw", "en-zh-TW"),
            ("zh-Hant-HK-en", "zh-TW-en"),
            ("zh-Hans-HK:en", "zh-en"),
            ("zh-TW-zh-TW", "zh-TW-zh-TW"),
            ("pt-BR-en", "pt-en"),
            ("de-DE-en", "de-en"),
            ("es-419-en", "es-en"),
            ("Auto-en", "auto-en"),
            ("ZH + en-US", "zh+en"),
            ("en＋zh-tw", "en+zh-TW"),
        ] {
            let direction: Direction = typed.parse().unwrap();
            assert_eq!(direction.to_string(), meant, "{typed}");
            assert_eq!(meant.parse(), Ok(direction));
        }
    }

    #[test]
    fn speech_in_the_target_language_goes_back_or_stays_as_it_is() {
        let cases = [
            ("zh-TW+en", "zh-TW-en", "en-zh-TW"),
            ("zh-en", "zh-en", "en-en"),
            ("auto-zh", "zh-zh", "en-zh"),
            ("zh:zh-TW", "zh-zh-TW", "zh-zh-TW"),
        ];
        for (direction, of_chinese, of_english) in cases {
            let way_for = |language| direction.parse::<Direction>().unwrap().way_for(Some(language)).to_string();
            assert_eq!([Language::ZH, Language::EN].map(way_for), [of_chinese, of_english]);
        }
    }

    #[test]
    fn anything_else_is_refused_with_an_example() {
        for typed in [
            "",
            "zh",
            "zh-",
            "-en",
            "xx-en",
            "zh-xx",
            "en-auto",
            "zh-CN",
            "zh-en-zh",
            "中文-英文",
            "zh:en:de",
            "auto+en",
            "zh+zh-TW",
        ] {
            let message = typed.parse::<Direction>().unwrap_err().to_string();
            assert!(message.contains("such as zh-en"), "{typed}: {message}");
        }
    }
}
