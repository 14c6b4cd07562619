//! Notices an engine that answers sound with nothing but empty turns.

use std::collections::VecDeque;

use crate::audio::Barrier;

const EMPTY_TURNS: u32 = 30;
const WINDOW_BLOCKS: usize = 25;
/// Someone is speaking when the window's blocks average this RMS (-38 dBFS).
const LOUD_RMS: f64 = 400.0;
/// A turn under this is a pause within the window, and is not held against the engine.
const PAUSE_RMS: f64 = 100.0;

#[derive(Debug, Default)]
pub(crate) struct MuteWatch {
    window: VecDeque<f64>,
    empty_turns: u32,
    tried_reset: bool,
    /// Each doubles the patience until text comes again, so that music cannot cause a loop of restarts.
    restarts: u32,
    mute: bool,
}

/// What is known of one turn.
pub(crate) struct Evidence<'a> {
    pub has_text: bool,
    /// The RMS of each of its blocks.
    pub levels: &'a [f64],
    /// The engine's own opinion.
    pub speech: Option<bool>,
    /// If the microphone hears only the room, its RMS before the client's gain lifted it.
    pub room_noise: Option<f64>,
    pub can_reset: bool,
    /// The engine waits for whole sentences, so it is rightly quiet for longer.
    pub waits_for_sentences: bool,
}

impl MuteWatch {
    /// The cure to try now, if any.
    pub fn handle_turn(&mut self, turn: &Evidence) -> Option<Barrier> {
        let ceiling = match turn.speech {
            Some(false) => 0.0,
            Some(true) => f64::MAX,
            None => turn.room_noise.unwrap_or(f64::MAX),
        };
        let levels = turn.levels.iter().map(|level| level.min(ceiling));
        self.window.extend(levels.clone());
        self.window.drain(..self.window.len().saturating_sub(WINDOW_BLOCKS));

        if turn.has_text {
            *self = Self { window: std::mem::take(&mut self.window), ..Self::default() };
        } else if self.window.iter().sum::<f64>() <= LOUD_RMS * self.window.len() as f64 {
            (self.empty_turns, self.mute) = (0, false);
        } else if levels.fold(0.0, f64::max) > PAUSE_RMS {
            self.empty_turns += 1;
        }

        let doublings = self.restarts + u32::from(turn.waits_for_sentences);
        if self.empty_turns < EMPTY_TURNS.saturating_mul(2u32.saturating_pow(doublings)) {
            return None;
        }
        (self.empty_turns, self.mute) = (0, true);
        if turn.can_reset && !std::mem::replace(&mut self.tried_reset, true) {
            return Some(Barrier::Reset);
        }
        self.restarts += 1;
        Some(Barrier::Restart)
    }

    pub fn is_mute(&self) -> bool {
        self.mute
    }
}
