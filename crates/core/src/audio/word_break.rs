//! Finds a break between two words, by loudness alone, so that it serves every engine.

use std::collections::VecDeque;

use booth_protocol::{Samples, rms};

/// Loudness is judged 10 ms at a time, over the last second.
pub(super) const FRAME_LEN: usize = 160;
const REMEMBERED_FRAMES: usize = 100;
/// Speech rises and falls by at least this much in a second (14 dB). A steadier sound has no words to cut.
const SPEECH_RANGE: f64 = 5.0;
/// A frame is quiet this far under the loudest (22 dB), or this near the room's own noise.
const QUIET_RATIO: f64 = 12.0;
const NOISE_MARGIN: f64 = 1.6;
/// How many quiet frames make a break, after waiting how long. The closure of a consonant is up to 100 ms of silence
/// inside a word, so a shorter break is taken only when no longer one comes.
const BREAKS: [(Samples, usize); 4] =
    [(Samples::ZERO, 13), (Samples::from_ms(2_000), 9), (Samples::from_ms(3_000), 4), (LONGEST_WAIT, 0)];
/// The break is taken by then, whatever the sound.
pub(crate) const LONGEST_WAIT: Samples = Samples::from_ms(4_000);

#[derive(Debug, Default)]
pub(super) struct WordBreaks {
    levels: VecDeque<f64>,
    /// Less than a frame.
    open: Vec<i16>,
}

impl WordBreaks {
    pub fn push(&mut self, pcm: &[i16]) {
        self.open.extend(pcm);
        let whole = self.open.len() - self.open.len() % FRAME_LEN;
        self.levels.extend(self.open[..whole].chunks(FRAME_LEN).map(rms));
        self.levels.drain(..self.levels.len().saturating_sub(REMEMBERED_FRAMES));
        self.open.drain(..whole);
    }

    /// Whether the audio so far ends between words, for one who has `waited` this long for that.
    pub fn is_here(&self, waited: Samples) -> bool {
        let heard = || self.levels.iter().copied().skip_while(|&level| level == 0.0);
        let (floor, peak) = (heard().fold(f64::MAX, f64::min), heard().fold(0.0, f64::max));
        if peak / SPEECH_RANGE <= floor {
            return true;
        }
        let threshold = (peak / QUIET_RATIO).max(floor * NOISE_MARGIN);
        let quiet = self.levels.iter().rev().take_while(|&&level| level <= threshold).count();
        BREAKS.iter().any(|&(after, frames)| waited >= after && quiet >= frames)
    }
}
