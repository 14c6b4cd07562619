//! The WAV of `booth interpret -o`: each phrase at its source's time, or right after the one before.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use booth_protocol::pcm_from_floats;
use hound::{Result, SampleFormat, WavReader, WavSpec, WavWriter};

use crate::read_phrase;

/// As high as most voices go.
const RATE: u32 = 24_000;
const SPEC: WavSpec = WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
/// A WAV's sizes have 32 bits, which is just under 25 hours at this rate.
const LONGEST_MS: u64 = 24 * 3_600_000;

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
        pcm_from_floats(&read_phrase(wav, RATE)?).into_iter().try_for_each(|sample| self.0.write_sample(sample))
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
