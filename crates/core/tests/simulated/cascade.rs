//! What a cascade needs of the session: terms, audio ahead of its block, and an engine chosen at its start.

use booth_core::{ChildEvent, EngineProfile, OtherDirections};
use booth_protocol::Direction;

use crate::sim::{LIVE, Sim, block, translation};

#[test]
fn a_glossary_reaches_the_engine_in_order_ends_no_sentence_and_survives_a_crash() {
    let mut sim = Sim::framed();
    sim.send(&[1, 2, 3, 4].map(block).concat());
    sim.request(r#"{"type":"glossary","terms":{"booth":"同传间"}}"#);
    sim.speak(5..=6);
    assert_eq!((sim.engine.glossaries_at.as_slice(), sim.segments().len()), (&[4][..], 0));
    sim.engine.crash();
    sim.speak(7..=9);
    assert_eq!(sim.engine.glossaries_at, [4, 0]);
    assert_eq!((sim.stop().padded_ms, sim.tgt()), (0, translation(1..=9)));

    sim.request(r#"{"type":"start"}"#);
    let cleared = booth_protocol::child::Control::Glossary { terms: Default::default() };
    assert_eq!(sim.engine.controls.last(), Some(&cleared), "the next speaker does not inherit it");
}

#[test]
fn an_engine_that_cannot_use_a_glossary_says_so() {
    let mut sim = Sim::raw();
    sim.request(r#"{"type":"glossary","terms":"booth,同传间"}"#);
    assert!(sim.notice("glossary_unused").is_some());
    sim.request(r#"{"type":"glossary","terms":[]}"#);
    assert_eq!(sim.notice("glossary_unused"), None);
}

#[test]
fn an_engine_that_streams_gets_audio_as_it_arrives_unless_it_is_behind() {
    let mut sim = Sim::new(true, LIVE);
    sim.engine.previews = true;
    sim.request(r#"{"type":"start"}"#);
    sim.wait(1_000);
    sim.send(&block(1)[..3_200]);
    assert_eq!((sim.engine.previewed, sim.ledger().pending_ms), (1_600, 100));
    sim.send(&[2, 3, 4].map(block).concat());
    assert_eq!((sim.engine.heard.len(), sim.engine.previewed), (3, 0));
    sim.wait(100);
    assert_eq!((sim.engine.previewed, sim.stop().processed_ms), (1_600, 2_500));
}

#[test]
fn a_direction_that_the_engine_was_not_chosen_for_starts_another() {
    let mut sim = Sim::framed();
    let kept = vec![Direction::ZH_EN, "de-en".parse().unwrap()];
    let profile = EngineProfile {
        chosen_for: Some(kept.clone()),
        other_directions: OtherDirections::Tried,
        ..EngineProfile::framed("chosen", kept)
    };
    sim.engine.report(ChildEvent::Chosen(profile.into()));
    for (direction, spawns) in [("de-en", 1), ("en-zh", 2)] {
        sim.request(&format!(r#"{{"type":"direction","direction":"{direction}"}}"#));
        sim.speak(1..=3);
        assert_eq!(sim.engine.spawns.len(), spawns);
    }
    assert_eq!((sim.core.status().engine.as_str(), sim.stop().dropped_ms), ("chosen", 0));
}
