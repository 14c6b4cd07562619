//! The way from an audio thread to an ordinary one: a ring that never blocks, and counts what does not fit.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use rtrb::{Consumer, Producer, RingBuffer};

/// How long the reader may be held up before sound is lost.
const RING_SECONDS: usize = 4;

/// The shape of interleaved `f32` samples. Neither number is zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    /// Frames per second.
    pub rate: u32,
    /// Samples per frame.
    pub channels: u16,
}

/// A connected pair.
pub fn feed() -> (Feed, Drain) {
    let (rings, next) = channel();
    (Feed(rings), Drain { next, ring: None })
}

/// Where captured sound goes.
#[derive(Clone)]
pub struct Feed(Sender<Outlet>);

impl Feed {
    /// Starts a stream, which takes the place of any before it. This allocates, so it is not for an audio thread.
    pub fn inlet(&self, format: Format) -> Inlet {
        let (producer, consumer) = RingBuffer::new(RING_SECONDS * format.rate as usize * usize::from(format.channels));
        let lost = Arc::new(AtomicU64::new(0));
        // With no reader left, the ring just fills.
        let _ = self.0.send(Outlet { format, consumer, lost: lost.clone() });
        Inlet { producer, lost }
    }
}

/// The audio thread's end of one stream. It never blocks or allocates. Gaps need no filling: the reader pads them.
pub struct Inlet {
    producer: Producer<f32>,
    /// In samples.
    lost: Arc<AtomicU64>,
}

impl Inlet {
    /// Copies whole interleaved frames into the ring, or counts them as lost.
    pub fn push(&mut self, samples: impl ExactSizeIterator<Item = f32>) {
        // Nothing goes in behind a loss until the reader has seen it, so the loss keeps its place in time.
        if self.lost.load(Ordering::Acquire) == 0
            && let Ok(room) = self.producer.write_chunk_uninit(samples.len())
        {
            room.fill_from_iter(samples);
        } else {
            self.lose(samples.len());
        }
    }

    /// Counts samples that the system says it has lost.
    pub fn lose(&mut self, samples: usize) {
        self.lost.fetch_add(samples as u64, Ordering::AcqRel);
    }
}

struct Outlet {
    format: Format,
    consumer: Consumer<f32>,
    lost: Arc<AtomicU64>,
}

/// Sound, and the loss that came straight after it.
#[derive(Debug, PartialEq)]
pub struct Piece {
    /// The shape of `samples`.
    pub format: Format,
    /// Whole frames, interleaved.
    pub samples: Vec<f32>,
    /// How many frames are missing after them.
    pub lost_frames: u64,
}

/// The reader's end of a [`Feed`].
pub struct Drain {
    next: Receiver<Outlet>,
    ring: Option<Outlet>,
}

impl Drain {
    /// What has come since the last call, if anything.
    pub fn take(&mut self) -> Option<Piece> {
        loop {
            if let Some(piece) = self.ring.as_mut().and_then(Outlet::take) {
                return Some(piece);
            }
            self.ring = Some(self.next.try_recv().ok()?);
        }
    }
}

impl Outlet {
    fn take(&mut self) -> Option<Piece> {
        let has_lost = self.lost.load(Ordering::Acquire) > 0;
        let samples: Vec<f32> = self.consumer.read_chunk(self.consumer.slots()).ok()?.into_iter().collect();
        let lost = if has_lost { self.lost.swap(0, Ordering::AcqRel) } else { 0 };
        let lost_frames = lost / u64::from(self.format.channels.max(1));
        (has_lost || !samples.is_empty()).then_some(Piece { format: self.format, samples, lost_frames })
    }
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use super::*;

    const STEREO: Format = Format { rate: 10, channels: 2 };

    #[test]
    fn what_does_not_fit_is_counted_at_its_place() {
        let (feed, mut drain) = feed();
        let mut inlet = feed.inlet(STEREO);
        inlet.push(repeat_n(1.0, 70));
        inlet.push(repeat_n(2.0, 20));
        // This would fit, but would then seem to have come before the loss.
        inlet.push(repeat_n(3.0, 4));
        assert_eq!(drain.take(), Some(Piece { format: STEREO, samples: vec![1.0; 70], lost_frames: 12 }));
        inlet.push(repeat_n(4.0, 2));
        assert_eq!(drain.take(), Some(Piece { format: STEREO, samples: vec![4.0; 2], lost_frames: 0 }));
        assert_eq!(drain.take(), None);
    }

    #[test]
    fn a_new_stream_follows_the_rest_of_the_old_one() {
        let (feed, mut drain) = feed();
        let mono = Format { rate: 20, channels: 1 };
        feed.inlet(STEREO).push(repeat_n(1.0, 2));
        feed.inlet(mono).push(repeat_n(2.0, 3));
        let pieces: Vec<_> = std::iter::from_fn(|| drain.take()).map(|piece| (piece.format, piece.samples)).collect();
        assert_eq!(pieces, [(STEREO, vec![1.0; 2]), (mono, vec![2.0; 3])]);
    }
}
