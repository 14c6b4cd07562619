//! Silence that is not the engine's fault has its own words.

use booth_protocol::child::Line;
use booth_protocol::pcm_to_bytes;
use booth_protocol::{Condition, Notice};

use crate::sim::{LIVE, Sim, block};

#[test]
fn five_seconds_of_silence_name_the_device_until_sound_comes() {
    let mut sim = Sim::raw();
    sim.request(r#"{"type":"device","label":"USB headset","rate":48000}"#);
    sim.send(&pcm_to_bytes(&[2; 79_999]));
    assert!(!sim.ever_noticed("input_silent"));
    sim.send(&[0, 0]);
    assert!(sim.notice("input_silent").unwrap().contains("USB headset"));
    sim.send(&pcm_to_bytes(&[8; 1_600]));
    assert_eq!(sim.notice("input_silent"), None);
}

#[test]
fn the_level_before_gain_overrules_the_audio() {
    for (level, silent) in [(0.00005, true), (0.0005, false)] {
        let mut sim = Sim::raw();
        for _ in 0..7 {
            sim.request(&format!(r#"{{"type":"level","rms":{level}}}"#));
            sim.speak(1..=1);
        }
        assert_eq!(sim.notice("input_silent").is_some(), silent);
    }
}

#[test]
fn three_seconds_with_no_audio_are_a_stall_until_it_flows_again() {
    let mut sim = Sim::raw();
    sim.wait(2_999);
    sim.send(&[]);
    assert!(!sim.ever_noticed("capture_stalled"));
    sim.wait(1);
    assert!(sim.notice("capture_stalled").is_some());
    sim.speak(1..=1);
    sim.stop();
    assert_eq!(sim.notice("capture_stalled"), None);
}

#[test]
fn a_target_that_the_engine_lacks_gives_captions_and_says_so() {
    let mut sim = Sim::framed();
    sim.request(r#"{"type":"direction","direction":"en-zh"}"#);
    assert!(sim.notice("no_translator").unwrap().contains("into Chinese"));
    sim.request(r#"{"type":"direction","direction":"en-en"}"#);
    assert_eq!(sim.notice("no_translator"), None);
}

#[test]
fn an_engines_own_notice_ends_with_that_engine() {
    let mut sim = Sim::framed();
    let condition = Condition::Bare { code: "wrong_language".into() };
    sim.engine.say(Line::Notice(Notice { condition, message: "German".into(), active: true }));
    sim.settle();
    assert_eq!(sim.notice("wrong_language").as_deref(), Some("German"));
    sim.engine.crash();
    sim.settle();
    assert_eq!(sim.notice("wrong_language"), None);
}

#[test]
fn a_misspelt_field_of_start_is_named_and_the_session_is_served() {
    let mut sim = Sim::new(true, LIVE);
    sim.request(r#"{"type":"start","directon":"de-en","tts":false}"#);
    sim.wait(1_000);
    sim.speak(1..=2);
    assert!(sim.notice("unknown_fields").unwrap().contains(": directon."));
    assert_eq!((sim.stop().processed_ms, sim.errors().len(), sim.notice("unknown_fields")), (1_600, 0, None));
}

#[test]
fn a_drop_is_blamed_on_whoever_caused_it() {
    // The time of a block in the engine, and between two from the client.
    for (turn_ms, gap_ms, words) in
        [(100, 0, "faster than real time"), (700, 500, "faster than"), (1_600, 800, "--smaller")]
    {
        let mut sim = Sim::framed();
        sim.engine.turn_ms = turn_ms;
        for name in 1..=60 {
            sim.send(&block(name));
            sim.wait(gap_ms);
        }
        sim.stop();
        let told = sim.history("falling_behind");
        assert!(!told.is_empty() && told.iter().all(|(_, message)| message.contains(words)), "{told:?}");
    }
}

#[test]
fn a_burst_long_ago_does_not_excuse_a_slow_engine() {
    let mut sim = Sim::framed();
    (1..=4).for_each(|name| sim.send(&block(name)));
    sim.speak(5..=60);
    sim.engine.turn_ms = 2_000;
    sim.speak(61..=75);
    assert!(sim.notice("falling_behind").unwrap().contains("--smaller"));
}
