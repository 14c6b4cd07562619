//! The computer's own sound: what its capture and its player are told, and what they report.

use crate::{Notice, Samples};

/// Something to do to the computer's sound.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SoundAction {
    /// Begin to capture, and get ready to play. Whatever fails is reported, and tried again.
    Open,
    /// Stop both, and give the user their sound back.
    Close,
    /// Let the user hear the original in full, as no voice takes its place; or with `false`, only as they chose.
    PassOriginal(bool),
    /// Do this with the microphone of a call from now on.
    Route(Route),
    /// Play a phrase after those before it.
    Play {
        /// Names it in reports.
        id: u64,
        /// The speech.
        wav: Vec<u8>,
    },
    /// Leave a phrase out, if it has not begun.
    Skip {
        /// As in [`Self::Play`].
        id: u64,
    },
    /// Fall silent at once, and forget what is queued.
    Interrupt,
}

/// What becomes of the microphone in a call.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Route {
    /// The others hear its translation.
    #[default]
    Interpreted,
    /// They hear it as it is.
    Direct,
    /// Nothing hears it.
    Muted,
}

/// News of the computer's sound.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SoundEvent {
    /// What was played, silence too.
    Audio(Vec<i16>),
    /// The system gave nothing for this long, which some do when nothing plays.
    Padding(Samples),
    /// A full buffer lost this much, at this place.
    Lost(Samples),
    /// A phrase has begun to sound.
    Began(u64),
    /// A phrase has been played to its end.
    Ended(u64),
    /// A phrase cannot be played: there is no device, or it has gone.
    Unplayed(u64),
    /// A condition began or ended.
    Notice(Notice),
}
