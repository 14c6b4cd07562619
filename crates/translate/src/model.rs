//! What is asked of a translation model, and how an answer is got from it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use booth_protocol::Direction;

use crate::{Failure, guard};

/// A text and its translation.
pub type Pair = (String, String);

/// What a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The open sentence as it stands. The next request replaces it.
    Step,
    /// One or more settled clauses.
    Clause,
    /// A finished sentence, or what is left of it after its clauses.
    Sentence,
    /// Nothing is to be written. It is how the next request will begin.
    Ahead,
    /// A sentence of booth's own, to see how fast the model is.
    Trial,
}

impl Kind {
    /// Whether the answer is worth a second try.
    pub(crate) fn is_final(self) -> bool {
        matches!(self, Self::Clause | Self::Sentence)
    }
}

/// A sentence to translate, or a part of one.
#[derive(Debug, Clone)]
pub struct Request {
    /// The two languages.
    pub direction: Direction,
    /// What has been said.
    pub source: String,
    /// How much of the sentence that is.
    pub kind: Kind,
    /// The part of the translation that the audience already has.
    pub committed: String,
    /// The sentences or clauses before it, oldest first.
    pub context: Vec<Pair>,
    /// The glossary's pairs that occur in it.
    pub terms: Vec<Pair>,
    pub(crate) cancelled: Arc<AtomicBool>,
}

impl Request {
    /// Tells a model that is working on this request, or on a clone of it, that the answer is no longer wanted.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// More than any translation of the source takes, in any script.
    pub(crate) fn max_tokens(&self) -> usize {
        24 + self.source.len()
    }
}

/// Writes translations.
pub trait Model: Send {
    /// The translation from its first word, as the model wrote it. It begins with what is committed, if the model can
    /// be held to that.
    fn write(&mut self, request: &Request) -> Result<String, Failure>;

    /// Whether it runs in this process, so that it is never down, only slow, and can [read ahead](Self::read_ahead).
    fn is_local(&self) -> bool {
        false
    }

    /// Does now what it can of a request that will have more source than this one.
    fn read_ahead(&mut self, _request: &Request) {}
}

/// The model's translation, or `None` if what it wrote is no translation.
pub fn translate(model: &mut dyn Model, request: &Request) -> Result<Option<String>, Failure> {
    let mut attempt = |request: &Request| Ok(guard::judge(&model.write(request)?, request));
    match attempt(request)? {
        // Context is what most often leads a model astray: it translates that too, or copies from it.
        None if request.kind.is_final() && !request.context.is_empty() => {
            attempt(&Request { context: Vec::new(), ..request.clone() })
        }
        verdict => Ok(verdict),
    }
}

#[cfg(test)]
impl Request {
    /// A whole sentence, with nothing round it.
    pub(crate) fn of(direction: &str, source: &str) -> Self {
        let policy = crate::Policy::new(direction.parse().unwrap(), Default::default(), Default::default());
        policy.ask_whole(source).unwrap()
    }
}
