//! What to ask a model, and how much of its answer to commit. It does no I/O and reads no clock.

use std::mem;

use booth_protocol::glossary::Glossary;
use booth_protocol::{Direction, Language, Latency};

use crate::{Pair, Request, words};

/// How many earlier sentences go in as context.
const CONTEXT: usize = 2;
/// More terms than this in one sentence would crowd it out of the prompt.
const MAX_TERMS: usize = 24;
/// A model may waver between two good wordings for ever. After this many answers that commit nothing, one is chosen.
const PATIENCE: usize = 2;
/// Without agreement, a word needs this many after it.
const HOLD: usize = 3;

/// Translates one sentence after another, each while it grows.
///
/// Give [`step`](Self::step) the answer to each request for the open sentence that gets one, in order, and
/// [`finish`](Self::finish) the answer for the whole. What they return, joined, is the translation.
#[derive(Debug)]
pub struct Policy {
    direction: Direction,
    latency: Latency,
    glossary: Glossary,
    context: Vec<Pair>,
    open: Open,
    /// Whether the next sentence needs a space before it.
    needs_space: bool,
}

#[derive(Debug, Default)]
struct Open {
    /// The source of the last request.
    asked: String,
    committed: String,
    /// The start of the last answer that `committed` stands for. They differ once a model has changed its mind.
    covered: String,
    /// The rest of that answer.
    unsettled: String,
    /// How many answers in a row have committed nothing.
    stalled: usize,
}

impl Policy {
    /// With no context, and these terms.
    pub fn new(direction: Direction, latency: Latency, glossary: Glossary) -> Self {
        Self { direction, latency, glossary, context: Vec::new(), open: Open::default(), needs_space: false }
    }

    /// Commits at this latency from now on.
    pub fn set_latency(&mut self, latency: Latency) {
        self.latency = latency;
    }

    /// The terms in use.
    pub fn glossary(&mut self) -> &mut Glossary {
        &mut self.glossary
    }

    /// What to ask about the open sentence, if it is worth asking.
    pub fn ask(&mut self, source: &str) -> Option<Request> {
        let source = source.trim();
        // Two answers about the same words would agree, and prove nothing.
        if self.latency == Latency::Sentence || letters(source).eq(letters(&self.open.asked)) {
            return None;
        }
        source.clone_into(&mut self.open.asked);
        Some(self.request(source, false))
    }

    /// What to ask about the whole sentence, unless it has no words.
    pub fn ask_whole(&self, source: &str) -> Option<Request> {
        letters(source).next().map(|_| self.request(source.trim(), true))
    }

    fn request(&self, source: &str, over: bool) -> Request {
        let terms = self.glossary.pairs_in(source).into_iter().take(MAX_TERMS);
        Request {
            direction: self.direction,
            source: source.to_owned(),
            over,
            committed: self.open.committed.clone(),
            context: self.context.clone(),
            terms: terms.map(|(term, translation)| (term.to_owned(), translation.to_owned())).collect(),
            cancelled: Default::default(),
        }
    }

    /// Takes a translation of the open sentence, and gives the words that it commits.
    pub fn step(&mut self, translation: &str) -> String {
        let target = self.direction.target;
        let from = words::covered(&self.open.covered, translation, target);
        let tail = &translation[from..];
        if tail.is_empty() {
            self.open.unsettled.clear();
            return String::new();
        }
        // A model rounds off an unfinished sentence, so its last word is a guess, however often it is repeated.
        let ends = words::ends(tail, target);
        let candidates = &ends[..ends.len() - 1];
        let earlier_ends = words::ends(&self.open.unsettled, target);
        let agreed = |end: usize| earlier_ends.contains(&end) && self.open.unsettled.starts_with(&tail[..end]);
        let hurries = self.latency == Latency::Low || self.open.stalled >= PATIENCE;
        let far_behind = |i: usize| hurries && i + HOLD < ends.len();
        let settled = candidates.iter().enumerate().take_while(|&(i, &end)| agreed(end) || far_behind(i));
        let end = settled.last().map_or(0, |(_, &end)| end);
        self.open.stalled = if end == 0 { self.open.stalled + 1 } else { 0 };
        // Until more is committed, the old wording remains the better guide to what has been said.
        if end > 0 {
            translation[..from + end].clone_into(&mut self.open.covered);
        }
        tail[end..].clone_into(&mut self.open.unsettled);
        self.commit(&tail[..end])
    }

    /// What may follow the committed words.
    pub fn unsettled(&self) -> String {
        let unsettled = self.open.unsettled.trim_end_matches(['.', '。']);
        self.spaced(unsettled)
    }

    /// Whether any of the open sentence has been committed.
    pub fn has_begun(&self) -> bool {
        !self.open.committed.is_empty()
    }

    /// Ends the sentence, with its translation if there is one, and gives the rest of it.
    pub fn finish(&mut self, source: &str, translation: Option<&str>) -> String {
        let target = self.direction.target;
        let mut rest = String::new();
        if let Some(translation) = translation {
            let (head, tail) = translation.split_at(words::covered(&self.open.covered, translation, target));
            rest = self.commit(tail);
            // A model that cannot be held to the committed words may have put something new in front of them.
            for clause in words::missing_clauses(head, &self.open.committed, target) {
                rest += &self.commit(&afterthought(clause, target));
            }
            self.context.push((source.trim().to_owned(), translation.to_owned()));
            self.context.drain(..self.context.len().saturating_sub(CONTEXT));
        }
        if let Some(last) = mem::take(&mut self.open).committed.chars().next_back() {
            self.needs_space = target.is_spaced() || last.is_alphanumeric() || last.is_ascii();
        }
        rest
    }

    fn commit(&mut self, text: &str) -> String {
        let spaced = self.spaced(text);
        self.open.committed += if self.has_begun() { &spaced } else { text };
        spaced
    }

    /// `text` as it follows what is committed.
    fn spaced(&self, text: &str) -> String {
        let needs_space = match self.has_begun() {
            true => self.direction.target.is_spaced() && text.starts_with(char::is_alphanumeric),
            false => self.needs_space && !text.is_empty(),
        };
        if needs_space { format!(" {text}") } else { text.to_owned() }
    }
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

fn afterthought(clause: &str, language: Language) -> String {
    let clause = clause.trim_end_matches([',', '.']);
    if language.is_spaced() { format!(" ({clause})") } else { format!("（{clause}）") }
}

#[cfg(test)]
mod tests;
