//! Mixing to one channel keeps the speech at its level.

use super::*;

/// Two seconds, in which `gain(channel, second)` scales a tone.
fn mixed(channels: u16, gain: impl Fn(u16, usize) -> f64 + Copy) -> Vec<i16> {
    let frame = |i: usize| (0..channels).map(move |c| (16_384.0 * (i as f64 * 0.2).sin() * gain(c, i / 16_000)) as i16);
    let pcm = read_clean("mixed", wav(channels, (0..32_000).flat_map(frame)));
    assert_eq!(pcm.len(), 32_000);
    pcm
}

#[test]
fn speech_on_one_channel_keeps_its_level() {
    for channels in [2, 6, 8, 11, 64] {
        let pcm = mixed(channels, |channel, _| f64::from(channel == channels - 1));
        assert!((level(&pcm) / LEVEL - 1.0).abs() < 0.01, "{channels}: {}", level(&pcm));
    }
}

#[test]
fn equal_channels_give_the_mono_recording() {
    assert!(mixed(2, |_, _| 1.0) == mixed(1, |_, _| 1.0));
}

#[test]
fn opposite_phases_do_not_cancel() {
    for right in [-1.0, -0.8] {
        let pcm = mixed(2, |channel, second| second as f64 * if channel == 0 { 1.0 } else { right });
        assert!(pcm[16_160..].chunks(160).all(|chunk| level(chunk) > 0.9 * LEVEL), "{right}");
    }
}

#[test]
fn speakers_who_each_have_a_channel_are_both_heard() {
    let pcm = mixed(2, |channel, second| f64::from(usize::from(channel) == second));
    assert!(pcm.chunks(160).all(|chunk| level(chunk) > 0.45 * LEVEL));
}
