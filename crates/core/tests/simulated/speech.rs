//! The voice: phrases, their order, and keeping up.

use booth_core::{ChildEvent, Pace};
use booth_protocol::wire::{Event, SkipReason};
use booth_protocol::{Cause, Language, voice};

use crate::sim::{LIVE, Sim, block};

fn speaking(framed: bool, pace: Pace) -> Sim {
    let mut sim = Sim::running(framed, pace);
    sim.request(r#"{"type":"tts","on":true}"#);
    sim
}

/// One turn with each of these translations, in real time.
fn say(sim: &mut Sim, texts: &[&'static str]) {
    sim.engine.script = texts.iter().map(|&tgt| ("", tgt)).collect();
    sim.speak(1..=texts.len() as i16);
}

fn spoken(sim: &Sim) -> Vec<String> {
    sim.pick(|event| if let Event::Speech { text, .. } = event { Some(text.clone()) } else { None })
}

fn skipped(sim: &Sim) -> Vec<(String, SkipReason)> {
    sim.pick(|event| if let Event::Skipped { text, reason, .. } = event { Some((text.clone(), *reason)) } else { None })
}

#[test]
fn nothing_is_spoken_unless_asked_for_nor_for_captions_alone() {
    let mut sim = Sim::framed();
    sim.speak(1..=2);
    sim.request(r#"{"type":"direction","direction":"en-en"}"#);
    sim.request(r#"{"type":"tts","on":true}"#);
    sim.speak(3..=4);
    sim.stop();
    assert_eq!(sim.voice.jobs, []);
}

#[test]
fn short_increments_are_joined_and_a_number_is_not_torn_apart() {
    let mut sim = speaking(true, LIVE);
    say(&mut sim, &["The", " price,", " as you know, rose 3.", "5% in the year", " to May", ".", " ...", "", ""]);
    assert_eq!(spoken(&sim), ["The price,", "as you know, rose 3.5% in the year", "to May."]);
    let turns = sim.pick(|event| if let Event::Speech { turns, .. } = event { Some(turns.clone()) } else { None });
    assert_eq!(turns, [[0, 1], [2, 3], [4, 5]]);
}

#[test]
fn a_lone_word_waits_for_one_more_turn_and_no_longer() {
    let mut sim = speaking(true, LIVE);
    say(&mut sim, &["Well"]);
    sim.wait(499);
    assert!(spoken(&sim).is_empty());
    sim.wait(1);
    assert_eq!(spoken(&sim), ["Well"]);
}

#[test]
fn a_long_text_is_split_at_its_clauses_and_all_of_it_is_said() {
    let mut sim = speaking(true, LIVE);
    let clause = "今天的天气非常好我们一起去公园里散步吧，";
    say(&mut sim, &[clause.repeat(5).leak(), "x".repeat(200).leak()]);
    sim.stop();
    assert_eq!(spoken(&sim), [clause.repeat(2), clause.repeat(3), "x".repeat(120), "x".repeat(80)]);
}

#[test]
fn phrases_leave_in_order_whichever_worker_finishes_first() {
    let mut sim = speaking(true, LIVE);
    sim.voice.delays = [2_900, 10, 10].into();
    say(&mut sim, &["One.", " Two.", " Three."]);
    assert_eq!((sim.voice.jobs.len(), spoken(&sim).len()), (3, 0));
    sim.stop();
    assert_eq!(spoken(&sim), ["One.", "Two.", "Three."]);
}

#[test]
fn a_phrase_not_ready_3_s_after_its_turn_is_skipped_counted_and_shown() {
    let mut sim = speaking(true, LIVE);
    sim.voice.delays = [2_000, 4_300, 10].into();
    say(&mut sim, &["One.", " Two.", " Three."]);
    sim.wait(2_699);
    assert_eq!(skipped(&sim), []);
    sim.wait(1);
    assert_eq!(skipped(&sim), [("Two.".into(), SkipReason::Late)]);
    assert!(sim.notice("voice_behind").is_some());
    sim.wait(5_000);
    assert_eq!((spoken(&sim), sim.notice("voice_behind")), (vec!["One.".into(), "Three.".into()], None));
    sim.stop();
    assert_eq!(
        sim.pick(|event| if let Event::Stopped { counts, .. } = event { Some(counts.skipped_phrases) } else { None }),
        [1]
    );
}

#[test]
fn the_voice_speeds_up_to_keep_up_and_skips_only_when_that_is_not_enough() {
    for (speech_ms, skips) in [(1_000, false), (2_000, true)] {
        let mut sim = speaking(true, LIVE);
        sim.voice.speech_ms = speech_ms;
        say(&mut sim, &[" Go on."; 100]);
        let fastest = sim.voice.jobs.iter().map(|job| job.speed).fold(0.0, f32::max);
        assert!(sim.voice.jobs[0].speed == 1.0 && fastest > 1.2 && fastest <= 1.3, "{fastest}");
        assert_eq!(skipped(&sim).contains(&("Go on.".into(), SkipReason::Behind)), skips);
        assert!(skipped(&sim).len() < 60, "the rest are heard");
    }
}

#[test]
fn interrupt_empties_the_queue_and_later_text_is_spoken() {
    let mut sim = speaking(true, LIVE);
    sim.voice.delays = [2_000, 2_000].into();
    say(&mut sim, &["One.", " Two."]);
    sim.request(r#"{"type":"interrupt"}"#);
    assert_eq!(sim.events.last().unwrap().1, Event::Interrupted);
    say(&mut sim, &[" Three."]);
    sim.stop();
    assert_eq!((spoken(&sim), skipped(&sim)), (vec!["Three.".into()], vec![]));
}

#[test]
fn stopped_comes_after_the_last_speech() {
    let mut sim = speaking(false, LIVE);
    sim.voice.work_ms = 2_500;
    sim.send(&block(1));
    sim.stop();
    let order = sim.pick(|event| matches!(event, Event::Speech { .. } | Event::Stopped { .. }).then(|| event.clone()));
    assert!(matches!(order[..], [Event::Speech { .. }, Event::Stopped { .. }]));
}

#[test]
fn a_crash_costs_only_the_phrase_that_causes_it() {
    let mut sim = speaking(true, LIVE);
    sim.voice.poison = Some("Two.");
    say(&mut sim, &["One.", " Two.", "", " Three."]);
    assert_eq!(spoken(&sim), ["One.", "Three."]);
    assert_eq!(skipped(&sim), [("Two.".into(), SkipReason::Failed)]);
    assert!(sim.ever_noticed("voice_down") && sim.notice("voice_down").is_none());
}

#[test]
fn a_voice_that_hangs_is_replaced() {
    let mut sim = speaking(true, LIVE);
    sim.voice.delays = [1_000_000; 2].into();
    say(&mut sim, &[" Go on."; 40]);
    assert_eq!(sim.voice.spawns.len(), 2);
    assert_eq!(spoken(&sim).len() + skipped(&sim).len(), 40);
    assert!(spoken(&sim).len() >= 14);
}

#[test]
fn a_missing_voice_is_a_notice_and_the_captions_go_on() {
    let mut sim = Sim::new(true, LIVE);
    sim.voice.unavailable = true;
    sim.request(r#"{"type":"start","tts":true}"#);
    sim.wait(1_000);
    say(&mut sim, &["One."]);
    assert!(sim.notice("voice_down").unwrap().contains("no model"));
    assert_eq!((sim.tgt(), skipped(&sim)), ("One.".into(), vec![("One.".into(), SkipReason::Failed)]));

    sim.voice.unavailable = false;
    sim.request(r#"{"type":"tts","on":true}"#);
    say(&mut sim, &[" Two."]);
    assert_eq!((spoken(&sim), sim.notice("voice_down")), (vec!["Two.".into()], None));
}

#[test]
fn each_language_is_spoken_by_its_own_voice() {
    let mut sim = speaking(false, LIVE);
    sim.voice.work_ms = 2_000;
    sim.speak(1..=2);
    sim.request(r#"{"type":"direction","direction":"en-zh"}"#);
    sim.speak(3..=4);
    sim.stop();
    assert_eq!(spoken(&sim), ["t1.", "t2.", "t3.", "t4."]);
    assert_eq!(sim.voice.spawns, [Language::EN, Language::ZH]);
}

#[test]
fn speech_waits_out_a_short_cut_of_the_socket() {
    let mut sim = speaking(true, LIVE);
    sim.engine.script = [("", "One.")].into();
    sim.send(&block(1));
    sim.disconnect();
    sim.wait(5_000);
    sim.request(r#"{"type":"start","resume":"session1"}"#);
    assert_eq!(spoken(&sim), ["One."]);
}

#[test]
fn a_recording_is_dubbed_a_sentence_at_a_time_from_its_start_however_slow_the_voice() {
    let mut sim = speaking(true, Pace::Unhurried);
    sim.voice.work_ms = 60_000;
    say(&mut sim, &["", "It is said slowly,", " and whole."]);
    sim.engine.end_sentence(300, 2_000);
    sim.stop();
    let speech = sim.pick(|event| match event {
        Event::Speech { text, start_ms, .. } => Some((text.clone(), *start_ms)),
        _ => None,
    });
    assert_eq!(speech, [("It is said slowly, and whole.".into(), 300)]);
}

#[test]
fn the_voice_is_turned_on_and_off_in_order_with_the_audio() {
    let mut sim = Sim::framed();
    for (name, on) in [(1, true), (2, false), (3, true)] {
        sim.send(&block(name));
        sim.request(&format!(r#"{{"type":"tts","on":{on}}}"#));
    }
    sim.stop();
    assert_eq!(spoken(&sim), ["t2."]);
}

#[test]
fn the_reason_is_given_when_the_last_phrase_fails() {
    let mut sim = speaking(true, Pace::Unhurried);
    sim.voice.work_ms = 60_000;
    say(&mut sim, &["The end."]);
    sim.request(r#"{"type":"stop"}"#);
    sim.wait(1_000);
    let failure = voice::Line::Failed { id: sim.voice.jobs[0].id, complaint: Cause::quoted("no such sound").into() };
    sim.core.handle_voice(sim.now, booth_core::VoiceId(0), ChildEvent::Line(failure));
    sim.settle();
    assert!(sim.core.is_idle() && sim.ever_noticed("voice_down") && sim.notice("voice_down").is_none());
}
