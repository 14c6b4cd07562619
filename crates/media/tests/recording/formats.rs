//! Every format gives the same sound at the same time.

use super::*;

/// `slack` is in samples: for the padding that a format does not mark as such.
fn check(options: &str, name: &str, slack: usize) {
    let case = format!("{options} {name}");
    let recording = Recording::from_bytes(&case, ffmpeg(SIGNAL, options, name)).unwrap();
    let stated = recording.length().map(|length| length.0 as usize);
    let (pcm, errors) = drain(recording);
    assert!(errors.is_empty(), "{errors:?}");
    assert!((LEN..=LEN + 2 * slack).contains(&pcm.len()), "{case}: {} samples", pcm.len());
    assert!(name == "-" || stated.is_some_and(|stated| stated.abs_diff(LEN) < 1600), "{case}: stated {stated:?}");
    assert!(onset(&pcm).abs_diff(ONSET) <= 48 + slack, "{case}: starts at {}", onset(&pcm));
    let end = pcm.len().min(LEN + onset(&pcm) - ONSET);
    assert!(level(&pcm[end - 160..end]) > 0.55 * LEVEL, "{case}: the end is lost");
}

#[test]
fn wav_is_read_at_any_rate_and_depth() {
    for options in [
        "-ar 8000 -c:a pcm_mulaw",
        "-ar 8000 -c:a pcm_alaw",
        "-ar 11025 -c:a pcm_u8",
        "-ar 44100 -ac 2 -c:a pcm_s24le",
        "-ar 96000 -c:a pcm_s32le",
        "-ar 22050 -c:a pcm_f32le",
        "-ar 192000 -c:a pcm_f64le",
        "-ac 6 -rf64 always",
        "-ac 16",
    ] {
        check(options, "a.wav", 0);
    }
    check("-c:a adpcm_ima_wav", "a.wav", 400);
}

#[test]
fn compressed_sound_keeps_its_times() {
    for name in ["a.flac", "a.mp3", "a.ogg", "a.opus", "a.aiff"] {
        check("-ac 2", name, 0);
    }
    check("-ar 16000", "a.opus", 0);
    check("-ar 16000 -c:a libopus", "a.webm", 200);
    check("-c:a alac", "a.m4a", 0);
    check("", "a.m4a", 400);
}

#[test]
fn the_sound_is_found_behind_a_picture() {
    for (codec, name) in [("aac", "a.mp4"), ("aac", "a.mov"), ("libopus", "a.mp4"), ("aac", "a.mkv"), ("flac", "a.mkv")]
    {
        check(&format!("{VIDEO} -c:a {codec}"), name, 400);
    }
}

#[test]
fn sound_that_starts_after_its_picture_keeps_its_place() {
    let pcm = read_clean("late", ffmpeg(SIGNAL, &format!("{VIDEO} -af asetpts=PTS+1/TB -c:a flac"), "a.mkv"));
    assert!(onset(&pcm).abs_diff(ONSET + 16_000) < 32, "{}", onset(&pcm));
}

#[test]
fn sound_that_ends_before_its_picture_is_not_damaged() {
    for name in ["a.mkv", "a.mp4"] {
        assert!(read_clean(name, ffmpeg("sine=d=1", &format!("{VIDEO} -c:a aac"), name)).len() >= 16_000);
    }
}

#[test]
fn what_was_written_to_a_pipe_is_read_to_its_end() {
    for (format, slack) in [("wav", 0), ("flac", 0), ("ogg", 0), ("mp3", 400), ("webm", 200), ("adts", 400)] {
        check(&format!("-f {format}"), "-", slack);
    }
    check("-f mp4 -movflags frag_keyframe+empty_moov", "-", 400);
}

#[test]
fn an_mp3_whose_length_can_only_be_guessed_is_read_whole() {
    for loud in ["lt(t,1)", "gt(t,1)"] {
        let source = format!("aevalsrc='(random(0)-0.5)*{loud}':s=44100:d=6");
        let pcm = read_clean(loud, ffmpeg(&source, "-q:a 2 -write_xing 0", "a.mp3"));
        assert!(pcm.len() >= 2 * LEN, "{loud}: {}", pcm.len());
    }
}

#[test]
fn files_joined_end_to_end_are_read_whole() {
    for (name, second) in [("a.ogg", "-ar 22050 -ac 2"), ("a.opus", ""), ("a.mp3", "")] {
        let (pcm, _) = read(name, [ffmpeg(SIGNAL, "", name), ffmpeg(SIGNAL, second, name)].concat());
        assert!(pcm.len().abs_diff(2 * LEN) < 1600, "{name}: {}", pcm.len());
    }
}

#[test]
fn booths_own_format_passes_through_bit_for_bit_under_any_name() {
    let samples: Vec<i16> = (i16::MIN..=i16::MAX).collect();
    let dir = tempfile::Builder::new().prefix("模型 测试").tempdir().unwrap();
    for name in ["录音.wav", "wrong.mp3", "none"] {
        std::fs::write(dir.path().join(name), wav(1, samples.clone())).unwrap();
        let recording = Recording::open(&dir.path().join(name), None).unwrap();
        assert_eq!(recording.length(), Some(booth_protocol::Samples::of(&samples)));
        assert!(std::thread::spawn(|| drain(recording)).join().unwrap().0 == samples);
    }
}

#[test]
fn wav_lengths_that_were_never_filled_in_are_ignored() {
    let samples: Vec<i16> = (0..5000).collect();
    for (riff, data) in [(0_u32, 0_u32), (36, 0), (0x7fff_f024, 0x7fff_f000), (u32::MAX, u32::MAX), (36, 10_000)] {
        let mut bytes = wav(1, samples.clone());
        bytes[4..8].copy_from_slice(&riff.to_le_bytes());
        bytes[40..44].copy_from_slice(&data.to_le_bytes());
        assert!(read_clean("stream", bytes) == samples, "{riff} {data}");
    }
}

#[test]
fn sound_beyond_a_stale_wav_length_is_read_with_a_remark_and_tags_there_are_not() {
    let samples: Vec<i16> = (0..30_000).collect();
    let mut stale = wav(1, samples.clone());
    stale[4..8].copy_from_slice(&10_036_u32.to_le_bytes());
    stale[40..44].copy_from_slice(&10_000_u32.to_le_bytes());
    let tagged = [&wav(1, samples.clone())[..], b"id3 ", &9_000_u32.to_le_bytes(), &[7; 9_000]].concat();
    for (bytes, remarks) in [(stale, 1), (tagged, 0)] {
        let mut recording = Recording::from_bytes("a.wav", bytes).unwrap();
        assert!(Vec::from_iter(recording.by_ref().flat_map(Result::unwrap)) == samples);
        assert_eq!(recording.take_remarks().len(), remarks);
    }
}
