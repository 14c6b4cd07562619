use booth_protocol::Language;

use super::*;
use crate::whisper::script::tests::units_of;

const HOLD: Hold = Hold(40);

/// A result of `(token's text, frame)`.
fn writing(result: &[(&str, usize)]) -> Writing {
    let piece = |&(text, frame): &(&str, usize)| Piece {
        token: text.bytes().map(Token::from).sum(),
        frame,
        log_probability: 0.0,
    };
    let language = if result.iter().all(|(text, _)| text.is_ascii()) { Language::EN } else { Language::ZH };
    let units = units_of(&result.iter().map(|(text, _)| text.as_bytes()).collect::<Vec<_>>(), language);
    Writing { pieces: result.iter().map(piece).collect(), units, ended: true }
}

/// Gives the lane a result over `frames` of audio.
fn advance(lane: &mut Lane, result: &[(&str, usize)], frames: usize, hold: Option<Hold>) -> (String, String) {
    let progress = lane
        .advance(&writing(result), hold.map_or(Until::End, |hold| Until::Settled { frames, hold, bar: usize::MAX }));
    (progress.committed, progress.unsettled)
}

#[test]
fn words_are_committed_whole_once_the_speaker_is_past_them() {
    let mut lane = Lane::default();
    let result = [(" The", 10), (" rail", 50), ("way", 70), (" is", 80), (" o", 99)];
    assert_eq!(advance(&mut lane, &result, 100, Some(HOLD)), (" The".into(), " railway is".into()));
    assert_eq!(advance(&mut lane, &result, 100, None).0, " railway is o");
}

#[test]
fn a_word_does_not_wait_for_its_mark_and_the_mark_comes_once() {
    let mut lane = Lane::default();
    assert_eq!(advance(&mut lane, &[(" on", 10), (" snow", 50), (".", 99)], 100, Some(HOLD)).0, " on snow");
    assert_eq!(advance(&mut lane, &[(" on", 10), (" snow", 50), (",", 60), (" and", 130)], 140, Some(HOLD)).0, ",");
    assert_eq!(
        advance(&mut lane, &[(" on", 10), (" snow", 50), (" and", 130), (" ice", 140), (".", 150)], 180, None).0,
        " and ice."
    );
}

#[test]
fn a_word_that_two_steps_agree_on_is_committed_sooner() {
    for (second, committed) in [(" red", " red"), (" read", "")] {
        let mut lane = Lane::default();
        advance(&mut lane, &[(" The", 10), (" red", 90), (" c", 99)], 100, Some(HOLD));
        assert_eq!(advance(&mut lane, &[(" The", 10), (second, 130), (" car", 135)], 140, Some(HOLD)).0, committed);
    }
}

#[test]
fn a_chinese_word_is_never_split() {
    let result = [("我们", 10), ("去", 30), ("学", 50), ("习", 70), ("了", 90)];
    assert_eq!(advance(&mut Lane::default(), &result, 100, Some(HOLD)).0, "我们去");
}

#[test]
fn after_a_bad_opening_the_rest_is_neither_lost_nor_doubled() {
    let mut lane = Lane::default();
    let opening = [(" Yama", 10), (" is", 20), (" the", 30), (" wide", 99)];
    assert_eq!(advance(&mut lane, &opening, 100, Some(HOLD)).0, " Yama is the");
    let better = [" The", " Amazon", " River", " is", " the", " widest", " river."].map(|word| (word, 0));
    assert_eq!(advance(&mut lane, &better, 200, None).0, " widest river.");
}

#[test]
fn a_result_that_stops_short_does_not_make_the_next_one_repeat() {
    let mut lane = Lane::default();
    let words = [" One", " two", " three", " four", " five"].map(|word| (word, 0));
    assert_eq!(advance(&mut lane, &words[..4], 100, Some(HOLD)).0, " One two three");
    assert_eq!(advance(&mut lane, &words[..1], 140, Some(HOLD)).0, "");
    assert!(lane.is_lost_in(&units_of(&[b" One", b" two"], Language::EN)));
    assert!(!lane.is_lost_in(&units_of(&[b" Won", b" two", b" three", b" four"], Language::EN)));
    assert_eq!(advance(&mut lane, &words, 180, None).0, " four five");
}

#[test]
fn a_word_heard_on_both_sides_of_a_cut_is_written_once() {
    let mut lane = Lane::default();
    advance(&mut lane, &[(" fields", 0), (" and.", 10)], 20, None);
    assert!(lane.ends_in_mid_word(14) && !lane.ends_in_mid_word(25));
    assert_eq!(advance(&mut lane.after_cut(), &[(" And", 0), (" villages", 10)], 20, None).0, " villages");
    assert_eq!(advance(&mut lane.after_cut(), &[(" small", 0), (" villages", 10)], 20, None).0, " small villages");
}

#[test]
fn the_last_result_says_where_committed_words_came_from_and_vouches_for_no_others() {
    let mut lane = Lane::default();
    advance(&mut lane, &[(" Visit", 3), (" the", 3), (" library", 3)], 200, None);
    let last = writing(&[(" Visit", 40), (" the", 60), (" museum", 80), (" and", 100), (" library", 120)]);
    assert_eq!(lane.attended_with(&last), [3, 3, 3, 40, 120]);
}
