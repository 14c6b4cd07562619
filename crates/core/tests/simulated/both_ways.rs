//! A conversation: each sentence goes its own way, and booth does not answer itself.

use booth_core::{ChildEvent, EngineProfile, OtherDirections};
use booth_protocol::Language;
use booth_protocol::child::{Line, Segment, Turn};
use booth_protocol::wire::Event;

use crate::sim::{LIVE, Sim};

fn talking(direction: &str, other_directions: OtherDirections) -> Sim {
    let mut sim = Sim::new(true, LIVE);
    let directions = ["zh-en", "en-en"].map(|text| text.parse().unwrap()).to_vec();
    let profile = EngineProfile { both_ways: true, other_directions, ..EngineProfile::framed("scripted", directions) };
    sim.settle();
    sim.engine.report(ChildEvent::Chosen(profile.into()));
    sim.settle();
    sim.request(&format!(r#"{{"type":"start","direction":"{direction}","tts":true}}"#));
    sim.wait(2_000);
    sim
}

/// A sentence of the next block.
fn say(sim: &mut Sim, language: Language, src: &str, tgt: &str) {
    let start_ms = Some(sim.ledger().received_ms);
    sim.pause(1);
    sim.engine.say(Line::Language { language });
    sim.engine.say(Line::Turn(Turn { src: src.into(), tgt: tgt.into(), ..Turn::default() }));
    sim.engine.say(Line::Segment(Segment { start_ms, end_ms: Some(sim.ledger().received_ms), ..Segment::default() }));
    sim.wait(200);
}

fn directions(sim: &Sim) -> Vec<String> {
    sim.pick(|event| match event {
        Event::Turn(turn) => Some(format!("turn {}", turn.direction)),
        Event::Segment(segment) => Some(format!("segment {}", segment.direction)),
        Event::Speech { direction, .. } => Some(format!("speech {direction}")),
        _ => None,
    })
}

#[test]
fn each_sentence_has_its_own_direction_and_voice_and_both_voices_stay_loaded() {
    let mut sim = talking("zh+en", OtherDirections::Tried);
    for _ in 0..2 {
        say(&mut sim, Language::ZH, "你好。", "Hello.");
        say(&mut sim, Language::EN, "Thanks.", "谢谢。");
    }
    let exchange = ["turn zh-en", "segment zh-en", "speech zh-en", "turn en-zh", "segment en-zh", "speech en-zh"];
    assert_eq!(directions(&sim), exchange.repeat(2));
    assert_eq!([&sim.voice.spawns[..], &sim.second_voice.spawns], [[Language::EN], [Language::ZH]]);
    assert!(sim.second_voice.jobs.iter().all(|job| job.text == "谢谢。"));
}

#[test]
fn speech_in_the_target_language_passes_through_and_is_not_spoken() {
    let mut sim = talking("zh-en", OtherDirections::Tried);
    say(&mut sim, Language::EN, "Thanks.", "Thanks.");
    assert_eq!(directions(&sim), ["turn en-en", "segment en-en"]);
    assert!(!sim.segments()[0].untranslated);
}

#[test]
fn an_engine_that_translates_one_way_says_so_and_one_that_cannot_go_both_ways_says_which_can() {
    let mut sim = talking("zh+en", OtherDirections::Captioned);
    say(&mut sim, Language::ZH, "你好。", "Hello.");
    assert!(sim.notice("no_translator").unwrap().contains("into Chinese"));
    assert_eq!((sim.voice.jobs.len(), sim.second_voice.spawns.len()), (1, 0));

    let mut sim = Sim::raw();
    sim.request(r#"{"type":"direction","direction":"zh+en"}"#);
    let refusals = sim.pick(|event| if let Event::Error(refusal) = event { Some(refusal.to_string()) } else { None });
    assert!(refusals[0].contains("--engine cascade"), "{refusals:?}");
}

#[test]
fn the_voice_from_a_loudspeaker_is_left_out_and_counted_and_an_answer_is_not() {
    let mut sim = talking("zh+en", OtherDirections::Tried);
    sim.voice.speech_ms = 2_000;
    say(&mut sim, Language::ZH, "我们九点出发。", "We are leaving at nine.");
    say(&mut sim, Language::EN, "We are leaving at nine.", "我们九点离开。");
    say(&mut sim, Language::EN, "That is too early for me.", "太早了。");
    let sentences = Vec::from_iter(sim.segments().into_iter().map(|segment| (segment.id, segment.tgt)));
    assert_eq!(sentences, [(0, "We are leaving at nine.".into()), (1, "太早了。".into())]);
    assert_eq!(sim.turns().len(), 2);
    assert!(sim.notice("own_voice").unwrap().ends_with("left out: 1."));
}
