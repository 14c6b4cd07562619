//! Tokens and their bytes.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use crate::Error;
use crate::config::{Config, read_json};
use crate::search::MAX_PROMPT;

/// An index into the vocabulary.
pub type Token = u32;

/// What the decoder writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// The speech in its own language.
    Transcribe,
    /// The speech in English.
    Translate,
}

/// A model's tokens. The special ones are found by name, as their numbers differ between sizes.
pub struct Vocabulary {
    /// The bytes of each token of text. They all come before the end of text.
    bytes: Vec<Vec<u8>>,
    /// The tokens of text in the order of their bytes, to look them up.
    sorted: Vec<Token>,
    special: HashMap<String, Token>,
    /// Which tokens, up to and including the end of text, a transcript may hold.
    any_script: Arc<[bool]>,
    latin: Arc<[bool]>,
}

#[derive(Deserialize)]
struct TokenizerFile {
    added_tokens: Vec<AddedToken>,
    model: Bpe,
}

#[derive(Deserialize)]
struct AddedToken {
    id: Token,
    content: String,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: HashMap<String, Token>,
}

impl Vocabulary {
    pub(crate) fn read(dir: &Path, config: &Config) -> Result<Self, Error> {
        let path = dir.join("tokenizer.json");
        let file: TokenizerFile = read_json(&path)?;
        let special: HashMap<String, Token> = (file.added_tokens.into_iter())
            .filter(|token| (token.id as usize) < config.shape.vocab_size)
            .map(|token| (token.content.trim_matches(['<', '|', '>']).to_owned(), token.id))
            .collect();
        let end = *special.get("endoftext").ok_or_else(|| Error::file(&path, "it has no end-of-text token"))?;

        let alphabet = byte_alphabet();
        let mut bytes = vec![Vec::new(); end as usize];
        for (spelling, token) in file.model.vocab {
            if let Some(entry) = bytes.get_mut(token as usize) {
                *entry = spelling.chars().filter_map(|letter| alphabet.get(&letter).copied()).collect();
            }
        }
        let allowed = |fits: fn(&[u8]) -> bool| {
            let text = bytes.iter().zip(0..).map(|(bytes, token)| {
                fits(bytes)
                    && !bytes.iter().any(u8::is_ascii_control)
                    && !config.generation.suppress_tokens.contains(&token)
            });
            text.chain([true]).collect()
        };
        let mut sorted: Vec<Token> = (0..end).collect();
        sorted.sort_by_key(|&token| &bytes[token as usize]);
        Ok(Self { sorted, any_script: allowed(|bytes| !bytes.is_empty()), latin: allowed(is_latin), bytes, special })
    }

    /// A token's bytes, which may be part of a character. Special tokens have none.
    pub fn bytes(&self, token: Token) -> &[u8] {
        self.bytes.get(token as usize).map_or(&[], Vec::as_slice)
    }

    /// The special token with this name, such as `zh` or `translate`.
    pub fn special(&self, name: &str) -> Result<Token, Error> {
        self.special.get(name).copied().ok_or_else(|| Error::UnknownToken(name.to_owned()))
    }

    /// Tokens for a short text.
    pub fn encode(&self, text: &str) -> Vec<Token> {
        let words = text.as_bytes().chunk_by(|_, &next| next != b' ');
        words.flat_map(|word| self.encode_word(word)).collect()
    }

    /// A token's number is also the rank of its merge.
    fn encode_word(&self, word: &[u8]) -> Vec<Token> {
        let mut cuts: Vec<usize> = (0..=word.len()).collect();
        let rank = |cuts: &[usize]| {
            let bytes = &word[cuts[0]..cuts[cuts.len() - 1]];
            self.sorted.binary_search_by_key(&bytes, |&token| self.bytes(token)).ok().map(|at| self.sorted[at])
        };
        while let Some((_, at)) = cuts.windows(3).zip(1..).filter_map(|(pair, at)| Some((rank(pair)?, at))).min() {
            cuts.remove(at);
        }
        cuts.windows(2).filter_map(rank).collect()
    }

    /// The tokens that set the decoder to a task. It takes `prompt` as the text that came before.
    pub fn header(&self, language: &str, task: Task, prompt: &[Token]) -> Result<Vec<Token>, Error> {
        let prompt = &prompt[prompt.len().saturating_sub(MAX_PROMPT)..];
        let mut header =
            if prompt.is_empty() { Vec::new() } else { [&[self.special("startofprev")?], prompt].concat() };
        let task = if task == Task::Transcribe { "transcribe" } else { "translate" };
        for name in ["startoftranscript", language, task, "notimestamps"] {
            header.push(self.special(name)?);
        }
        Ok(header)
    }

    /// Which tokens a task may write, up to and including the end of text. English takes no other script.
    pub fn allowed(&self, task: Task) -> Arc<[bool]> {
        Arc::clone(if task == Task::Transcribe { &self.any_script } else { &self.latin })
    }

    /// Each language's code and token. They lie between the start token and the tasks.
    pub(crate) fn languages(&self) -> Result<impl Iterator<Item = (&str, Token)>, Error> {
        let range = self.special("startoftranscript")? + 1..self.special("translate")?;
        Ok(self
            .special
            .iter()
            .map(|(name, &token)| (name.as_str(), token))
            .filter(move |(_, token)| range.contains(token)))
    }
}

fn is_latin(bytes: &[u8]) -> bool {
    let fits = |letter| matches!(letter, ' '..='\u{24f}' | '\u{2010}'..='\u{2026}' | '€');
    str::from_utf8(bytes).is_ok_and(|text| !text.is_empty() && text.chars().all(fits))
}

/// GPT-2's spelling of bytes: the printable ones as themselves, and the others as the characters from U+0100 on.
fn byte_alphabet() -> HashMap<char, u8> {
    let (printable, others): (Vec<u8>, Vec<u8>) =
        (0..=u8::MAX).partition(|byte| matches!(byte, b'!'..=b'~' | 0xa1..=0xac | 0xae..));
    printable.into_iter().map(|byte| (char::from(byte), byte)).chain(('\u{100}'..).zip(others)).collect()
}
