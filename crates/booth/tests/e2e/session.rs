//! Sessions with an engine that behaves, and the ends of the server's life.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Home, Server, blocks, eventually, is_running, translation};
use crate::waiting::exit_of;

#[test]
fn two_sessions_in_a_row_are_served_by_one_child() {
    let server = Server::scripted("", &[]);
    for _ in 0..2 {
        let mut client = server.speaker();
        assert_eq!(client.events[0]["type"], "status");
        blocks(1..=4)[..80_000].chunks(3_333).for_each(|frame| client.send(frame));
        let ledger = client.stop();
        assert_eq!((&ledger["processed_ms"], &ledger["padded_ms"]), (&json!(2_500), &json!(3_100)));
        assert_eq!(client.joined("turn", "tgt"), translation(1..=4));
        assert_eq!(client.joined("segment", "src"), " s1 s2 s3 s4");
    }
    assert_eq!((server.home.runs().len(), &server.status()["state"]), (1, &json!("ready")));
}

#[test]
fn a_new_direction_reaches_a_new_child_by_its_variable() {
    let server = Server::scripted("", &[]);
    let mut client = server.speaker();
    client.send(&blocks([1]));
    client.say(&json!({"type": "direction", "direction": "en-US:zh-TW"}));
    client.send(&blocks([2, 3]));
    client.stop();
    assert_eq!(client.joined("turn", "tgt"), translation(1..=3));
    let directions: Vec<_> = server.home.runs().into_iter().map(|(_, direction)| direction).collect();
    assert_eq!(directions, ["zh-en", "en-zh-TW"]);
}

#[test]
fn a_session_outlives_its_socket() {
    let server = Server::scripted("", &[]);
    let (audio, mut first) = (blocks(1..=4), server.speaker());
    let session = first.events.last().unwrap()["session"].clone();
    first.send(&audio[..60_001]);
    first.ledger();
    drop(first);

    let mut second = server.connect();
    second.say(&json!({"type": "start", "resume": session, "next_turn": 0}));
    assert_eq!(second.until("started")["received_bytes"], 60_001);
    second.send(&audio[60_001..]);
    assert_eq!(second.stop()["processed_ms"], 3_200);
    assert_eq!(second.joined("turn", "tgt"), translation(1..=4));
}

#[test]
fn ctrl_c_finishes_the_sentence_and_exits_cleanly() {
    for signal in ["INT", "TERM", "HUP"] {
        let mut server = Server::scripted("--fault slow", &[]);
        let mut client = server.speaker();
        client.send(&blocks([1])[..9_600]);
        client.ledger();
        server.signal(signal);
        assert_eq!(client.until("stopped")["ledger"]["processed_ms"], 300);
        assert_eq!(client.joined("segment", "tgt"), " t1.");
        assert!(exit_of(&mut server.process).success());
        assert!(!is_running(&server.home.runs()[0].0));
    }
}

#[test]
fn after_a_sigkill_no_child_or_grandchild_is_left_and_the_dump_is_whole() {
    let server = Server::scripted("--fault helper", &[]);
    let mut client = server.speaker();
    let dump = server.home.path(&format!("data/dumps/{}.wav", client.joined("started", "session")));
    client.send(&blocks(1..=5));
    let length = || hound::WavReader::open(&dump).map_or(0, |wav| wav.len());
    eventually(|| length() == 3 * 12_800);
    let pids = server.home.runs();
    assert!(pids.len() == 2 && pids.iter().all(|(pid, _)| is_running(pid)));

    server.signal("KILL");
    eventually(|| !pids.iter().any(|(pid, _)| is_running(pid)));
    let pcm: Vec<i16> = hound::WavReader::open(&dump).unwrap().samples().map(Result::unwrap).collect();
    assert_eq!(booth_protocol::pcm_to_bytes(&pcm), blocks(1..=3), "only what reached the engine");
    assert_eq!(fs::metadata(&dump).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn each_way_to_turn_the_dump_off_does() {
    for (flags, variables) in
        [(&["--no-dump"][..], None), (&[], Some(("HY_DUMP", "0"))), (&[], Some(("BOOTH_NO_DUMP", "1")))]
    {
        let home = Home::new();
        let engine = home.scripted("");
        let server = Server::start(home, |command| command.args(["--engine-cmd", &engine]).args(flags).envs(variables));
        let mut client = server.speaker();
        client.send(&blocks(1..=2));
        client.stop();
        assert!(server.status()["dump"].is_null() && !server.home.path("data/dumps").exists());
    }
}

#[test]
fn a_dump_that_cannot_be_written_is_a_notice_and_the_session_goes_on() {
    let server = Server::scripted("", &[]);
    fs::write(server.home.path("data"), "in the way").unwrap();
    let mut client = server.speaker();
    client.send(&blocks(1..=2));
    assert!(client.until_notice("dump_failed", true)["message"].as_str().unwrap().contains("dumps"));
    client.send(&blocks(3..=4));
    client.stop();
    assert_eq!(client.joined("turn", "tgt"), translation(1..=4));
}

#[test]
fn a_recording_sent_all_at_once_loses_nothing_if_start_says_that_it_is_one() {
    let server = Server::scripted("", &[]);
    let mut client = server.connect();
    client.say(&json!({"type": "start", "recording": true}));
    (1..=100).for_each(|name| client.send(&blocks([name])));
    let ledger = client.stop();
    assert_eq!((&ledger["processed_ms"], client.joined("turn", "tgt")), (&json!(80_000), translation(1..=100)));

    client.say(&json!({"type": "start"}));
    client.until("started");
    client.send(&blocks(1..=40));
    assert_eq!(client.until_notice("falling_behind", true)["trouble"], "flooded");
}

#[test]
fn a_stalled_download_is_cancelled_at_once_and_tried_again_at_the_next_start() {
    let silent_host = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent_host.local_addr().unwrap());
    let server = Server::start(crate::support::Home::new(), |command| {
        command.args(["--engine", "whisper", "--no-voice"]).env("HF_ENDPOINT", url)
    });
    let mut client = server.connect();
    client.wait_for(|event| event["state"] == "downloading");
    let request = silent_host.accept().unwrap();
    client.say(&json!({"type": "cancel"}));
    assert!(client.wait_for(|event| event["state"] == "failed")["message"].as_str().unwrap().contains("cancelled"));
    drop(request);
    client.say(&json!({"type": "start"}));
    client.wait_for(|event| event["state"] == "downloading");
}
