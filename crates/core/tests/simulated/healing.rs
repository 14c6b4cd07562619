//! An engine that crashes, hangs, goes mute or fills its context.

use booth_core::{ChildEvent, Pace};
use booth_protocol::Cause;
use booth_protocol::child::{Control, Line, Turn};
use booth_protocol::wire::State;

use crate::sim::{LIVE, Sim, block, translation};

#[test]
fn a_crash_replays_what_was_not_translated_and_counts_nothing_twice() {
    for mut sim in [Sim::raw(), Sim::framed()] {
        sim.speak(1..=3);
        if sim.engine.framed {
            sim.engine.end_sentence(0, 2_400);
        }
        sim.engine.source_only = true;
        sim.speak(4..=6);
        (sim.engine.source_only, sim.engine.load_ms) = (false, 10_000);
        sim.engine.crash();
        sim.speak(7..=8);
        assert_eq!(sim.state(), State::Restarting);
        assert!(sim.notice("engine_down").unwrap().contains("signal 6"));
        sim.speak(9..=30);
        assert_eq!(sim.notice("engine_down"), None);
        // A raw child may have heard the open sentence begin in the turn that ended the last.
        assert_eq!(sim.engine.heard, Vec::from_iter(if sim.engine.framed { 4 } else { 3 }..=30));
        let ledger = sim.stop();
        assert_eq!((ledger.processed_ms, ledger.dropped_ms, sim.dumped.len()), (24_000, 0, 24_000 * 16));
        assert_eq!(sim.tgt(), translation(1..=30));
        assert_eq!(sim.src(), (1..=30).map(|name| format!(" s{name}")).collect::<String>());
    }
}

#[test]
fn a_replay_is_the_open_sentence_and_the_backlog_meanwhile_15_s() {
    let mut sim = Sim::raw();
    sim.engine.source_only = true;
    sim.speak(1..=100);
    sim.engine.load_ms = 24_000;
    sim.engine.crash();
    sim.speak(101..=130);
    assert_eq!((sim.ledger().pending_ms, sim.ledger().dropped_ms), (14_400, 9_600));
    sim.wait(10_000);
    // A sentence that nothing ends is ended after 45 s.
    assert_eq!(sim.engine.heard, (58..=100).chain(113..=130).collect::<Vec<_>>());

    sim.send(&[1; 10].map(block).concat());
    assert_eq!(sim.ledger().pending_ms, 4_000, "once caught up, the usual limit holds again");
}

#[test]
fn junk_in_place_of_an_answer_is_named_and_earlier_junk_is_not() {
    for in_place_of_an_answer in [true, false] {
        let mut sim = Sim::raw();
        sim.engine.report(ChildEvent::Junk);
        sim.speak(1..=2);
        sim.engine.hung = true;
        if in_place_of_an_answer {
            sim.engine.report(ChildEvent::Junk);
        }
        sim.speak(3..=17);
        assert_eq!(sim.notice("engine_down").unwrap().contains("cannot read"), in_place_of_an_answer);
    }
}

#[test]
fn a_child_that_owes_an_answer_for_10_s_is_replaced() {
    let mut sim = Sim::raw();
    sim.speak(1..=2);
    sim.engine.hung = true;
    sim.send(&block(3));
    sim.wait(60_000);
    assert_eq!(sim.state(), State::Running, "800 ms is too little to owe an answer for");
    sim.send(&block(4));
    sim.engine.say(Line::Turn(Turn::default()));
    sim.wait(9_999);
    assert_eq!(sim.state(), State::Running);
    sim.wait(1);
    assert!(sim.notice("engine_down").unwrap().contains("stopped answering"));
    sim.engine.hung = false;
    assert_eq!((sim.stop().dropped_ms, sim.tgt()), (0, translation(1..=4)));
}

