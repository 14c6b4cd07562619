//! What a closed terminal costs, and what is left running once booth has gone.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::dub_rig::{Process, Rig};
use crate::support::{Client, Home, blocks, eventually, is_running};
use crate::waiting::exit_of;

/// Runs its arguments on a terminal whose screen is its stdout, and closes that at the end of its stdin. A shell then
/// sends a hangup of its own.
const TERMINAL: &str = "
import os, pty, select, signal, sys, time
pid, terminal = pty.fork()
if pid == 0:
    os.execvp(sys.argv[1], sys.argv[1:])
while 0 not in select.select([0, terminal], [], [])[0]:
    os.write(1, os.read(terminal, 4096))
os.close(terminal)
time.sleep(0.05)
os.kill(pid, signal.SIGHUP)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
";
/// It ends no sentence of the block 1, and takes a while over the end.
const ENGINE: &str = "--prose --fault slow";
const ENDLESS_SPEECH: &str = "sh -c 'while cat block.raw; do sleep 0.4; done'";

/// `booth` as the last words of another command.
fn under(words: &[&str], booth: &Command) -> Command {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).arg(booth.get_program()).args(booth.get_args());
    command.env_clear().envs(booth.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.current_dir(booth.get_current_dir().unwrap()).stdin(Stdio::piped());
    command
}

/// Its stdout goes to the file `screen`.
fn start(rig: &Rig, words: &[&str], args: &[&str]) -> Process {
    fs::write(rig.home.path("block.raw"), blocks([1])).unwrap();
    let mut booth = rig.booth(args);
    booth.env("BOOTH_ENGINE_CMD", rig.home.scripted(ENGINE)).env("TERM", "xterm");
    Process::start(under(words, &booth).stdout(fs::File::create(rig.home.path("screen")).unwrap()))
}

fn screen(home: &Home) -> String {
    String::from_utf8_lossy(&fs::read(home.path("screen")).unwrap()).into_owned()
}

#[track_caller]
fn speaker(home: &Home) -> Client {
    let port = || screen(home).split_once("127.0.0.1:")?.1.split_once('\n')?.0.trim().parse().ok();
    eventually(|| port().is_some());
    let mut client = Client::open(port().unwrap(), "/ws").unwrap();
    client.say(&json!({"type": "start"}));
    client.until("started");
    client
}

#[track_caller]
fn assert_sentence_is_kept(home: &Home) {
    let kept: Value = serde_json::from_str(&home.run(&["sessions", "show", "last", "--json"]).assert_ok()).unwrap();
    assert_eq!(kept["session"]["state"], "finished", "{kept}");
    assert_eq!(kept["session"]["ledger"]["pending_ms"], 0, "{kept}");
    assert!(kept["segments"][0]["tgt"].as_str().unwrap().contains("t1"), "{kept}");
}

#[test]
fn closing_the_terminal_keeps_the_open_sentence() {
    for (args, code) in [
        (&["serve", "--port", "0"][..], 0),
        (&["dub", "--json", "--capture-cmd", ENDLESS_SPEECH], 0),
        (&["interpret", "talk.wav", "--json"], 1),
    ] {
        let rig = Rig::new();
        rig.home.write_wav("talk.wav", &blocks([1]).repeat(600));
        let mut terminal = start(&rig, &["python3", "-c", TERMINAL], args);
        let mut client = (args[0] == "serve").then(|| speaker(&rig.home));
        if let Some(client) = &mut client {
            client.send(&blocks([1; 3]));
            client.until("turn");
        } else {
            eventually(|| screen(&rig.home).contains(r#""turn""#));
        }
        drop(terminal.0.stdin.take());
        assert_eq!(exit_of(&mut terminal.0).code(), Some(code), "{args:?}");
        assert_sentence_is_kept(&rig.home);
    }
}

#[test]
fn a_reader_that_ends_with_the_same_signal_does_not_cut_the_ending_short() {
    let rig = Rig::new();
    let pipeline = ["sh", "-c", r#"trap : HUP; "$@" | cat"#, "sh"];
    let mut shell = start(&rig, &pipeline, &["dub", "--json", "--capture-cmd", ENDLESS_SPEECH]);
    eventually(|| screen(&rig.home).contains(r#""turn""#));
    shell.signal("HUP");
    exit_of(&mut shell.0);
    assert_sentence_is_kept(&rig.home);
}

#[test]
fn a_hangup_that_is_ignored_at_the_start_stays_ignored() {
    let rig = Rig::new();
    let mut booth = start(&rig, &["sh", "-c", r#"trap '' HUP; exec "$@""#, "sh"], &["serve", "--port", "0"]);
    let mut client = speaker(&rig.home);
    booth.signal("HUP");
    client.ledger();
    client.send(&blocks(1..=3));
    assert_eq!(client.stop()["processed_ms"], 2_400);
    assert!(booth.0.try_wait().unwrap().is_none());
}

#[test]
fn no_command_and_nothing_that_it_starts_outlives_booth() {
    // Each notes itself, a child, and a child that has left its group.
    let family = "echo $$ >>$1; sleep 600 & echo $! >>$1; setsid sleep 600 & echo $! >>$1; shift; exec \"$@\"";
    for signal in ["TERM", "HUP", "KILL"] {
        let rig = Rig::new();
        fs::write(rig.home.path("family"), family).unwrap();
        fs::write(rig.home.path("block.raw"), blocks([1])).unwrap();
        let engine = format!("sh family engine {}", rig.home.scripted(""));
        let capture = "sh family capture sh -c 'cat block.raw block.raw; sleep 600'";
        let mut dub =
            rig.dub(&["--engine-cmd", &engine, "--capture-cmd", capture, "--voice-cmd", "sh family voice sleep 600"]);
        let pids = |command| fs::read_to_string(rig.home.path(command)).unwrap_or_default();
        let commands = ["engine", "capture", "voice"];
        eventually(|| commands.iter().all(|command| pids(command).lines().count() >= 3));
        assert!(commands.iter().all(|command| pids(command).lines().all(is_running)));
        dub.process.signal(signal);
        exit_of(&mut dub.process.0);
        eventually(|| !commands.iter().any(|command| pids(command).lines().any(is_running)));
    }
}
