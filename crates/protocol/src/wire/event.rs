//! Text frames to a client.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Refusal, Source};
use crate::{Cadence, Direction, Latency, Ledger, Notice, Why};

/// Something that a client is told.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(missing_docs, reason = "the fields are those of docs/protocol.md")]
pub enum Event {
    /// Sent on connecting, and on each change.
    Status(Box<Status>),
    /// What a listener gets of the status.
    #[serde(rename = "status")]
    BriefStatus {
        state: State,
        direction: Direction,
        last: Option<String>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        missed: bool,
    },
    /// The session takes audio from now on.
    Started { session: String, direction: Direction, engine: String, received_bytes: u64 },
    /// Committed text.
    Turn(Turn),
    /// The unsettled tail, replacing the last one.
    Partial { direction: Direction, src: String, tgt: String },
    /// A finished sentence.
    Segment(Segment),
    /// Speech of which there is no text.
    Gap(Gap),
    /// A change of direction has reached the engine: the text that follows is in these languages.
    Direction { direction: Direction },
    /// The audio comes from here now.
    Source { source: Source },
    /// Answers a `glossary` that is in order, with how many terms it has.
    Glossary { terms: usize },
    /// The next binary frame is this text as a WAV.
    Speech { direction: Direction, turns: Vec<u64>, text: String, ms: u64, start_ms: u64 },
    /// booth's own player has begun a phrase.
    Playing { direction: Direction, turns: Vec<u64>, text: String, ms: u64, start_ms: u64 },
    /// It has finished that phrase.
    Played { turns: Vec<u64> },
    /// A phrase is not to be heard.
    Skipped { turns: Vec<u64>, text: String, reason: SkipReason },
    /// No speech from before the `interrupt` follows.
    Interrupted,
    /// A condition began or ended.
    Notice(Notice),
    /// A request was refused.
    #[serde(serialize_with = "Refusal::serialize_with_message")]
    Error(Refusal),
    /// Answers a ping.
    Pong { ledger: Ledger, counts: Counts },
    /// The session is over, and nothing is pending.
    Stopped { ledger: Ledger, counts: Counts },
}

/// What the server is doing, and what it offers.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Status {
    /// Where the engine is in its life.
    pub state: State,
    /// The engine's name.
    pub engine: String,
    /// What was chosen, and why not the rest.
    pub choices: Vec<String>,
    /// The same as values.
    pub reasons: Vec<Reason>,
    /// What a download would add to the directions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub translator: Option<Fetchable>,
    /// Whether the engine can use a glossary.
    pub glossary: bool,
    /// The directions on offer.
    pub directions: Vec<Direction>,
    /// Whether it can go both ways between two of their languages.
    pub both_ways: bool,
    /// The default direction.
    pub direction: Direction,
    /// The default latency.
    pub latency: Latency,
    /// Which of those two the user has given.
    pub given: Given,
    /// How often the cascade translates just now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<Cadence>,
    /// Whether the engine's files are there.
    pub models: Models,
    /// Present while downloading.
    #[serde(flatten)]
    pub download: Option<Progress>,
    /// Why the engine is restarting or has failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The same as values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Box<Why>>,
    /// The voice, once one has been wanted.
    pub voice: Option<VoiceStatus>,
    /// The folder of the dumps, unless they are off.
    pub dump: Option<String>,
    /// Whether sessions are saved.
    pub history: bool,
    /// How many are following.
    pub listeners: usize,
    /// An overlay keeps asking with a link that is out of date.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale_overlay: bool,
}

/// A model or an engine that is used, or is passed over.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reason {
    /// Its name.
    pub part: String,
    /// Why it is passed over. `None` if it is used.
    #[serde(flatten)]
    pub cause: Option<crate::Cause>,
}

/// Directions that need a download first.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Fetchable {
    /// Which.
    pub directions: Vec<Direction>,
    /// Its size.
    pub bytes: u64,
}

/// The defaults that the user has given, which win over what a page remembers from an earlier run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Given {
    /// Differs from one start of the server to the next.
    pub run: String,
    /// Whether the direction is one of them.
    pub direction: bool,
    /// Whether the latency is.
    pub latency: bool,
}

