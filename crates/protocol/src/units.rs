//! Audio length and clock time. All audio inside booth is 16 kHz mono PCM16.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::time::Duration;

/// Samples per second.
pub const SAMPLE_RATE: u32 = 16_000;
const SAMPLES_PER_MS: u64 = SAMPLE_RATE as u64 / 1000;

/// The unit in which audio goes to an engine, or is dropped.
pub const BLOCK: Samples = Samples::from_ms(800);
/// [`BLOCK`] as the length of a slice.
pub const BLOCK_LEN: usize = BLOCK.0 as usize;

/// A length of audio, or a position counted from its start. Arithmetic saturates, as lengths can come from outside.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Samples(pub u64);

impl Samples {
    /// No audio.
    pub const ZERO: Self = Self(0);
    /// Later than any audio.
    pub const END: Self = Self(u64::MAX);

    /// The audio that lasts `ms` milliseconds.
    pub const fn from_ms(ms: u64) -> Self {
        Self(ms.saturating_mul(SAMPLES_PER_MS))
    }

    /// The length of `pcm`.
    pub fn of<T>(pcm: &[T]) -> Self {
        Self(pcm.len() as u64)
    }

    /// Whole milliseconds, rounded down.
    pub const fn ms(self) -> u64 {
        self.0 / SAMPLES_PER_MS
    }
}

impl Add for Samples {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Samples {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl AddAssign for Samples {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Samples {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sum for Samples {
    fn sum<I: Iterator<Item = Self>>(lengths: I) -> Self {
        lengths.fold(Self::ZERO, Add::add)
    }
}

/// An instant on the caller's monotonic clock, real or simulated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub Duration);

impl Add<Duration> for Time {
    type Output = Self;
    fn add(self, span: Duration) -> Self {
        Self(self.0 + span)
    }
}

impl Sub for Time {
    type Output = Duration;
    fn sub(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

/// Decodes little-endian samples. A last odd byte is left out.
pub fn pcm_from_bytes(bytes: &[u8]) -> Vec<i16> {
    bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect()
}

/// The amplitude of a sample that is 1 as a float.
const FULL_SCALE: f32 = 32_768.0;

/// Scales samples to between -1 and 1.
pub fn pcm_to_floats(pcm: &[i16]) -> Vec<f32> {
    pcm.iter().map(|&sample| f32::from(sample) / FULL_SCALE).collect()
}

/// The exact inverse of [`pcm_to_floats`]. What is too loud is clipped.
pub fn pcm_from_floats(samples: &[f32]) -> Vec<i16> {
    samples.iter().map(|sample| (sample * FULL_SCALE).round() as i16).collect()
}

/// Encodes samples as little-endian bytes.
pub fn pcm_to_bytes(pcm: &[i16]) -> Vec<u8> {
    pcm.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}
