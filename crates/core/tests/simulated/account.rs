//! The account of speech: every stretch ends as a segment or a gap, through crashes, drops and changes.

use booth_core::Place;
use booth_protocol::child::{Control, Line, Segment};
use booth_protocol::wire::{Event, Gap, GapReason, Word};
use booth_protocol::{Latency, Record, Samples, SoundEvent, pcm_to_bytes};

use crate::sim::{Sim, block, translation};

/// The segments and gaps that the speaker was told of, in order.
fn stretches(sim: &Sim) -> Vec<String> {
    sim.pick(|event| match event {
        Event::Segment(segment) => Some(segment.tgt.trim().to_owned()),
        Event::Gap(gap) => Some(format!("{} {}-{}", gap.reason, gap.start_ms, gap.end_ms)),
        _ => None,
    })
}

#[test]
fn words_that_were_heard_and_not_yet_committed_survive_a_crash() {
    let mut sim = Sim::framed();
    sim.speak(1..=2);
    sim.engine.end_sentence(0, 1_600);
    sim.engine.script = [("", ""), (" s3", " t3.")].into();
    sim.speak(3..=4);
    sim.engine.crash();
    sim.speak(5..=5);
    sim.stop();
    assert_eq!(sim.engine.heard, [3, 4, 5]);
    assert_eq!(stretches(&sim), ["t1. t2.", "t3. t4. t5."]);
}

#[test]
fn a_replay_begins_at_the_settled_time_and_its_times_stay_true() {
    let mut sim = Sim::framed();
    sim.engine.mute = true;
    sim.speak(1..=4);
    sim.engine.say(Line::Settled { ms: 2_000 });
    sim.engine.crash();
    sim.engine.mute = false;
    sim.wait(5_000);
    assert_eq!(sim.engine.heard, [0, 4], "the first half of the third block is silenced");
    let words = vec![Word { text: "s4".into(), start_ms: 900, end_ms: 1_500 }];
    sim.engine.say(Line::Segment(Segment { start_ms: Some(800), end_ms: Some(1_600), words, ..Segment::default() }));
    sim.settle();
    let [segment] = &sim.segments()[..] else { panic!("not one sentence") };
    let times = [segment.start_ms, segment.words[0].start_ms, segment.words[0].end_ms, segment.end_ms];
    assert_eq!(times, [2_400, 2_500, 3_100, 3_200]);
}

#[test]
fn a_raw_child_hears_its_whole_open_sentence_again() {
    let mut sim = Sim::raw();
    sim.speak(1..=3);
    sim.engine.script = [(" we", " We"), (" go", "")].into();
    sim.speak(4..=5);
    sim.engine.script = [(" s3 we", " t3. So we"), (" go home", " go home.")].into();
    sim.engine.crash();
    sim.speak(6..=7);
    sim.wait(1_000);
    assert_eq!(sim.engine.heard, [3, 4, 5, 6, 7]);
    sim.stop();
    assert_eq!(stretches(&sim), ["t1.", "t2.", "t3.", "We go home.", "t6.", "t7."]);
}

#[test]
fn a_sentence_that_spans_a_long_drop_is_told_once() {
    let mut sim = Sim::framed();
    sim.speak(1..=1);
    sim.engine.load_ms = 70_000;
    sim.engine.crash();
    sim.speak(2..=95);
    let (src, start_ms, end_ms) = (Some("all of it".into()), Some(0), Some(16_000));
    sim.engine.say(Line::Segment(Segment { src, start_ms, end_ms, ..Segment::default() }));
    sim.settle();
    assert_eq!(Vec::from_iter(sim.segments().into_iter().map(|segment| segment.src)), ["all of it"]);
}

#[test]
fn that_sentence_began_where_the_source_did_if_that_was_ahead() {
    let mut sim = Sim::raw();
    sim.engine.script = [("一", ""), ("。二", ""), ("三", " One.")].into();
    sim.speak(1..=4);
    sim.engine.crash();
    sim.wait(5_000);
    assert_eq!(sim.engine.heard, [3, 4]);
}

#[test]
fn dropped_audio_is_one_gap_in_its_place_for_speaker_listeners_and_history() {
    let mut sim = Sim::raw();
    let listener = sim.join(Place::Away);
    sim.send(&Vec::from_iter(1..=10).into_iter().flat_map(block).collect::<Vec<_>>());
    assert_eq!(sim.stop().dropped_ms, 4_000);
    assert_eq!(stretches(&sim), ["t1.", "t2.", "t3.", "dropped 2400-6400", "t9.", "t10."]);
    let gap = Gap { id: 0, start_ms: 2_400, end_ms: 6_400, reason: GapReason::Dropped };
    assert!(sim.listeners[&listener].contains(&Event::Gap(gap)));
    assert!(sim.records.iter().any(|record| matches!(record, Record::Gap { gap: stored, .. } if *stored == gap)));
}

