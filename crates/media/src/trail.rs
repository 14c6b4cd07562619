//! Finds the holes in a run of bare frames, such as an MP3. They carry no times, and Symphonia steps over damage
//! without a word, so only the bytes that it has read and made no frame of show what is lost.

use std::collections::VecDeque;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use symphonia::core::io::MediaSource;

/// Of a longer hole, only the length is kept.
const MOST_KEPT: usize = 1 << 20;
/// This many bytes between two frames may be a header or padding.
const SLACK: usize = 16;
/// At the end, this many may be a last frame that a recorder did not finish.
const LONGEST_FRAME: usize = 2_881;
const ID3V1_LEN: usize = 128;
const ID3V2_HEADER_LEN: usize = 10;

/// A source that keeps the bytes that it gives, for a [`Trail`].
pub(crate) struct Trailed {
    source: Box<dyn MediaSource>,
    trail: Trail,
}

/// What has been read and is not yet accounted for.
#[derive(Clone, Default)]
pub(crate) struct Trail(Arc<Mutex<Pending>>);

#[derive(Default)]
struct Pending {
    bytes: VecDeque<u8>,
    /// How many came before those.
    forgotten: usize,
    /// How many of all these are the rest of a tag.
    in_tag: usize,
    /// The frames so far, which tell how long a byte lasts.
    frame_bytes: usize,
    seconds: f64,
}

impl Trail {
    pub(crate) fn behind(source: Box<dyn MediaSource>) -> (Trailed, Self) {
        let trail = Self::default();
        (Trailed { source, trail: trail.clone() }, trail)
    }

    /// Takes the next frame, which lasts `seconds`, and gives the seconds that are missing before it.
    pub(crate) fn lost_before(&self, frame: &[u8], seconds: f64) -> f64 {
        let mut pending = self.pending();
        let Some(at) = pending.bytes.make_contiguous().windows(frame.len().max(1)).position(|bytes| bytes == frame)
        else {
            return 0.0;
        };
        let stray = pending.stray_before(at);
        let is_hole = stray > SLACK && pending.frame_bytes > 0;
        let lost = if is_hole { stray as f64 * pending.seconds / pending.frame_bytes as f64 } else { 0.0 };
        pending.in_tag = pending.in_tag.saturating_sub(pending.forgotten + at + frame.len());
        pending.bytes.drain(..at + frame.len());
        pending.forgotten = 0;
        pending.frame_bytes += frame.len();
        pending.seconds += seconds;
        lost
    }

    /// Whether more follows the last frame than a sound file has there.
    pub(crate) fn ends_in_a_hole(&self) -> bool {
        let mut pending = self.pending();
        let end = pending.bytes.len();
        pending.stray_before(end) > LONGEST_FRAME
    }

    fn pending(&self) -> MutexGuard<'_, Pending> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pending {
    /// How many bytes before `end` are no tag. Tags lie between the frames of files that were joined.
    fn stray_before(&mut self, end: usize) -> usize {
        let bytes = self.bytes.make_contiguous();
        while self.forgotten == 0
            && self.in_tag < end
            && let Some(len) = tag_len(&bytes[self.in_tag..], end - self.in_tag)
        {
            self.in_tag += len;
        }
        (self.forgotten + end).saturating_sub(self.in_tag)
    }
}

/// The length of the tag that `bytes` begin with. One that does not state it is taken to fill the `room`.
fn tag_len(bytes: &[u8], room: usize) -> Option<usize> {
    let is_info_frame = || bytes.windows(4).take(40).any(|mark| matches!(mark, b"Xing" | b"Info" | b"VBRI"));
    match bytes {
        [b'I', b'D', b'3', _, _, _, a, b, c, d, ..] => {
            Some(ID3V2_HEADER_LEN + [a, b, c, d].iter().fold(0, |len, &&seven| len << 7 | usize::from(seven & 0x7f)))
        }
        [b'T', b'A', b'G', ..] => Some(ID3V1_LEN),
        _ => (bytes.starts_with(b"APETAGEX") || bytes.starts_with(b"LYRICSBEGIN") || is_info_frame()).then_some(room),
    }
}

impl Read for Trailed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.source.read(buffer)?;
        let mut pending = self.trail.pending();
        pending.bytes.extend(&buffer[..len]);
        let excess = pending.bytes.len().saturating_sub(MOST_KEPT);
        pending.bytes.drain(..excess);
        pending.forgotten += excess;
        Ok(len)
    }
}

impl Seek for Trailed {
    /// Symphonia seeks only before the first frame, to look for tags and the length.
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        *self.trail.pending() = Pending::default();
        self.source.seek(to)
    }
}

impl MediaSource for Trailed {
    fn is_seekable(&self) -> bool {
        self.source.is_seekable()
    }

    fn byte_len(&self) -> Option<u64> {
        self.source.byte_len()
    }
}
