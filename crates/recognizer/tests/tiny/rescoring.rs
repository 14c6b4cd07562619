//! The tiny SenseVoice hears 真 where the streaming model hears 很, and knows no hotwords.

use std::fs;

use booth_recognizer::Options;

use crate::talk::{SENTENCE, Talk, both, copy_of, model, refusal, speech};

#[test]
fn a_second_pass_is_taken_if_it_is_close_and_refused_if_not() {
    let mut talk = Talk::new(&both(), "zh-en");
    talk.pause(3_000).say(SENTENCE).pause(1_000).say("很好").flush();
    assert_eq!(talk.commits.concat(), "我们的公式很好。很好。");
    assert_eq!(talk.segments, ["我们的公式真好。", "很好。"]);
    assert!(talk.notices.is_empty());
}

#[test]
fn english_gets_no_second_pass() {
    let mut talk = Talk::new(&both(), "auto-en");
    talk.say("hwdhwd很").flush().say("我们很好h").flush();
    assert_eq!(talk.segments, ["Hello world Hello world很。", "我们真好Hello。"]);
}

#[test]
fn a_second_pass_never_undoes_a_term() {
    let mut talk = Talk::new(&both(), "zh-en");
    talk.terms(&[("公事", "business")]).say(SENTENCE).flush().say("我们很好").flush();
    assert_eq!(talk.segments, ["我们的公事很好。", "我们真好。"]);
}

#[test]
fn a_damaged_rescorer_is_not_opened_until_needed_and_costs_only_the_rescoring() {
    let whole = fs::read(model("sensevoice").join("model.onnx")).unwrap();
    let without = |name: &str| {
        let mut bytes = whole.clone();
        bytes[whole.windows(name.len()).position(|part| part == name.as_bytes()).unwrap()] = b'x';
        bytes
    };
    for damaged in [whole[..2_000].to_vec(), without("lang_ko"), without("Softmax")] {
        let copy = copy_of("sensevoice");
        let mut talk = Talk::new(&Options { rescorer: Some(copy.path().into()), ..both() }, "zh-en");
        fs::write(copy.path().join("model.onnx"), damaged).unwrap();
        talk.say(SENTENCE).flush().say(SENTENCE).flush();
        assert_eq!(talk.segments, ["我们的公式很好。"; 2]);
        assert_eq!(talk.notices, ["no_rescoring"]);
    }
}

#[test]
fn sense_voice_alone_writes_at_each_pause_and_says_so_after_each_reset() {
    let mut talk = Talk::new(&Options { stream: None, ..both() }, "zh-TW-en");
    talk.pause(30_000).say(SENTENCE);
    assert!(talk.shown.is_empty());
    talk.pause(1_250).say("hwd").flush();
    assert_eq!(talk.commits, ["我們的公式真好。", " Hello world."]);
    assert_eq!(talk.segments, ["我們的公式真好。", "Hello world."]);
    talk.assert_times(&[[30_000, 31_750, 32_550], [33_000, 33_750, 33_750]]);
    talk.recognizer.reset("ja-en".parse().ok()).unwrap();
    assert_eq!(talk.flush().notices, ["no_partials"; 2]);
}

#[test]
fn a_scrap_of_sound_gives_nothing() {
    for options in [both(), Options { stream: None, ..both() }] {
        let mut talk = Talk::new(&options, "zh-en");
        for length in [1, 400, 700, 1_000, 2_400] {
            talk.play(&speech("好")[..length]).flush();
        }
        assert!(talk.segments.iter().all(|text| text == "好。"), "{:?}", talk.segments);
    }
}

#[test]
fn sense_voice_alone_refuses_a_language_that_it_lacks() {
    assert!(refusal(&Options { stream: None, ..both() }, "de-en").contains("cannot recognise German"));
}