/// What the voice is doing.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct VoiceStatus {
    /// Its name, or until it has loaded, its language's.
    pub name: String,
    /// Where it is in its life.
    pub state: State,
    /// Present while downloading.
    #[serde(flatten)]
    pub download: Option<Progress>,
    /// The files still to fetch.
    pub missing: Vec<String>,
    /// Why it is restarting or has failed, or stands in for one that could not be downloaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The same as values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Box<Why>>,
}

/// Why a phrase is not heard.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SkipReason {
    /// It was not ready in time.
    Late,
    /// Too much was queued.
    Behind,
    /// No voice could say it, or no device could play it.
    Failed,
}

/// Where a child is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Its model is being fetched.
    Downloading,
    /// It is starting for the first time.
    Loading,
    /// It waits for a session.
    Ready,
    /// It serves a session.
    Running,
    /// It is being replaced.
    Restarting,
    /// It has been given up on, until someone asks for it again.
    Failed,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The state of a model's files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Models {
    /// Nothing is missing.
    pub ready: bool,
    /// The files still to fetch.
    pub missing: Vec<String>,
}

/// How far a download has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Progress {
    /// Bytes on disk.
    pub done: u64,
    /// Bytes in all.
    pub total: u64,
}

/// Text that never changes. Clients join turns as they are.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Turn {
    /// Counts the session's turns from 0.
    pub i: u64,
    /// The way that its sentence goes.
    pub direction: Direction,
    /// More of the source.
    pub src: String,
    /// More of the translation.
    pub tgt: String,
    /// Where the audio that this turn answers begins.
    pub start_ms: u64,
    /// Where it ends.
    pub end_ms: u64,
    /// The engine's compute time.
    pub gen_ms: f64,
}

/// The turns since the last segment, as one sentence.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Segment {
    /// Counts the session's segments from 0.
    pub id: u64,
    /// The way that it goes.
    pub direction: Direction,
    /// In a call, who said it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
    /// Where its speech begins.
    pub start_ms: u64,
    /// Where its speech ends.
    pub end_ms: u64,
    /// The source, which may correct the turns.
    pub src: String,
    /// The turns' translations, joined.
    pub tgt: String,
    /// A translation was wanted, and all or part of it is missing.
    pub untranslated: bool,
    /// The source's words, if the engine knows their times.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Word>,
}

impl Segment {
    /// Whether its direction wants a translation, and its words have none at all.
    pub fn lacks_translation(&self) -> bool {
        let has_words = |text: &str| text.contains(char::is_alphanumeric);
        !self.direction.is_captions() && has_words(&self.src) && !has_words(&self.tgt)
    }
}

/// One end of a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    /// At this computer's microphone.
    You,
    /// In its sound.
    Them,
}

/// A word of a sentence's source, and when it was said.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Word {
    /// With the space before it and the marks after it, so that the words joined are the source.
    pub text: String,
    /// Where it begins.
    pub start_ms: u64,
    /// Where it ends.
    pub end_ms: u64,
}

/// A stretch of speech of which there is no text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Gap {
    /// Counts the session's gaps from 0.
    pub id: u64,
    /// Where it begins.
    pub start_ms: u64,
    /// Where it ends.
    pub end_ms: u64,
    /// Why there is no text.
    pub reason: GapReason,
}

/// Why some speech has no text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GapReason {
    /// The engine heard it, and could make nothing of it.
    Unclear,
    /// Its audio was given up.
    Dropped,
}

impl fmt::Display for GapReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a session has had to give up or mend.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// Times that the engine was started again.
    pub restarts: u64,
    /// Lines from the engine that were not part of its protocol.
    pub junk_lines: u64,
    /// Phrases that were not spoken.
    pub skipped_phrases: u64,
    /// The part of the ledger's `dropped_ms` that the capture of the computer's sound lost.
    pub capture_lost_ms: u64,
    /// The part of its `received_ms` that is silence in place of sound that the system did not give.
    pub capture_gap_ms: u64,
}
