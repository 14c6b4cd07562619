//! Takes the speech from a surround mix, which has it in the centre and music all round.
//!
//! Many files only pose as such a mix, with the speech elsewhere and a silent centre. So it is decided anew for each
//! stretch, and one whose centre is all but silent is mixed as any other recording is.

use crate::Mixer;

const STRETCH_SECONDS: usize = 30;
/// Levels are those of the loudest tenth of a second.
const BLOCKS_PER_SECOND: usize = 10;
/// The centre counts if it reaches this share of the loudest channel's energy: 20 dB below it.
const AUDIBLE: f32 = 0.01;

pub(crate) struct Centre {
    rate: u32,
    channels: usize,
    centre: usize,
    /// Less than a stretch, interleaved.
    waiting: Vec<f32>,
    /// Whether any stretch has been taken from the centre alone.
    pub was_taken: bool,
}

impl Centre {
    pub fn new(rate: u32, channels: usize, centre: usize) -> Self {
        Self { rate, channels, centre, waiting: Vec::new(), was_taken: false }
    }

    /// Takes interleaved samples, in whole frames.
    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        self.waiting.extend(samples);
        if self.waiting.len() < STRETCH_SECONDS * self.rate as usize * self.channels {
            Vec::new()
        } else {
            self.finish()
        }
    }

    pub fn finish(&mut self) -> Vec<f32> {
        let stretch = std::mem::take(&mut self.waiting);
        let peak = |channel: usize| {
            let blocks = stretch.chunks(self.rate as usize / BLOCKS_PER_SECOND * self.channels);
            let energy = |block: &[f32]| block.iter().skip(channel).step_by(self.channels).map(|it| it * it).sum();
            blocks.map(energy).fold(0.0, f32::max)
        };
        if peak(self.centre) > AUDIBLE * (0..self.channels).map(peak).fold(0.0, f32::max) {
            self.was_taken = true;
            return stretch.into_iter().skip(self.centre).step_by(self.channels).collect();
        }
        let mut mixer = Mixer::new(self.rate, self.channels);
        [mixer.push(stretch), mixer.finish()].concat()
    }
}
