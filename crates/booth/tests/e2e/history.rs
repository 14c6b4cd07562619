//! Sessions are kept, and come back over HTTP and on the command line.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{Client, Home, Server, blocks, eventually, translation};

/// The status, the headers and the body.
fn call(server: &Server, method: &str, path: &str, body: &str) -> (u16, String, Vec<u8>) {
    let mut stream = TcpStream::connect(("127.0.0.1", server.port)).unwrap();
    let (port, length) = (server.port, body.len());
    let headers = format!("Host: localhost:{port}\r\nContent-Length: {length}\r\nConnection: close");
    stream.write_all(format!("{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
    let mut response = Vec::new();
    // A body that was refused unread may reset the connection after the answer.
    let _ = stream.read_to_end(&mut response);
    let body = response.split_off(response.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4);
    let head = String::from_utf8(response).unwrap();
    (head[9..12].parse().unwrap(), head, body)
}

fn get(server: &Server, path: &str) -> Value {
    serde_json::from_slice(&call(server, "GET", path, "").2).unwrap()
}

fn sessions(home: &Home, args: &[&str]) -> Value {
    serde_json::from_str(&home.run(&[&["sessions", "--json"], args].concat()).assert_ok()).unwrap()
}

fn joined(transcript: &Value) -> String {
    transcript["segments"].as_array().unwrap().iter().map(|segment| segment["tgt"].as_str().unwrap()).collect()
}

/// Stops the session, and waits until that is stored. Gives its address.
fn finish(server: &Server, client: &mut Client) -> String {
    let (ledger, path) = (client.stop(), format!("/api/sessions/{}", client.joined("started", "session")));
    eventually(|| get(server, &path)["session"]["state"] == "finished");
    assert_eq!(get(server, &path)["session"]["ledger"], ledger);
    path
}

#[test]
fn a_session_is_listed_searched_renamed_exported_heard_and_deleted_over_http() {
    let server = Server::scripted("", &[]);
    let mut client = server.speaker();
    client.send(&blocks(1..=4));
    let id = client.joined("started", "session");
    eventually(|| get(&server, "/api/sessions")["sessions"][0]["state"] == "running");
    assert_eq!(call(&server, "DELETE", &format!("/api/sessions/{id}"), "").0, 409);
    server.home.run(&["sessions", "delete", "last"]).assert_fails(1, &["still running"]);
    let path = finish(&server, &mut client);
    assert_eq!(joined(&get(&server, &path)), translation(1..=4));

    assert_eq!(call(&server, "PATCH", &path, r#"{"title": "周会"}"#).0, 200);
    let found = get(&server, "/api/search?q=T3+s3");
    let segment = json!({
        "id": 2, "start_ms": 1_600, "end_ms": 2_400, "src": " s3", "tgt": " t3.", "untranslated": false,
        "direction": "zh-en",
    });
    let started_at = get(&server, &path)["session"]["started_at"].take();
    let hit = json!({"session": id, "title": "周会", "started_at": started_at, "segment": segment});
    assert_eq!(found, json!({"hits": [hit], "sessions": [], "more": false}));

    let (_, head, file) = call(&server, "GET", &format!("{path}/export?format=vtt&text=both"), "");
    assert!(head.contains(&format!("attachment; filename=\"booth-{id}.vtt\"")), "{head}");
    assert!(String::from_utf8(file).unwrap().contains("00:00:01.600 --> 00:00:02.400\ns3\nt3.\n"));

    let audio = format!("{path}/segments/2/audio");
    eventually(|| call(&server, "GET", &audio, "").2.get(44..) == Some(&blocks([3])));

    assert_eq!(call(&server, "DELETE", &path, "").0, 204);
    assert_eq!(call(&server, "GET", &audio, "").0, 404);
    assert_eq!(get(&server, "/api/sessions"), json!({"sessions": [], "more": false}));
    assert!(!server.home.path(&format!("data/dumps/{id}.wav")).exists());
}

#[test]
fn a_sentence_plays_its_own_audio_after_a_drop() {
    let server = Server::scripted("--fault slow", &[]);
    let mut client = server.speaker();
    client.send(&blocks(1..=30));
    let path = finish(&server, &mut client);
    let transcript = get(&server, &path);
    assert_ne!(transcript["session"]["ledger"]["dropped_ms"], 0);
    let last = transcript["segments"].as_array().unwrap().last().unwrap();
    assert_eq!((&last["tgt"], &last["start_ms"]), (&json!(" t30."), &json!(29 * 800)));
    let audio = format!("{path}/segments/{}/audio", last["id"]);
    eventually(|| call(&server, "GET", &audio, "").2.get(44..) == Some(&blocks([30])));
}

#[test]
fn a_bad_request_is_refused_with_a_code() {
    let server = Server::scripted("", &["--no-dump"]);
    let mut client = server.speaker();
    client.send(&blocks(1..=2));
    let path = finish(&server, &mut client);
    for (method, address, body, status, code) in [
        ("GET", "/api/sessions?limit=501", "", 400, "bad_request"),
        ("GET", "/api/search?q=+", "", 400, "bad_request"),
        ("GET", "/api/sessions/last", "", 404, "not_found"),
        ("GET", "/api/sessions/..%2fhistory/segments/0/audio", "", 404, "not_found"),
        ("GET", &format!("{path}/segments/0/audio"), "", 404, "no_audio"),
        ("GET", &format!("{path}/export?format=doc"), "", 400, "bad_request"),
        ("GET", "/api/sessions/%ff", "", 404, "not_found"),
        ("GET", "/api/sessions/last?%ff=%ff&&=", "", 404, "not_found"),
        ("GET", "/api/search/more", "", 404, "not_found"),
        ("PATCH", &path, "{}", 400, "bad_request"),
        ("PATCH", &path, &"x".repeat(9_000), 413, "too_large"),
        ("POST", &path, "", 405, "bad_request"),
        ("DELETE", "/api/sessions", "", 405, "bad_request"),
    ] {
        let answer = call(&server, method, address, body);
        let refusal: Value = serde_json::from_slice(&answer.2).unwrap();
        assert_eq!((answer.0, &refusal["code"]), (status, &json!(code)), "{method} {address}");
    }
    assert!(call(&server, "POST", &path, "").1.contains("allow: GET, HEAD, PATCH, DELETE\r\n"));
    let foreign = server.http(&format!("DELETE {path} HTTP/1.1\nHost: localhost:PORT\nOrigin: http://example.com"));
    assert!(foreign.starts_with("HTTP/1.1 403"), "{foreign}");
    assert_eq!(get(&server, &path)["session"]["sentences"], 2);
}

#[test]
fn the_history_survives_a_kill_in_mid_session() {
    let mut server = Server::scripted("", &[]);
    let mut client = server.speaker();
    client.send(&blocks(1..=4));
    eventually(|| get(&server, "/api/sessions")["sessions"][0]["sentences"].as_u64() >= Some(3));
    client.send(&blocks(5..=6));
    server.signal("KILL");
    server.process.wait().unwrap();

    let home = &server.home;
    let kept = sessions(home, &["show", "last"]);
    assert_eq!((&kept["session"]["state"], &kept["session"]["has_audio"]), (&json!("interrupted"), &json!(true)));
    assert!(joined(&kept).starts_with(&translation(1..=3)) && translation(1..=6).starts_with(&joined(&kept)));
    assert!(kept["session"]["ledger"]["processed_ms"].as_u64() >= Some(2_400));

    // The dump goes too, though this booth keeps none.
    assert_eq!(sessions(home, &["delete", "last", "--no-dump"]), json!({"deleted": [kept["session"]["id"]]}));
    assert_eq!(["data/dumps", "data/running"].map(|name| fs::read_dir(home.path(name)).unwrap().count()), [0, 0]);
}

#[test]
fn an_unwritable_history_is_a_notice_and_catches_up_once_it_is_mended() {
    let server = Server::scripted("", &["--no-dump"]);
    fs::write(server.home.path("data"), "in the way").unwrap();
    let mut client = server.speaker();
    let notice = client.until_notice("history_failed", true);
    assert!(notice["message"].as_str().unwrap().contains("history.sqlite"), "{notice}");
    client.send(&blocks(1..=4));
    client.until("segment");
    assert_eq!(get(&server, "/api/sessions")["code"], "history_failed");

    fs::remove_file(server.home.path("data")).unwrap();
    client.until_notice("history_failed", false);
    let path = finish(&server, &mut client);
    assert_eq!(joined(&get(&server, &path)), translation(1..=4));
}

#[test]
fn no_history_stores_nothing() {
    let server = Server::scripted("", &["--no-history", "--no-dump"]);
    let mut client = server.speaker();
    client.send(&blocks(1..=2));
    client.stop();
    let home = &server.home;
    home.write_wav("talk.wav", &blocks(1..=2));
    home.run(&["interpret", "talk.wav", "--no-history", "--engine-cmd", &home.scripted("")]).assert_ok();
    assert_eq!(
        (&server.status()["history"], &get(&server, "/api/sessions")["code"]),
        (&json!(false), &json!("history_off"))
    );
    assert_eq!(sessions(home, &["list"])["sessions"], json!([]));
    assert!(!home.path("data").exists());
}

#[test]
fn a_recording_is_kept_under_its_name_and_managed_on_the_command_line() {
    let home = Home::new();
    home.write_wav("talk.wav", &blocks([1, 0, 3]));
    home.run(&["interpret", "talk.wav", "-o", "first.json", "--engine-cmd", &home.scripted("")]).assert_ok();
    let print = |args: &[&str]| home.run(&[&["sessions"], args].concat()).assert_ok();
    let id = sessions(&home, &["list"])["sessions"][0]["id"].as_str().unwrap().to_owned();
    assert_eq!(print(&["list"]), format!("{id}  zh-en   0:00:02     2 sentences  talk.wav\n"));
    assert!(print(&["show", &id[..6]]).ends_with("\n0:00:01  s3\n         t3.\n"));
    assert_eq!(print(&["search", "S3"]), format!("{id}\n0:00:01  s3\n         t3.\n\n"));
    assert_eq!(print(&["export", "last", "--text", "source"]), "s1\ns3\n");
    assert_eq!(print(&["export", "last", "-o", "-"]), "t1.\nt3.\n");
    std::os::unix::fs::symlink("linked.txt", home.path("link.txt")).unwrap();
    print(&["export", "last", "-o", "link.txt"]);
    assert_eq!(fs::read_to_string(home.path("linked.txt")).unwrap(), "t1.\nt3.\n");
    assert_eq!(sessions(&home, &["rename", "last", "周会"])["title"], "周会");

    print(&["export", "last", "-o", "second.json"]);
    let [first, second] = ["first.json", "second.json"]
        .map(|name| serde_json::from_slice::<Value>(&fs::read(home.path(name)).unwrap()).unwrap());
    assert_eq!((joined(&first).as_str(), &first["session"]["id"]), ("t1.t3.", &json!(id)));
    assert_eq!((&first["segments"], &first["session"]["ledger"]), (&second["segments"], &second["session"]["ledger"]));

    home.run(&["sessions", "export", "last", "-o", "talk.doc"]).assert_fails(2, &["--format"]);
    home.run(&["sessions", "export", "last", "-o", "talk.srt", "--json"]).assert_fails(2, &["leave out --json"]);
    home.run(&["sessions", "delete", "last", "1999"]).assert_fails(1, &["no session \"1999\""]);
    assert_eq!(print(&["delete", "last", &id]), format!("{id} is deleted\n"));
}

#[test]
fn an_export_from_a_damaged_file_has_the_rest_says_what_is_missing_and_fails() {
    let home = Home::new();
    home.write_wav("talk.wav", &blocks(1..=900));
    home.run(&["interpret", "talk.wav", "--engine-cmd", &home.scripted("")]).assert_ok();
    let mut bytes = fs::read(home.path("data/history.sqlite")).unwrap();
    let has_sentence = |page: &&mut [u8]| page[0] == 0x0a && page.windows(11).any(|text| text == b" s450 t450.");
    bytes.chunks_mut(16_384).find(has_sentence).unwrap().fill(0);
    fs::write(home.path("data/history.sqlite"), bytes).unwrap();

    let ran = home.run(&["sessions", "export", "last"]);
    let kept = ran.stdout.lines().count();
    ran.assert_fails(1, &["damaged", &format!("{} sentences", 900 - kept), "from 0:0"]);
    assert!(ran.stdout.starts_with("t1.\n") && ran.stdout.ends_with("t900.\n") && !ran.stdout.contains("t450."));
    fs::write(home.path("older.txt"), "whole").unwrap();
    home.run(&["sessions", "export", "last", "-o", "older.txt"]).assert_fails(1, &["damaged", "left as it was"]);
    assert_eq!(fs::read_to_string(home.path("older.txt")).unwrap(), "whole");
    assert_eq!(fs::read_to_string(home.path("older.txt.part")).unwrap(), ran.stdout);
    home.run(&["sessions", "show", "last"]).assert_fails(1, &["damaged"]);
    home.run(&["sessions", "search", "t450"]).assert_fails(1, &["damaged"]);
}
