//! `booth call` on a private sound server, where the monitor of the sink `room` stands for a microphone.

use std::io::Write;

use booth_protocol::pcm_to_bytes;
use serde_json::Value;

use crate::dub_rig::{Dub, Ear, Process, Rig, VOICE, eventually};
use crate::stand_ins::Refuser;
use crate::support::{Client, Ran, real_models, testdata};
use crate::tones::{holds, lacks, levels};
use crate::waiting::{exit_of, output_of};

const YOU: f64 = 440.0;
const THEM: f64 = 880.0;

fn with_microphone() -> Rig {
    let rig = Rig::new();
    plug_in_microphone(&rig);
    rig.pactl("set-default-sink speakers");
    rig
}

fn plug_in_microphone(rig: &Rig) {
    rig.plug_in("room");
    rig.pactl("load-module module-remap-source master=room.monitor source_name=mic");
}

/// Returns once both sides run, with what the other end of the call hears.
fn call(rig: &Rig, flags: &[&str]) -> (Dub, Ear) {
    let call = rig.session("call", &[&["--port", "0"], flags].concat());
    call.wait_for(|event| event["type"] == "started" && event["side"] == "them");
    (call, far_end(rig))
}

fn far_end(rig: &Rig) -> Ear {
    eventually(|| {
        rig.default_sink() == "booth_capture" && rig.pactl("list short sources").contains("booth_microphone")
    });
    let ear = rig.record("booth_microphone");
    eventually(|| !ear.pcm().is_empty());
    ear
}

fn of_side(call: &Dub, kind: &str, side: &str) -> Vec<Value> {
    call.events(kind).into_iter().filter(|event| event["side"] == side).collect()
}

/// Returns once booth has had a second to act on it.
fn press(call: &mut Dub, key: &[u8], far_end: &Ear) {
    call.process.0.stdin.as_ref().unwrap().write_all(key).unwrap();
    let_pass(far_end, 1);
}

fn let_pass(ear: &Ear, seconds: usize) {
    let until = ear.pcm().len() + 16_000 * seconds;
    eventually(|| ear.pcm().len() > until);
}

#[test]
fn real_speech_goes_each_way_at_once_and_is_one_session_of_two_sides() {
    let (rig, models) = (with_microphone(), real_models().display().to_string());
    let translate = |request: &str| {
        let is_english = request.contains("railway");
        if is_english {
            "大家早上好，今天我们谈铁路的历史。"
        } else {
            "The weather is fine, so we go to the library."
        }
        .to_owned()
    };
    let translator = Refuser::new().translate_by(translate, None);
    let engine =
        ["--engine", "cascade", "--recognizer", "whisper", "--translator", &translator, "--translator-model", "any"];
    let voice = r#"sh -c 'text=$(cat); case $text in *weather*) cat english.wav ;; *) cat voice.wav ;; esac'"#;
    let english = ["-v", "error", "-i", &testdata("en.wav").display().to_string(), "-ar", "22050", "english.wav"]
        .map(String::from);
    assert!(output_of(rig.command("ffmpeg").args(english).current_dir(rig.home.path(""))).status.success());
    let whisper = ["--models-dir", &models, "--latency", "sentence", "--voice-cmd", voice];
    let (mut call, far_end) = call(&rig, &[&engine[..], &whisper].concat());
    let speakers = rig.listen_to("speakers");

    let mut yours = Process::start(rig.command("paplay --latency-msec=100 -d room").arg(testdata("zh.wav")));
    exit_of(&mut rig.play_file(&testdata("en.wav")).0);
    exit_of(&mut yours.0);
    eventually(|| ["you", "them"].iter().all(|side| !of_side(&call, "played", side).is_empty()));
    speakers.wait_for(VOICE);
    call.stop("INT");

    let heard = |side| {
        String::from_iter(of_side(&call, "segment", side).iter().map(|segment| segment["src"].as_str().unwrap()))
    };
    assert!(heard("you").contains("图书馆") && !heard("you").contains("railway"), "{}", heard("you"));
    assert!(heard("them").matches("railway").count() == 1 && heard("them").is_ascii(), "{}", heard("them"));
    assert!((10..25).all(|step| lacks(&speakers.pcm(), f64::from(step) * 20.0)) && !holds(&far_end.pcm(), VOICE));
    for stopped in call.events("stopped") {
        assert_eq!((&stopped["ledger"]["dropped_ms"], &stopped["ledger"]["pending_ms"]), (&0.into(), &0.into()));
    }

    let minutes = rig.home.run(&["sessions", "export", "last", "--text", "en"]).assert_ok();
    assert!(minutes.contains("you: The weather is fine") && minutes.contains("them: Good morning"), "{minutes}");
    assert_eq!(rig.home.run(&["sessions", "list"]).assert_ok().lines().count(), 1);
    rig.home.write_wav("far-end.wav", &pcm_to_bytes(&far_end.pcm()));
    let hear = ["interpret", "far-end.wav", "--engine", "whisper", "--models-dir", &models, "--direction", "auto-en"];
    let said = rig.home.run(&hear).assert_ok();
    assert!(said.contains("railway") && said.is_ascii(), "{said}");
}

