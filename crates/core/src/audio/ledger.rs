//! The account of every sample that a session was given.

use serde::Serialize;

use crate::Samples;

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

/// The running totals. Pending audio is not among them: it is measured in the queues, so a leak shows as an imbalance.
#[derive(Debug, Default)]
pub(crate) struct Totals {
    pub captured_ms: u64,
    pub sent_ms: u64,
    pub accepted: Samples,
    pub processed: Samples,
    pub dropped: Samples,
    pub padded: Samples,
    /// In bytes, as a frame may hold half a sample.
    pub rejected_bytes: u64,
}

impl Totals {
    pub fn ledger(&self, pending: Samples) -> Ledger {
        let rejected = Samples(self.rejected_bytes / 2);
        // Rounding the running sum rather than each part keeps the balance exact in whole milliseconds.
        let mut sum = Samples::ZERO;
        let [dropped_ms, processed_ms, pending_ms, rejected_ms] = [self.dropped, self.processed, pending, rejected]
            .map(|part| {
                let before = sum.ms();
                sum += part;
                sum.ms() - before
            });
        Ledger {
            captured_ms: self.captured_ms,
            sent_ms: self.sent_ms,
            received_ms: (self.accepted + rejected).ms(),
            processed_ms,
            pending_ms,
            dropped_ms,
            rejected_ms,
            padded_ms: self.padded.ms(),
        }
    }
}
