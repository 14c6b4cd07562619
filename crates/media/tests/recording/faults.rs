//! Bad files get a clear error, and damaged ones give what they have.

use super::*;

const LONG: &str = "aevalsrc='0.4*sin(2*PI*300*t)+0.1*random(0)':s=48000:d=12";

#[track_caller]
fn refused(result: Result<Recording, Error>, name: &str, words: &str) {
    let error = result.err().expect(name);
    let message = error.to_string();
    assert!(!error.is_damage() && message.contains(name) && message.contains(words), "{message}");
}

#[test]
fn what_is_not_a_recording_is_refused_with_its_name_and_the_cause() {
    let dir = tempfile::Builder::new().prefix("talks").tempdir().unwrap();
    refused(Recording::open(dir.path(), None), "talks", "folder");
    refused(Recording::open(&dir.path().join("gone.wav"), None), "gone.wav", "no such file");
    for (name, bytes, words) in [
        ("zero.wav", vec![], "empty"),
        ("header.wav", wav(1, []), "empty"),
        ("half.wav", wav(1, [1])[..30].to_vec(), "incomplete"),
        ("short.txt", b"hi".to_vec(), "not audio"),
        ("notes.mp3", b"Minutes of the meeting\n".repeat(100), "not audio"),
        ("mute.mp4", ffmpeg("color=s=32x32:d=1", "-c:v mpeg4", "a.mp4"), "no sound track"),
        ("cut.m4a", ffmpeg(SIGNAL, "", "a.m4a")[..5000].to_vec(), "incomplete"),
        ("dolby.mkv", ffmpeg(SIGNAL, "-c:a ac3", "a.mkv"), "ffmpeg to read AC-3"),
    ] {
        refused(Recording::from_bytes(name, bytes), name, words);
    }
}

#[test]
fn absurd_header_values_are_refused() {
    let cases: [(usize, &[u8], &str); 6] = [
        (22, &[0, 0], "0 channels"),
        (22, &[255, 255], "65535 channels"),
        (24, &[0, 0, 0, 0], "0 Hz"),
        (24, &[1, 0, 0, 0], "1 Hz"),
        (24, &[255; 4], "4294967295 Hz"),
        (34, &[0, 0], "bits"),
    ];
    for (at, value, words) in cases {
        let mut bytes = wav(1, 0..1000);
        bytes[at..at + value.len()].copy_from_slice(value);
        refused(Recording::from_bytes("odd.wav", bytes), "odd.wav", words);
    }
}

#[test]
fn a_truncated_file_gives_what_it_has_and_says_so() {
    for (options, name) in
        [("", "a.wav"), ("", "a.flac"), ("", "a.mp3"), ("", "a.webm"), ("", "a.opus"), ("-movflags faststart", "a.m4a")]
    {
        let mut bytes = ffmpeg(LONG, options, name);
        bytes.truncate(bytes.len() / 2 + 1);
        let (pcm, errors) = read(name, bytes);
        assert!((4 * 16_000..7 * 16_000).contains(&pcm.len()), "{name}: {}", pcm.len());
        assert!(matches!(&errors[..], [error] if error.is_damage()), "{name}: {errors:?}");
    }
}

#[test]
fn damage_in_the_middle_is_reported_and_the_rest_is_read() {
    for name in ["a.flac", "a.ogg", "a.opus", "a.m4a", "a.mp3"] {
        let mut bytes = ffmpeg(LONG, "", name);
        let len = bytes.len();
        bytes[len / 2..len / 2 + len / 20].fill(0);
        let (pcm, errors) = read(name, bytes);
        assert!(!errors.is_empty() && errors.iter().all(Error::is_damage), "{name}: {errors:?}");
        assert!(pcm.len().abs_diff(4 * LEN) < 800, "{name}: {} {errors:?}", pcm.len());
    }
}

#[test]
fn a_hole_in_bare_frames_is_reported_and_keeps_its_time_however_short_and_with_no_length_tag() {
    for (options, name) in [("", "a.mp3"), ("-write_xing 0", "a.mp3"), ("", "a.aac")] {
        let whole = ffmpeg(LONG, options, name);
        let (len, sound) = (whole.len(), read_clean(name, whole.clone()).len());
        for hole in [len / 100, len / 4] {
            let mut bytes = whole.clone();
            bytes[len / 2..len / 2 + hole].fill(0);
            let (pcm, errors) = read(name, bytes);
            assert!(errors.iter().any(|error| error.to_string().contains("from 0:0")), "{name} {options}: {errors:?}");
            assert!(pcm.len().abs_diff(sound) < 1_600, "{name} {options}: {} of {sound}", pcm.len());
        }
        let mut bytes = whole.clone();
        bytes[len / 2..].fill(0);
        assert!(matches!(&read(name, bytes).1[..], [error] if error.is_damage()), "{name} {options}");
    }
}

#[test]
fn the_tags_between_joined_mp3s_are_no_hole() {
    for options in ["", "-write_xing 0"] {
        let one = ffmpeg(SIGNAL, &format!("-metadata title=talk -write_id3v1 1 {options}"), "a.mp3");
        assert!(read_clean("joined.mp3", one.repeat(3)).len() >= 3 * LEN);
    }
}

#[test]
fn damage_in_a_webm_is_reported_with_its_time() {
    let mut bytes = ffmpeg(LONG, "", "a.webm");
    let middle = bytes.len() / 2;
    bytes[middle..middle + 5000].fill(0);
    let (pcm, errors) = read("a.webm", bytes);
    assert!(pcm.len() > 5 * 16_000);
    assert!(matches!(&errors[..], [error] if error.is_damage() && error.to_string().contains("0:05")), "{errors:?}");
}

#[test]
fn a_float_that_is_not_a_number_spoils_nothing() {
    let mut bytes = ffmpeg(SIGNAL, "-ac 2 -c:a pcm_f32le", "a.wav");
    let at = bytes.len() - 40_000;
    bytes[at..at + 4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert!(read_clean("nan", bytes)[ONSET..].chunks(160).all(|chunk| level(chunk) > 0.5 * LEVEL));
}

#[test]
fn random_damage_ends_in_sound_or_an_error_that_names_the_file() {
    let mut rng = fastrand::Rng::with_seed(7);
    for name in ["a.wav", "a.flac", "a.mp3", "a.ogg", "a.opus", "a.webm", "a.m4a"] {
        let whole = ffmpeg("sine=d=0.3", "-movflags faststart", name);
        for _ in 0..40 {
            let mut bytes = whole.clone();
            for _ in 0..3 {
                let reach = if rng.bool() { 100 } else { bytes.len() };
                bytes[rng.usize(..reach)] = rng.u8(..);
            }
            let (pcm, errors) = Recording::from_bytes(name, bytes).map_or_else(|error| (vec![], vec![error]), drain);
            assert!(!pcm.is_empty() || !errors.is_empty(), "{name}");
            assert!(errors.iter().all(|error| error.to_string().starts_with(name)));
        }
    }
}