#[test]
fn dropped_silence_is_no_gap() {
    let mut sim = Sim::raw();
    sim.send(&[1, 2, 0, 0, 0, 0, 0, 0, 3].map(block).concat());
    assert!(sim.stop().dropped_ms > 0);
    assert_eq!((sim.gaps(), sim.tgt()), (vec![], translation(1..=3)));
}

#[test]
fn sound_that_the_capture_lost_is_a_gap() {
    let mut sim = Sim::raw();
    sim.request(r#"{"type":"source","source":"system"}"#);
    sim.play([1, 2]);
    sim.capture(SoundEvent::Lost(Samples::from_ms(500)));
    sim.play([3]);
    sim.stop();
    assert_eq!(stretches(&sim), ["t1.", "t2.", "dropped 1600-2100", "t3."]);
}

#[test]
fn what_a_failed_engine_never_finished_is_a_gap() {
    let mut sim = Sim::framed();
    sim.speak(1..=2);
    sim.engine.end_sentence(0, 1_600);
    sim.engine.mute = true;
    sim.speak(3..=4);
    sim.engine.broken = true;
    sim.engine.crash();
    sim.speak(5..=20);
    sim.stop();
    assert_eq!(stretches(&sim), ["t1. t2.", "dropped 1600-16000"]);
}

#[test]
fn an_unclear_gap_is_not_replayed_and_a_speaker_who_was_away_is_told_of_it_once() {
    let mut sim = Sim::framed();
    sim.engine.mute = true;
    sim.speak(1..=3);
    sim.disconnect();
    sim.engine.say(Line::Gap { start_ms: 100, end_ms: 1_600 });
    sim.engine.crash();
    sim.wait(5_000);
    sim.request(r#"{"type":"start","resume":"session1"}"#);
    sim.request(r#"{"type":"start","resume":"session1","next_gap":1}"#);
    assert_eq!((stretches(&sim), &sim.engine.heard[..]), (vec!["unclear 100-1600".to_owned()], &[3][..]));
}

#[test]
fn a_sentence_is_untranslated_only_where_a_translation_was_wanted() {
    for (direction, source_only, marked) in [("zh-en", false, false), ("zh-en", true, true), ("en-en", true, false)] {
        let mut sim = Sim::framed();
        sim.request(&format!(r#"{{"type":"direction","direction":"{direction}"}}"#));
        sim.engine.source_only = source_only;
        sim.speak(1..=2);
        sim.stop();
        assert_eq!(Vec::from_iter(sim.segments().iter().map(|segment| segment.untranslated)), [marked]);
    }
}

#[test]
fn a_new_latency_ends_no_sentence_adds_no_silence_and_survives_a_crash() {
    let mut sim = Sim::framed();
    sim.send(&[block(1), block(2)[..3_200].to_vec()].concat());
    sim.request(r#"{"type":"latency","latency":"sentence"}"#);
    sim.wait(1_000);
    assert_eq!(sim.engine.controls, [Control::Latency { latency: Latency::Sentence }]);
    assert_eq!((sim.segments().len(), sim.ledger().padded_ms), (0, 0));
    sim.engine.crash();
    sim.wait(5_000);
    assert_eq!((sim.engine.spawns[1].latency, sim.engine.controls.len()), (Latency::Sentence, 1));
}

/// Stretches of sound and silence in turn, of these lengths in ms.
fn syllables(lengths: &[usize]) -> Vec<u8> {
    let levels = lengths.iter().zip([3_000, 10].into_iter().cycle());
    pcm_to_bytes(&levels.flat_map(|(ms, level)| vec![level; 16 * ms]).collect::<Vec<i16>>())
}

#[test]
fn a_new_direction_waits_for_a_break_between_words_but_not_for_a_speaker_who_has_gone() {
    for (rest, cut_ms) in [(&[100, 60, 200, 300, 400][..], 1_290), (&[100], 900)] {
        let mut sim = Sim::framed();
        sim.send(&syllables(&[300, 300, 200]));
        sim.request(r#"{"type":"direction","direction":"de-en"}"#);
        sim.send(&syllables(rest));
        sim.wait(5_000);
        assert_eq!((sim.engine.controls.len(), sim.ledger().processed_ms), (1, cut_ms));
    }
}
