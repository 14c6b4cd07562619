//! Recordings that are sent to the server: their limits, and their turn. tests/sdk has OpenAI's formats.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use crate::support::{Home, Server, blocks, http};
use crate::waiting::{PATIENCE, eventually};

const HEAD: &str = "Host: localhost:PORT\nContent-Type: multipart/form-data; boundary=b";

/// Leaves off the last `unsent` bytes.
fn upload(server: &Server, path: &str, pcm: &[u8], unsent: usize) -> TcpStream {
    server.home.write_wav("sent.wav", pcm);
    let part = b"--b\r\nContent-Disposition: form-data; name=file; filename=\"../talk.wav\"\r\n\r\n";
    let body = [&part[..], &fs::read(server.home.path("sent.wav")).unwrap(), b"\r\n--b--\r\n"].concat();
    let head = format!("POST {path} HTTP/1.1\n{HEAD}\nConnection: close\nContent-Length: {}\n\n", body.len());
    let mut stream = TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    stream.write_all(head.replace("PORT", &server.port.to_string()).replace('\n', "\r\n").as_bytes()).unwrap();
    stream.write_all(&body[..body.len() - unsent]).unwrap();
    stream
}

fn answer(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    stream.set_read_timeout(Some(PATIENCE)).and_then(|()| stream.read_to_string(&mut answer)).unwrap();
    answer
}

fn first_recording(server: &Server) -> Value {
    let list = server.http("GET /api/recordings HTTP/1.1\nHost: localhost:PORT");
    serde_json::from_str::<Value>(list.split_once("\r\n\r\n").unwrap().1).unwrap()["recordings"][0].take()
}

fn spooled(home: &Home) -> usize {
    fs::read_dir(home.path("data/uploads")).map_or(0, Iterator::count)
}

#[test]
fn a_file_waits_for_a_live_talk_and_a_talk_never_waits_for_a_file() {
    let server = Server::scripted("--fault slow", &["--no-voice"]);
    let mut speaker = server.speaker();
    assert!(answer(upload(&server, "/api/recordings", &blocks(1..=12), 0)).starts_with("HTTP/1.1 202"));
    let behind = upload(&server, "/v1/audio/translations", &blocks(21..=22), 0);
    eventually(|| first_recording(&server)["state"] == "paused");
    assert_eq!(server.home.runs().len(), 1);
    speaker.stop();

    eventually(|| first_recording(&server)["done_ms"].as_u64() > Some(0));
    let mut speaker = server.speaker();
    speaker.send(&blocks(31..=34));
    assert_eq!(
        (speaker.stop()["dropped_ms"].as_u64(), speaker.joined("segment", "tgt")),
        (Some(0), " t31. t32. t33. t34.".into())
    );
    assert!(first_recording(&server)["done_ms"].as_u64() < Some(9_600));

    assert!(answer(behind).ends_with(r#"{"text":"t21. t22."}"#));
    let session = first_recording(&server)["session"].take();
    let text = || server.home.run(&["sessions", "export", session.as_str().unwrap()]).assert_ok();
    eventually(|| text().lines().count() == 12);
    assert!(server.home.run(&["sessions", "list"]).assert_ok().contains(" talk.wav") && spooled(&server.home) == 0);
}

#[test]
fn what_is_past_a_limit_is_refused_before_it_is_sent() {
    let server = Server::scripted("", &["--no-voice"]);
    let announce = |length: u64| {
        http(server.port, &format!("POST /v1/audio/transcriptions HTTP/1.1\n{HEAD}\nContent-Length: {length}"))
    };
    let refusal = announce(4_000_000_001);
    assert!(refusal.starts_with("HTTP/1.1 413") && refusal.contains("4 GB"), "{refusal}");
    let _arriving = Vec::from_iter((0..16).map(|_| upload(&server, "/api/recordings", &blocks([1]), 100)));
    eventually(|| spooled(&server.home) == 16);
    assert!(announce(1_000).starts_with("HTTP/1.1 429"));
}

#[test]
fn no_upload_stays_on_disk_after_its_client_has_gone_or_booth_was_killed() {
    let server = Server::scripted("", &["--no-voice"]);
    let _speaker = server.speaker();
    for unsent in [100, 0] {
        let client = upload(&server, "/v1/audio/transcriptions", &blocks(1..=3), unsent);
        eventually(|| spooled(&server.home) == 1);
        drop(client);
        eventually(|| spooled(&server.home) == 0);
    }
    let _client = upload(&server, "/api/recordings", &blocks(1..=3), 100);
    eventually(|| spooled(&server.home) == 1);
    let beside = || Server::scripted("", &["--data-dir", server.home.path("data").to_str().unwrap()]).status();
    beside();
    assert_eq!(spooled(&server.home), 1);
    server.signal("KILL");
    eventually(|| beside().is_object() && spooled(&server.home) == 0);
}
