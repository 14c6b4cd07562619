//! What the server refuses.

use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::support::{Server, blocks, eventually, translation};

#[test]
fn only_this_servers_own_names_are_let_in() {
    let server = Server::scripted("", &[]);
    for (headers, allowed) in [
        ("Host: 127.0.0.1:PORT", true),
        ("Host: LocalHost:PORT\nOrigin: http://[::1]:PORT", true),
        ("Accept: */*", false),
        ("Host: localhost", false),
        ("Host: rebound.example:PORT\nOrigin: http://rebound.example:PORT", false),
        ("Host: localhost.example:PORT", false),
        ("Host: localhost:PORT\nOrigin: null", false),
        ("Host: localhost:PORT\nOrigin: http://localhost:1", false),
        ("Host: localhost:PORT\nOrigin: https://localhost:PORT", false),
        ("Host: localhost:PORT\nOrigin: http://localhost:PORT.example", false),
    ] {
        for (request, status) in [
            ("GET /", "200"),
            ("GET /api/status", "200"),
            ("GET /api/sessions", "200"),
            ("GET /v1/models", "200"),
            ("GET /ws", "400"),
            ("GET /../Cargo.toml", "404"),
            ("GET /api/sessions/", "404"),
            ("GET /v1/%ff", "404"),
            ("POST /", "405"),
            ("POST /v1/models", "405"),
            ("OPTIONS *", "405"),
            ("CONNECT localhost:PORT", "405"),
        ] {
            let response = server.http(&format!("{request} HTTP/1.1\n{headers}"));
            assert_eq!(&response[9..12], if allowed { status } else { "403" }, "{request} {headers}");
        }
    }
}

#[test]
fn a_refused_control_leaves_the_socket_and_the_session_as_they_were() {
    let server = Server::scripted("", &[]);
    let mut client = server.speaker();
    let long = json!({"type": "ping", "pad": " ".repeat(65_536)}).to_string();
    for (text, code) in [("{", "bad_json"), (r#"{"type":"x"}"#, "unknown_type"), (&long, "control_too_large")] {
        client.socket.send(Message::text(text)).unwrap();
        assert_eq!(client.until("error")["code"], code);
    }
    let mut other = server.connect();
    other.say(&json!({"type": "start"}));
    assert_eq!(other.until("error")["code"], "busy");
    client.send(&blocks(1..=2));
    assert_eq!(client.stop()["processed_ms"], 1_600);
}

#[test]
fn a_frame_may_be_1_mib_and_no_more() {
    let server = Server::scripted("", &[]);
    let mut client = server.speaker();
    client.send(&vec![0; 1 << 20]);
    assert_eq!(client.ledger()["received_ms"], 32_768);
    client.send(&vec![0; (1 << 20) + 1]);
    assert_eq!(client.until("error")["code"], "frame_too_large");
    assert!(matches!(client.socket.read(), Ok(Message::Close(Some(frame))) if u16::from(frame.code) == 1009));
}

#[test]
fn the_257th_socket_is_refused_until_one_closes() {
    let server = Server::scripted("", &[]);
    let mut clients: Vec<_> = (0..256).map(|_| server.connect()).collect();
    assert!(server.try_connect().err().unwrap().contains("503"));
    assert_eq!(server.status()["type"], "status");
    clients.pop();
    eventually(|| server.try_connect().is_ok());
}

#[test]
fn a_client_that_does_not_read_is_cut_off_and_holds_nobody_up() {
    let server = Server::scripted("", &[]);
    let (mut speaker, mut deaf) = (server.speaker(), server.connect());
    let ping = Message::text(r#"{"type":"ping"}"#);
    assert!((0..2_000_000).any(|_| deaf.socket.send(ping.clone()).is_err()));
    speaker.send(&blocks(1..=3));
    speaker.stop();
    assert_eq!(speaker.joined("turn", "tgt"), translation(1..=3));
}

#[test]
fn a_port_in_use_is_named_with_the_flag_to_change_it() {
    let server = Server::scripted("", &[]);
    let port = server.port.to_string();
    server.home.run(&["serve", "--engine-cmd", "true", "--port", &port]).assert_fails(1, &[&port, "--port"]);
}
