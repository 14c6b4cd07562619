//! The voice, from socket to child and back, and the dubbed track.

use std::fs;

use serde_json::json;

use crate::stand_ins::{Mirror, engine_saying};
use crate::support::{Client, Home, Ran, Server, blocks, eventually, real_models};

/// Says anything as half a second of a tone.
const TONE: &str = "ffmpeg -v error -f lavfi -i sine=r=22050:d=0.5 -y {out}";

fn listener(server: &Server) -> Client {
    eventually(|| ["ready", "failed"].map(|state| json!(state)).contains(&server.status()["voice"]["state"]));
    let mut client = server.connect();
    client.say(&json!({"type": "start", "tts": true}));
    client.until("started");
    client
}

#[test]
fn each_speech_event_is_followed_by_its_wav_before_stopped() {
    let models = real_models().display().to_string();
    for voice in [["--models-dir", &models], ["--voice-cmd", "espeak-ng --stdout"]] {
        let server = Server::scripted("", &voice);
        let mut client = listener(&server);
        client.send(&blocks([1, 0, 3]));
        client.stop();
        let speech: Vec<_> = client.events.iter().filter(|event| event["type"] == "speech").collect();
        assert_eq!(client.joined("speech", "text"), "t1.t3.");
        assert_eq!((&speech[1]["turns"], client.wavs.len()), (&json!([1]), 2));
        for (event, wav) in speech.iter().zip(&client.wavs) {
            let mut wav = hound::WavReader::new(&wav[..]).unwrap();
            let ms = u64::from(wav.duration()) * 1_000 / u64::from(wav.spec().sample_rate);
            assert!(ms > 200 && ms.abs_diff(event["ms"].as_u64().unwrap()) <= 1);
            assert!(wav.samples::<i16>().any(|sample| sample.unwrap() > 3_000));
        }
    }
}

#[test]
fn a_voice_that_is_missing_or_fails_is_a_notice_and_the_captions_go_on() {
    for (flags, words) in [
        (&["--voice", "ljspeech"][..], "piper-ljspeech"),
        (&["--voice-cmd", "no-such-voice"], "no-such-voice"),
        (&["--voice-cmd", "sh -c 'echo hoarse >&2; exit 3'"], "hoarse"),
    ] {
        let server = Server::scripted("", flags);
        let mut client = listener(&server);
        client.send(&blocks(1..=2));
        client.wait_for(|event| event["code"] == "voice_down" && event["message"].as_str().unwrap().contains(words));
        client.stop();
        assert_eq!(client.joined("turn", "tgt"), " t1. t2.");
        assert_eq!((client.wavs.len(), &client.events.last().unwrap()["counts"]["skipped_phrases"]), (0, &json!(2)));
    }
}

#[test]
fn with_no_voice_to_be_had_espeak_speaks_and_the_notice_names_the_better_one_if_there_is_any() {
    for (direction, text, better) in [("en-zh", "大家早上好。", json!("melo")), ("en-de", "Guten Morgen.", json!(null))]
    {
        let home = Home::new();
        let engine = engine_saying(&home, &[("Good morning.", text)]);
        let server = Server::start(home, |command| command.args(["--engine-cmd", &engine, "--direction", direction]));
        let mut client = listener(&server);
        client.send(&blocks(1..=2));
        client.stop();
        assert_eq!(client.joined("speech", "text"), text);
        let notice = client.events.iter().find(|event| event["code"] == "lesser_voice");
        assert_eq!(notice.map_or(&json!(null), |notice| &notice["better"]), &better);
        assert!(cfg!(target_os = "macos") || server.status()["voice"]["name"] == "espeak-ng");
    }
}

#[test]
fn real_kokoro_does_not_keep_melo_from_being_fetched_and_a_refusal_is_remembered() {
    let (home, mirror) = (Home::new(), Mirror::new());
    fs::create_dir(home.path("m")).unwrap();
    for model in ["kokoro", "kokoro-xiaoxiao"].into_iter().filter(|model| real_models().join(model).exists()) {
        std::os::unix::fs::symlink(real_models().join(model), home.path("m").join(model)).unwrap();
    }
    home.write_wav("talk.wav", &blocks(1..=2));
    let engine = engine_saying(&home, &[("Hello.", "你好。")]);
    for asked in [&["melo"][..], &[]] {
        let mut command = home.booth(&["interpret", "talk.wav", "-o", "dub.wav", "--json", "--direction", "en-zh"]);
        command.args(["--models-dir", "m", "--engine-cmd", &engine]).env("HF_ENDPOINT", &mirror.url);
        let events = Ran::from(command.output().unwrap()).assert_ok();
        assert!(events.contains(r#""name":"kokoro""#) && !events.contains("lesser_voice"), "{events}");
        assert_eq!(mirror.asked(), asked);
    }
}

#[test]
fn the_dubbed_track_has_each_phrase_at_its_sources_time_and_the_recordings_length() {
    let home = Home::new();
    let silence = |blocks: usize| vec![0; blocks * 25_600];
    home.write_wav("talk.wav", &[silence(3), blocks([4]), silence(4), blocks([9]), silence(2)].concat());
    home.run(&["interpret", "talk.wav", "-o", "dub.wav", "--engine-cmd", &home.scripted(""), "--voice-cmd", TONE])
        .assert_ok();
    let mut track = hound::WavReader::open(home.path("dub.wav")).unwrap();
    let tenth = track.spec().sample_rate as usize / 10;
    let pcm: Vec<i16> = track.samples().map(Result::unwrap).collect();
    let loud = pcm.chunks(tenth).enumerate().filter(|(_, pcm)| pcm[100..].iter().any(|&sample| sample > 1_000));
    assert_eq!(Vec::from_iter(loud.map(|(at, _)| at)), [24, 25, 26, 27, 28, 64, 65, 66, 67, 68]);
    assert_eq!(pcm.len(), 88 * tenth);
}

#[test]
fn a_dubbed_track_with_phrases_missing_is_a_failure() {
    let home = Home::new();
    home.write_wav("talk.wav", &blocks(1..=2));
    let engine = home.scripted("");
    let dub = |flags: &[&str]| {
        home.run(&[&["interpret", "talk.wav", "-o", "dub.wav", "--engine-cmd", &engine], flags].concat())
    };
    dub(&["--voice-cmd", "false"]).assert_fails(1, &["could not say 2"]);
    dub(&["--direction", "en-bo"]).assert_fails(1, &["no voice for Tibetan", "--voice-cmd"]);
    dub(&["--direction", "en-en"]).assert_fails(2, &["no translation"]);
    assert!(!fs::exists(home.path("dub.wav")).unwrap());
}
