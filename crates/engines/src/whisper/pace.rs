//! What each latency setting means.

use booth_core::{Latency, Samples};

use super::knob;

/// When the words of an open sentence are committed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pace {
    /// A sentence shorter than this is not decoded yet.
    pub first_look: Samples,
    pub transcript: Hold,
    pub translation: Hold,
}

/// How far behind the end of the audio a token must attend to be committed, in frames of 20 ms.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hold {
    /// For a token that is new in this step.
    pub new: usize,
    /// For one that the step before also wrote.
    pub agreed: usize,
    /// A new token less likely than this waits for the next step to agree.
    pub probability: f32,
}

impl Pace {
    /// `None` waits for the end of the sentence.
    pub fn of(latency: Latency) -> Option<Self> {
        match latency {
            Latency::Low => Some(Self {
                first_look: Samples::from_ms(1_000),
                transcript: Hold { new: 15, agreed: 10, probability: 0.0 },
                translation: Hold { new: 25, agreed: 10, probability: 0.0 },
            }),
            Latency::Balanced => Some(Self {
                first_look: Samples::from_ms(knob("K_FIRST", 1500.0) as u64),
                transcript: Hold { new: knob("K_SN", 25.0) as usize, agreed: 15, probability: 0.0 },
                translation: Hold {
                    new: knob("K_TN", 45.0) as usize,
                    agreed: knob("K_TA", 25.0) as usize,
                    probability: knob("K_TP", 0.0),
                },
            }),
            Latency::Sentence => None,
        }
    }
}
