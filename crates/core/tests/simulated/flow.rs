//! A session in which nothing breaks.

use booth_core::{ClientId, Pace};
use booth_protocol::child::{Control, Line};
use booth_protocol::wire::{Event, State};
use booth_protocol::{Latency, Ledger, pcm_to_bytes};

use crate::sim::{LIVE, Sim, block, translation};

#[test]
fn frames_of_any_length_give_the_same_blocks() {
    let audio = [block(1), block(2), block(3), block(4)[..1_001].to_vec()].concat();
    for frame in [1, 333, 25_601, 1 << 20] {
        let mut sim = Sim::raw();
        audio.chunks(frame).for_each(|frame| sim.send(frame));
        let ledger = sim.stop();
        assert_eq!(sim.tgt(), translation(1..=4));
        assert_eq!(pcm_to_bytes(&sim.dumped), audio[..audio.len() - 1]);
        assert_eq!(ledger, Ledger { received_ms: 2_431, processed_ms: 2_431, padded_ms: 3_168, ..Ledger::default() });
    }
}

#[test]
fn one_child_serves_two_sessions_and_each_counts_from_zero() {
    for mut sim in [Sim::raw(), Sim::framed()] {
        sim.speak(1..=3);
        sim.request(r#"{"type":"stop"}"#);
        sim.request(r#"{"type":"start"}"#);
        sim.wait(1_000);
        sim.events.clear();
        sim.speak(4..=5);
        assert_eq!(sim.stop().received_ms, 1_600);
        let turns: Vec<_> = sim.turns().iter().map(|turn| (turn.i, turn.start_ms, turn.end_ms)).collect();
        assert_eq!(turns, [(0, 0, 800), (1, 800, 1_600)]);
        assert_eq!(sim.engine.spawns.len(), 1);
    }
}

#[test]
fn audio_before_started_and_after_stop_is_rejected_and_counted() {
    let mut sim = Sim::new(false, LIVE);
    sim.send(&block(9));
    assert_eq!(sim.errors(), ["no_session"]);
    sim.request(r#"{"type":"start"}"#);
    sim.speak(1..=4);
    sim.request(r#"{"type":"ping","captured_ms":3300.5,"sent_ms":3200}"#);
    sim.request(r#"{"type":"stop"}"#);
    sim.speak(5..=5);
    let Ledger { captured_ms, sent_ms, received_ms, processed_ms, rejected_ms, .. } = sim.ledger();
    assert_eq!([captured_ms, sent_ms, received_ms, processed_ms, rejected_ms], [3_300, 3_200, 4_000, 1_600, 2_400]);
    assert_eq!((sim.tgt(), sim.turns()[0].start_ms), (translation(3..=4), 0));
}

#[test]
fn a_second_speaker_is_refused_and_cannot_disturb_the_first() {
    let mut sim = Sim::raw();
    sim.client = ClientId(2);
    for control in ["start", "stop", "rebuild"] {
        sim.request(&format!(r#"{{"type":"{control}"}}"#));
    }
    sim.send(&block(1));
    assert_eq!(sim.errors(), ["busy", "no_session", "busy", "no_session"]);
    assert_eq!((sim.state(), sim.ledger()), (State::Running, Ledger::default()));
}

#[test]
fn a_slow_engine_loses_whole_blocks_keeps_true_times_and_recovers() {
    let mut sim = Sim::raw();
    sim.engine.turn_ms = 2_000;
    for name in 1..=40 {
        sim.speak(name..=name);
        assert!(sim.ledger().pending_ms <= 4_000);
    }
    assert!(sim.notice("falling_behind").unwrap().ends_with("or start booth with --smaller."));
    sim.engine.turn_ms = 100;
    sim.speak(41..=60);
    assert_eq!(sim.notice("falling_behind"), None);
    assert!(sim.tgt().ends_with(&translation(44..=60)));
    for turn in &sim.turns()[2..] {
        assert_eq!(turn.tgt, translation([(turn.end_ms / 800) as i16]));
    }
    let ledger = sim.stop();
    assert_eq!(ledger.dropped_ms, 800 * (60 - sim.turns().len() as u64));
    assert_eq!(sim.dumped.len() as u64, ledger.processed_ms * 16);
}

#[test]
fn one_slow_step_of_an_engine_that_keeps_up_loses_nothing() {
    let mut sim = Sim::framed();
    for first in [1, 31] {
        sim.speak(first..=first + 19);
        sim.engine.turn_ms = 6_000;
        sim.speak(first + 20..=first + 21);
        sim.engine.turn_ms = 100;
        sim.speak(first + 22..=first + 26);
        assert!(sim.ledger().pending_ms > 4_000);
        assert_eq!(sim.notice("falling_behind"), None);
        sim.speak(first + 27..=first + 29);
    }
    assert_eq!((sim.stop().dropped_ms, sim.tgt()), (0, translation(1..=60)));
}

#[test]
fn an_engine_that_becomes_slow_for_good_is_soon_held_to_the_limit() {
    let mut sim = Sim::framed();
    sim.speak(1..=20);
    sim.engine.turn_ms = 2_000;
    sim.speak(21..=35);
    for name in 36..=70 {
        sim.speak(name..=name);
        assert!(sim.ledger().pending_ms <= 4_000);
    }
    assert!(sim.notice("falling_behind").is_some());
}

#[test]
fn silence_is_dropped_before_speech_and_each_pause_keeps_a_block() {
    let mut sim = Sim::running(true, Pace::Live { max_backlog: booth_protocol::Samples::from_ms(6_400) });
    sim.send(&[1, 2, 3, 4, 0, 0, 0, 5, 0, 0, 6].map(block).concat());
    assert_eq!(sim.stop().dropped_ms, 2_400);
    assert_eq!(sim.engine.heard, [1, 2, 3, 4, 0, 5, 0, 6]);
}

#[test]
fn a_file_loses_nothing_to_a_slow_or_wordless_engine() {
    let mut sim = Sim::running(false, Pace::Unhurried);
    (sim.engine.turn_ms, sim.engine.mute) = (20_000, true);
    for name in 1..=50 {
        while !sim.core.wants_audio() {
            sim.wait(1_000);
        }
        sim.send(&block(name));
    }
    assert_eq!(sim.stop().processed_ms, 40_000);
    assert_eq!(sim.engine.spawns.len(), 1);
    assert_eq!(sim.pick(|event| matches!(event, Event::Notice(_)).then_some(())), []);
}

#[test]
fn a_new_direction_replaces_a_raw_child_in_order_with_the_audio() {
    let mut sim = Sim::raw();
    sim.send(&[block(1), block(2), block(3)[..3_200].to_vec()].concat());
    sim.request(r#"{"type":"direction","direction":"EN:zh"}"#);
    sim.speak(4..=9);
    assert_eq!(sim.engine.spawns[1].direction.to_string(), "en-zh");
    assert_eq!(sim.engine.heard, [4, 5, 6, 7, 8, 9]);
    assert_eq!((sim.tgt(), sim.stop().processed_ms), (translation(1..=9), 6_500));
    assert_eq!(sim.turns().last().unwrap().end_ms, 6_500);
}

#[test]
fn a_framed_child_changes_its_settings_with_no_reload() {
    let mut sim = Sim::framed();
    sim.request(r#"{"type":"direction","direction":"ja-en"}"#);
    sim.request(r#"{"type":"direction","direction":"de-en"}"#);
    sim.request(r#"{"type":"latency","latency":"low"}"#);
    sim.speak(1..=2);
    assert_eq!(sim.errors(), ["unknown_direction"]);
    let direction = "de-en".parse().unwrap();
    assert_eq!(
        sim.engine.controls,
        [Control::Direction { direction, latency: Latency::Balanced }, Control::Latency { latency: Latency::Low }]
    );
    assert_eq!((sim.engine.spawns.len(), sim.tgt()), (1, translation(1..=2)));
}

#[test]
fn a_raw_childs_sentences_are_cut_at_punctuation_and_at_pauses() {
    let mut sim = Sim::raw();
    let script =
        [("早上好。今天", "Good morning. It is"), ("涨了3.", " up 3."), ("5%。", "5% in 2021."), ("然后", " And then")];
    sim.engine.script = script.into();
    sim.speak(1..=5);
    sim.pause(3);
    let sentences: Vec<_> = sim.segments().into_iter().map(|segment| segment.src + "|" + &segment.tgt).collect();
    assert_eq!(sentences, ["早上好。|Good morning.", "今天涨了3.5%。| It is up 3.5% in 2021.", "然后| And then"]);
    assert_eq!(sim.tgt(), script.map(|(_, tgt)| tgt).concat());
}

#[test]
fn an_engines_sentence_keeps_its_true_times_after_a_drop() {
    let mut sim = Sim::framed();
    sim.send(&[1, 2, 3, 4, 5, 6, 7].map(block).concat());
    sim.wait(1_000);
    assert_eq!(sim.engine.heard, [1, 2, 3, 6, 7]);
    let (src, start_ms, end_ms) = (Some("better".into()), Some(2_400), Some(3_300));
    sim.engine.say(Line::Segment(booth_protocol::child::Segment { src, start_ms, end_ms, ..Default::default() }));
    sim.settle();
    let segment = &sim.segments()[0];
    assert_eq!((segment.start_ms, segment.end_ms, segment.src.as_str()), (4_000, 4_900, "better"));
    assert_eq!(segment.tgt, translation([1, 2, 3, 6, 7]));
}

#[test]
fn partials_come_only_on_a_change_and_150_ms_apart() {
    let mut sim = Sim::framed();
    for src in ["a", "ab", "abc", "abc", "abc", "abc", "abc", "abc", "abcd"] {
        sim.engine.say(Line::Partial { src: src.into(), tgt: String::new() });
        sim.wait(50);
    }
    let partials = sim.events.iter().filter_map(|(at, event)| match event {
        Event::Partial { src, .. } => Some((at.0.as_millis(), src.as_str())),
        _ => None,
    });
    assert_eq!(partials.collect::<Vec<_>>(), [(1_000, "a"), (1_150, "abc"), (1_400, "abcd")]);
}

#[test]
fn a_shutdown_finishes_the_session_and_takes_no_other() {
    let mut sim = Sim::framed();
    sim.send(&block(1)[..9_600]);
    sim.core.handle_shutdown(sim.now);
    sim.request(r#"{"type":"start"}"#);
    assert!(!sim.core.is_idle());
    sim.wait(1_000);
    assert!(sim.core.is_idle());
    assert_eq!((sim.segments()[0].tgt.as_str(), sim.errors()), (" t1.", vec!["shutting_down"]));
}

#[test]
fn a_session_that_is_abandoned_still_gives_its_open_sentence_and_its_ledger() {
    let mut sim = Sim::raw();
    sim.engine.script = [("Half", "Half a")].into();
    sim.speak(1..=2);
    sim.engine.turn_ms = 60_000;
    sim.speak(3..=7);
    sim.send(&block(8)[..9_600]);
    sim.core.abandon(sim.now);
    sim.settle();
    assert!(sim.core.is_idle());
    assert_eq!(sim.segments()[0].tgt, "Half a");
    let Some(booth_protocol::Record::Ended { ledger, .. }) = sim.records.last() else { panic!("{:?}", sim.records) };
    assert_eq!((ledger.processed_ms, ledger.dropped_ms, ledger.pending_ms), (1_600, 4_300, 0));
}

#[test]
fn sentences_that_come_late_and_together_share_the_time_of_their_sound() {
    let mut sim = Sim::raw();
    sim.engine.script = [("", ""), ("", ""), ("", ""), ("", ""), ("", "Hello. There.")].into();
    sim.pause(2);
    sim.speak(1..=4);
    let times = Vec::from_iter(sim.segments().iter().map(|segment| (segment.start_ms, segment.end_ms)));
    assert_eq!(times, [(1_600, 3_076), (3_076, 4_800)]);
}

#[test]
fn a_raw_engines_sentence_is_not_timed_in_the_applause_or_the_drop_before_it() {
    let mut sim = Sim::raw();
    sim.engine.script = [("", ""); 14].into_iter().chain([("Thank", " Danke"), (" you.", " sehr.")]).collect();
    sim.speak(1..=17);
    assert_eq!(sim.segments()[0].start_ms, 11_650);

    let mut sim = Sim::raw();
    sim.engine.script = [("", ""), ("", ""), ("", ""), ("Thank you.", " Danke.")].into();
    sim.send(&[1, 2, 3, 4, 5, 6, 7].map(block).concat());
    sim.wait(1_000);
    assert_eq!((sim.gaps()[0].end_ms, sim.segments()[0].start_ms), (4_000, 4_000));
}

#[test]
fn a_client_whose_audio_can_wait_loses_nothing_to_a_slow_engine_or_voice() {
    let mut sim = Sim::framed();
    (sim.engine.turn_ms, sim.voice.work_ms) = (3_000, 5_000);
    sim.request(r#"{"type":"tts","on":true}"#);
    sim.core.handle_unhurry(sim.now, sim.client);
    for name in 1..=30 {
        while sim.core.should_wait(sim.client) {
            sim.wait(100);
        }
        sim.send(&block(name));
    }
    assert_eq!((sim.stop().dropped_ms, sim.tgt()), (0, translation(1..=30)));
    assert!(!sim.ever_noticed("voice_behind"));
}
