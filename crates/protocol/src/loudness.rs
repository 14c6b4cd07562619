//! Tells pauses from speech by loudness alone.

/// A block is silent when it is this many times quieter than the recent speech (18 dB), so quiet speakers are not.
const PAUSE_RATIO: f64 = 8.0;
/// Whatever came before, a block above this RMS is not silent, and one at or under the next always is (-80 dBFS).
const NEVER_SILENT_RMS: f64 = 200.0;
const ALWAYS_SILENT_RMS: f64 = 3.3;
/// Per block, so that the memory of a loud sound halves in about 11 s.
const ENVELOPE_DECAY: f64 = 0.95;

/// Follows one stream, a block at a time.
#[derive(Debug, Default)]
pub struct PauseDetector {
    envelope: f64,
}

impl PauseDetector {
    /// Whether the next block, which has this [`rms`], is silent.
    pub fn is_silent(&mut self, rms: f64) -> bool {
        self.envelope = rms.max(self.envelope * ENVELOPE_DECAY);
        rms <= (self.envelope / PAUSE_RATIO).clamp(ALWAYS_SILENT_RMS, NEVER_SILENT_RMS)
    }
}

/// The root mean square, on the scale of the samples, where 32768 is full.
pub fn rms(pcm: &[i16]) -> f64 {
    let energy: f64 = pcm.iter().map(|&sample| f64::from(sample).powi(2)).sum();
    (energy / pcm.len().max(1) as f64).sqrt()
}
