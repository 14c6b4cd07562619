//! The running totals of a session's ledger.

use booth_protocol::{Ledger, Samples};

/// Pending audio is not among them: it is measured in the queues, so a leak shows as an imbalance.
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
