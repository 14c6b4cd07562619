//! The whole way with the real whisper-small, with models, data and input in a folder named `模型 测试`.

use std::fs;

use serde_json::json;

use crate::support::{Home, Server, real_models, testdata};

fn home_with_models() -> Home {
    let home = Home::new();
    std::os::unix::fs::symlink(real_models(), home.path("模型 测试")).unwrap();
    fs::copy(testdata("zh.wav"), home.path("讲 话.wav")).unwrap();
    home
}

const FLAGS: [&str; 6] = ["--engine", "whisper", "--models-dir", "模型 测试", "--latency", "balanced"];

#[test]
fn chinese_comes_back_as_english_before_the_stop_and_a_file_gives_the_same_text() {
    let server = Server::start(home_with_models(), |command| command.args(FLAGS));
    let mut client = server.speaker();
    let pcm: Vec<i16> = hound::WavReader::open(testdata("zh.wav")).unwrap().samples().map(Result::unwrap).collect();
    // A block at a time, so that the speed of this machine cannot change the steps.
    for block in pcm.chunks(booth_core::BLOCK_LEN) {
        client.send(&booth_core::pcm_to_bytes(block));
        crate::support::eventually(|| client.ledger()["pending_ms"].as_u64() < Some(800));
    }
    assert!(client.joined("turn", "tgt").split_whitespace().count() >= 5, "{:?}", client.events);
    assert_eq!(client.stop()["dropped_ms"], json!(0));
    let live = client.joined("turn", "tgt");
    assert!(live.is_ascii() && !client.joined("segment", "src").is_ascii(), "{live}");

    server.home.run(&[&["interpret", "讲 话.wav", "-o", "译 文.txt"], &FLAGS[..]].concat()).assert_ok();
    let filed = fs::read_to_string(server.home.path("译 文.txt")).unwrap();
    assert_eq!(Vec::from_iter(filed.split_whitespace()), Vec::from_iter(live.split_whitespace()));
}
