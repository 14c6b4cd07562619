//! What each latency setting means.

use booth_protocol::{Latency, Samples};

/// When an open sentence is decoded, and when its words are committed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pace {
    /// A sentence shorter than this is not decoded yet.
    pub first_look: Samples,
    /// How much audio comes between two looks, at least.
    pub interval: Samples,
    /// `None` commits nothing before the sentence ends, and looks only to find that end.
    pub holds: Option<Holds>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Holds {
    pub transcript: Hold,
    pub translation: Hold,
}

/// How far behind the end of the audio a new token must attend to be committed, in frames of 20 ms.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hold(pub usize);

impl Pace {
    pub fn of(latency: Latency) -> Self {
        let holds =
            |transcript, translation| Some(Holds { transcript: Hold(transcript), translation: Hold(translation) });
        let (first_look_ms, interval_ms, holds) = match latency {
            Latency::Low => (1_000, 0, holds(15, 15)),
            Latency::Balanced => (1_500, 0, holds(25, 27)),
            Latency::Sentence => (8_000, 4_000, None),
        };
        Self { first_look: Samples::from_ms(first_look_ms), interval: Samples::from_ms(interval_ms), holds }
    }
}
