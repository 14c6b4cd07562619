//! Random frames, stalls, crashes, controls and stops. [`Sim`] checks the ledger at every instant.

use booth_core::Place;
use booth_protocol::wire::{Event, State};
use booth_protocol::{Samples, SoundEvent};
use fastrand::Rng;

use crate::sim::{LIVE, Sim, translation};

const CONTROLS: &[&str] = &[
    r#"{"type":"start"}"#,
    r#"{"type":"start"}"#,
    r#"{"type":"start","direction":"de-en","latency":"low"}"#,
    r#"{"type":"start","resume":"session1"}"#,
    r#"{"type":"start","resume":"session2"}"#,
    r#"{"type":"stop"}"#,
    r#"{"type":"ping","sent_ms":-1e300}"#,
    r#"{"type":"direction","direction":"en-en"}"#,
    r#"{"type":"direction","direction":"zh-en"}"#,
    r#"{"type":"latency","latency":"sentence"}"#,
    r#"{"type":"level","rms":0}"#,
    r#"{"type":"rebuild"}"#,
    r#"{"type":"tts","on":true}"#,
    r#"{"type":"tts","on":true}"#,
    r#"{"type":"tts","on":false}"#,
    r#"{"type":"interrupt"}"#,
    r#"{"type":"source","source":"system"}"#,
    r#"{"type":"source","source":"tab"}"#,
    r#"{"type":"glossary","terms":["a"]}"#,
    r#"{"type":"glossary","terms":["b"]}"#,
    r#"{"type":"direction","direction":"en-zh"}"#,
];

fn disturb(sim: &mut Sim, random: &mut Rng) {
    match random.u8(..40) {
        0 => sim.engine.crash(),
        1 => sim.engine.hung = random.u8(..3) == 0,
        2 => sim.engine.broken = random.u8(..3) == 0,
        3 => (sim.engine.mute, sim.engine.previews) = (random.bool(), true),
        4 => sim.engine.source_only = random.bool(),
        5 => (sim.engine.turn_ms, sim.engine.load_ms) = (random.u64(..3_000), random.u64(..20_000)),
        6 if random.bool() => sim.disconnect(),
        7 => sim.wait(random.u64(..15_000)),
        8..14 => sim.request(random.choice(CONTROLS).unwrap()),
        14 => sim.voice.crash(),
        15 => (sim.voice.work_ms, sim.voice.speech_ms) = (random.u64(..5_000), random.u64(..5_000)),
        16 => (sim.player.stuck, sim.player.absent) = (random.u8(..4) == 0, random.u8(..4) == 0),
        17 => sim.capture(SoundEvent::Lost(Samples(random.u64(..50_000)))),
        18 => sim.capture(SoundEvent::Audio(vec![900; random.usize(..30_000)])),
        19 => {
            let listener = sim.join(if random.bool() { Place::Here } else { Place::Away });
            sim.request_as(listener, random.choice(CONTROLS).unwrap());
        }
        20..28 => sim.wait(random.u64(..1_000)),
        _ => {
            let length = if random.u8(..20) == 0 { random.usize(..300_000) } else { random.usize(..30_000) };
            sim.send(&vec![random.choice([0, 1, 9]).unwrap(); length]);
        }
    }
}

fn check_events(sim: &Sim) {
    let (mut next_turn, mut end_ms, mut last_spoken) = (0, 0, 0);
    for (_, event) in &sim.events {
        match event {
            Event::Started { received_bytes: 0, .. } => (next_turn, end_ms, last_spoken) = (0, 0, 0),
            Event::Speech { turns, .. } => {
                assert!(turns[0] >= last_spoken, "out of order");
                last_spoken = turns[turns.len() - 1];
            }
            Event::Turn(turn) => {
                assert!(turn.i == next_turn && turn.start_ms <= turn.end_ms && end_ms <= turn.end_ms, "{turn:?}");
                (next_turn, end_ms) = (turn.i + 1, turn.end_ms);
            }
            Event::Stopped { ledger, .. } => assert!(ledger.balances() && ledger.pending_ms == 0, "{ledger:?}"),
            _ => {}
        }
    }
}

#[test]
fn the_ledger_always_balances_and_a_session_recovers_once_the_engine_does() {
    for seed in 0..200 {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let mut sim = Sim::running(random.bool(), LIVE);
        for _ in 0..200 {
            disturb(&mut sim, &mut random);
            assert!(sim.ledger().pending_ms <= 15_000);
        }

        let engine = &mut sim.engine;
        (engine.hung, engine.broken, engine.mute, engine.source_only) = (false, false, false, false);
        (engine.turn_ms, engine.load_ms) = (100, 1_000);
        sim.wait(120_000);
        // A session that is still running carries on as it is, and refuses this.
        sim.request(r#"{"type":"start"}"#);
        sim.request(r#"{"type":"source","source":"mic"}"#);
        sim.wait(10_000);
        assert_eq!(sim.state(), State::Running);

        // Every byte is the same, so wherever the blocks now begin, the engine calls each of them 0x0707.
        let before = (sim.ledger().dropped_ms, sim.tgt().len());
        for _ in 0..12 {
            sim.send(&[7; 25_600]);
            sim.wait(800);
        }
        assert_eq!(sim.stop().dropped_ms, before.0);
        assert!(sim.tgt()[before.1..].contains(&translation([0x0707; 11])), "{}", sim.tgt());
        assert!(!sim.player.open);
        check_events(&sim);
    }
}
