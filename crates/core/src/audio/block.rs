//! Frames of any length in, 800 ms blocks out.

use booth_protocol::{BLOCK, BLOCK_LEN, PauseDetector, Samples, pcm_from_bytes, rms};

/// A stretch of the session's audio.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: Samples,
    pub end: Samples,
}

#[derive(Debug)]
pub(crate) struct Block {
    /// Always a whole block. What lies past `span` is padding.
    pub pcm: Vec<i16>,
    pub span: Span,
    /// How much of `span` the ledger already counts as processed. A replay does not count it again.
    pub counted: Samples,
    pub rms: f64,
    pub silent: bool,
    /// Some engine has been given it before.
    pub sent: bool,
}

impl Block {
    /// Padding alone, placed at `at`.
    pub fn silence(at: Samples) -> Self {
        let span = Span { start: at, end: at };
        Self { pcm: vec![0; BLOCK_LEN], span, counted: Samples::ZERO, rms: 0.0, silent: true, sent: false }
    }

    /// The length of the audio that came from the client.
    pub fn real(&self) -> Samples {
        self.span.end - self.span.start
    }

    pub fn pending(&self) -> Samples {
        self.real() - self.counted
    }

    pub fn padding(&self) -> Samples {
        BLOCK - self.real()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Assembler {
    half_sample: Option<u8>,
    open: Vec<i16>,
    start: Samples,
    /// Lost within the open block. It is put after the block, which then needs no padding.
    gap: Samples,
    /// Where audio was lost, until the feed takes note.
    pub skipped: Vec<Span>,
    pauses: PauseDetector,
}

impl Assembler {
    /// The samples that `bytes` completes.
    pub fn decode(&mut self, bytes: &[u8]) -> Vec<i16> {
        let bytes = [self.half_sample.as_slice(), bytes].concat();
        self.half_sample = bytes.last().copied().filter(|_| bytes.len() % 2 == 1);
        pcm_from_bytes(&bytes)
    }

    /// The blocks that `pcm` completes.
    pub fn push(&mut self, mut pcm: &[i16]) -> Vec<Block> {
        let mut blocks = Vec::new();
        while let Some((head, rest)) = pcm.split_at_checked(BLOCK_LEN - self.open.len()) {
            self.open.extend(head);
            blocks.extend(self.close());
            pcm = rest;
        }
        self.open.extend(pcm);
        blocks
    }

    /// Ends the open block, filling it with silence.
    pub fn close(&mut self) -> Option<Block> {
        if self.open.is_empty() {
            return None;
        }
        let span = Span { start: self.start, end: self.start + self.pending() };
        self.start = span.end;
        self.pass_gap();
        let mut pcm = std::mem::take(&mut self.open);
        let rms = rms(&pcm);
        pcm.resize(BLOCK_LEN, 0);
        let silent = self.pauses.is_silent(rms);
        Some(Block { pcm, span, counted: Samples::ZERO, rms, silent, sent: false })
    }

    pub fn pending(&self) -> Samples {
        Samples::of(&self.open)
    }

    /// The samples of the block that is being filled.
    pub fn open(&self) -> &[i16] {
        &self.open
    }

    /// The audio that comes next is this much later.
    pub fn skip(&mut self, length: Samples) {
        self.gap += length;
        if self.open.is_empty() {
            self.pass_gap();
        }
    }

    fn pass_gap(&mut self) {
        let gap = Span { start: self.start, end: self.start + std::mem::take(&mut self.gap) };
        self.skipped.extend((gap.start < gap.end).then_some(gap));
        self.start = gap.end;
    }
}
