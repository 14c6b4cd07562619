//! Dubbed videos, and subtitles as the input. ffprobe and ffmpeg say what the files hold.

use std::fs;
use std::process::Command;

use booth_protocol::pcm_from_bytes;
use serde_json::Value;

use crate::stand_ins::{Refuser, engine_saying};
use crate::support::{Home, Ran};
use crate::tones::levels;
use crate::waiting::output_of;

const ORIGINAL: f64 = 300.0;
const VOICE: f64 = 1_000.0;
const SPEAK: [&str; 2] = ["--voice-cmd", "sh -c 'cat >>said; echo >>said; cat voice.wav'"];
const SRT: &str = "1\n00:00:02,000 --> 00:00:03,000\nGood\n\n2\n00:00:03,000 --> 00:00:04,000\nmorning.\n\n\
                   3\n00:00:06,000 --> 00:00:07,000\nSit down.\n\n";

fn run(home: &Home, line: &str) -> Vec<u8> {
    let (program, args) = line.split_once(' ').unwrap();
    let output =
        output_of(Command::new(program).args(["-v", "error"]).args(args.split(' ')).current_dir(home.path("")));
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Eight seconds of picture, with a tone from the second second on.
fn with_video(name: &str) -> Home {
    let home = Home::new();
    run(
        &home,
        &format!("ffmpeg -f lavfi -i testsrc=s=64x64:d=8 -itsoffset 1 -f lavfi -i sine=f=300:d=7 -c:v mpeg4 {name}"),
    );
    run(&home, "ffmpeg -f lavfi -i sine=f=1000:d=0.6 voice.wav");
    home
}

fn streams(home: &Home, name: &str) -> Vec<String> {
    let report: Value = serde_json::from_slice(&run(home, &format!("ffprobe -of json -show_streams {name}"))).unwrap();
    let describe =
        |it: &Value| format!("{} {} {}", it["codec_type"], it["tags"]["language"], it["disposition"]["default"]);
    report["streams"].as_array().unwrap().iter().skip(1).map(|stream| describe(stream).replace('"', "")).collect()
}

/// The level of a tone in the half second from `at`.
fn level(home: &Home, name: &str, track: u32, hz: f64, at: f64) -> f64 {
    let line =
        format!("ffmpeg -i {name} -map 0:a:{track} -af aresample=async=1:first_pts=0 -ac 1 -ar 16000 -f s16le -");
    let pcm = pcm_from_bytes(&run(home, &line));
    levels(&pcm[(at * 16_000.0) as usize..][..8_000], hz).into_iter().fold(f64::MAX, f64::min)
}

#[test]
fn a_video_gets_subtitles_and_a_voice_over_the_original_which_is_kept() {
    for (input, output) in [("in.mp4", "out.mp4"), ("in.mp4", "out.mkv"), ("in.ts", "out.mp4"), ("in.wmv", "out.mkv")] {
        let home = with_video(input);
        let engine = engine_saying(&home, &[("", ""), ("", ""), ("", ""), ("你好。", "Hello.")]);
        home.run(&[&["interpret", input, "-o", output, "-o", "out.srt", "--engine-cmd", &engine][..], &SPEAK].concat())
            .assert_ok();

        let tracks = streams(&home, output);
        assert_eq!([&tracks[0], &tracks[2]], ["audio eng 1", "subtitle eng 1"], "{input} {output}");
        assert!(tracks.len() == 3 && tracks[1].starts_with("audio") && tracks[1].ends_with('0'), "{tracks:?}");
        let frames = |name| run(&home, &format!("ffmpeg -i {name} -map 0:v -vsync passthrough -f md5 -"));
        assert_eq!(frames(input), frames(output));
        let cues = String::from_utf8(run(
            &home,
            &format!("ffprobe -of csv -select_streams s -show_entries packet=pts_time,size {output}"),
        ))
        .unwrap();
        let shown_at: f64 =
            cues.lines().find(|cue| !cue.ends_with(",2")).unwrap().split(',').nth(1).unwrap().parse().unwrap();
        assert!(
            fs::read_to_string(home.path("out.srt")).unwrap().contains("00:00:03,200 -->")
                && (shown_at - 3.2).abs() < 0.1,
            "{cues}"
        );

        let heard = |track, hz, at| level(&home, output, track, hz, at);
        let full = heard(1, ORIGINAL, 3.3);
        assert!(
            heard(0, VOICE, 3.27) > 0.8 * full && heard(0, VOICE, 2.6) + heard(1, VOICE, 3.3) < 0.05 * full,
            "{input} {output}"
        );
        assert!(
            (0.1..0.35).contains(&(heard(0, ORIGINAL, 3.3) / full)) && heard(0, ORIGINAL, 0.3) < 0.01 * full,
            "{input} {output}"
        );
        assert!(
            fs::read_dir(home.path("")).unwrap().all(|file| !file
                .unwrap()
                .file_name()
                .to_string_lossy()
                .starts_with(".booth"))
        );
    }
}

#[test]
fn corrected_subtitles_are_spoken_at_their_times_alone_or_over_their_video() {
    let home = with_video("in.mkv");
    fs::write(home.path("fixed.srt"), format!("0\n00:00:00,000 --> 00:00:08,000\n[Music]\n\n{SRT}")).unwrap();
    for (args, output) in [(&["fixed.srt"][..], "out.wav"), (&["in.mkv", "--subtitles", "fixed.srt"], "out.mkv")] {
        home.run(&[&["interpret", "-o", output, "--engine", "whisper"], args, &SPEAK].concat()).assert_ok();
        let heard = [1.4, 2.05, 4.0, 6.05].map(|at| level(&home, output, 0, VOICE, at) > 0.05);
        assert_eq!(heard, [false, true, false, true], "{output}");
    }
    assert_eq!(
        fs::read_to_string(home.path("said")).unwrap().replace("\n\n", "\n"),
        "Good morning.\nSit down.\n".repeat(2)
    );
    home.run(&["interpret", "fixed.srt", "-o", "out.mp4"]).assert_fails(2, &["--subtitles fixed.srt"]);
}

#[test]
fn subtitles_are_translated_a_sentence_at_a_time_and_keep_their_times() {
    let home = Home::new();
    fs::write(home.path("talk.SRT"), SRT).unwrap();
    let translate = |request: &str| if request.contains("Sit down") { "请坐。" } else { "早上好。" }.to_owned();
    let translator = ["--translator", &Refuser::new().translate_by(translate, None), "--translator-model", "any"];
    home.run(&[&["interpret", "talk.SRT", "--direction", "en-zh", "-o", "zh.srt"], &translator[..]].concat())
        .assert_ok();
    let expected = "1\n00:00:02,000 --> 00:00:04,000\n早上好。\n\n2\n00:00:06,000 --> 00:00:07,000\n请坐。\n\n";
    assert_eq!(fs::read_to_string(home.path("zh.srt")).unwrap(), expected);
}

#[test]
fn what_needs_ffmpeg_or_a_picture_is_refused_before_the_work_with_the_cure() {
    let home = with_video("in.mp4 in.ts in.flv");
    let without_ffmpeg = |args: &[&str]| {
        let args = [&["interpret", "--engine-cmd", "never"], args].concat();
        Ran::from(output_of(home.booth(&args).env("PATH", home.path("nothing"))))
    };
    without_ffmpeg(&["in.ts"]).assert_fails(1, &["MPEG-TS", "install ffmpeg"]);
    without_ffmpeg(&["in.mp4", "-o", "out.mkv"]).assert_fails(1, &["to write a video", "install ffmpeg"]);
    home.run(&["interpret", "voice.wav", "-o", "out.mp4", "--engine-cmd", "never"]).assert_fails(1, &["no picture"]);
    home.run(&["interpret", "in.flv", "-o", "out.mp4", "--engine-cmd", "never"]).assert_fails(1, &["Write an .mkv"]);
    home.run(&["interpret", "in.ts", "--track", "2", "--engine-cmd", "never"]).assert_fails(1, &["no sound track"]);
    assert!(!home.path("out.mp4.part").exists());
}
