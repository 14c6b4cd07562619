//! Speech and noise for the tests, as 16 kHz samples from -1 to 1.

use std::f32::consts::TAU;
use std::path::Path;
use std::process::Command;

pub const RATE: usize = 16_000;

/// A clip from `tests/data/`.
pub fn clip(name: &str) -> Vec<f32> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/data/{name}.wav"));
    hound::WavReader::open(path).unwrap().into_samples::<i16>().map(|s| f32::from(s.unwrap()) / 32_768.0).collect()
}

/// English from espeak-ng.
pub fn speak(text: &str) -> Vec<f32> {
    let dir = tempfile::tempdir().unwrap();
    let wav = dir.path().join("speech.wav");
    let spoken = Command::new("espeak-ng").args(["-v", "en-us", "-s", "150", "-w"]).arg(&wav).arg(text).status();
    assert!(spoken.expect("run scripts/test --prepare first").success());
    let raw = ["-v", "error", "-ar", "16000", "-f", "f32le", "-"];
    let resampled =
        Command::new("ffmpeg").arg("-i").arg(&wav).args(raw).output().expect("run scripts/test --prepare first");
    resampled.stdout.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

pub fn silence(seconds: usize) -> Vec<f32> {
    vec![0.0; seconds * RATE]
}

/// Low rumbling noise, in gusts.
pub fn wind(seconds: usize) -> Vec<f32> {
    let (mut random, mut level) = (fastrand::Rng::with_seed(1), 0.0);
    let sample = |i: usize| {
        level = 0.98 * level + random.f32() - 0.5;
        level * (1.2 + (TAU * 0.23 * i as f32 / RATE as f32).sin())
    };
    with_peak(&(0..seconds * RATE).map(sample).collect::<Vec<_>>(), 0.8)
}

/// A tune on a muted trumpet, whose "wah" is much like a vowel.
pub fn music(seconds: usize) -> Vec<f32> {
    let (mut random, mut phase) = (fastrand::Rng::with_seed(2), 0.0);
    let mut tune = Vec::new();
    while tune.len() < seconds * RATE {
        let (note, length) = (130.0 * 2f32.powf(f32::from(random.u8(..12)) / 12.0), random.usize(3_000..7_000));
        tune.extend((0..length).map(|i| {
            let hz = note * (1.0 + 0.02 * (i as f32 / 450.0).sin());
            phase = (phase + hz / RATE as f32).fract();
            let swell = (TAU / 2.0 * i as f32 / length as f32).sin();
            let partial = |k: f32| (TAU * k * phase).sin() / (1.0 + ((k * hz - 400.0 - 800.0 * swell) / 200.0).powi(2));
            0.2 * swell * (1..20u8).map(f32::from).map(partial).sum::<f32>()
        }));
    }
    tune
}

pub fn with_peak(audio: &[f32], peak: f32) -> Vec<f32> {
    let now = audio.iter().fold(0.0, |most, sample| sample.abs().max(most));
    audio.iter().map(|sample| sample * peak / now).collect()
}

/// From the first sound to the last.
pub fn trimmed(audio: &[f32]) -> &[f32] {
    let is_loud = |sample: &f32| sample.abs() > 0.02;
    &audio[audio.iter().position(is_loud).unwrap()..=audio.iter().rposition(is_loud).unwrap()]
}
