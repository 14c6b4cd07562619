//! English phonemes from espeak-ng. It is under the GPL, so it runs as a program of its own and is never linked.

use std::process::Command;
use std::time::Duration;

use crate::Error;
use crate::process::{self, Limits};

pub(crate) const PROGRAM: &str = "espeak-ng";
const LIMITS: Limits = Limits { time: Duration::from_secs(10), bytes: 1 << 20 };

pub(crate) fn check_installed() -> Result<(), Error> {
    which::which(PROGRAM).map(drop).map_err(|_| Error::NoHelper { program: PROGRAM })
}

pub(crate) struct Espeak {
    accent: String,
}

impl Espeak {
    /// `accent` is one of espeak-ng's voices, such as `en-us`.
    pub fn new(accent: &str) -> Result<Self, Error> {
        check_installed().map(|()| Self { accent: accent.to_owned() })
    }

    /// The IPA of one clause, with a space between words. Punctuation is lost.
    pub fn phonemes(&self, clause: &str) -> Result<String, Error> {
        // It would obey a control character, and take what is in square brackets for phonemes.
        let clause = clause.replace(|c: char| c.is_control() || "[]<>".contains(c), " ");
        let mut command = Command::new(PROGRAM);
        command.args(["-q", "--ipa", "-b", "1", "--stdin", "-v", &self.accent]);
        process::run(&mut command, None, &clause, None, LIMITS, |ipa| {
            // A word in another script comes between the names of two languages, in brackets.
            let ipa: String = String::from_utf8_lossy(&ipa).split(['(', ')']).step_by(2).collect();
            Ok(ipa.split_whitespace().collect::<Vec<_>>().join(" "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_never_an_option_or_markup() {
        let espeak = Espeak::new("en").unwrap();
        for (text, plain) in [("--version", "version"), ("[[hello]]", "hello"), ("\u{1}one\0two", "one two")] {
            assert_eq!(espeak.phonemes(text).unwrap(), espeak.phonemes(plain).unwrap(), "{text:?}");
        }
        assert_eq!(espeak.phonemes("hello").unwrap(), "həlˈəʊ");
    }
}
