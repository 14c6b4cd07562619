//! Whisper's log-mel features.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

/// The samples, at 16 kHz, in one of the encoder's frames of 20 ms.
pub const FRAME_LEN: usize = 2 * HOP;
/// The most frames that the encoder takes: 30 s.
pub const MAX_FRAMES: usize = 1500;

const HOP: usize = 160;
const WINDOW: usize = 400;
const BIN_HZ: f64 = 16_000.0 / WINDOW as f64;
const MIN_POWER: f32 = 1e-10;

/// A log-mel spectrogram, with two columns to a frame.
pub struct Features {
    bands: Vec<Vec<f32>>,
}

impl Features {
    /// Its length in frames.
    pub fn frames(&self) -> usize {
        self.bands.first().map_or(0, |band| band.len() / 2)
    }

    /// The columns of these frames, band after band.
    pub fn slice(&self, frames: Range<usize>) -> Vec<f32> {
        self.bands.iter().flat_map(|band| &band[2 * frames.start..2 * frames.end]).copied().collect()
    }
}

pub(crate) struct MelBank {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    /// For each band, the bins that it takes and their weights.
    filters: Vec<Vec<(usize, f32)>>,
}

impl MelBank {
    pub fn new(bands: usize) -> Self {
        let window = (0..WINDOW).map(|i| (0.5 - 0.5 * (TAU * i as f64 / WINDOW as f64).cos()) as f32).collect();
        let filters = (0..bands).map(|band| filter(band, bands)).collect();
        Self { fft: RealFftPlanner::new().plan_fft_forward(WINDOW), window, filters }
    }

    /// The features of `audio`, cut or padded with silence to `frames`.
    pub fn features(&self, audio: &[f32], frames: usize) -> Features {
        let frames = frames.clamp(1, MAX_FRAMES);
        let length = frames * FRAME_LEN;
        let mut bands = vec![vec![MIN_POWER.log10(); 2 * frames]; self.filters.len()];
        let (mut input, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        for column in 0..(2 * frames).min((audio.len() + WINDOW / 2).div_ceil(HOP)) {
            for (i, (sample, weight)) in input.iter_mut().zip(&self.window).enumerate() {
                // Windows are centred, and the signal is mirrored at both ends.
                let at = (column * HOP + i).abs_diff(WINDOW / 2);
                *sample = weight * audio.get(at.min(2 * (length - 1) - at)).unwrap_or(&0.0);
            }
            self.fft.process(&mut input, &mut spectrum).expect("the plan made both buffers");
            for (band, filter) in bands.iter_mut().zip(&self.filters) {
                let power: f32 = filter.iter().map(|&(bin, weight)| weight * spectrum[bin].norm_sqr()).sum();
                band[column] = power.max(MIN_POWER).log10();
            }
        }
        let floor = bands.iter().flatten().copied().fold(f32::MIN, f32::max) - 8.0;
        bands.iter_mut().flatten().for_each(|value| *value = (value.max(floor) + 4.0) / 4.0);
        Features { bands }
    }
}

/// A triangle of unit area on Slaney's mel scale, which is linear up to 1 kHz (15 mel) and logarithmic above.
fn filter(band: usize, bands: usize) -> Vec<(usize, f32)> {
    let log_step = 6.4f64.ln() / 27.0;
    let top = 15.0 + 8.0f64.ln() / log_step;
    let [low, centre, high] = [band, band + 1, band + 2].map(|edge| match top * edge as f64 / (bands + 1) as f64 {
        mel if mel < 15.0 => mel * 1000.0 / 15.0,
        mel => 1000.0 * ((mel - 15.0) * log_step).exp(),
    });
    let weight = |hz: f64| ((hz - low) / (centre - low)).min((high - hz) / (high - centre)) * 2.0 / (high - low);
    (0..=WINDOW / 2).map(|bin| (bin, weight(bin as f64 * BIN_HZ) as f32)).filter(|&(_, weight)| weight > 0.0).collect()
}
