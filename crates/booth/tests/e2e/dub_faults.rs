//! Dubbing when booth, the sound server, an output or the capture's program goes.

use std::fs;
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use serde_json::json;

use crate::dub_rig::{Process, Rig, VOICE, eventually};
use crate::tones::{holds, lacks, tone};
use crate::waiting::exit_of;

#[test]
fn the_sound_is_as_before_after_a_stop_a_sigterm_a_hangup_and_a_sigkill() {
    let rig = Rig::new();
    let (before, _video, _crowd) = (rig.state(), rig.play_tone(440.0, ""), rig.crowd());
    for signal in ["INT", "TERM", "HUP", "KILL"] {
        let mut dub = rig.capturing(&["--original", "duck"]);
        assert_eq!(rig.state().1.len(), before.1.len() + 2);
        if signal != "KILL" {
            dub.stop(signal);
            assert_eq!(rig.state(), before, "{signal}");
        } else {
            dub.process.signal(signal);
            eventually(|| rig.state() == before);
        }
        rig.listen_to("speakers").wait_for(440.0);
    }
}

#[test]
fn a_suspended_booth_gives_the_sound_back_and_takes_it_again_when_it_goes_on() {
    let rig = Rig::new();
    let (before, _video) = (rig.state(), rig.play_tone(440.0, ""));
    let (server, mut client) = rig.serve();
    client.say(&json!({"type": "source", "source": "system"}));
    client.until("turn");
    server.signal("TSTP");
    eventually(|| rig.state() == before);
    rig.listen_to("speakers").wait_for(440.0);

    server.signal("CONT");
    eventually(|| rig.default_sink() == "booth_capture");
    client.say(&json!({"type": "tts", "on": true}));
    rig.listen_to("speakers").wait_for(VOICE);
    client.stop();
    eventually(|| rig.state() == before);
}

#[test]
fn leftovers_are_cleared_at_the_next_start_and_a_running_booth_is_left_alone() {
    let rig = Rig::new();
    let before = rig.state();
    rig.pactl("load-module module-null-sink sink_name=booth_capture sink_properties=booth.speakers=speakers");
    rig.pactl("set-default-sink booth_capture");
    rig.dub(&["--capture-cmd", "sleep 600"]).stop("INT");
    assert_eq!(rig.state(), before);

    let (mut first, _video) = (rig.capturing(&[]), rig.play_tone(440.0, ""));
    let during = rig.state();
    let mut second = rig.dub(&[]);
    assert!(second.wait_for_notice("capture_failed", true).contains("another booth"));
    second.stop("INT");
    assert_eq!(rig.state(), during);
    first.stop("INT");
    assert!(first.events("notice").iter().all(|notice| notice["code"] != "capture_failed"));
}

#[test]
fn a_sound_server_that_dies_is_a_notice_and_all_goes_on_when_it_is_back() {
    let mut rig = Rig::new();
    let (before, mut dub) = (rig.state(), rig.capturing(&[]));
    rig.kill_server();
    assert!(dub.wait_for_notice("capture_failed", true).contains("sound server"));
    dub.wait_for_notice("no_output", true);
    // A real server has its devices by the time that it answers.
    dub.process.signal("STOP");
    rig.start_server();
    dub.process.signal("CONT");
    dub.wait_for_notice("capture_failed", false);
    dub.wait_for_notice("no_output", false);

    let (_video, speakers) = (rig.play_tone(440.0, ""), rig.listen_to("speakers"));
    speakers.wait_for(VOICE);
    dub.stop("INT");
    assert!(holds(&dub.heard(), 440.0) && lacks(&dub.heard(), VOICE));
    assert_eq!(rig.state(), before);
}

