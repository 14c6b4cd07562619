//! What the history is told of a session, as it happens.

use crate::wire::{Gap, Segment};
use crate::{Direction, Ledger};

/// One thing to store. `session` is the session's id.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "the plain fields are those of the events of the same name")]
pub enum Record {
    /// A session has begun.
    Began { session: String, direction: Direction, engine: String },
    /// It is named after its file.
    Titled { session: String, title: String },
    /// A sentence is finished.
    Sentence {
        session: String,
        direction: Direction,
        segment: Segment,
        /// Where its audio lies in the dump, which lacks whatever was dropped.
        dump_ms: Option<(u64, u64)>,
        /// The account so far, which is all that a kill will leave.
        ledger: Ledger,
    },
    /// Some speech has no text.
    Gap { session: String, direction: Direction, gap: Gap, ledger: Ledger },
    /// The session is over.
    Ended { session: String, ledger: Ledger },
}

impl Record {
    /// The id of its session.
    pub fn session(&self) -> &str {
        let (Self::Began { session, .. }
        | Self::Titled { session, .. }
        | Self::Sentence { session, .. }
        | Self::Gap { session, .. }
        | Self::Ended { session, .. }) = self;
        session
    }
}
