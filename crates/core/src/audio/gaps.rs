//! Audio that was given up, kept until the text has come as far, so that it is told in its place.

use std::collections::VecDeque;

use booth_protocol::Samples;

use super::Span;

/// With more than this waiting, the oldest is told at once.
const MOST_WAITING: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct Gaps {
    /// Unbroken runs in order of time, and whether each had any sound.
    runs: VecDeque<(Span, bool)>,
}

impl Gaps {
    pub fn add(&mut self, mut span: Span, mut audible: bool) {
        self.runs.retain(|&(run, run_audible)| {
            let touches = run.start <= span.end && span.start <= run.end;
            if touches {
                span = Span { start: run.start.min(span.start), end: run.end.max(span.end) };
                audible |= run_audible;
            }
            !touches
        });
        let place = self.runs.partition_point(|(run, _)| run.start < span.start);
        self.runs.insert(place, (span, audible));
    }

    /// Those that began before `at`. Mere silence is no gap.
    pub fn take_before(&mut self, at: Samples) -> Vec<Span> {
        let due = self.runs.partition_point(|(run, _)| run.start < at);
        let due = due.max(self.runs.len().saturating_sub(MOST_WAITING));
        self.runs.drain(..due).filter(|(run, audible)| *audible && run.start < run.end).map(|(run, _)| run).collect()
    }
}
