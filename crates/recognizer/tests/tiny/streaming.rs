use booth_recognizer::Options;

use crate::talk::{DELAY_MS, SENTENCE, Talk, speech, stream, tone};

#[test]
fn text_grows_as_the_audio_arrives_and_is_committed_before_the_end() {
    let mut talk = Talk::new(&stream(""), "zh-en");
    talk.piece = 320;
    talk.say(SENTENCE).pause(380);
    assert!(talk.speech && talk.shown[0].0 < DELAY_MS + 600 && talk.shown.len() >= 4, "{:?}", talk.shown);
    assert!(talk.shown.is_sorted_by(|a, b| a.0 + 150 <= b.0 && b.1.starts_with(&a.1)), "{:?}", talk.shown);
    assert_eq!(talk.commits[0], "我们");
    talk.pause(1_000);
    assert_eq!(talk.segments, ["我们的公式很好。"]);
    assert_eq!(talk.commits.concat(), "我们的公式很好。");
    assert!(!talk.speech);
}

#[test]
fn endpoints_are_on_time_and_times_true_whether_or_not_silence_is_skipped() {
    for (live, variant) in [(true, ""), (false, ""), (true, "upper-case")] {
        let mut talk = Talk::new(&Options { live, ..stream(variant) }, "zh-en");
        talk.pause(9_000).say("我们").pause(600).say("很好").pause(50_400).say("公式").pause(2_000);
        assert_eq!(talk.segments, ["我们很好。", "公式。"]);
        talk.assert_times(&[[9_000, 10_600, 11_400], [61_000, 61_500, 62_300]]);
    }
}

#[test]
fn a_word_at_any_moment_of_a_long_silence_is_heard_once() {
    let mut talk = Talk::new(&stream(""), "zh-en");
    for ms in (19_300..20_200).step_by(150) {
        talk.pause(ms).say("我们").flush();
    }
    assert_eq!(talk.segments, ["我们。"; 6]);
}

#[test]
fn noise_that_hides_the_pause_does_not_hold_a_sentence_open_or_cost_the_next_its_start() {
    for ms in [1_400, 1_500, 1_600, 1_700, 2_400] {
        let mut talk = Talk::new(&stream(""), "zh-en");
        talk.say("我们").play(&tone(6_000.0, ms).collect::<Vec<_>>()).say("很好").flush();
        assert_eq!(talk.segments, ["我们。", "很好。"], "{ms}");
    }
}

#[test]
fn a_voice_that_fades_below_the_detector_is_heard_to_its_end() {
    let mut talk = Talk::new(&stream(""), "zh-en");
    let faint: Vec<i16> = speech(&SENTENCE.repeat(7)).iter().map(|sample| sample / 100).collect();
    assert!(!talk.say("很好").play(&faint).speech);
    talk.play(&[0; 48_000]);
    assert_eq!(talk.segments, [format!("很好{}。", SENTENCE.repeat(7))]);
}

#[test]
fn the_size_of_the_pieces_changes_nothing() {
    let [small, large] = [77, 51_200].map(|piece| {
        let mut talk = Talk::new(&stream(""), "zh-en");
        talk.piece = piece;
        talk.say(SENTENCE).pause(1_500).say("hwd").flush();
        (talk.commits, talk.segments, talk.times.iter().map(|times| times[..2].to_vec()).collect::<Vec<_>>())
    });
    assert_eq!(small, large);
}

#[test]
fn a_flush_gives_the_last_character_and_never_repeats() {
    let mut talk = Talk::new(&stream(""), "zh-en");
    talk.flush().say("我们的").pause(DELAY_MS);
    assert_eq!(talk.shown.last().unwrap().1, "我们");
    talk.flush().flush().pause(500).flush().say("好").pause(1_000).flush();
    assert_eq!(talk.segments, ["我们的。", "好。"]);
    assert_eq!(talk.shown.last().unwrap().1, "我们的。好。");
}

#[test]
fn speech_with_no_pause_is_cut_and_none_is_lost() {
    let mut talk = Talk::new(&stream(""), "zh-en");
    for _ in 0..16 {
        talk.say(SENTENCE).pause(100);
    }
    talk.flush();
    assert_eq!(talk.segments.len(), 2);
    assert_eq!(talk.commits.concat().replace('。', ""), SENTENCE.repeat(16));
}

#[test]
fn english_is_readable_and_spaced_between_sentences_too() {
    for variant in ["", "upper-case"] {
        let mut talk = Talk::new(&stream(variant), "en-zh");
        talk.say("hwdhwd").pause(1_000).say("h").flush();
        assert_eq!(talk.commits.concat().to_lowercase(), " hello world hello world. hello.");
        assert!(talk.segments[0].starts_with("Hello world "), "{:?}", talk.segments);
        assert!(talk.commits.iter().all(|commit| commit.starts_with(' ')), "{:?}", talk.commits);
    }
}

#[test]
fn a_new_direction_changes_the_script_and_keeps_the_clock_and_the_terms() {
    let mut talk = Talk::new(&stream(""), "zh-TW-en");
    talk.terms(&[("公事", "")]).say("我们").flush();
    for direction in ["zh-zh", "zh-zh-TW"] {
        talk.recognizer.reset(direction.parse().ok()).unwrap();
        talk.say("我们公式").flush();
    }
    assert_eq!(talk.segments, ["我們。", "我们公事。", "我們公事。"]);
    talk.assert_times(&[[0, 500, 500], [500, 1_500, 1_500], [1_500, 2_500, 2_500]]);
}

#[test]
fn hotwords_change_the_result_in_every_kind_of_model_and_every_sentence() {
    for variant in ["", "four-files", "upper-case", "chinese-only"] {
        let mut talk = Talk::new(&stream(variant), "zh-en");
        talk.say("公式").pause(1_000).terms(&[("business", "公事"), ("Halo", "")]);
        talk.say("公式").pause(1_000).say("公式h").pause(1_000).terms(&[]).say("公式").flush();
        let mixed = if variant == "chinese-only" { "公事。" } else { "公事Halo。" };
        assert_eq!(talk.segments, ["公式。", "公事。", mixed, "公式。"], "{variant}");
    }
}

#[test]
fn a_glossary_in_mid_sentence_loses_nothing() {
    let mut talk = Talk::new(&stream(""), "zh-en");
    talk.say("我").terms(&[("公事", "")]).say("们的").pause(DELAY_MS).terms(&[("很好", "")]).say("公式很好").flush();
    assert_eq!(talk.segments, ["我们的公事很好。"]);
}

#[test]
fn odd_terms_and_thousands_of_them_do_no_harm() {
    let letters = |n: u32| n.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect::<String>();
    let many: Vec<String> = (0..4_990).map(letters).collect();
    let mut terms = vec![("C#", ":)"), ("a/b", "#"), ("a\0b", "x :y"), ("'", "it's"), ("▁", "<blk>"), ("公事", "é😀")];
    terms.extend(many.iter().map(|term| (term.as_str(), "旗")));
    for variant in ["", "four-files", "upper-case", "chinese-only"] {
        let mut talk = Talk::new(&stream(variant), "zh-en");
        talk.terms(&terms).say(SENTENCE).flush();
        assert_eq!(talk.segments, ["我们的公事很好。"], "{variant}");
    }
}
