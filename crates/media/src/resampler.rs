//! A streaming change of sample rate that keeps times true.

use std::ops::RangeInclusive;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

/// Far beyond what anyone records at, and narrow enough that a wrong header cannot ask for gigabytes.
const RATES: RangeInclusive<u32> = 1000..=768_000;
/// The filter's least length at the lower rate. Going to 16 kHz, it leaves everything up to 7.5 kHz alone.
const FILTER_LEN: u32 = 512;

/// A sample rate that no real recording has.
#[derive(Debug, thiserror::Error)]
#[error("a sample rate of {0} Hz is outside {least} to {most} Hz", least = RATES.start(), most = RATES.end())]
pub struct RateError(u32);

/// Resamples one channel. The output has no delay, lasts as long as the input, and does not depend on how the input
/// was split. Between equal rates it is the input.
pub struct Resampler {
    filter: Option<Fft<f32>>,
    from: u64,
    to: u64,
    /// Less than the filter takes at once.
    waiting: Vec<f32>,
    /// What is left of the filter's delay.
    to_skip: usize,
    taken: u64,
    given: u64,
}

impl Resampler {
    /// From `from` Hz to `to` Hz.
    pub fn new(from: u32, to: u32) -> Result<Self, RateError> {
        check_rate(from)?;
        check_rate(to)?;
        // An even number of whole periods makes the delay, which is half a block, a whole number of samples.
        let common = gcd(from, to);
        let periods = FILTER_LEN.div_ceil(from.min(to) / common).next_multiple_of(2);
        let block = (from / common * periods) as usize;
        let filter = (from != to)
            .then(|| Fft::new(from as usize, to as usize, block, 1, FixedSync::Both).expect("nothing given is zero"));
        let to_skip = filter.as_ref().map_or(0, Fft::output_delay);
        Ok(Self { filter, from: from.into(), to: to.into(), waiting: Vec::new(), to_skip, taken: 0, given: 0 })
    }

    /// Takes any amount of input, and gives the output that is ready.
    pub fn push(&mut self, input: &[f32]) -> Vec<f32> {
        let Some(filter) = &mut self.filter else { return input.to_vec() };
        self.taken += input.len() as u64;
        self.waiting.extend_from_slice(input);
        let (block_in, block_out) = (filter.input_frames_next(), filter.output_frames_next());
        let blocks = self.waiting.len() / block_in;
        let mut output = vec![0.0; blocks * block_out];
        for (source, target) in self.waiting.chunks_exact(block_in).zip(output.chunks_exact_mut(block_out)) {
            let source = InterleavedSlice::new(source, 1, block_in).expect("it is one block long");
            let mut target = InterleavedSlice::new_mut(target, 1, block_out).expect("it is one block long");
            filter.process_into_buffer(&source, &mut target, None).expect("the blocks have the filter's sizes");
        }
        self.waiting.drain(..blocks * block_in);
        self.to_skip -= output.drain(..self.to_skip.min(output.len())).len();
        self.given += output.len() as u64;
        output
    }

    /// Gives the rest of the output.
    pub fn finish(mut self) -> Vec<f32> {
        let Some(filter) = &self.filter else { return Vec::new() };
        let owed = (self.taken * self.to).div_ceil(self.from) - self.given;
        // Less than a block waits and half a block is in the filter, so two push everything out.
        let mut tail = self.push(&vec![0.0; 2 * filter.input_frames_next()]);
        tail.truncate(owed as usize);
        tail
    }
}

pub(crate) fn check_rate(rate: u32) -> Result<(), RateError> {
    if RATES.contains(&rate) { Ok(()) } else { Err(RateError(rate)) }
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    fn tone(hz: f64, rate: u32) -> Vec<f32> {
        (0..rate).map(|i| (TAU * hz * f64::from(i) / f64::from(rate)).sin() as f32).collect()
    }

    fn resample(from: u32, to: u32, mut input: &[f32], mut size: impl FnMut() -> usize) -> Vec<f32> {
        let mut resampler = Resampler::new(from, to).unwrap();
        let mut output = Vec::new();
        while !input.is_empty() {
            output.extend(resampler.push(input.split_off(..size().min(input.len())).unwrap()));
        }
        output.extend(resampler.finish());
        output
    }

    /// Away from the ends, where a tone's abrupt edge rings.
    fn worst_difference(a: &[f32], b: &[f32]) -> f32 {
        assert_eq!(a.len(), b.len());
        a.iter().zip(b).take(a.len() - 1000).skip(1000).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    }

    #[test]
    fn a_tone_below_the_limit_keeps_its_level_and_its_time() {
        for (from, to, hz) in [
            (8000, 16_000, 3400.0),
            (11_025, 16_000, 440.0),
            (44_100, 16_000, 7500.0),
            (44_101, 16_000, 1000.0),
            (48_000, 16_000, 7500.0),
            (16_000, 22_050, 5000.0),
        ] {
            let error = worst_difference(&resample(from, to, &tone(hz, from), || 4096), &tone(hz, to));
            assert!(error < 0.01, "{from} to {to}: {error}");
        }
    }

    #[test]
    fn a_tone_above_8_khz_does_not_fold_back() {
        for (from, hz) in [(22_050, 8100.0), (44_100, 12_000.0), (48_000, 8100.0), (192_000, 30_000.0)] {
            let left = worst_difference(&resample(from, 16_000, &tone(hz, from), || 4096), &[0.0; 16_000]);
            assert!(left < 1e-4, "{hz} Hz at {from}: {left}");
        }
    }

    #[test]
    fn any_split_gives_the_same_output_of_the_same_duration() {
        let mut rng = fastrand::Rng::with_seed(1);
        for from in [8000, 16_000, 22_050, 44_100, 48_000] {
            for len in [0, 1, rng.usize(..2000), rng.usize(..20_000)] {
                let input: Vec<f32> = (0..len).map(|_| rng.f32() - 0.5).collect();
                let whole = resample(from, 16_000, &input, || len);
                assert_eq!(whole.len(), (len * 16_000).div_ceil(from as usize));
                assert_eq!(whole, resample(from, 16_000, &input, || rng.usize(..700)));
            }
        }
    }
}
