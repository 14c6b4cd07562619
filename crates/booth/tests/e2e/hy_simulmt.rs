//! The real `llama-mtmd-cli` on the tiny scripted models, both of which `native/test` builds.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Home, Server, blocks, eventually};

fn built(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/native").join(path);
    assert!(path.exists(), "{} is missing: run scripts/test --prepare first", path.display());
    path.display().to_string()
}

fn binary() -> String {
    built("bundled/llama-mtmd-cli")
}

fn framed(model: &str, flags: &[&str]) -> Server {
    let (binary, model) = (binary(), built(&format!("tiny/{model}.gguf")));
    let own = ["--engine", "hy-simulmt", "--hy-binary", &binary, "--hy-model", &model];
    Server::start(Home::new(), |command| {
        command.args(own).args(["--no-voice", "--max-backlog-ms", "600000"]).args(flags)
    })
}

fn raw(model: &str) -> Server {
    let (model, projector) = (built(&format!("tiny/{model}.gguf")), built("tiny/mmproj.gguf"));
    let engine = format!("'{}' --stream -m '{model}' --mmproj '{projector}'", binary());
    Server::start(Home::new(), |command| {
        command.args(["--engine-cmd", &engine, "--no-voice", "--max-backlog-ms", "600000"])
    })
}

fn child(server: &Server) -> String {
    let pids = Command::new("pgrep")
        .args(["-P", &server.process.id().to_string(), "-f", "llama-mtmd-cli"])
        .output()
        .unwrap()
        .stdout;
    String::from_utf8(pids).unwrap().trim().to_owned()
}

fn speak(server: &Server, pcm: &[u8]) -> crate::support::Client {
    let mut client = server.speaker();
    pcm.chunks(100_001).for_each(|frame| client.send(frame));
    client
}

#[test]
fn two_sessions_in_a_row_are_served_by_one_process() {
    for server in [framed("model", &[]), raw("model")] {
        let pids = [(); 2].map(|()| {
            let mut client = speak(&server, &blocks(1..=4)[..80_001]);
            assert_eq!(client.stop()["processed_ms"], 2_500);
            assert!(client.joined("segment", "tgt").matches("你好").count() >= 3, "{:?}", client.events);
            assert!(client.joined("turn", "src").trim_start().starts_with("Hello."));
            child(&server)
        });
        assert!(pids[0] == pids[1] && !pids[0].is_empty());
    }
}

#[test]
fn the_program_is_given_the_number_of_threads() {
    let server = framed("model", &["--threads", "1"]);
    let _ready = server.speaker();
    let line = Command::new("ps").args(["-ww", "-o", "args=", "-p", &child(&server)]).output().unwrap().stdout;
    assert!(String::from_utf8(line).unwrap().contains(" -t 1"));
}

#[test]
fn a_new_direction_and_a_full_context_need_no_reload() {
    let server = framed("model", &["--hy-args", "-c 256"]);
    let mut client = speak(&server, &blocks(1..=60));
    let before = child(&server);
    client.say(&json!({"type": "direction", "direction": "en-zh"}));
    client.send(&blocks(1..=3));
    assert_eq!(client.until("direction")["direction"], "en-zh");
    client.events.clear();
    assert_eq!(client.stop()["processed_ms"], 50_400);
    assert!(client.joined("turn", "tgt").contains("你好"));
    assert_eq!(child(&server), before);
}

#[test]
fn a_kill_in_mid_turn_loses_no_audio() {
    let server = framed("model", &[]);
    let mut client = server.speaker();
    let signal = |name| {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -s {name} {}", child(&server))]).status().unwrap().success()
        )
    };
    signal("STOP");
    client.send(&blocks(1..=6));
    assert_eq!(client.ledger()["pending_ms"], 4_800);
    signal("KILL");
    client.until_notice("engine_down", true);
    assert_eq!(client.stop()["processed_ms"], 4_800);
    assert!(client.joined("turn", "tgt").matches("你好").count() >= 5);
}

#[test]
fn the_always_waiting_model_is_restarted_on_sound_and_not_on_silence() {
    for server in [framed("wait", &[]), raw("wait")] {
        let mut silent = speak(&server, &vec![0; 100 * 25_600]);
        silent.stop();
        assert!(!silent.joined("notice", "code").contains("engine_"));

        let mut loud = speak(&server, &blocks(1..=75));
        loud.until_notice("engine_mute", true);
        loud.stop();
        assert_eq!(loud.events.last().unwrap()["counts"]["restarts"], 1);
    }
}

#[test]
fn a_truncated_model_and_the_target_only_one_fail_with_their_reasons() {
    let home = Home::new();
    home.write_wav("talk.wav", &blocks(1..=2));
    let whole = fs::read(built("tiny/model.gguf")).unwrap();
    fs::write(home.path("cut.gguf"), &whole[..whole.len() / 2]).unwrap();
    fs::write(home.path("Hy-SimulMT-30B-A3B-Q4_K_M.gguf"), &whole).unwrap();
    let (binary, renamed) = (binary(), built("tiny/target-only.gguf"));
    for (binary, model, words) in [
        (binary.as_str(), "cut.gguf", "cut.gguf"),
        (&binary, "Hy-SimulMT-30B-A3B-Q4_K_M.gguf", "target-only"),
        (&binary, &renamed, "Interleave"),
        (&binary, "gone.gguf", "--hy-model"),
        ("./gone", "cut.gguf", "scripts/run serve --engine hy-simulmt"),
    ] {
        let flags = ["--engine", "hy-simulmt", "--hy-binary", binary, "--hy-model", model];
        home.run(&[&["interpret", "talk.wav"], &flags[..]].concat()).assert_fails(1, &[words]);
    }
}

#[test]
fn auto_takes_it_when_it_is_installed_and_serves_the_direction() {
    let (binary, tiny) = (binary(), built("tiny/model.gguf"));
    for (model, direction, choice) in [
        (tiny.as_str(), "en-zh", "Using hy-simulmt"),
        (&tiny, "de-en", "Not hy-simulmt, because it does only zh-en and en-zh"),
        ("gone.gguf", "zh-en", "Not hy-simulmt, because it is not installed"),
    ] {
        let flags = ["--engine", "auto", "--hy-binary", &binary, "--hy-model", model, "--direction", direction];
        let server = Server::start(Home::new(), |command| command.args(flags).arg("--no-voice"));
        eventually(|| ["ready", "failed"].map(|state| json!(state)).contains(&server.status()["state"]));
        assert!(fs::read_to_string(server.home.path("log")).unwrap().contains(choice));
        assert_eq!(server.status()["engine"] == "hy-simulmt", direction == "en-zh");
    }
}
