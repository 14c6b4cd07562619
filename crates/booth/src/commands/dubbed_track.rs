//! The WAV of `booth interpret -o`: each phrase at its source's time, or right after the one before.

use std::fs::File;
use std::io::BufWriter;

use anyhow::{Result, ensure};
use booth_media::read_phrase;
use booth_protocol::pcm_from_floats;
use hound::{SampleFormat, WavSpec, WavWriter};

/// As high as most voices go.
const RATE: u32 = 24_000;
/// A WAV's sizes have 32 bits, which is just under 25 hours at this rate.
const LONGEST_MS: u64 = 24 * 3_600_000;

pub struct DubbedTrack(WavWriter<BufWriter<File>>);

impl DubbedTrack {
    pub fn new(file: File) -> Result<Self> {
        let spec = WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
        Ok(Self(WavWriter::new(BufWriter::new(file), spec)?))
    }

    pub fn add(&mut self, start_ms: u64, wav: &[u8]) -> Result<()> {
        self.fill_to(start_ms)?;
        Ok(pcm_from_floats(&read_phrase(wav, RATE)?).into_iter().try_for_each(|sample| self.0.write_sample(sample))?)
    }

    /// Adds silence until the track lasts `ms`.
    pub fn fill_to(&mut self, ms: u64) -> Result<()> {
        let written = u64::from(self.0.len());
        let wanted = written.max(ms * u64::from(RATE / 1000));
        ensure!(wanted <= LONGEST_MS * u64::from(RATE / 1000), "a WAV holds 24 hours at most: split the recording");
        (written..wanted).try_for_each(|_| self.0.write_sample(0i16))?;
        Ok(self.0.flush()?)
    }
}
