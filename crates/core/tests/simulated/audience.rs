//! Listeners.

use booth_core::{ClientId, Place};
use booth_protocol::wire::Event;

use crate::sim::{LIVE, Sim, block, translation};

const VOICE_ON: &str = r#"{"type":"tts","on":true}"#;

fn told<T>(sim: &Sim, listener: ClientId, choose: impl Fn(&Event) -> Option<T>) -> Vec<T> {
    sim.listeners[&listener].iter().filter_map(choose).collect()
}

fn text(sim: &Sim, listener: ClientId) -> String {
    told(sim, listener, |event| if let Event::Turn(turn) = event { Some(turn.tgt.clone()) } else { None }).concat()
}

fn speech(event: &Event) -> Option<String> {
    if let Event::Speech { text, .. } = event { Some(text.clone()) } else { None }
}

fn notices(sim: &Sim, listener: ClientId) -> Vec<String> {
    told(sim, listener, |event| match event {
        Event::Notice(notice) => Some(format!("{}{}", if notice.active { '+' } else { '-' }, notice.name())),
        _ => None,
    })
}

#[test]
fn a_listener_follows_one_session_after_another_and_a_late_one_gets_the_recent_lines() {
    let mut sim = Sim::new(false, LIVE);
    let early = sim.join(Place::Away);
    sim.request(r#"{"type":"start"}"#);
    sim.wait(1_000);
    sim.speak(1..=30);
    let late = sim.join(Place::Away);
    assert_eq!(sim.core.status().listeners, 2);
    sim.stop();
    sim.request(r#"{"type":"start"}"#);
    sim.speak(31..=32);
    sim.stop();

    assert_eq!(text(&sim, early), translation(1..=32));
    assert_eq!(text(&sim, late), translation(10..=32), "twenty whole sentences, and the one that was open");
    let sessions =
        |event: &Event| if let Event::Started { session, .. } = event { Some(session.clone()) } else { None };
    assert_eq!(told(&sim, late, sessions), ["session1", "session2"]);
    assert_eq!(told(&sim, early, |event| matches!(event, Event::Status(_)).then_some(())), []);
}

#[test]
fn nothing_that_a_listener_sends_reaches_the_session() {
    let mut sim = Sim::framed();
    let listener = sim.join(Place::Away);
    let controls = [
        r#"{"type":"start"}"#,
        r#"{"type":"start","resume":"session1"}"#,
        r#"{"type":"stop"}"#,
        r#"{"type":"rebuild"}"#,
        r#"{"type":"interrupt"}"#,
        r#"{"type":"source","source":"system"}"#,
        r#"{"type":"direction","direction":"de-en"}"#,
    ];
    sim.events.clear();
    controls.iter().for_each(|control| sim.request_as(listener, control));
    sim.core.handle_audio(sim.now, listener, &block(7));
    sim.wait(1_000);

    let refusals =
        told(&sim, listener, |event| if let Event::Error(error) = event { Some(error.name()) } else { None });
    assert_eq!(refusals, ["read_only"; 8]);
    assert_eq!((sim.events.len(), sim.ledger().received_ms), (0, 0));
}

#[test]
fn the_voice_goes_to_those_who_asked_for_it_alone() {
    let mut sim = Sim::framed();
    let (hearer, reader) = (sim.join(Place::Here), sim.join(Place::Away));
    sim.request_as(hearer, VOICE_ON);
    sim.speak(1..=4);
    sim.stop();
    assert_eq!(told(&sim, hearer, speech).join(" "), translation(1..=4).trim());
    assert_eq!((told(&sim, reader, speech), sim.pick(speech)), (vec![], vec![]));
}

#[test]
fn a_listener_on_this_computer_cannot_play_the_voice_into_its_capture() {
    let mut sim = Sim::framed();
    let (here, away) = (sim.join(Place::Here), sim.join(Place::Away));
    sim.request_as(here, VOICE_ON);
    sim.request_as(away, VOICE_ON);
    sim.request(r#"{"type":"source","source":"system"}"#);
    sim.play(1..=4);
    sim.stop();
    assert!(told(&sim, here, speech).is_empty() && !told(&sim, away, speech).is_empty());
    assert_eq!(notices(&sim, here), ["+voice_withheld", "-voice_withheld"]);
}

#[test]
fn listeners_learn_why_it_is_quiet_but_nothing_of_the_speakers_machine() {
    let mut sim = Sim::framed();
    let listener = sim.join(Place::Away);
    let (trouble, cause) =
        (booth_protocol::DumpTrouble::Failed, Some(booth_protocol::Cause::quoted("cannot write to /home/secret")));
    sim.core.handle_dump_fault(sim.now, "session1", booth_protocol::Condition::DumpFailed { trouble, cause });
    sim.request(r#"{"type":"device","label":"secret microphone"}"#);
    sim.wait(4_000);
    sim.disconnect();
    sim.request(r#"{"type":"start","resume":"session1"}"#);
    assert_eq!(notices(&sim, listener), ["+capture_stalled", "-capture_stalled", "+speaker_away", "-speaker_away"]);
    assert!(!format!("{:?}", sim.listeners[&listener]).contains("secret"));
}

#[test]
fn a_listener_who_was_away_gets_the_end_of_the_talk_and_a_newcomer_does_not() {
    let mut sim = Sim::framed();
    let summary = |sim: &Sim, listener| {
        let word = |event: &Event| match event {
            Event::BriefStatus { missed: true, .. } => Some("missed ".to_owned()),
            Event::Started { session, .. } => Some(session.clone()),
            Event::Segment(segment) => Some(segment.tgt.clone()),
            Event::Stopped { .. } => Some(" stopped ".to_owned()),
            _ => None,
        };
        told(sim, listener, word).concat()
    };
    for talk in [1, 2] {
        sim.speak(talk..=talk);
        sim.stop();
        sim.request(r#"{"type":"start"}"#);
    }
    let listeners = [None, Some("session2"), Some("session1"), Some("")].map(|after| sim.rejoin(Place::Away, after));
    let whole = "session2 t2. stopped session3";
    assert_eq!(
        listeners.map(|listener| summary(&sim, listener)),
        ["session3", "session3", whole, &format!("missed {whole}")]
    );
}

#[test]
fn the_speakers_interrupt_is_for_their_own_ears() {
    let mut sim = Sim::framed();
    let hearer = sim.join(Place::Away);
    sim.request_as(hearer, VOICE_ON);
    sim.request(VOICE_ON);
    sim.voice.work_ms = 1_500;
    sim.speak(1..=2);
    sim.request(r#"{"type":"interrupt"}"#);
    sim.events.clear();
    sim.speak(3..=3);
    sim.stop();
    assert_eq!(told(&sim, hearer, speech).join(" "), translation(1..=3).trim());
    assert!(!sim.listeners[&hearer].contains(&Event::Interrupted));
    assert_eq!(sim.pick(speech), ["t3."]);
}
