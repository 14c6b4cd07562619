//! A child that is slow, mute, hangs, dies, prints junk or floods stderr.

use serde_json::json;

use crate::support::{Home, Server, blocks, eventually, is_running, translation};

#[test]
fn a_slow_child_costs_counted_blocks_and_gets_the_newest() {
    let server = Server::scripted("--fault slow", &[]);
    let mut client = server.speaker();
    client.send(&blocks(1..=20));
    client.until_notice("falling_behind", true);
    assert_eq!(client.stop()["dropped_ms"], 12_000);
    assert_eq!(client.joined("turn", "tgt"), translation([1, 2, 3, 19, 20]));
}

#[test]
fn a_mute_child_is_replaced_and_the_notice_ends_with_the_first_text() {
    let server = Server::scripted("--fault mute --once", &["--max-backlog-ms", "60000"]);
    let mut client = server.speaker();
    client.send(&blocks(1..=40));
    client.until_notice("engine_mute", true);
    client.until_notice("engine_mute", false);
    assert_eq!(client.stop()["processed_ms"], 32_000);
    assert!(client.joined("turn", "tgt").ends_with(&translation(35..=40)));
}

#[test]
fn a_child_that_hangs_or_dies_is_replaced_and_nothing_is_lost() {
    for fault in ["hang", "die"] {
        let server = Server::scripted(&format!("--fault {fault} --at 1 --once"), &[]);
        let mut client = server.speaker();
        client.send(&blocks(1..=5));
        client.until_notice("engine_down", true);
        client.until_notice("engine_down", false);
        assert_eq!(client.stop()["processed_ms"], 4_000);
        assert_eq!(client.joined("turn", "tgt"), translation(1..=5));
        assert!(!is_running(&server.home.runs()[0].0));
    }
}

#[test]
fn junk_on_stdout_and_a_flood_on_stderr_do_no_harm() {
    for fault in ["junk", "flood"] {
        let server = Server::scripted(&format!("--fault {fault}"), &[]);
        let mut client = server.speaker();
        client.send(&blocks(1..=5));
        client.stop();
        assert_eq!(client.joined("turn", "tgt"), translation(1..=5));
        let counts = &client.events.last().unwrap()["counts"];
        assert_eq!((&counts["restarts"], counts["junk_lines"] != 0), (&json!(0), fault == "junk"));
    }
}

#[test]
fn a_child_that_never_starts_fails_with_the_end_of_its_stderr() {
    let server = Server::scripted("--fault crash", &[]);
    eventually(|| server.status()["state"] == "failed");
    assert!(server.status()["message"].as_str().unwrap().contains("cannot open model.gguf"));
    assert_eq!(server.home.runs().len(), 5);
}

#[test]
fn an_engine_command_is_never_run_by_a_shell() {
    let server = Server::start(Home::new(), |command| command.args(["--engine-cmd", "no-such-engine; touch made"]));
    let mut client = server.connect();
    client.say(&json!({"type": "start"}));
    let error = client.until("error");
    assert!(error["message"].as_str().unwrap().contains("cannot run no-such-engine;"), "{error}");
    assert!(!server.home.path("made").exists());
}

#[test]
fn a_model_that_cannot_be_fetched_is_named_with_where_to_put_it() {
    let server = Server::start(Home::new(), |command| command.args(["--engine", "whisper", "--models-dir", "here"]));
    eventually(|| server.status()["state"] == "failed");
    let status = server.status();
    assert_eq!(status["models"]["ready"], false);
    assert!(status["models"]["missing"].as_array().unwrap().contains(&json!("whisper-small/model.safetensors")));
    assert!(status["message"].as_str().unwrap().contains("here/whisper-small"), "{status}");
}
