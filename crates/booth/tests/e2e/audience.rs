//! Listeners, on the main port and on the shared one.

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::support::{Client, Server, blocks, eventually, http, translation};

fn listener(server: &Server) -> Client {
    let mut client = Client::open(server.port, "/ws/listen").unwrap();
    client.until("status");
    client
}

/// A server that shares on loopback, with that port and the link's key.
fn sharing() -> (Server, u16, String) {
    let server = Server::scripted("", &["--share", "--share-host", "127.0.0.1", "--share-port", "0"]);
    let response = server.http("GET /api/share HTTP/1.1\nHost: localhost:PORT");
    let invitation: Value = serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert!(invitation["qr"].as_str().unwrap().contains("<svg"));
    let link = invitation["url"].as_str().unwrap().strip_prefix("http://127.0.0.1:").unwrap();
    let (port, key) = link.strip_suffix("/listen").unwrap().split_once('/').unwrap();
    (server, port.parse().unwrap(), key.into())
}

fn status_code(port: u16, method_and_path: &str) -> String {
    http(port, &format!("{method_and_path} HTTP/1.1\nHost: 127.0.0.1:PORT"))[9..12].into()
}

#[test]
fn early_and_late_listeners_read_the_same_talk() {
    let server = Server::scripted("", &[]);
    let (mut early, mut speaker) = (listener(&server), server.speaker());
    speaker.send(&blocks(1..=3));
    speaker.wait_for(|event| event["tgt"] == " t3.");
    let mut late = listener(&server);
    assert_eq!(server.status()["listeners"], 2);
    speaker.send(&blocks(4..=5));
    speaker.stop();
    for listener in [&mut early, &mut late] {
        listener.until("stopped");
        assert_eq!(listener.joined("turn", "tgt"), translation(1..=5));
    }
}

#[test]
fn only_a_listener_who_asks_gets_the_voice() {
    let server = Server::scripted("", &["--voice-cmd", "espeak-ng --stdout"]);
    eventually(|| server.status()["voice"]["state"] == "ready");
    let (mut hearer, mut reader) = (listener(&server), listener(&server));
    hearer.say(&json!({"type": "tts", "on": true}));
    hearer.ledger();
    let mut speaker = server.speaker();
    speaker.send(&blocks([1, 0]));
    speaker.stop();
    hearer.until("stopped");
    reader.until("stopped");
    assert_eq!(hearer.joined("speech", "text"), "t1.");
    assert_eq!([hearer.wavs.len(), reader.wavs.len(), speaker.wavs.len()], [1, 0, 0]);
}

#[test]
fn a_listener_who_does_not_read_is_cut_off_and_the_rest_miss_nothing() {
    let server = Server::scripted("--fault wordy", &["--no-dump", "--no-history"]);
    let (_deaf, mut attentive, mut speaker) = (listener(&server), listener(&server), server.speaker());
    speaker.send(&blocks([1]));
    // Some 10 MB, which is more than the system buffers for a socket.
    for name in 2..=250 {
        speaker.send(&blocks([name]));
        for client in [&mut speaker, &mut attentive] {
            client.wait_for(|event| event["tgt"].as_str().is_some_and(|text| text.ends_with(&translation([name]))));
        }
    }
    eventually(|| server.status()["listeners"] == 1);
    assert_eq!(attentive.joined("turn", "tgt"), translation(1..=250));
    assert_eq!(speaker.stop()["dropped_ms"], 0);
}

#[test]
fn sharing_is_off_unless_asked_for_and_each_link_is_new() {
    assert_eq!(status_code(Server::scripted("", &[]).port, "GET /api/share"), "404");
    let keys = [sharing().2, sharing().2];
    assert!(keys[0] != keys[1] && keys[0].len() == 32);
}

#[test]
fn the_shared_port_serves_its_two_pages_and_nothing_else() {
    let (_server, port, key) = sharing();
    for page in ["listen", "overlay?lines=2"] {
        assert_eq!(status_code(port, &format!("GET /{key}/{page}")), "200");
        assert_eq!(status_code(port, &format!("GET /{}/{page}", "0".repeat(32))), "404");
        assert_eq!(status_code(port, &format!("GET /{page}")), "404");
    }
    let private =
        ["", "history", "api/status", "api/share", "api/sessions", "api/search?q=t", "v1/models", "../history"];
    for path in private.into_iter().flat_map(|path| [format!("/{path}"), format!("/{key}/{path}")]) {
        assert_eq!(status_code(port, &format!("GET {path}")), "404", "{path}");
        assert_eq!(status_code(port, &format!("DELETE {path}")), "405", "{path}");
    }
    for path in ["/ws".into(), "/ws/listen".into(), format!("/{key}/ws"), format!("/{key}/v1/realtime/translations")] {
        assert!(Client::open(port, &path).is_err(), "{path}");
    }
}

#[test]
fn a_guest_follows_the_talk_and_can_change_nothing() {
    let (server, port, key) = sharing();
    let mut speaker = server.speaker();
    let mut guest = Client::open(port, &format!("/{key}/ws/listen")).unwrap();
    let session = guest.until("started")["session"].clone();
    for control in [
        json!({"type": "start"}),
        json!({"type": "start", "resume": session}),
        json!({"type": "stop"}),
        json!({"type": "rebuild"}),
        json!({"type": "interrupt"}),
        json!({"type": "source", "source": "system"}),
        json!({"type": "direction", "direction": "en-zh"}),
        json!({"type": "glossary", "terms": "a=b"}),
    ] {
        guest.say(&control);
        assert_eq!(guest.until("error")["code"], "read_only", "{control}");
    }
    guest.send(&[1; 640]);
    assert_eq!(guest.until("error")["code"], "read_only");

    speaker.send(&blocks(1..=2));
    assert_eq!(speaker.stop()["received_ms"], 1_600);
    guest.until("stopped");
    assert_eq!(guest.joined("turn", "tgt"), translation(1..=2));
    assert!(!json!(guest.events).to_string().contains("模型 测试"), "a guest is told of no file");

    guest.socket.send(Message::text("x".repeat(2_000))).unwrap();
    assert_eq!(guest.until("error")["code"], "frame_too_large");
}
