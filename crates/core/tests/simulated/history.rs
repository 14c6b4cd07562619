//! What is stored of a session.

use booth_protocol::{BLOCK_LEN, Cause, Record};

use crate::sim::Sim;

#[test]
fn each_sentence_is_recorded_with_its_place_in_a_dump_that_lacks_what_was_dropped() {
    let mut sim = Sim::raw();
    sim.engine.turn_ms = 2_000;
    sim.speak(1..=30);
    let ledger = sim.stop();
    assert!(ledger.dropped_ms > 0);

    let [Record::Began { .. }, stretches @ .., ended] = &sim.records[..] else { panic!("{:?}", sim.records) };
    assert_eq!(*ended, Record::Ended { session: "session1".into(), ledger });
    let (gaps, sentences): (Vec<_>, Vec<_>) = stretches.iter().partition(|record| matches!(record, Record::Gap { .. }));
    assert_eq!((sentences.len(), gaps.len()), (sim.segments().len(), sim.gaps().len()));
    for sentence in sentences {
        let Record::Sentence { segment, dump_ms: Some((start, end)), .. } = sentence else { panic!("{sentence:?}") };
        let blocks = sim.dumped[*start as usize * 16..*end as usize * 16].chunks(BLOCK_LEN);
        assert_eq!(Vec::from_iter(blocks.map(|block| format!("t{}.", block[0]))).join(" "), segment.tgt.trim());
    }
}

#[test]
fn a_history_that_cannot_be_stored_is_a_notice_until_it_can() {
    let mut sim = Sim::framed();
    sim.core.handle_history_fault(sim.now, Some(Cause::quoted("the disk is full")));
    sim.speak(1..=1);
    assert!(sim.notice("history_failed").unwrap().contains("the disk is full"));
    sim.core.handle_history_fault(sim.now, None);
    sim.speak(2..=2);
    assert_eq!((sim.notice("history_failed"), sim.turns().len()), (None, 2));
}
