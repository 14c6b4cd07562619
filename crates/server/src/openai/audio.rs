//! Between the protocol's 24 kHz and booth's own rates.

use booth_media::Resampler;
use booth_protocol::{SAMPLE_RATE, pcm_from_bytes, pcm_from_floats, pcm_to_floats};

pub const RATE: u32 = 24_000;
/// The most that the resampler holds back. This much silence goes first, so that the chunk with which a client has sent
/// a block's worth also fills the block. Otherwise every block would wait for one more chunk, usually 200 ms.
pub const LEAD_MS: usize = 48;

/// Turns a client's chunks, of any length, into the session's audio.
#[derive(Default)]
pub struct Intake {
    resampler: Option<Resampler>,
    half_sample: Option<u8>,
}

impl Intake {
    pub fn push(&mut self, mut bytes: Vec<u8>) -> Vec<i16> {
        bytes.splice(..0, self.half_sample);
        self.half_sample = bytes.last().copied().filter(|_| bytes.len() % 2 == 1);
        let mut samples = pcm_to_floats(&pcm_from_bytes(&bytes));
        let resampler = self.resampler.get_or_insert_with(|| {
            samples.splice(..0, [0.0; RATE as usize * LEAD_MS / 1_000]);
            Resampler::new(RATE, SAMPLE_RATE).expect("both are real rates")
        });
        pcm_from_floats(&resampler.push(&samples))
    }

    /// What the filter still holds.
    pub fn flush(&mut self) -> Vec<i16> {
        pcm_from_floats(&self.resampler.take().map(Resampler::finish).unwrap_or_default())
    }
}