#[test]
fn five_failures_give_up_with_the_log_and_rebuild_tries_again() {
    let mut sim = Sim::raw();
    sim.speak(1..=2);
    sim.engine.broken = true;
    sim.engine.crash();
    sim.speak(3..=10);
    assert_eq!((sim.state(), sim.engine.spawns.len()), (State::Failed, 5));
    assert!(sim.notice("engine_down").unwrap().contains("out of tea"));
    assert_eq!((sim.ledger().pending_ms, sim.ledger().dropped_ms), (0, 6_400));

    sim.engine.broken = false;
    sim.request(r#"{"type":"rebuild"}"#);
    sim.speak(11..=14);
    assert_eq!((sim.notice("engine_down"), sim.tgt()), (None, translation([1, 2, 11, 12, 13, 14])));
}

#[test]
fn a_start_is_told_why_the_engine_failed_and_the_next_tries_again() {
    let mut sim = Sim::new(false, LIVE);
    sim.engine.broken = true;
    sim.request(r#"{"type":"start"}"#);
    sim.wait(10_000);
    assert_eq!(sim.errors(), ["engine_failed"]);
    sim.engine.broken = false;
    sim.request(r#"{"type":"start"}"#);
    sim.wait(1_000);
    assert_eq!(sim.state(), State::Running);
}

#[test]
fn audio_that_kills_every_child_is_not_replayed_for_ever() {
    let mut sim = Sim::running(false, Pace::Unhurried);
    (sim.engine.source_only, sim.engine.poison) = (true, Some(4));
    sim.speak(1..=4);
    assert_eq!(sim.stop().dropped_ms, 800);
    assert_eq!((sim.state(), sim.engine.spawns.len()), (State::Failed, 5));
}

#[test]
fn a_crash_during_stop_still_gives_the_last_words() {
    for mut sim in [Sim::raw(), Sim::framed()] {
        sim.speak(1..=2);
        sim.send(&block(3)[..3_200]);
        sim.request(r#"{"type":"stop"}"#);
        sim.engine.crash();
        assert_eq!((sim.stop().processed_ms, sim.tgt()), (1_700, translation(1..=3)));
    }
}

#[test]
fn an_engine_cannot_acknowledge_more_than_it_was_given() {
    let mut sim = Sim::raw();
    sim.send(&block(1));
    sim.engine.say(Line::Turn(Turn { ms: u64::MAX, pos: u64::MAX, ..Turn::default() }));
    sim.engine.end_sentence(u64::MAX, 0);
    sim.settle();
    assert_eq!(sim.ledger().processed_ms, 800);
}

#[test]
fn a_mute_raw_child_is_restarted_after_30_turns_and_then_after_60() {
    let mut sim = Sim::raw();
    sim.engine.mute = true;
    sim.speak(1..=30);
    assert_eq!((sim.engine.spawns.len(), sim.notice("engine_mute")), (1, None));
    sim.speak(31..=31);
    assert!(sim.engine.spawns.len() == 2 && sim.notice("engine_mute").is_some());
    sim.speak(32..=91);
    assert_eq!(sim.engine.spawns.len(), 2);
    sim.speak(92..=92);
    assert_eq!(sim.engine.spawns.len(), 3);

    sim.engine.mute = false;
    sim.speak(93..=96);
    assert_eq!((sim.notice("engine_mute"), sim.stop().dropped_ms), (None, 0));
}

#[test]
fn a_mute_framed_child_is_reset_before_it_is_restarted() {
    let mut sim = Sim::framed();
    sim.engine.mute = true;
    sim.speak(1..=30);
    assert_eq!((sim.engine.controls.as_slice(), sim.engine.spawns.len()), (&[Control::Reset][..], 1));
    sim.speak(31..=60);
    assert_eq!(sim.engine.spawns.len(), 2);
}

#[test]
fn silence_music_and_lifted_room_noise_are_not_held_against_the_engine() {
    let (mut silence, mut music, mut room) = (Sim::raw(), Sim::framed(), Sim::raw());
    (silence.engine.mute, music.engine.mute, room.engine.mute) = (true, true, true);
    music.engine.speech = Some(false);
    for _ in 0..200 {
        silence.pause(1);
        music.speak(1..=1);
        room.request(r#"{"type":"level","rms":0.001}"#);
        room.speak(1..=1);
    }
    for mut sim in [silence, music, room] {
        sim.engine.speech = None;
        sim.speak(1..=20);
        assert!(sim.engine.spawns.len() == 1 && !sim.ever_noticed("engine_mute"));
    }
}

#[test]
fn a_raw_child_near_the_end_of_its_context_is_replaced_at_a_pause() {
    let mut sim = Sim::raw();
    sim.engine.pos_per_turn = 160;
    sim.speak(1..=97);
    assert_eq!(sim.engine.spawns.len(), 1);
    sim.pause(1);
    assert_eq!(sim.engine.spawns.len(), 2);
    sim.speak(98..=210);
    assert_eq!(sim.engine.spawns.len(), 3, "with no pause, it is replaced before it overflows");
    assert_eq!(sim.tgt(), translation(1..=210));
}

#[test]
fn rebuild_lets_the_child_finish_but_does_not_wait_long_for_it() {
    for hung in [false, true] {
        let mut sim = Sim::raw();
        sim.engine.hung = hung;
        sim.send(&[1, 2, 3].map(block).concat());
        sim.request(r#"{"type":"rebuild"}"#);
        sim.wait(3_500);
        assert_eq!(sim.engine.spawns.len(), 2);
        sim.engine.hung = false;
        sim.stop();
        assert_eq!(sim.tgt(), translation(1..=3));
    }
}

#[test]
fn a_child_that_says_what_it_waits_for_is_left_to_wait_but_not_long_past_a_stop() {
    let mut sim = Sim::framed();
    let outage = |sim: &mut Sim, names: std::ops::RangeInclusive<i16>| {
        sim.engine.hung = true;
        for name in names {
            sim.engine.say(Line::Waiting(Cause::quoted("the server answers 503").into()));
            sim.speak(name..=name);
        }
    };
    outage(&mut sim, 1..=100);
    assert!(sim.notice("engine_down").unwrap().contains("503"));
    assert_eq!((sim.engine.spawns.len(), sim.ledger().pending_ms), (1, 14_400));
    sim.engine.hung = false;
    sim.speak(101..=105);
    assert_eq!((sim.notice("engine_down"), sim.ledger().pending_ms), (None, 0));

    outage(&mut sim, 106..=107);
    sim.request(r#"{"type":"stop"}"#);
    outage(&mut sim, 108..=150);
    assert_eq!(sim.engine.spawns.len(), 1);
    outage(&mut sim, 151..=160);
    assert_eq!((sim.engine.spawns.len(), sim.core.is_idle()), (2, true));
}

#[test]
fn a_mute_engine_is_noticed_through_a_very_quiet_microphone() {
    let mut sim = Sim::raw();
    sim.engine.mute = true;
    for second in 0..60 {
        sim.request(&format!(r#"{{"type":"level","rms":{}}}"#, if second % 5 == 0 { 0.0002 } else { 0.002 }));
        sim.speak(1..=1);
    }
    assert!(sim.notice("engine_mute").is_some());
}

#[test]
fn words_said_again_after_a_failure_are_not_taken_for_a_replay() {
    let mut sim = Sim::raw();
    sim.engine.source_only = true;
    sim.speak(1..=2);
    sim.engine.broken = true;
    sim.engine.crash();
    sim.wait(10_000);
    sim.engine.broken = false;
    sim.request(r#"{"type":"rebuild"}"#);
    sim.speak(1..=3);
    assert_eq!(sim.src(), " s1 s2 s1 s2 s3");
}

#[test]
fn a_sentence_that_is_replayed_whole_stays_one_sentence() {
    let mut sim = Sim::framed();
    sim.engine.source_only = true;
    sim.speak(1..=2);
    sim.engine.source_only = false;
    sim.engine.crash();
    sim.stop();
    assert_eq!(
        Vec::from_iter(sim.segments().into_iter().map(|segment| segment.src + &segment.tgt)),
        [" s1 s2 t1. t2."]
    );
}

#[test]
fn a_stop_does_not_wait_out_a_long_load() {
    let mut sim = Sim::raw();
    sim.engine.load_ms = 500_000;
    sim.request(r#"{"type":"direction","direction":"en-zh"}"#);
    sim.speak(1..=2);
    sim.request(r#"{"type":"direction","direction":"de-en"}"#);
    assert_eq!(sim.stop().dropped_ms, 1_600);
}

#[test]
fn a_start_after_a_failure_tries_its_own_direction_first() {
    let mut sim = Sim::new(false, LIVE);
    sim.engine.broken = true;
    sim.wait(10_000);
    sim.engine.broken = false;
    sim.request(r#"{"type":"start","direction":"en-zh"}"#);
    assert_eq!((sim.engine.spawns.len(), sim.engine.spawns[5].direction.to_string().as_str()), (6, "en-zh"));
}
