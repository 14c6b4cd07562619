//! The end of a stream that may be of any length.

use std::collections::VecDeque;
use std::io;

/// Keeps the last bytes that it is given.
pub struct Tail {
    kept: VecDeque<u8>,
    limit: usize,
}

impl Tail {
    /// One that keeps `limit` bytes at most.
    pub fn new(limit: usize) -> Self {
        Self { kept: VecDeque::new(), limit }
    }

    /// Adds `bytes`, and forgets the oldest.
    pub fn push(&mut self, bytes: &[u8]) {
        self.kept.extend(&bytes[bytes.len().saturating_sub(self.limit)..]);
        self.kept.drain(..self.kept.len().saturating_sub(self.limit));
    }

    /// What is kept. It may begin in the middle of a character.
    pub fn into_text(mut self) -> String {
        String::from_utf8_lossy(self.kept.make_contiguous()).into_owned()
    }
}

impl io::Write for Tail {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
