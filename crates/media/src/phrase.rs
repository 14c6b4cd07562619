//! Reads what the voice has said.

use booth_protocol::pcm_to_floats;

use crate::Resampler;

/// The samples at `rate` of a phrase, which is a 16-bit mono WAV at a rate of its own.
pub fn read_phrase(wav: &[u8], rate: u32) -> hound::Result<Vec<f32>> {
    let mut wav = hound::WavReader::new(wav)?;
    let resampler = Resampler::new(wav.spec().sample_rate, rate).ok().filter(|_| wav.spec().channels == 1);
    let mut resampler = resampler.ok_or(hound::Error::Unsupported)?;
    let pcm = wav.samples().collect::<hound::Result<Vec<i16>>>()?;
    Ok([resampler.push(&pcm_to_floats(&pcm)), resampler.finish()].concat())
}
