//! Films and broadcasts: their times, their tracks, their surround sound, and the formats that ffmpeg reads for us.

use super::*;

const MUSIC: &str = "-f lavfi -i sine=f=90:d=3:r=48000";

/// The sound and the remarks of a file, which must not be called damaged.
#[track_caller]
fn read_file(bytes: &[u8], track: Option<&str>) -> (Vec<i16>, String) {
    let file = tempfile::Builder::new().prefix("-片:").tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut recording = Recording::open(file.path(), track).unwrap();
    (recording.by_ref().flat_map(Result::unwrap).collect(), recording.take_remarks().concat())
}

#[test]
fn every_container_gives_the_sound_at_its_time_in_the_picture() {
    for (codec, name) in [
        ("aac", "a.mp4"),
        ("aac", "a.mov"),
        ("ac3", "a.mp4"),
        ("eac3", "a.mkv"),
        ("mp2", "a.ts"),
        ("aac", "a.m2ts"),
        ("mp2", "a.mpg"),
        ("mp3 -ar 44100 -c:v flv", "a.flv"),
        ("wmav2", "a.wmv"),
        ("mp3", "a.nut"),
    ] {
        let (pcm, _) =
            read_file(&ffmpeg(SIGNAL, &format!("{VIDEO} -r 25 -af asetpts=PTS+2/TB -c:a {codec}"), name), None);
        assert!(onset(&pcm).abs_diff(ONSET + 32_000) < 1_600, "{codec} {name}: {}", onset(&pcm));
        assert!(pcm.len().abs_diff(LEN + 32_000) < 2_000, "{codec} {name}: {}", pcm.len());
    }
    for name in ["a.avi", "a.wma", "a.ac3", "a.wv", "a.au"] {
        let (pcm, remarks) = read_file(&ffmpeg(SIGNAL, "", name), None);
        assert!(onset(&pcm).abs_diff(ONSET) < 1_000 && remarks.is_empty(), "{name}: {} {remarks}", onset(&pcm));
    }
}

#[test]
fn what_an_edit_list_hides_is_not_heard() {
    let dir = tempfile::tempdir().unwrap();
    let whole = dir.path().join("whole.mp4");
    let sound = "aevalsrc='0.5*sin(2*PI*300*t)*(lt(t,1)+gte(t,2.5))':s=48000:d=3";
    std::fs::write(&whole, ffmpeg(sound, &format!("{VIDEO} -g 100"), "a.mp4")).unwrap();
    let trimmed = ffmpeg("anullsrc", &format!("-ss 2 -i {} -map 1 -c copy", whole.display()), "a.mp4");
    let pcm = read_clean("trimmed", trimmed);
    assert!(onset(&pcm).abs_diff(ONSET) < 100 && pcm.len().abs_diff(16_000) < 400, "{} {}", onset(&pcm), pcm.len());
}

#[test]
fn the_default_track_is_read_and_the_other_is_named_and_can_be_chosen() {
    let tracks = "-map 1 -map 0 -disposition:a:0 0 -disposition:a:1 default \
                  -metadata:s:a:0 language=eng -metadata:s:a:1 language=chi";
    for (codec, name) in [("aac", "a.mp4"), ("flac", "a.mkv"), ("ac3", "a.mkv"), ("aac -c:a:1 ac3", "a.mp4")] {
        let file = ffmpeg(SIGNAL, &format!("{MUSIC} {tracks} -c:a {codec}"), name);
        for (track, is_signal) in [(None, true), (Some("1"), false), (Some("ZH"), true), (Some("eng"), false)] {
            let (pcm, remarks) = read_file(&file, track);
            assert_eq!(level(&pcm[2_000..6_000]) < 0.01, is_signal, "{codec} {name} {track:?}");
            assert!(remarks.ends_with(if is_signal { "another: 1 (eng)" } else { "another: 2 (chi)" }), "{remarks}");
        }
    }
}

#[test]
fn a_surround_mix_gives_its_centre_alone_unless_that_is_silent() {
    for (codec, name) in
        [("flac", "a.mkv"), ("aac", "a.mp4"), ("ac3", "a.mkv"), ("libopus", "a.webm"), ("pcm_s16le", "a.wav")]
    {
        let mix = |channels: &str| {
            let options = format!("{MUSIC} -filter_complex amerge,pan=5.1|{channels} -c:a {codec}");
            read_file(&ffmpeg(SIGNAL, &options, name), None).0
        };
        let film = mix("FC=c0|FL=4*c1|FR=4*c1|BL=4*c1|BR=4*c1");
        assert!(level(&film[2_000..6_000]) < 0.01 && level(&film[10_000..40_000]) > 0.9 * LEVEL, "{codec}");
        assert!(level(&mix("FL=c0|FR=c0")[10_000..40_000]) > 0.9 * LEVEL, "{codec}");
    }
}

#[test]
fn a_file_that_ffmpeg_finds_cut_short_is_damaged_and_a_join_in_a_video_is_not() {
    let (file, whole) = (tempfile::NamedTempFile::new().unwrap(), ffmpeg("sine=d=8", "-c:a ac3", "a.mkv"));
    std::fs::write(&file, &whole[..whole.len() / 2]).unwrap();
    let (pcm, errors) = drain(Recording::open(file.path(), None).unwrap());
    assert!(pcm.len() > LEN && matches!(&errors[..], [error] if error.is_damage()), "{errors:?}");

    let joined = ffmpeg(SIGNAL, &format!("{VIDEO} -af asetpts=PTS+gt(T\\,1)*0.1/TB -c:a pcm_s16le"), "a.mkv");
    assert!(read_clean("joined", joined).len().abs_diff(LEN + 1_600) < 50);
}
