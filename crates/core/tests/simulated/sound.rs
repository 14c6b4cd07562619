//! The computer's sound as the source, and booth's own player.

use booth_protocol::wire::{Counts, Event, SkipReason};
use booth_protocol::{Samples, SoundEvent};

use crate::sim::{LIVE, Sim, block, translation};

fn dubbing() -> Sim {
    let mut sim = Sim::new(true, LIVE);
    sim.player.phrase_ms = 500;
    sim.request(r#"{"type":"start","source":"system","tts":true}"#);
    assert!(!sim.player.open, "the user keeps their sound while the engine loads");
    sim.wait(1_000);
    sim
}

fn playing(sim: &Sim) -> Vec<String> {
    sim.pick(|event| if let Event::Playing { text, .. } = event { Some(text.clone()) } else { None })
}

fn final_counts(sim: &Sim) -> Counts {
    sim.pick(|event| if let Event::Stopped { counts, .. } = event { Some(*counts) } else { None })[0]
}

#[test]
fn the_server_plays_every_phrase_and_stops_only_after_the_last() {
    let mut sim = dubbing();
    sim.play(1..=5);
    assert_eq!(sim.stop().processed_ms, 4_000);
    assert_eq!(playing(&sim).join(" "), translation(1..=5).trim());
    let order = sim.pick(|event| match event {
        Event::Speech { .. } => Some('!'),
        Event::Playing { .. } => Some('('),
        Event::Played { .. } => Some(')'),
        Event::Stopped { .. } => Some('.'),
        _ => None,
    });
    assert_eq!(String::from_iter(order), "()".repeat(playing(&sim).len()) + ".");
    assert!(!sim.player.open);
}

#[test]
fn the_source_changes_in_mid_session_and_a_resume_counts_only_the_clients_bytes() {
    let mut sim = Sim::framed();
    sim.speak(1..=2);
    sim.request(r#"{"type":"source","source":"system"}"#);
    sim.send(&block(9));
    sim.play(3..=4);
    sim.disconnect();
    sim.play(5..=5);
    sim.request(r#"{"type":"start","resume":"session1"}"#);
    sim.request(r#"{"type":"source","source":"mic"}"#);
    assert!(!sim.player.open);
    sim.play(8..=8);
    sim.speak(6..=6);

    assert_eq!((sim.stop().rejected_ms, sim.tgt()), (800, translation(1..=6)));
    let resumed_at = sim.pick(|event| match event {
        Event::Started { received_bytes, .. } => Some(*received_bytes),
        _ => None,
    });
    assert_eq!(resumed_at, [0, 51_200]);
}

#[test]
fn for_whatever_reason_the_translation_is_not_spoken_the_original_comes_back_until_it_is() {
    type Change = fn(&mut Sim);
    let lapses: [(&str, Change, Change); 6] = [
        ("off", |sim| sim.request(r#"{"type":"tts","on":false}"#), |sim| sim.request(r#"{"type":"tts","on":true}"#)),
        (
            "captions",
            |sim| sim.request(r#"{"type":"direction","direction":"en-en"}"#),
            |sim| sim.request(r#"{"type":"direction","direction":"zh-en"}"#),
        ),
        ("slow", |sim| sim.voice.work_ms = 5_000, |sim| sim.voice.work_ms = 100),
        ("no output", |sim| sim.player.absent = true, |sim| sim.player.absent = false),
        ("stuck", |sim| sim.player.stuck = true, |sim| sim.player.stuck = false),
        (
            "no voice",
            |sim| {
                sim.voice.unavailable = true;
                sim.voice.crash();
            },
            |sim| {
                sim.voice.unavailable = false;
                sim.request(r#"{"type":"tts","on":true}"#);
            },
        ),
    ];
    for (name, begin, end) in lapses {
        let mut sim = dubbing();
        sim.play(1..=3);
        sim.play([0; 10]);
        assert!(!sim.player.passes_original, "{name}: a pause is no fault");
        begin(&mut sim);
        sim.play(4..=16);
        assert!(sim.player.passes_original, "{name}");
        end(&mut sim);
        sim.play(17..=30);
        assert!(!sim.player.passes_original, "{name}");
    }
}

#[test]
fn the_original_comes_back_while_the_engine_is_down() {
    let mut sim = dubbing();
    sim.engine.crash();
    sim.wait(100);
    assert!(sim.player.passes_original);
    sim.play(1..=5);
    assert!(!sim.player.passes_original);
}

#[test]
fn the_sound_comes_back_when_the_speaker_does_not() {
    let mut sim = dubbing();
    sim.disconnect();
    sim.wait(31_000);
    assert!(!sim.player.open);
}

#[test]
fn silence_is_an_alarm_only_until_the_first_sound() {
    let mut sim = dubbing();
    sim.play([0; 8]);
    assert!(sim.notice("input_silent").unwrap().contains("from the computer"));
    sim.play(1..=1);
    sim.events.clear();
    sim.play([0; 200]);
    sim.wait(60_000);
    sim.play(2..=2);
    assert_eq!(sim.pick(|event| matches!(event, Event::Notice(_)).then_some(())), []);
    assert_eq!(sim.tgt(), translation(2..=2));

    let mut sim = Sim::framed();
    sim.request(r#"{"type":"source","source":"tab"}"#);
    sim.speak(1..=1);
    sim.pause(20);
    assert!(!sim.ever_noticed("input_silent"));
}

#[test]
fn what_the_capture_loses_is_counted_and_later_times_stay_true() {
    let mut sim = dubbing();
    sim.play(1..=1);
    sim.capture(SoundEvent::Lost(Samples::from_ms(1_234)));
    sim.capture(SoundEvent::Padding(Samples::from_ms(800)));
    sim.play(2..=2);
    assert!(sim.notice("capture_overrun").is_some());
    let (ledger, counts) = (sim.stop(), final_counts(&sim));
    assert_eq!((ledger.received_ms, ledger.dropped_ms), (3_634, 1_234));
    assert_eq!((counts.capture_lost_ms, counts.capture_gap_ms), (1_234, 800));
    assert_eq!(sim.turns()[1].start_ms, 2_834);
}

#[test]
fn the_playback_gate_goes_by_the_players_reports() {
    // By their lengths these would keep up. The player takes four times as long.
    let mut sim = dubbing();
    (sim.voice.speech_ms, sim.player.phrase_ms) = (1_500, 6_000);
    sim.play(1..=60);
    sim.stop();
    assert!(sim.player.skipped > 0);
    assert_eq!(final_counts(&sim).skipped_phrases as usize + playing(&sim).len(), sim.voice.jobs.len());
    assert!(playing(&sim).last().unwrap().ends_with("t60."));
}

#[test]
fn an_interrupt_silences_the_player_at_once() {
    let mut sim = dubbing();
    sim.player.phrase_ms = 4_000;
    sim.play(1..=4);
    assert!(!sim.player.is_silent());
    sim.request(r#"{"type":"interrupt"}"#);
    assert!(sim.player.is_silent());
}

#[test]
fn a_player_that_is_missing_or_stuck_holds_up_neither_the_captions_nor_the_stop() {
    for (absent, stuck) in [(true, false), (false, true)] {
        let mut sim = dubbing();
        (sim.player.absent, sim.player.stuck) = (absent, stuck);
        sim.play(1..=4);
        sim.stop();
        assert_eq!(sim.tgt(), translation(1..=4));
        let reasons = sim.pick(|event| if let Event::Skipped { reason, .. } = event { Some(*reason) } else { None });
        assert_eq!(reasons, vec![SkipReason::Failed; sim.voice.jobs.len()]);
        assert!(!reasons.is_empty() && !sim.ever_noticed("voice_behind"));
    }
}
