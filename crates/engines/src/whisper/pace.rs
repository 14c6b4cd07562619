//! What each latency setting means.

use booth_core::{Latency, Samples};

/// When the words of an open sentence are committed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pace {
    /// A sentence shorter than this is not decoded yet.
    pub first_look: Samples,
    pub transcript: Hold,
    pub translation: Hold,
}

/// How far behind the end of the audio a new token must attend to be committed, in frames of 20 ms.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hold(pub usize);

impl Pace {
    /// `None` waits for the end of the sentence.
    pub fn of(latency: Latency) -> Option<Self> {
        let (first_look_ms, transcript, translation) = match latency {
            Latency::Low => (1_000, Hold(15), Hold(15)),
            Latency::Balanced => (1_500, Hold(25), Hold(30)),
            Latency::Sentence => return None,
        };
        Some(Self { first_look: Samples::from_ms(first_look_ms), transcript, translation })
    }
}
