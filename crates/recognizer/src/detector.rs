//! Tells sound from the room's own noise, by energy.

use std::collections::VecDeque;

use booth_protocol::Samples;

/// The audio that is judged at once.
pub(crate) const FRAME: Samples = Samples::from_ms(20);
/// The noise floor is the quietest of this many frames, 3 s, in which any speaker leaves a gap.
const FLOOR_FRAMES: usize = 150;
/// The floor until the room has been heard: -50 dBFS.
const FIRST_FLOOR: f32 = 0.003;
/// Sound is 6 dB over the floor. To miss a soft word costs more than to decode some noise.
const MARGIN: f32 = 2.0;
/// Nothing under -66 dBFS is sound, even after digital silence.
const FAINTEST: f32 = 0.0005;
/// The pole of a high-pass filter at about 130 Hz, against hum, rumble and a microphone's offset.
const POLE: f32 = 0.95;
/// How long speech is taken to go on after the last sound: over a stop consonant or a soft ending.
const HANGOVER_FRAMES: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Sound,
    Hangover,
    Silence,
}

pub(crate) struct Detector {
    levels: VecDeque<f32>,
    /// The filter's last input and output.
    filter: (f32, f32),
    was_loud: bool,
    hangover: usize,
}

impl Default for Detector {
    fn default() -> Self {
        Self { levels: [FIRST_FLOOR; FLOOR_FRAMES].into(), filter: (0.0, 0.0), was_loud: false, hangover: 0 }
    }
}

impl Detector {
    pub fn judge(&mut self, frame: &[f32]) -> Verdict {
        let level = self.level(frame);
        self.levels.pop_front();
        self.levels.push_back(level);
        let floor = self.levels.iter().copied().fold(level, f32::min);
        let loud = level > (floor * MARGIN).max(FAINTEST);
        // One loud frame alone is a click.
        if std::mem::replace(&mut self.was_loud, loud) && loud {
            self.hangover = HANGOVER_FRAMES;
            Verdict::Sound
        } else if self.hangover > 0 {
            self.hangover -= 1;
            Verdict::Hangover
        } else {
            Verdict::Silence
        }
    }

    fn level(&mut self, frame: &[f32]) -> f32 {
        let mut energy = 0.0;
        for &sample in frame {
            let (input, output) = self.filter;
            let passed = sample - input + POLE * output;
            // Left to decay through digital silence, it would reach the subnormal numbers, which are slow.
            self.filter = (sample, if passed.abs() < 1e-9 { 0.0 } else { passed });
            energy += passed * passed;
        }
        (energy / frame.len().max(1) as f32).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    fn hear(detector: &mut Detector, level: f32, frames: usize) -> Vec<Verdict> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut frame = || (0..FRAME.0).map(|_| level * (2.0 * random.f32() - 1.0)).collect::<Vec<_>>();
        (0..frames).map(|_| detector.judge(&frame())).collect()
    }

    #[test]
    fn the_floor_follows_the_room_up_and_down() {
        let detector = &mut Detector::default();
        assert_eq!(hear(detector, 0.05, 250)[200..], [Silence; 50]);
        assert_eq!(hear(detector, 0.2, 5)[1..], [Sound; 4]);
        hear(detector, 0.001, 30);
        assert_eq!(hear(detector, 0.005, 5)[1..], [Sound; 4]);
    }

    #[test]
    fn speech_from_the_first_moment_is_heard_and_hangs_over() {
        let detector = &mut Detector::default();
        assert_eq!(hear(detector, 0.1, 50)[1..], [Sound; 49]);
        let after = hear(detector, 0.0, 30);
        assert_eq!((after[15], after[25]), (Hangover, Silence));
    }

    #[test]
    fn faint_hiss_after_digital_silence_is_not_sound() {
        let detector = &mut Detector::default();
        hear(detector, 0.0, 10);
        assert_eq!(hear(detector, 0.0002, 10), [Silence; 10]);
    }
}
