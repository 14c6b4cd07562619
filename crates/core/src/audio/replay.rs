//! The audio that the engine has acknowledged and not yet finished with, which a crash would have it hear again.

use std::collections::VecDeque;

use booth_protocol::Samples;

use super::block::{Block, Span};

/// Three minutes, which is more than a cascade lets wait for its translator.
pub(super) const MOST_BLOCKS: usize = 225;

#[derive(Debug, Default)]
pub(super) struct Replay {
    blocks: VecDeque<Block>,
    /// Every sentence before this is finished and translated.
    settled: Samples,
    /// What is not settled, and there was no room to keep.
    forgotten: Option<Span>,
}

impl Replay {
    pub fn settled(&self) -> Samples {
        self.settled
    }

    pub fn push(&mut self, block: Block) {
        self.blocks.push_back(block);
        self.settle(self.settled);
        if self.blocks.len() > MOST_BLOCKS
            && let Some(Block { span, .. }) = self.blocks.pop_front()
        {
            self.forgotten.get_or_insert(span).end = span.end;
        }
    }

    pub fn settle(&mut self, at: Samples) {
        self.settled = self.settled.max(at);
        while self.blocks.pop_front_if(|block| block.span.end <= self.settled).is_some() {}
        self.forgotten.take_if(|span| span.end <= self.settled);
    }

    /// What cannot be replayed, though it should be.
    pub fn take_forgotten(&mut self) -> Option<Span> {
        self.forgotten.take().map(|span| Span { start: span.start.max(self.settled), ..span })
    }

    /// The blocks for a new child: these, and the `held` ones that its predecessor had not answered.
    ///
    /// What is settled of them is silenced rather than cut off, so that the blocks keep their times.
    pub fn take(&mut self, held: impl Iterator<Item = Block>) -> Vec<Block> {
        let mut blocks: Vec<Block> = (self.blocks.drain(..).chain(held))
            .filter(|block| block.real() > Samples::ZERO)
            .skip_while(|block| block.rms == 0.0 && block.pending() == Samples::ZERO)
            .collect();
        for block in &mut blocks {
            let finished = (self.settled - block.span.start).min(block.real());
            block.pcm[..finished.0 as usize].fill(0);
        }
        blocks
    }
}
