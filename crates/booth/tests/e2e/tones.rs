//! Pure tones, which can be told apart in a mix.
#![cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "the tests of dubbing use the rest"))]

use std::f64::consts::TAU;

use booth_protocol::pcm_to_bytes;

/// The amplitude of every tone.
const LEVEL: f64 = 8_000.0;
/// 50 ms.
const WINDOW: usize = 800;

pub fn tone(hz: f64, seconds: f64) -> Vec<u8> {
    let sample = |at: usize| (LEVEL * (TAU * hz * at as f64 / 16_000.0).sin()) as i16;
    pcm_to_bytes(&Vec::from_iter((0..(seconds * 16_000.0) as usize).map(sample)))
}

/// The level of that pitch in each 50 ms, where a tone at its full level is 1.
pub fn levels(pcm: &[i16], hz: f64) -> Vec<f64> {
    let waves: Vec<_> = (0..WINDOW).map(|at| (TAU * hz * at as f64 / 16_000.0).sin_cos()).collect();
    let level = |window: &[i16]| {
        let products = window.iter().zip(&waves).map(|(&x, (sin, cos))| (f64::from(x) * sin, f64::from(x) * cos));
        let (a, b) = products.fold((0.0, 0.0), |(a, b), (sin, cos)| (a + sin, b + cos));
        f64::hypot(a, b) * 2.0 / WINDOW as f64 / LEVEL
    };
    pcm.chunks_exact(WINDOW).map(level).collect()
}

/// Whether that pitch is there, at about its full level, for a fifth of a second in all.
pub fn holds(pcm: &[i16], hz: f64) -> bool {
    levels(pcm, hz).into_iter().filter(|level| (0.9..1.1).contains(level)).count() >= 4
}

/// Whether that pitch is never within 30 dB of its full level.
pub fn lacks(pcm: &[i16], hz: f64) -> bool {
    levels(pcm, hz).into_iter().all(|level| level < 0.03)
}
