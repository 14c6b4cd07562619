//! What is stored stays the user's: unseen by other accounts, listed, and never crowded out by its own recording.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, Server, blocks, eventually, translation};

const NOBODY: u32 = 65_534;

fn listed(home: &Home) -> Vec<Value> {
    let mut page: Value = serde_json::from_str(&home.run(&["sessions", "list", "--json"]).assert_ok()).unwrap();
    serde_json::from_value(page["sessions"].take()).unwrap()
}

/// Only root can act as another account, or mount a small disk.
fn is_root() -> bool {
    let is_root = rustix::process::geteuid().is_root();
    if !is_root {
        eprintln!("skipped, as it needs root");
    }
    is_root
}

/// The status of a request from another account.
fn as_nobody(port: u16, path: &str) -> String {
    let script = r#"exec 3<>"/dev/tcp/127.0.0.1/$0"
        printf 'GET %s HTTP/1.1\r\nHost: localhost:%s\r\n\r\n' "$1" "$0" >&3; head -c 12 <&3"#;
    let mut bash = Command::new("bash");
    let output = bash.args(["-c", script, &port.to_string(), path]).current_dir("/").uid(NOBODY).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn another_account_gets_nothing_unless_it_is_let_in() {
    if !is_root() {
        return;
    }
    let (private, open) = (Server::scripted("", &[]), Server::scripted("", &["--allow-other-users"]));
    for path in ["/", "/api/status", "/api/sessions", "/api/share", "/ws", "/ws/listen", "/v1/models"] {
        assert_eq!(as_nobody(private.port, path), "HTTP/1.1 403", "{path}");
    }
    assert_eq!(as_nobody(open.port, "/api/sessions"), "HTTP/1.1 200");
}

#[test]
fn a_recording_with_no_text_is_closed_listed_and_deleted() {
    for (flags, names) in [(&[][..], [0, 0]), (&["--no-history"], [1, 2])] {
        let server = Server::scripted("", flags);
        let mut client = server.speaker();
        client.send(&blocks(names));
        client.stop();
        let open_files = format!("/proc/{}/fd", server.process.id());
        let files = || fs::read_dir(&open_files).unwrap().filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
        eventually(|| listed(&server.home).first().is_some_and(|session| session["state"] == "finished"));
        eventually(|| !files().any(|file| file.starts_with(server.home.path("data/dumps"))));

        assert!(
            server.home.run(&["sessions", "list"]).assert_ok().contains("0:00:01     0 sentences  (recording only)")
        );
        server.home.run(&["sessions", "delete", "last"]).assert_ok();
        assert_eq!((listed(&server.home).len(), fs::read_dir(server.home.path("data/dumps")).unwrap().count()), (0, 0));
    }
}

/// A small disk that holds a home's data until it is dropped.
struct Disk(std::path::PathBuf);

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

#[test]
fn a_disk_that_fills_up_stops_the_sound_before_the_text_and_a_session_can_still_be_deleted() {
    let server = Server::scripted("", &[]);
    let disk = Disk(server.home.path("data"));
    fs::create_dir_all(&disk.0).unwrap();
    let mount = || Command::new("mount").args(["-t", "tmpfs", "-o", "size=52000000", "none"]).arg(&disk.0).status();
    if !is_root() || !mount().unwrap().success() {
        return;
    }
    let mut client = server.connect();
    client.say(&json!({"type": "start", "recording": true}));
    (1..=150).for_each(|name| client.send(&blocks([name])));
    assert_eq!(client.until_notice("dump_failed", true)["trouble"], "disk");
    client.stop();
    eventually(|| listed(&server.home)[0]["state"] == "finished");
    let text = server.home.run(&["sessions", "export", "last"]).assert_ok();
    assert_eq!(text.replace('\n', ""), translation(1..=150).replace(' ', ""));

    // Now another program takes all the rest, in the middle of a session that has no recording to give up.
    client.say(&json!({"type": "start"}));
    client.until("started");
    eventually(|| listed(&server.home).len() == 2);
    assert!(fs::write(disk.0.join("film"), vec![0; 52_000_000]).is_err());
    client.send(&blocks(1..=3));
    client.until_notice("history_failed", true);
    client.stop();
    eventually(|| server.home.run(&["sessions", "delete", "last"]).code == Some(0));
    server.home.run(&["sessions", "delete", "last"]).assert_ok();
    assert_eq!(listed(&server.home), [Value::Null; 0]);
}
