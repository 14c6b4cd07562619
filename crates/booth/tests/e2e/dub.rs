//! Dubbing: what is captured, what the speakers carry, and the commands round it.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::dub_rig::{Process, Rig, VOICE, eventually};
use crate::support::{Home, Ran, real_models, testdata};
use crate::tones::{holds, lacks, levels};
use crate::waiting::{exit_of, output_of};

#[test]
fn real_speech_from_another_program_is_interpreted_and_spoken_and_the_voice_is_not_captured() {
    let (rig, models) = (Rig::new(), real_models().display().to_string());
    let mut dub = rig.capturing(&["--engine", "whisper", "--models-dir", &models, "--latency", "sentence"]);
    let speakers = rig.listen_to("speakers");
    exit_of(&mut rig.play_file(&testdata("zh.wav")).0);
    // The pause alone must bring the sentence out.
    let english = dub.wait_for(|event| event["type"] == "segment")["tgt"].as_str().unwrap().to_lowercase();
    assert!(["weather", "library", "today"].iter().any(|word| english.contains(word)), "{english}");
    dub.wait_for(|event| event["type"] == "played");
    speakers.wait_for(VOICE);
    dub.stop("INT");

    let has_speech = |pcm: &[i16]| (10..25).any(|step| !lacks(pcm, f64::from(step) * 20.0));
    assert!(has_speech(&dub.heard()) && !has_speech(&speakers.pcm()));
    // Speech has a little of every pitch.
    assert!(levels(&dub.heard(), VOICE).into_iter().all(|level| level < 0.5));
}

#[test]
fn the_speakers_carry_the_original_at_the_chosen_level_and_the_capture_has_all_of_it_and_no_voice() {
    let rig = Rig::new();
    let _video = rig.play_tone(440.0, "");
    for (original, expected) in [("mute", 0.0), ("duck", 0.2), ("keep", 1.0)] {
        let mut dub = rig.capturing(&["--original", original]);
        dub.wait_for(|event| event["type"] == "playing");
        let speakers = rig.listen_to("speakers");
        speakers.wait_for(VOICE);
        // A busy machine leaves holes in a loopback, so it is the loud windows that tell the level.
        eventually(|| {
            let mut original = levels(&speakers.pcm(), 440.0);
            original.sort_by(f64::total_cmp);
            original.len() >= 20 && (original[original.len() * 9 / 10] - expected).abs() < 0.02
        });
        dub.stop("INT");
        assert!(holds(&dub.heard(), 440.0) && lacks(&dub.heard(), VOICE), "{original}");
    }
}

#[test]
fn while_the_voice_fails_the_original_is_heard_and_when_it_speaks_again_it_is_not() {
    let rig = Rig::new();
    let (before, _video, speakers) = (rig.state(), rig.play_tone(440.0, ""), rig.listen_to("speakers"));
    let mut dub = rig.capturing(&[]);
    let last_second = || speakers.pcm().rchunks(16_000).next().unwrap_or_default().to_vec();
    let is_dubbed = || {
        Some(last_second())
            .is_some_and(|pcm| holds(&pcm, VOICE) && levels(&pcm, 440.0).iter().all(|&level| level < 0.2))
    };
    eventually(is_dubbed);
    std::fs::remove_file(rig.home.path("voice.wav")).unwrap();
    eventually(|| holds(&last_second(), 440.0));
    rig.voice_lasts(0.25);
    eventually(is_dubbed);
    dub.stop("INT");
    assert!(lacks(&dub.heard(), VOICE));
    assert_eq!(rig.state(), before);
}

#[test]
fn programs_are_captured_whether_they_began_before_or_after_or_named_the_speakers_and_all_come_back() {
    let rig = Rig::new();
    let _before = [rig.play_tone(400.0, ""), rig.play_tone(600.0, "-d speakers")];
    let mut dub = rig.capturing(&[]);
    let _after = [rig.play_tone(800.0, ""), rig.play_tone(1_000.0, "-d speakers")];
    let pitches = [400.0, 600.0, 800.0, 1_000.0];
    eventually(|| pitches.iter().all(|&hz| holds(&dub.heard(), hz)));
    dub.stop("INT");
    let speakers = rig.listen_to("speakers");
    pitches.into_iter().for_each(|hz| speakers.wait_for(hz));
}

#[test]
fn the_volume_keys_work_the_speakers_and_the_capture_stays_at_its_full_level() {
    let rig = Rig::new();
    rig.pactl("set-sink-volume speakers 40%");
    let mut dub = rig.capturing(&[]);
    eventually(|| rig.volume("booth_capture") == (40, false));
    for (key, expected, hz) in [
        ("set-sink-volume @DEFAULT_SINK@ +5%", (45, false), 400.0),
        ("set-sink-mute @DEFAULT_SINK@ toggle", (45, true), 600.0),
        ("set-sink-mute @DEFAULT_SINK@ toggle", (45, false), 800.0),
        ("set-sink-volume @DEFAULT_SINK@ 0%", (0, false), 1_000.0),
    ] {
        rig.pactl(key);
        eventually(|| rig.volume("speakers") == expected);
        let _video = rig.play_tone(hz, "");
        eventually(|| holds(&dub.heard(), hz));
    }
    rig.pactl("set-sink-volume speakers 70%");
    eventually(|| rig.volume("booth_capture") == (70, false));
    dub.stop("INT");

    // The server remembers the volume of booth's sink, and that is no key press.
    rig.pactl("set-sink-volume speakers 20%");
    let mut dub = rig.capturing(&[]);
    eventually(|| rig.volume("booth_capture") == (20, false));
    dub.stop("INT");
    assert_eq!([rig.volume("speakers"), rig.volume("headset")], [(20, false), (100, false)]);
}

