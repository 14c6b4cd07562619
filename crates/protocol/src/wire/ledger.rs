//! The account of every sample that a session was given.

use serde::Serialize;

/// The account as clients see it. At every instant, received = processed + pending + dropped + rejected.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Ledger {
    /// What the client says that it captured.
    pub captured_ms: u64,
    /// What the client says that it sent.
    pub sent_ms: u64,
    /// What arrived.
    pub received_ms: u64,
    /// Acknowledged by the engine.
    pub processed_ms: u64,
    /// Waiting for the engine, or in it.
    pub pending_ms: u64,
    /// Given up, to keep up or because the engine failed.
    pub dropped_ms: u64,
    /// Came before `started` or after `stop`.
    pub rejected_ms: u64,
    /// Silence that booth added. It is outside the sum.
    pub padded_ms: u64,
}

impl Ledger {
    /// Whether everything received is accounted for.
    pub fn balances(&self) -> bool {
        self.received_ms == self.processed_ms + self.pending_ms + self.dropped_ms + self.rejected_ms
    }
}