#[test]
fn the_voice_follows_the_output_and_with_none_the_captions_go_on() {
    let rig = Rig::new();
    let (_video, mut dub) = (rig.play_tone(440.0, ""), rig.capturing(&[]));
    // The first is what it was already, which takes the voice along into the capture.
    for sink in ["speakers", "headset"] {
        rig.settle_after(|| drop(rig.pactl(&format!("set-default-sink {sink}"))));
        rig.listen_to(sink).wait_for(VOICE);
    }
    rig.settle_after(|| rig.pull_out("headset"));
    rig.listen_to("speakers").wait_for(VOICE);
    rig.pull_out("speakers");
    assert!(dub.wait_for_notice("no_output", true).contains("no sound output"));
    let turns = dub.events("turn").len();
    eventually(|| dub.events("turn").len() > turns);
    dub.wait_for(|event| event["type"] == "skipped");

    rig.settle_after(|| rig.plug_in("earbuds"));
    dub.wait_for_notice("no_output", false);
    rig.listen_to("earbuds").wait_for(VOICE);
    dub.stop("INT");
    assert_eq!(rig.default_sink(), "earbuds");
}

#[test]
fn an_output_that_drops_out_gets_the_voice_back_and_is_the_default_at_the_end() {
    let rig = Rig::new();
    let (_video, mut dub) = (rig.play_tone(440.0, ""), rig.capturing(&[]));
    rig.settle_after(|| rig.pull_out("speakers"));
    rig.listen_to("headset").wait_for(VOICE);
    rig.settle_after(|| rig.plug_in("speakers"));
    rig.listen_to("speakers").wait_for(VOICE);
    dub.stop("INT");
    assert_eq!(rig.default_sink(), "speakers");
}

#[test]
fn a_reader_that_pauses_holds_up_neither_the_voice_nor_the_end() {
    let rig = Rig::new();
    let (before, _video, speakers) = (rig.state(), rig.play_tone(440.0, ""), rig.listen_to("speakers"));
    let (_unread, mut full) = UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(&[0; 1_024]).is_ok() {}
    full.set_nonblocking(false).unwrap();
    let mut dub = Process::start(rig.booth(&["dub", "--json"]).stdout(OwnedFd::from(full)).stderr(Stdio::piped()));
    speakers.wait_for(VOICE);
    dub.signal("INT");
    assert_eq!(exit_of(&mut dub.0).code(), Some(1));
    assert!(std::io::read_to_string(dub.0.stderr.take().unwrap()).unwrap().contains("not being read"));
    assert_eq!(rig.state(), before);
}

#[test]
fn a_voice_whose_stream_is_killed_plays_again() {
    let rig = Rig::new();
    let _dub = rig.capturing(&[]);
    eventually(|| !rig.pactl("list short sink-inputs").is_empty());
    rig.kill_streams();
    let _video = rig.play_tone(440.0, "");
    rig.listen_to("speakers").wait_for(VOICE);
}

#[test]
fn a_capture_program_is_heard_whole_or_counted_and_its_failure_is_named() {
    let rig = Rig::new();
    let before = rig.state();
    // All at once, which is far more than the capture's buffer holds.
    fs::write(rig.home.path("talk.raw"), tone(440.0, 1.0).repeat(60)).unwrap();
    let mut dub = rig.dub(&["--capture-cmd", "cat talk.raw", "--no-voice"]);
    assert!(dub.wait_for_notice("capture_failed", true).contains("has finished"));
    // Although each of its blocks begins at a zero crossing.
    dub.wait_for(|event| event["type"] == "turn");
    eventually(|| dub.heard().ends_with(&[0; 1_000]));
    assert_eq!(rig.state(), before);
    dub.stop("INT");
    let stopped = dub.events("stopped").remove(0);
    let ms = |table: &str, name: &str| stopped[table][name].as_u64().unwrap();
    assert!((ms("ledger", "received_ms") - ms("counts", "capture_gap_ms")).abs_diff(60_000) <= 1, "{stopped}");
    assert_eq!(ms("ledger", "dropped_ms"), ms("counts", "capture_lost_ms"));
    assert!(holds(&dub.heard(), 440.0));

    for (program, words) in [("no-such-recorder", "no-such-recorder"), ("sh -c 'echo jammed >&2; exit 3'", "jammed")] {
        let dub = rig.dub(&["--capture-cmd", program]);
        dub.wait_for(|event| event["code"] == "capture_failed" && event["message"].to_string().contains(words));
    }
}
