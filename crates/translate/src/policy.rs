//! What to ask a model, and how much of its answer to commit. It does no I/O and reads no clock.

use std::mem;

use booth_protocol::glossary::Glossary;
use booth_protocol::{Cadence, Direction, Language, Latency};

use crate::clauses::{Clauses, going_on, left_open};
use crate::script::weight;
use crate::{Kind, Pair, Request, examples, words};

/// How many earlier sentences go in as context.
const CONTEXT: usize = 2;
/// The context of clauses only grows, so that the model's cache stays good, until it says this much: some 60 words.
const MOST_CONTEXT: usize = 330;
/// A model reads ahead again once this much more is settled. Smaller pieces cost it more than they save.
const READ_AHEAD_EVERY: usize = 40;
/// More terms than this in one sentence would crowd it out of the prompt.
const MAX_TERMS: usize = 24;
/// A model may waver between two good wordings for ever. After this many answers that commit nothing, one is chosen.
const PATIENCE: usize = 2;
/// Without agreement, a word needs this many after it.
const HOLD: usize = 3;

/// Translates one sentence after another, each while it grows.
///
/// Give each answer, in order, to [`step`](Self::step), [`clause`](Self::clause) or [`finish`](Self::finish), by the kind
/// of its request. What they return, joined, is the translation.
#[derive(Debug)]
pub struct Policy {
    direction: Direction,
    latency: Latency,
    cadence: Cadence,
    glossary: Glossary,
    context: Vec<Pair>,
    open: Open,
    /// Whether the next sentence needs a space before it.
    needs_space: bool,
    /// How much of the next clause the model has read, unless the context has changed since.
    read_ahead: Option<usize>,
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
    clauses: Clauses,
}

impl Policy {
    /// With no context, and these terms.
    pub fn new(direction: Direction, latency: Latency, glossary: Glossary) -> Self {
        let (context, open, needs_space, read_ahead) = Default::default();
        Self { direction, latency, cadence: Cadence::Retranslate, glossary, context, open, needs_space, read_ahead }
    }

    /// Works in this way from now on, unless it [has begun](Self::has_begun) a sentence. No answer may be due.
    pub fn adapt(&mut self, latency: Latency, cadence: Cadence) {
        if !self.has_begun() && (latency, cadence) != (self.latency, self.cadence) {
            (self.latency, self.cadence, self.open) = (latency, cadence, Open::default());
        }
    }

    /// Goes this way from now on, and says whether that is into another language. If so it forgets the open sentence.
    pub fn turn(&mut self, direction: Direction) -> bool {
        let has_changed = mem::replace(&mut self.direction, direction).target != direction.target;
        if has_changed {
            // What was just said the other way explains a short reply. More would have to be read again.
            let last = self.context.pop().map(|(source, translation)| (translation, source));
            (self.context, self.open, self.read_ahead) = (Vec::from_iter(last), Open::default(), None);
            self.needs_space = direction.target.is_spaced();
        }
        has_changed
    }

    /// The latency in force.
    pub fn latency(&self) -> Latency {
        self.latency
    }

    /// How often it asks, all told.
    pub fn cadence(&self) -> Cadence {
        if self.latency == Latency::Sentence { Cadence::Sentences } else { self.cadence }
    }

    /// The terms in use.
    pub fn glossary(&mut self) -> &mut Glossary {
        &mut self.glossary
    }

    /// What to ask about the open sentence, if it is worth asking.
    pub fn ask(&mut self, source: &str) -> Option<Request> {
        let source = source.trim();
        // Two answers about the same words would agree, and prove nothing.
        if self.cadence() != Cadence::Retranslate || letters(source).eq(letters(&self.open.asked)) {
            return None;
        }
        source.clone_into(&mut self.open.asked);
        Some(self.request(source, Kind::Step))
    }

    /// What to ask about the words of the open sentence that will not change, if they hold a new clause.
    pub fn ask_clause(&mut self, settled: &str, unsettled: &str) -> Option<Request> {
        let is_by_clauses = self.cadence() == Cadence::Clauses;
        let clause = is_by_clauses.then(|| self.open.clauses.next(settled, unsettled))??;
        Some(self.request(clause.trim(), Kind::Clause))
    }

    /// What an idle model can read of the next clause's request, if that is worth it.
    pub fn ask_ahead(&mut self, settled: &str) -> Option<Request> {
        let begun = self.open.clauses.open(settled).trim();
        let is_news = self.read_ahead.is_none_or(|read| weight(begun) >= read + READ_AHEAD_EVERY);
        (self.cadence() == Cadence::Clauses && is_news).then(|| {
            self.read_ahead = Some(weight(begun));
            self.request(begun, Kind::Ahead)
        })
    }

    /// What to ask about the finished sentence, unless none of its words lack a translation.
    pub fn ask_whole(&self, source: &str) -> Option<Request> {
        let rest = self.open.clauses.rest(source);
        letters(&rest).next().map(|_| self.request(rest.trim(), Kind::Sentence))
    }

    /// Something to time the model with.
    pub fn ask_trial(&self) -> Request {
        self.request(examples::trial(self.direction), Kind::Trial)
    }

    fn request(&self, source: &str, kind: Kind) -> Request {
        let terms = self.glossary.pairs_in(source).into_iter().take(MAX_TERMS);
        let (committed, context) = match self.cadence {
            Cadence::Retranslate => {
                (&*self.open.committed, &self.context[self.context.len().saturating_sub(CONTEXT)..])
            }
            Cadence::Clauses => ("", &self.context[..]),
            // This is for the slowest machines, and context would cost more than the sentence itself.
            Cadence::Sentences => ("", &[][..]),
        };
        Request {
            direction: self.direction,
            source: source.to_owned(),
            kind,
            committed: committed.to_owned(),
            context: context.to_vec(),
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

    /// Takes the translation of the clause that was last asked about, and gives it as it is committed.
    pub fn clause(&mut self, clause: &str, translation: &str) -> String {
        self.open.clauses.answered();
        self.remember(clause, translation);
        self.commit_clause(&left_open(translation, clause, self.direction.target))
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
        if let Some(translation) = translation.filter(|_| self.open.clauses.has_begun()) {
            rest = self.commit_clause(translation);
            self.remember(&self.open.clauses.rest(source), translation);
        } else if let Some(translation) = translation {
            let (head, tail) = translation.split_at(words::covered(&self.open.covered, translation, target));
            rest = self.commit(tail);
            // A model that cannot be held to the committed words may have put something new in front of them.
            for clause in words::missing_clauses(head, &self.open.committed, target) {
                rest += &self.commit(&afterthought(clause, target));
            }
            self.remember(source, translation);
        }
        if let Some(last) = mem::take(&mut self.open).committed.chars().next_back() {
            self.needs_space = target.is_spaced() || last.is_alphanumeric() || last.is_ascii();
        }
        rest
    }

    fn remember(&mut self, source: &str, translation: &str) {
        self.context.push((source.trim().to_owned(), translation.to_owned()));
        if self.context.iter().map(|(source, _)| weight(source)).sum::<usize>() > MOST_CONTEXT {
            self.context.drain(..self.context.len().saturating_sub(CONTEXT));
        }
        self.read_ahead = None;
    }

    fn commit_clause(&mut self, translation: &str) -> String {
        let (target, committed) = (self.direction.target, &self.open.committed);
        let touches = target.is_spaced()
            || (committed.ends_with(|c: char| c.is_ascii()) && translation.starts_with(|c: char| c.is_ascii()));
        let space = if self.has_begun() && touches { " " } else { "" };
        self.commit(&format!("{space}{}", going_on(committed, translation, target)))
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
