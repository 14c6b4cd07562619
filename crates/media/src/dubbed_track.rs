//! The WAV of `booth interpret -o`: each phrase at its source's time, or right after the one before.
//!
//! A translation may take longer to say than its source, for an hour on end. So a late phrase is hurried, the more
//! the later it is, and the voice never falls far behind.

use std::fs::File;
use std::io::{self, BufWriter};
use std::num::{NonZeroU16, NonZeroU32};
use std::path::Path;

use booth_protocol::pcm_from_floats;
use hound::{Result, SampleFormat, WavReader, WavSpec, WavWriter};

use crate::read_phrase;

/// As high as most voices go.
const RATE: u32 = 24_000;
const SPEC: WavSpec = WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
/// A WAV's sizes have 32 bits, which is just under 25 hours at this rate.
const LONGEST_MS: u64 = 24 * 3_600_000;
/// Up to here, the voice's own faster speech is left to catch up.
const PATIENT_MS: u64 = 2_000;
/// For each this much later, a phrase is played faster by its own speed again.
const MS_PER_SPEED: f32 = 3_000.0;
const FASTEST: f32 = 4.0;

/// Writes a dubbed track.
pub struct DubbedTrack(WavWriter<BufWriter<File>>);

impl DubbedTrack {
    /// An empty one.
    pub fn new(file: File) -> Result<Self> {
        WavWriter::new(BufWriter::new(file), SPEC).map(Self)
    }

    /// Whether the file at `path` has the form of one.
    pub fn resembles(path: &Path) -> bool {
        WavReader::open(path).is_ok_and(|wav| wav.spec() == SPEC)
    }

    /// Adds a phrase that the voice has said.
    pub fn add(&mut self, start_ms: u64, wav: &[u8]) -> Result<()> {
        self.fill_to(start_ms)?;
        let late_ms = u64::from(self.0.len() / (RATE / 1000)).saturating_sub(start_ms);
        let phrase = hurried(read_phrase(wav, RATE)?, late_ms);
        pcm_from_floats(&phrase).into_iter().try_for_each(|sample| self.0.write_sample(sample))
    }

    /// Adds silence until the track lasts `ms`.
    pub fn fill_to(&mut self, ms: u64) -> Result<()> {
        let written = u64::from(self.0.len());
        let wanted = written.max(ms * u64::from(RATE / 1000));
        if wanted > LONGEST_MS * u64::from(RATE / 1000) {
            return Err(io::Error::other("a WAV holds 24 hours at most: split the recording").into());
        }
        (written..wanted).try_for_each(|_| self.0.write_sample(0i16))?;
        self.0.flush()
    }

    /// Writes out what is buffered, and the lengths.
    pub fn finish(self) -> Result<()> {
        self.0.finalize()
    }
}

fn hurried(phrase: Vec<f32>, late_ms: u64) -> Vec<f32> {
    let speed = (1.0 + late_ms.saturating_sub(PATIENT_MS) as f32 / MS_PER_SPEED).min(FASTEST);
    let rate = NonZeroU32::new(RATE).filter(|_| speed > 1.0);
    let faster = rate.and_then(|rate| wsola::stretch(&phrase, rate, NonZeroU16::MIN, speed).ok());
    faster.filter(|faster| !faster.is_empty()).unwrap_or(phrase)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    #[test]
    fn a_voice_that_is_half_as_long_again_as_the_speech_does_not_drift() {
        let mut phrase = Cursor::new(Vec::new());
        let mut writer = WavWriter::new(&mut phrase, SPEC).unwrap();
        (0..3 * RATE).for_each(|at| writer.write_sample((8_000.0 * (at as f32 * 0.05).sin()) as i16).unwrap());
        writer.finalize().unwrap();
        let mut track = DubbedTrack::new(tempfile::tempfile().unwrap()).unwrap();
        for start_ms in (0..120_000).step_by(2_000) {
            let late_ms = u64::from(track.0.len() / (RATE / 1000)) - start_ms;
            assert!(late_ms < 4_000, "{late_ms} ms late at {start_ms}");
            track.add(start_ms, phrase.get_ref()).unwrap();
        }
    }
}
