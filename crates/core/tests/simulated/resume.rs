//! A speaker whose socket dies.

use booth_core::ClientId;
use booth_protocol::wire::{Event, State};

use crate::sim::{Sim, block, translation};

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
