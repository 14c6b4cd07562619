//! `auto`, the cascade's wiring and the glossary file, with the real whisper-small.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::Response;

use crate::support::{Home, Ran, Server, eventually, real_models, testdata};

/// With whisper-small and Piper installed in `m`, and nothing else.
fn home() -> Home {
    let home = Home::new();
    fs::create_dir(home.path("m")).unwrap();
    for model in ["whisper-small", "piper-ljspeech"] {
        std::os::unix::fs::symlink(real_models().join(model), home.path("m").join(model)).unwrap();
    }
    home
}

/// A loopback server that gives every request the same answer, and keeps each one's path and body.
fn stand_in(status: u16, answer: Value) -> (String, Arc<Mutex<Vec<String>>>) {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let (url, seen) = (format!("http://{}", server.server_addr()), Arc::new(Mutex::new(Vec::new())));
    let record = seen.clone();
    std::thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let body = std::io::read_to_string(request.as_reader()).unwrap();
            record.lock().unwrap().push(format!("{} {body}", request.url()));
            request.respond(Response::from_string(answer.to_string()).with_status_code(status)).unwrap();
        }
    });
    (url, seen)
}

fn interpret(home: &Home, clip: &str, hub: &str, flags: &[&str]) -> Ran {
    let mut command = home.booth(&["interpret", "--models-dir", "m"]);
    command.arg(testdata(clip)).args(flags).env("HF_ENDPOINT", hub).output().unwrap().into()
}

