//! Maps a child's own clock, which knows nothing of drops, padding or earlier sessions, onto the session's.

use std::collections::VecDeque;

use booth_protocol::{BLOCK, Samples};

use super::Span;

/// No sentence reaches further back than a replay does.
const REMEMBERED_BLOCKS: usize = super::replay::MOST_BLOCKS;

#[derive(Debug, Default)]
pub(crate) struct EngineClock {
    /// Where the first of `blocks` begins on the child's clock.
    origin: Samples,
    blocks: VecDeque<Span>,
}

impl EngineClock {
    /// The child has been given the block that holds `span`.
    pub fn push(&mut self, span: Span) {
        if self.blocks.len() == REMEMBERED_BLOCKS {
            self.blocks.pop_front();
            self.origin += BLOCK;
        }
        self.blocks.push_back(span);
    }

    /// A new session begins on the same child.
    pub fn forget(&mut self) {
        self.origin += self.blocks.drain(..).map(|_| BLOCK).sum();
    }

    /// The session's time at `start` and at `end`. On the edge between two blocks, a start belongs to the later one.
    pub fn map(&self, start: Samples, end: Samples) -> Option<Span> {
        let locate = |at: Samples, lean: Samples| {
            let at = at - self.origin;
            let index = ((at - lean).0 / BLOCK.0).min(self.blocks.len().checked_sub(1)? as u64);
            let block = self.blocks.get(index as usize)?;
            Some((block.start + (at - Samples(index * BLOCK.0))).min(block.end))
        };
        Some(Span { start: locate(start, Samples::ZERO)?, end: locate(end, Samples(1))? })
    }
}
