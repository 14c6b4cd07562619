//! What an [`Interpreter`](crate::Interpreter) is told once, at its start.

use std::path::PathBuf;

use booth_protocol::glossary::Glossary;
use booth_protocol::wire::{Fetchable, Given, Reason, Refusal, Source};
use booth_protocol::{Direction, Latency, Samples};

/// The least backlog that works: the three blocks in the child, and the one being filled.
pub const MIN_BACKLOG: Samples = Samples::from_ms(3_200);

/// The fixed facts of one run.
#[derive(Debug, Clone)]
pub struct Config {
    /// What the engine can do, until one is [chosen](crate::ChildEvent::Chosen).
    pub engine: EngineProfile,
    /// For a `start` that names none.
    pub defaults: Settings,
    /// Which of those the user has given.
    pub given: Given,
    /// For a `start` that has none.
    pub glossary: Glossary,
    /// Whether audio can wait.
    pub pace: Pace,
    /// Whether there is a voice to ask for.
    pub voice: bool,
    /// Whether it also says what needs no translation, for those who hear nothing else.
    pub speaks_all: bool,
    /// What the server's own capture hears: the computer's sound, or for one side of a call the microphone.
    pub captures: Source,
    /// The folder of the dumps, unless they are off.
    pub dump: Option<String>,
    /// The database of the history, unless it is off.
    pub history: Option<PathBuf>,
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
    /// A client holds a recording back until there is room. Nothing is dropped or skipped, but the watchdogs run.
    Held,
    /// The engine does, as with a file: nothing is dropped, skipped or timed.
    Unhurried,
}

impl Pace {
    /// Whether the audio cannot wait.
    pub(crate) fn is_live(self) -> bool {
        matches!(self, Self::Live { .. })
    }

    /// Whether a child that gives nothing for a while counts as broken.
    pub(crate) fn is_watched(self) -> bool {
        self != Self::Unhurried
    }
}

/// What the core must know of an engine.
#[derive(Debug, Clone, PartialEq)]
pub struct EngineProfile {
    /// Shown to users.
    pub name: String,
    /// It takes controls.
    pub framed: bool,
    /// It takes the `glossary` control.
    pub uses_glossary: bool,
    /// The directions to offer.
    pub directions: Vec<Direction>,
    /// It can go both ways between two of their languages.
    pub both_ways: bool,
    /// What becomes of the rest.
    pub other_directions: OtherDirections,
    /// If it was chosen among others, the directions for which that choice holds. Any other needs a new start.
    pub chosen_for: Option<Vec<Direction>>,
    /// What was chosen, and why not the rest.
    pub choices: Vec<String>,
    /// The same as values.
    pub reasons: Vec<Reason>,
    /// What a download would add to the directions.
    pub translator: Option<Fetchable>,
    /// The flag that would make it faster, if there is one.
    pub lighter: Option<String>,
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
    /// A framed engine that does these directions and nothing more.
    pub fn framed(name: &str, directions: Vec<Direction>) -> Self {
        Self {
            name: name.to_owned(),
            framed: true,
            uses_glossary: false,
            directions,
            both_ways: false,
            other_directions: OtherDirections::Refused,
            chosen_for: None,
            choices: Vec::new(),
            reasons: Vec::new(),
            translator: None,
            lighter: None,
        }
    }

    /// Whether the running child can be told to change to `direction`.
    pub(crate) fn can_change_to(&self, direction: Direction) -> bool {
        self.framed && self.chosen_for.as_ref().is_none_or(|directions| directions.contains(&direction))
    }

    /// A raw child has no latency to set, and is not worth reloading for one.
    pub(crate) fn needs_change(&self, from: Settings, to: Settings) -> bool {
        if self.framed { from != to } else { from.direction != to.direction }
    }

    /// Whether it can at least write down the speech.
    pub fn hears(&self, direction: Direction) -> bool {
        let hears = |way: Direction| match self.other_directions {
            OtherDirections::Refused => self.directions.contains(&way),
            OtherDirections::Captioned => self.directions.iter().any(|offered| offered.source == way.source),
            OtherDirections::Tried => true,
        };
        (self.both_ways || !direction.both_ways) && direction.ways().all(hears)
    }

    /// Whether it will give a translation as well, each way.
    pub fn translates(&self, direction: Direction) -> bool {
        let translates = |way| self.other_directions == OtherDirections::Tried || self.directions.contains(&way);
        !direction.is_captions() && direction.ways().all(translates)
    }

    /// Why it does not [hear](Self::hears) `direction`, and what to do.
    pub fn refusal(&self, direction: Direction) -> Refusal {
        Refusal::of_direction(&self.name, direction, &self.directions, self.both_ways)
    }
}