#[test]
fn with_every_download_refused_auto_still_interprets_says_why_and_does_not_ask_again() {
    let (home, (hub, requests)) = (home(), stand_in(403, json!({})));
    for _ in 0..2 {
        let ran = interpret(&home, "zh.wav", &hub, &["--engine", "auto"]);
        assert!(
            ran.stderr.contains("Using whisper-small") && ran.stderr.contains("hymt2, because it could not be"),
            "{}",
            ran.stderr
        );
        assert!(ran.assert_ok().contains("library"));
        assert_eq!(requests.lock().unwrap().len(), 1);
    }
    let ran = interpret(&home, "en.wav", &hub, &["--engine", "auto", "--direction", "en-zh"]);
    ran.assert_fails(1, &["nothing here translates en-zh", "--direction en-en"]);
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_corrupt_or_wrong_recogniser_ends_in_the_fallback_unless_it_was_named() {
    let tiny = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tiny-recognizers/streaming-zipformer");
    for corrupt in [true, false] {
        let home = home();
        let folder = home.path("m/streaming-zipformer");
        fs::create_dir(&folder).unwrap();
        for file in fs::read_dir(&tiny).expect(crate::support::PREPARE) {
            let (name, bytes) = file.map(|file| (file.file_name(), fs::read(file.path()).unwrap())).unwrap();
            let cut = corrupt && name.to_string_lossy().starts_with("joiner");
            fs::write(folder.join(name), &bytes[..if cut { bytes.len() / 2 } else { bytes.len() }]).unwrap();
        }
        let run = |flags: &[&str]| {
            interpret(
                &home,
                "zh.wav",
                "http://127.0.0.1:9",
                &[&["--engine", "cascade", "--direction", "zh-zh"], flags].concat(),
            )
        };
        let first = run(&[]);
        assert!(
            first.stderr.contains("checking") && first.stderr.contains("failed its self-check"),
            "{}",
            first.stderr
        );
        assert!(first.assert_ok().contains("图书馆"));
        if corrupt {
            let second = run(&[]);
            assert!(
                !second.stderr.contains("checking") && second.stderr.contains("failed its self-check"),
                "{}",
                second.stderr
            );
            assert!(run(&["--threads", "1"]).stderr.contains("checking"), "a setting has changed");
            home.run(&["models", "fetch", "whisper-small", "--models-dir", "m"]).assert_ok();
            assert!(!home.path("m/self-check.json").exists());
            run(&["--recognizer", "zipformer"]).assert_fails(1, &["the engine failed"]);
        }
    }
}

#[test]
fn english_becomes_chinese_through_a_url_with_only_the_terms_that_occur() {
    let (url, requests) = stand_in(
        200,
        json!({"choices": [{"message": {"content": "大家早上好，今天谈铁道的历史。"}, "finish_reason": "stop"}]}),
    );
    let home = home();
    let table = "\u{feff}我们的术语\r\n\r\n术语\t译文\r\nRailway\t铁道\r\nairport\t空港\r\nC#\r\n";
    fs::write(home.path("术语.txt"), Vec::from_iter(table.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    let flags = [
        "--engine",
        "cascade",
        "--direction",
        "en-zh",
        "--recognizer",
        "whisper",
        "--translator",
        &url,
        "--glossary",
        "术语.txt",
    ];
    let stdout = interpret(&home, "en.wav", "http://127.0.0.1:9", &flags).assert_ok();
    assert!(stdout.contains("railway") && stdout.contains("今天谈铁道的历史"), "{stdout}");
    let asked = requests.lock().unwrap().join("\n");
    assert!(asked.contains(r#""reasoning_effort":"none""#), "{asked}");
    assert!(asked.contains("/chat/completions") && asked.contains("铁道") && !asked.contains("空港"), "{asked}");
}

#[test]
fn the_status_says_what_was_chosen_and_offers_only_what_works() {
    let server = Server::start(home(), |command| command.args(["--engine", "auto", "--models-dir", "m", "--no-voice"]));
    eventually(|| server.status()["state"] == "ready");
    let status = server.status();
    assert_eq!((&status["engine"], &status["choices"][0]), (&json!("whisper"), &json!("Using whisper-small")));
    let offers = |direction| status["directions"].as_array().unwrap().contains(&json!(direction));
    assert!(offers("de-en") && offers("zh-zh") && !offers("en-zh"));

    let mut client = server.connect();
    client.say(&json!({"type": "start", "direction": "de-en", "glossary": ["booth"]}));
    client.wait_for(|event| event["type"] == "status" && event["state"] == "running");
    // By the answer to a ping, every notice of the start has come.
    client.ledger();
    assert!(status["glossary"] == true && !client.joined("notice", "code").contains("glossary_unused"));
    assert!(!client.joined("status", "state").contains("restarting"));
}

#[test]
fn the_status_says_how_often_the_cascade_translates() {
    let answer = json!({"choices": [{"message": {"content": "大家好。"}, "finish_reason": "stop"}]});
    let tiny = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tiny-recognizers");
    let (url, _) = stand_in(200, answer);
    let server = Server::start(Home::new(), |command| {
        command.args(["--engine", "cascade", "--recognizer", "zipformer", "--translator", &url, "--policy", "clauses"]);
        command.args(["--direction", "en-zh", "--no-voice", "--models-dir"]).arg(tiny)
    });
    let mut client = server.speaker();
    for policy in ["clauses", "sentences"] {
        client.send(&[0; 51_200]);
        client.wait_for(|event| event["policy"] == policy);
        client.say(&json!({"type": "latency", "latency": "sentence"}));
    }
}

#[test]
fn a_named_part_or_a_glossary_that_will_not_do_is_refused_with_its_reason() {
    let home = home();
    fs::write(home.path("two.csv"), "a,b\na,c").unwrap();
    fs::write(home.path("gbk.csv"), b"a,\xd5\xcb\xb1\xbe").unwrap();
    for (flags, code, words) in [
        (["--translator", "gone.gguf"], 1, "there is no gone.gguf"),
        (["--translator", "hymt2"], 1, "could not download hymt2"),
        (["--translator", "google"], 2, "hymt2, a .gguf file"),
        (["--recognizer", "xasr"], 1, "could not download xasr"),
        (["--glossary", "two.csv"], 1, "two.csv: line 2"),
        (["--glossary", "gbk.csv"], 1, "CSV UTF-8"),
    ] {
        interpret(&home, "zh.wav", "http://127.0.0.1:9", &[&["--engine", "cascade"], &flags[..]].concat())
            .assert_fails(code, &[words]);
    }
}
