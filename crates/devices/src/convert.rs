//! Brings captured sound to the session's format, and to the playlist's.

use std::time::Duration;

use booth_media::{Mixer, Resampler};
use booth_protocol::{SAMPLE_RATE, Samples, SoundEvent, pcm_from_floats};

use crate::capture::{Format, Piece};
use crate::playlist;

/// A capture that is silent for less than this is only late.
const GAP_AFTER: Duration = Duration::from_millis(500);
/// If more than this passes between two looks, it is booth that was held up, and the sound is probably on its way.
const LONGEST_LOOK: Duration = Duration::from_millis(100);

/// The filters for one format.
pub struct Converter {
    pub format: Format,
    mixer: Mixer,
    to_session: Resampler,
    to_playlist: Resampler,
}

impl Converter {
    /// `None` for a rate that no real device has.
    pub fn new(format: Format) -> Option<Self> {
        let to = |rate| Resampler::new(format.rate, rate).ok();
        let mixer = Mixer::new(format.rate, format.channels.into());
        Some(Self { format, mixer, to_session: to(SAMPLE_RATE)?, to_playlist: to(playlist::RATE)? })
    }

    /// Gives the session's samples, and if they are to be replayed the playlist's too.
    pub fn convert(&mut self, mut samples: Vec<f32>, replay: bool) -> (Vec<i16>, Vec<f32>) {
        // Any program can play a NaN, and one would stay in the mixer for good.
        samples.iter_mut().for_each(|sample| *sample = if sample.is_nan() { 0.0 } else { sample.clamp(-2.0, 2.0) });
        let mono = self.mixer.push(samples);
        let pcm = pcm_from_floats(&self.to_session.push(&mono));
        (pcm, if replay { self.to_playlist.push(&mono) } else { Vec::new() })
    }
}

/// The loss of this many of the piece's frames, in the session's samples.
pub fn loss(piece: &Piece, frames: u64) -> Option<SoundEvent> {
    let samples = (frames * u64::from(SAMPLE_RATE)).div_ceil(piece.format.rate.into());
    (samples > 0).then_some(SoundEvent::Lost(Samples(samples)))
}

/// Makes up the time in which a capture gives nothing, so that the engine hears the pause and finishes its sentence.
#[derive(Default)]
pub struct Gaps {
    quiet: Duration,
    padded: Samples,
}

impl Gaps {
    /// Nothing has come in the `elapsed` since the last look.
    pub fn pad(&mut self, elapsed: Duration) -> Option<SoundEvent> {
        self.quiet += elapsed.min(LONGEST_LOOK);
        let due = Samples::from_ms(self.quiet.as_millis() as u64);
        (self.quiet >= GAP_AFTER && due > self.padded)
            .then(|| SoundEvent::Padding(Samples(due.0 - std::mem::replace(&mut self.padded, due).0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The RMS that the session gets of half a second of a tone on the left channel alone.
    fn heard(converter: &mut Converter, hz: f32) -> f64 {
        let tone = (0..24_000).flat_map(|at| [0.5 * (std::f32::consts::TAU * hz * at as f32 / 48_000.0).sin(), 0.0]);
        booth_protocol::rms(&converter.convert(tone.collect(), false).0[2_000..])
    }

    #[test]
    fn speech_keeps_its_level_after_a_nan_and_nothing_folds_into_it() {
        let mut converter = Converter::new(Format { rate: 48_000, channels: 2 }).unwrap();
        converter.convert(vec![f32::NAN; 960], false);
        assert!((heard(&mut converter, 1_000.0) - 11_585.0).abs() < 100.0);
        assert!(heard(&mut converter, 12_000.0) < 20.0);
    }

    #[test]
    fn a_gap_is_padded_whole_but_lateness_and_our_own_stalls_are_not() {
        let mut gaps = Gaps::default();
        let looks = [60_000, 100, 100, 100, 100, 20].map(|ms| gaps.pad(Duration::from_millis(ms)));
        let padding = |ms| Some(SoundEvent::Padding(Samples::from_ms(ms)));
        assert_eq!(looks, [None, None, None, None, padding(500), padding(20)]);
    }
}
