//! Between the protocol's 24 kHz and booth's own rates.

use booth_audio::Resampler;
use booth_core::{SAMPLE_RATE, pcm_from_bytes};

pub const RATE: u32 = 24_000;
const FULL_SCALE: f32 = 32_768.0;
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
        let mut samples = to_floats(&pcm_from_bytes(&bytes));
        let resampler = self.resampler.get_or_insert_with(|| {
            samples.splice(..0, [0.0; RATE as usize * LEAD_MS / 1_000]);
            Resampler::new(RATE, SAMPLE_RATE).expect("both are real rates")
        });
        to_pcm(&resampler.push(&samples))
    }

    /// What the filter still holds.
    pub fn flush(&mut self) -> Vec<i16> {
        to_pcm(&self.resampler.take().map(Resampler::finish).unwrap_or_default())
    }
}

/// A phrase from the voice, which is a mono WAV at a rate of its own, at the protocol's rate.
pub fn speech(wav: &[u8]) -> Result<Vec<i16>, Box<dyn std::error::Error>> {
    let mut wav = hound::WavReader::new(wav)?;
    let mut resampler = Resampler::new(wav.spec().sample_rate, RATE)?;
    let mut samples = resampler.push(&to_floats(&wav.samples().collect::<Result<Vec<i16>, _>>()?));
    samples.extend(resampler.finish());
    Ok(to_pcm(&samples))
}

fn to_floats(pcm: &[i16]) -> Vec<f32> {
    pcm.iter().map(|&sample| f32::from(sample) / FULL_SCALE).collect()
}

fn to_pcm(samples: &[f32]) -> Vec<i16> {
    samples.iter().map(|sample| (sample * FULL_SCALE).round() as i16).collect()
}
