//! Dubbing: what is captured, what the speakers carry, and the commands round it.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::dub_rig::{Process, Rig, VOICE, eventually, holds, lacks, levels};
use crate::support::{Home, Ran, Server, real_models, testdata};

#[test]
fn real_speech_from_another_program_is_interpreted_and_spoken_and_the_voice_is_not_captured() {
    let (rig, models) = (Rig::new(), real_models().display().to_string());
    let mut dub = rig.capturing(&["--engine", "whisper", "--models-dir", &models, "--latency", "sentence"]);
    let speakers = rig.listen_to("speakers");
    rig.play_file(&testdata("zh.wav")).0.wait().unwrap();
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
    let captions = std::io::read_to_string(dub.0.stdout.take().unwrap()).unwrap();
    assert!(captions.starts_with('s') && captions.contains("\nt"), "{captions}");

    let run = |args| Ran::from(rig.booth(args).output().unwrap());
    run(&["dub", "--output-device", "gramophone"]).assert_fails(2, &["gramophone", "booth devices"]);
    let listed: Value = serde_json::from_str(&run(&["devices", "--json"]).assert_ok()).unwrap();
    assert_eq!(listed["outputs"][1], json!({"id": "speakers", "name": "Desk-speakers", "default": true}));
}

#[test]
fn the_page_switches_to_the_computers_sound_and_back_in_mid_session() {
    let rig = Rig::new();
    let (before, _video, speakers) = (rig.state(), rig.play_tone(440.0, ""), rig.listen_to("speakers"));
    let template = rig.booth(&[]);
    let envs = template.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let server = Server::start(Home::new(), |command| command.envs(envs).current_dir(rig.home.path("")));
    let mut client = server.speaker();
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
    let doctor = |rig: &Rig, flags: &[&str]| {
        Ran::from(rig.booth(&["doctor", "--port", "0"]).args(flags).output().unwrap()).stdout
    };
    let report = doctor(&rig, &[]);
    assert!(report.contains("ok    capture    booth hears") && report.contains("ok    playback   Desk-sp"), "{report}");
    assert_eq!(rig.state(), before);
    rig.kill_server();
    let report = doctor(&rig, &["--output-device", "headset"]);
    assert!(report.contains("warn  capture") && report.contains("FAULT playback   no sound server"), "{report}");
}
