//! Maps the session's time onto its dump, which lacks whatever was dropped.

use std::collections::VecDeque;

use booth_protocol::Samples;

use super::Span;

/// No sentence reaches back past this many drops.
const REMEMBERED_RUNS: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct DumpClock {
    /// Each unbroken run of the session's audio, and where it begins in the dump.
    runs: VecDeque<(Span, Samples)>,
    length: Samples,
}

impl DumpClock {
    /// `span` has been appended to the dump.
    pub fn push(&mut self, span: Span) {
        match self.runs.back_mut() {
            Some((run, _)) if run.end == span.start => run.end = span.end,
            _ => self.runs.push_back((span, self.length)),
        }
        self.runs.drain(..self.runs.len().saturating_sub(REMEMBERED_RUNS));
        self.length += span.end - span.start;
    }

    /// The dump's time for the session's, in milliseconds. What was dropped maps to the cut that it left.
    pub fn map(&self, ms: u64) -> Option<u64> {
        let at = Samples::from_ms(ms);
        let (run, start) = self.runs.iter().rfind(|(run, _)| run.start <= at).or(self.runs.front())?;
        Some((*start + (at.min(run.end) - run.start)).ms())
    }
}
