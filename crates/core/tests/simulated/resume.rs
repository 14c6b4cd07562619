//! A speaker whose socket dies.

use booth_core::ClientId;
use booth_protocol::wire::{Event, State};

use crate::sim::{LIVE, Sim, block, translation};

fn received_bytes(sim: &Sim) -> Vec<u64> {
    sim.pick(|event| if let Event::Started { received_bytes, .. } = event { Some(*received_bytes) } else { None })
}

#[test]
fn a_cut_of_ten_seconds_loses_no_audio_and_no_text() {
    let audio: Vec<u8> = (1..=16).flat_map(block).collect();
    let mut sim = Sim::raw();
    sim.send(&audio[..80_001]);
    sim.disconnect();
    sim.wait(10_000);
    assert_eq!(sim.tgt(), "");
    sim.request(r#"{"type":"start","resume":"session1"}"#);
    assert_eq!(received_bytes(&sim), [0, 80_001]);
    sim.wait(50);
    sim.send(&audio[80_001..]);
    assert_eq!((sim.stop().processed_ms, sim.tgt()), (12_800, translation(1..=16)));
    assert!(!sim.ever_noticed("capture_stalled"));
}

#[test]
fn a_half_open_socket_is_closed_and_what_it_swallowed_is_sent_again() {
    let mut sim = Sim::raw();
    sim.speak(1..=4);
    sim.events.clear();
    sim.client = ClientId(2);
    sim.request(r#"{"type":"start","resume":"session1","next_turn":2,"next_segment":2}"#);
    assert_eq!((sim.tgt(), sim.segments().len()), (translation(3..=4), 1));
    assert_eq!(sim.closed, [ClientId(1)]);
}

#[test]
fn after_30_s_the_session_is_finished_and_cannot_be_resumed() {
    let mut sim = Sim::raw();
    sim.send(&block(1));
    sim.disconnect();
    sim.wait(29_999);
    assert_eq!(sim.state(), State::Running);
    sim.wait(1_000);
    assert_eq!((sim.state(), sim.ledger().processed_ms), (State::Ready, 800));
    sim.request(r#"{"type":"start","resume":"session1"}"#);
    assert_eq!(sim.errors(), ["unknown_session"]);
}

#[test]
fn a_new_speaker_need_not_wait_and_gets_none_of_the_last_ones_words() {
    let mut sim = Sim::raw();
    sim.send(&block(1));
    sim.disconnect();
    sim.request(r#"{"type":"start"}"#);
    sim.wait(500);
    sim.speak(2..=3);
    assert_eq!((sim.errors().len(), sim.tgt()), (0, translation(2..=3)));
}

#[test]
fn a_client_that_only_means_to_speak_takes_nothing_from_a_session_that_waits() {
    let (mut sim, other) = (Sim::framed(), ClientId(99));
    let german = "de-en".parse().unwrap();
    sim.speak(1..=2);
    sim.core.handle_intent(sim.now, other, german);
    sim.disconnect();
    sim.core.handle_intent(sim.now, other, german);
    sim.wait(10_000);
    sim.request(r#"{"type":"start","resume":"session1"}"#);
    sim.speak(3..=4);
    assert!(sim.pick(|event| matches!(event, Event::Direction { .. }).then_some(())).is_empty());
    sim.stop();
    assert_eq!((sim.errors(), sim.tgt()), (vec!["busy"], translation(1..=4)));
}

#[test]
fn an_idle_engine_gets_ready_for_a_client_that_means_to_speak_and_the_floor_stays_free() {
    let mut sim = Sim::new(false, LIVE);
    sim.core.handle_intent(sim.now, ClientId(99), "de-en".parse().unwrap());
    sim.wait(10_000);
    assert_eq!(sim.state(), State::Ready);
    sim.request(r#"{"type":"start","direction":"de-en"}"#);
    assert_eq!((sim.errors().len(), sim.state()), (0, State::Running));
}

#[test]
fn a_recording_is_still_held_back_after_a_resume_and_cannot_turn_to_the_computers_sound() {
    let mut sim = Sim::new(true, LIVE);
    sim.request(r#"{"type":"start","recording":true}"#);
    assert!(sim.core.should_wait(sim.client));
    sim.wait(1_000);
    sim.disconnect();
    sim.request(r#"{"type":"start","resume":"session1"}"#);
    (1..=40).for_each(|name| sim.send(&block(name)));
    assert!(sim.core.should_wait(sim.client));
    sim.request(r#"{"type":"source","source":"system"}"#);
    assert_eq!((sim.stop().dropped_ms, sim.tgt(), sim.errors()), (0, translation(1..=40), vec!["bad_request"]));
}

#[test]
fn what_a_client_could_not_capture_while_it_was_away_is_a_gap() {
    let mut sim = Sim::framed();
    sim.speak(1..=2);
    sim.disconnect();
    sim.request(r#"{"type":"start","resume":"session1","missed_ms":2400}"#);
    sim.speak(3..=3);
    assert_eq!((sim.stop().dropped_ms, sim.tgt()), (2_400, translation(1..=3)));
    assert_eq!(Vec::from_iter(sim.gaps().iter().map(|gap| (gap.start_ms, gap.end_ms))), [(1_600, 4_000)]);
}