#[test]
fn a_recording_of_an_output_that_begins_as_booth_moves_to_it_gets_the_voice() {
    let rig = Rig::new();
    let (_video, _dub) = (rig.play_tone(440.0, ""), rig.capturing(&[]));
    for sink in ["headset", "speakers", "headset"] {
        let mut ears = Vec::new();
        rig.settle_after(|| {
            rig.pactl(&format!("set-default-sink {sink}"));
            // One after another, so that some begin while booth has no sink, or has one that is not yet the default.
            ears.extend((0..8).map(|_| rig.start_ear(sink)).inspect(|_| sleep(Duration::from_millis(40))));
        });
        ears.iter().for_each(|ear| ear.wait_for(VOICE));
    }
}

#[test]
fn a_user_who_has_no_cookie_has_outputs_too() {
    let (rig, stranger) = (Rig::new(), Home::new());
    // Often, as the server knows the account of only some of the clients that connect.
    for _ in 0..20 {
        let listed = Ran::from(output_of(rig.booth(&["devices"]).env("HOME", stranger.path("")))).assert_ok();
        assert!(listed.contains("Desk-speakers (default)"), "{listed}");
    }
    let cookie = stranger.path(".config/pulse/cookie").metadata().unwrap();
    assert_eq!((cookie.len(), cookie.mode() & 0o777), (256, 0o600));

    let homeless = output_of(rig.booth(&["devices"]).env("HOME", "/proc"));
    Ran::from(homeless).assert_fails(1, &["/proc/.config/pulse", "PULSE_COOKIE"]);
}

#[test]
fn a_paused_video_is_no_fault() {
    let rig = Rig::new();
    let video = rig.play_tone(440.0, "");
    let mut dub = rig.capturing(&[]);
    dub.wait_for(|event| event["type"] == "turn");
    drop(video);
    // Longer than a microphone may be silent.
    eventually(|| dub.heard().iter().rev().take_while(|&&sample| sample == 0).count() > 6 * 16_000);
    let _video = rig.play_tone(880.0, "");
    eventually(|| holds(&dub.heard(), 880.0));
    dub.stop("INT");
    assert!(dub.events("notice").iter().all(|notice| notice["code"] == "voice_down"), "{:?}", dub.events("notice"));
    assert_eq!(rig.home.runs().len(), 1);
}

#[test]
fn a_key_silences_the_voice_in_the_middle_of_a_phrase() {
    let rig = Rig::new();
    rig.voice_lasts(8.0);
    let (video, speakers) = (rig.play_tone(440.0, ""), rig.listen_to("speakers"));
    let mut dub = rig.capturing(&[]);
    speakers.wait_for(VOICE);
    drop(video);
    let mut keys = dub.process.0.stdin.take().unwrap();
    eventually(|| keys.write_all(b" ").is_ok() && speakers.pcm().ends_with(&[0; 16_000]));
    let sounded_s = levels(&speakers.pcm(), VOICE).into_iter().filter(|&level| level > 0.5).count() / 20;
    assert!(sounded_s < 7 && dub.events("played").is_empty() && !dub.events("interrupted").is_empty());
}

#[test]
fn captions_are_printed_with_no_terminal_and_the_voice_goes_to_the_named_output() {
    let rig = Rig::new();
    let (_video, headset) = (rig.play_tone(440.0, ""), rig.listen_to("headset"));
    let mut dub = Process::start(rig.booth(&["dub", "--output-device", "DESK-head"]).stdout(Stdio::piped()));
    headset.wait_for(VOICE);
    dub.signal("INT");
    exit_of(&mut dub.0);
    let captions = std::io::read_to_string(dub.0.stdout.take().unwrap()).unwrap();
    assert!(captions.starts_with('s') && captions.contains("\nt"), "{captions}");

    let run = |args| Ran::from(output_of(&mut rig.booth(args)));
    run(&["dub", "--output-device", "gramophone"]).assert_fails(2, &["gramophone", "booth devices"]);
    let listed: Value = serde_json::from_str(&run(&["devices", "--json"]).assert_ok()).unwrap();
    assert_eq!(listed["outputs"][1], json!({"id": "speakers", "name": "Desk-speakers", "default": true}));
}

#[test]
fn the_page_switches_to_the_computers_sound_and_back_in_mid_session() {
    let rig = Rig::new();
    let (before, _video, speakers) = (rig.state(), rig.play_tone(440.0, ""), rig.listen_to("speakers"));
    let (_server, mut client) = rig.serve();
    client.say(&json!({"type": "tts", "on": true}));
    for source in ["system", "mic", "system"] {
        client.say(&json!({"type": "source", "source": source}));
    }
    client.until("played");
    speakers.wait_for(VOICE);
    client.say(&json!({"type": "source", "source": "mic"}));
    eventually(|| rig.state() == before);
}

#[test]
fn doctor_checks_the_capture_and_the_playback_and_leaves_the_sound_as_it_was() {
    let mut rig = Rig::new();
    let (before, _video) = (rig.state(), rig.play_tone(440.0, ""));
    let doctor =
        |rig: &Rig, flags: &[&str]| Ran::from(output_of(rig.booth(&["doctor", "--port", "0"]).args(flags))).stdout;
    let report = doctor(&rig, &[]);
    assert!(report.contains("ok    capture    booth hears") && report.contains("ok    playback   Desk-sp"), "{report}");
    assert_eq!(rig.state(), before);
    rig.kill_server();
    let report = doctor(&rig, &["--output-device", "headset"]);
    assert!(report.contains("warn  capture") && report.contains("FAULT playback   no sound server"), "{report}");
}
