//! When each part of a sentence is said.

use std::ops::Range;

use booth_protocol::wire::Word;

use super::passage::letters;

/// Each word's count of letters up to its end, and its time. A corrected sentence has other letters than its words,
/// so places are asked for as shares of the whole.
pub struct Clock(Vec<(f64, Range<u64>)>);

impl Clock {
    /// With no words, the speech is taken to fill its `span` evenly.
    pub fn new(span: Range<u64>, words: &[Word]) -> Self {
        let mut said = 0;
        let timed = words.iter().filter(|word| letters(&word.text) > 0).map(|word| {
            said += letters(&word.text);
            let start = word.start_ms.clamp(span.start, span.end);
            (said as f64, start..word.end_ms.clamp(start, span.end))
        });
        let timed: Vec<_> = timed.collect();
        Self(if timed.is_empty() { vec![((span.end - span.start).max(1) as f64, span)] } else { timed })
    }

    /// From the first sound of these shares to their last, in ms.
    pub fn span(&self, shares: Range<f64>) -> Range<u64> {
        let all = self.0.last().map_or(0.0, |word| word.0);
        let [first, last] = [shares.start, shares.end].map(|share| (share * all).round());
        let start = self.time(first, self.0.partition_point(|word| word.0 <= first));
        start..self.time(last, self.0.partition_point(|word| word.0 < last)).max(start)
    }

    pub fn length(&self, shares: Range<f64>) -> u64 {
        let span = self.span(shares);
        span.end - span.start
    }

    fn time(&self, letter: f64, word: usize) -> u64 {
        let word = word.min(self.0.len() - 1);
        let (before, (after, span)) = (word.checked_sub(1).map_or(0.0, |last| self.0[last].0), &self.0[word]);
        span.start + ((span.end - span.start) as f64 * (letter - before) / (after - before)) as u64
    }
}
