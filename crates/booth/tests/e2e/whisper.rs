//! The whole way with the real whisper-small, with models, data and input in a folder named `模型 测试`.

use std::fs;

use booth_protocol::{BLOCK_LEN, pcm_to_bytes};
use serde_json::json;

use crate::support::{Client, Home, Server, eventually, real_models, testdata};

fn home_with_models() -> Home {
    let home = Home::new();
    std::os::unix::fs::symlink(real_models(), home.path("模型 测试")).unwrap();
    fs::copy(testdata("zh.wav"), home.path("讲 话.wav")).unwrap();
    home
}

const FLAGS: [&str; 6] = ["--engine", "whisper", "--models-dir", "模型 测试", "--latency", "balanced"];

fn clip(name: &str) -> Vec<i16> {
    hound::WavReader::open(testdata(name)).unwrap().samples().map(Result::unwrap).collect()
}

/// A block at a time, so that the speed of this machine cannot change the steps.
fn speak(client: &mut Client, pcm: &[i16]) {
    for block in pcm.chunks(BLOCK_LEN) {
        client.send(&pcm_to_bytes(block));
        eventually(|| client.ledger()["pending_ms"].as_u64() < Some(800));
    }
}

fn words(text: &str) -> Vec<String> {
    booth_protocol::words(text).map(|word| text[word].to_lowercase()).collect()
}

#[test]
fn killing_the_engine_anywhere_in_a_talk_gives_the_undisturbed_words() {
    let server = Server::start(home_with_models(), |command| command.args(FLAGS));
    let pcm = [clip("zh.wav"), clip("en.wav")].concat();
    let talk = |kill_after: Option<usize>| {
        let mut client = server.speaker();
        let (before, after) = pcm.split_at(kill_after.unwrap_or(0) * BLOCK_LEN);
        speak(&mut client, before);
        if kill_after.is_some() {
            server.kill_engine();
            client.until_notice("engine_down", false);
        }
        speak(&mut client, after);
        assert_eq!(client.stop()["dropped_ms"], 0);
        assert!(client.events.iter().all(|event| event["type"] != "gap"));
        let segments = client.events.iter().filter(|event| event["type"] == "segment");
        let ends: Vec<u64> = segments.map(|segment| segment["end_ms"].as_u64().unwrap()).collect();
        (
            [("turn", "src"), ("segment", "src"), ("turn", "tgt")]
                .map(|(kind, side)| words(&client.joined(kind, side))),
            ends,
        )
    };
    let ([turns, sources, translation], ends) = talk(None);
    for blocks in [3, 6, 8, 11] {
        let ([new_turns, new_sources, new_translation], new_ends) = talk(Some(blocks));
        assert_eq!((&new_turns, &new_sources), (&turns, &sources), "after {blocks} blocks");
        // A replay goes in longer steps, which may word the rest of a translation otherwise.
        for word in ["library", "home", "morning", "railway"] {
            assert_eq!(new_translation.iter().filter(|other| *other == word).count(), 1, "{new_translation:?}");
        }
        assert!(new_translation.len().abs_diff(translation.len()) <= 4, "{new_translation:?} for {translation:?}");
        assert!(
            new_ends.len() == ends.len() && new_ends.iter().zip(&ends).all(|(a, b)| a.abs_diff(*b) <= 200),
            "{new_ends:?}"
        );
    }
}

#[test]
fn a_new_direction_in_mid_sentence_loses_and_invents_no_word() {
    let server = Server::start(home_with_models(), |command| command.args(FLAGS));
    let pcm = clip("en.wav");
    for ms in [700, 2_000, 3_100] {
        let mut client = server.connect();
        client.say(&json!({"type": "start", "direction": "en-en"}));
        client.until("started");
        speak(&mut client, &pcm[..16 * ms]);
        client.say(&json!({"type": "direction", "direction": "auto-en"}));
        speak(&mut client, &pcm[16 * ms..]);
        client.stop();
        let expected = "good morning everyone today we will talk about the history of the railway";
        assert_eq!(words(&client.joined("turn", "src")).join(" "), expected, "at {ms} ms");
        assert!(client.events.iter().any(|event| event["type"] == "direction"));
    }
}

#[test]
fn chinese_comes_back_as_english_before_the_stop_and_a_file_gives_the_same_text() {
    let server = Server::start(home_with_models(), |command| command.args(FLAGS));
    let mut client = server.speaker();
    speak(&mut client, &clip("zh.wav"));
    assert!(client.joined("turn", "tgt").split_whitespace().count() >= 5, "{:?}", client.events);
    assert_eq!(client.stop()["dropped_ms"], json!(0));
    let live = client.joined("turn", "tgt");
    assert!(live.is_ascii() && !client.joined("segment", "src").is_ascii(), "{live}");

    server.home.run(&[&["interpret", "讲 话.wav", "-o", "译 文.txt"], &FLAGS[..]].concat()).assert_ok();
    let filed = fs::read_to_string(server.home.path("译 文.txt")).unwrap();
    assert_eq!(Vec::from_iter(filed.split_whitespace()), Vec::from_iter(live.split_whitespace()));
}
