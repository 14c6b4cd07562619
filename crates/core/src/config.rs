//! What an [`Interpreter`](crate::Interpreter) is told once, at its start.

use crate::{Direction, Latency, Samples};

/// The least backlog that works: the three blocks in the child, and the one being filled.
pub const MIN_BACKLOG: Samples = Samples::from_ms(3_200);

/// The fixed facts of one run.
#[derive(Debug, Clone)]
pub struct Config {
    /// What the engine can do.
    pub engine: EngineProfile,
    /// For a `start` that names none.
    pub defaults: Settings,
    /// Whether audio can wait.
    pub pace: Pace,
    /// Whether there is a voice to ask for.
    pub voice: bool,
    /// The folder of the dumps, unless they are off.
    pub dump: Option<String>,
}

/// What the engine is asked to do with the audio.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    /// What to interpret into what.
    pub direction: Direction,
    /// How soon to commit to words.
    pub latency: Latency,
}

/// Who sets the speed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// The speaker does: gates and watchdogs keep booth up with them.
    Live {
        /// Pending audio beyond this is dropped.
        max_backlog: Samples,
    },
    /// The engine does, as with a file: nothing is dropped, skipped or timed.
    Unhurried,
}

/// What the core must know of an engine.
#[derive(Debug, Clone)]
pub struct EngineProfile {
    /// Shown to users.
    pub name: String,
    /// It takes controls.
    pub framed: bool,
    /// It says where sentences end. Otherwise they are cut at punctuation.
    pub cuts_sentences: bool,
    /// The directions to offer.
    pub directions: Vec<Direction>,
    /// What becomes of the rest.
    pub other_directions: OtherDirections,
}

/// What an engine does with a direction that it does not offer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OtherDirections {
    /// Nothing.
    Refused,
    /// It gives source captions, if it knows the source language.
    Captioned,
    /// Its abilities are unknown, so it is left to try.
    Tried,
}

impl EngineProfile {
    /// Whether it can at least write down the speech.
    pub fn hears(&self, direction: Direction) -> bool {
        match self.other_directions {
            OtherDirections::Refused => self.directions.contains(&direction),
            OtherDirections::Captioned => self.directions.iter().any(|offered| offered.source == direction.source),
            OtherDirections::Tried => true,
        }
    }

    /// Whether it will give a translation as well.
    pub fn translates(&self, direction: Direction) -> bool {
        !direction.is_captions()
            && (self.other_directions == OtherDirections::Tried || self.directions.contains(&direction))
    }
}