#[test]
fn nothing_crosses_over_nothing_passes_while_muted_and_your_own_voice_only_on_request() {
    let rig = with_microphone();
    let (mut call, far_end) = call(&rig, &[]);
    let (_video, speakers) = (rig.play_tone(THEM, ""), rig.listen_to("speakers"));
    speakers.wait_for(VOICE);
    press(&mut call, b"m", &far_end);
    let _you = rig.play_tone(YOU, "-d room");
    press(&mut call, b"v", &far_end);
    let_pass(&far_end, 3);
    assert!(far_end.pcm().iter().all(|&sample| sample == 0) && of_side(&call, "turn", "you").is_empty());

    press(&mut call, b"M", &far_end);
    far_end.wait_for(YOU);
    eventually(|| of_side(&call, "turn", "you").len() > 2);
    assert!(of_side(&call, "playing", "you").is_empty());
    press(&mut call, b"v", &far_end);
    let later = rig.record("booth_microphone");
    later.wait_for(VOICE);
    let_pass(&later, 1);
    // Before the end, when the sound server moves whoever records the virtual microphone to the real one.
    for (ear, hz) in [(&later, YOU), (&far_end, THEM), (&speakers, YOU)] {
        assert!(lacks(&ear.pcm(), hz), "{hz} Hz: {:.2?}", levels(&ear.pcm(), hz));
    }
    call.stop("INT");
}

#[test]
fn however_it_ends_the_sound_is_as_before() {
    let rig = with_microphone();
    let state = || (rig.state(), rig.pactl("get-default-source"));
    let before = state();
    for signal in ["INT", "KILL"] {
        let (mut call, _) = call(&rig, &[]);
        call.process.signal(signal);
        exit_of(&mut call.process.0);
        eventually(|| state() == before);
    }
    let report = Ran::from(output_of(&mut rig.booth(&["doctor", "--port", "0"]))).stdout;
    assert!(report.lines().any(|line| line.starts_with("ok    call")), "{report}");
    assert_eq!(state(), before);
}

#[test]
fn a_lost_microphone_or_sound_server_is_a_notice_and_then_mended() {
    let mut rig = with_microphone();
    let (mut call, ear) = call(&rig, &[]);
    let faults = |call: &Dub, active: bool| {
        let notices = of_side(call, "notice", "you");
        notices.iter().filter(|notice| notice["code"] == "capture_failed" && notice["active"] == active).count()
    };
    // On PipeWire the microphone would outlive its room.
    rig.pull_out("mic");
    rig.pull_out("room");
    assert!(call.wait_for_notice("capture_failed", true).contains("no microphone"));
    plug_in_microphone(&rig);
    eventually(|| faults(&call, false) == 1);
    let you = rig.play_tone(YOU, "-d room");
    // The same recording, so the virtual microphone has stayed.
    ear.wait_for(VOICE);

    drop(you);
    rig.kill_server();
    eventually(|| faults(&call, true) > 1);
    rig.start_server();
    plug_in_microphone(&rig);
    let (_you, ear) = (rig.play_tone(YOU, "-d room"), far_end(&rig));
    ear.wait_for(VOICE);
    call.stop("INT");
}

#[test]
fn a_listener_gets_both_sides() {
    let (rig, port) =
        (with_microphone(), std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
    let _call = call(&rig, &["--port", &port.to_string()]);
    let mut listener = Client::open(port, "/ws/listen").unwrap();
    assert_eq!(listener.until("started")["direction"], "zh+en");
    let _both = (rig.play_tone(YOU, "-d room"), rig.play_tone(THEM, ""));
    for (side, direction) in [("you", "zh-en"), ("them", "en-zh")] {
        assert_eq!(listener.wait_for(|event| event["side"] == side)["direction"], direction);
    }
}
