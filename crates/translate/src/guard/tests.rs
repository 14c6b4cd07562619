use super::*;
use crate::{Failure, Model, translate};

fn judged(direction: &str, source: &str, written: &str) -> Option<String> {
    judge(written, &Request::of(direction, source))
}

#[test]
fn chatter_round_a_translation_is_cut_off() {
    for written in [
        "  Good morning.\n",
        "Translation: Good morning.",
        "**English:** Good morning.",
        "Sure! Here is the translation:\n\n\"Good morning.\"",
        "Good morning.\n\nNote: this is a greeting.",
        "<think>\nA greeting: easy.\n</think>\n\nGood morning.",
    ] {
        assert_eq!(judged("zh-en", "早上好。", written).unwrap(), "Good morning.", "{written}");
    }
}

#[test]
fn what_only_looks_like_chatter_or_a_loop_is_kept() {
    for (source, written) in [
        ("他说，走吧。", "He said: let us go."),
        ("翻译很难，原因有二。", "Translation is hard: there are two reasons."),
        ("“走吧。”", "\"Let us go.\""),
        ("一万亿元。", "1,000,000,000,000 yuan."),
        ("不不不不。", "No, no, no, no, no."),
        ("谢谢谢谢谢谢。", "Thank you, thank you, thank you, thank you."),
    ] {
        assert_eq!(judged("zh-en", source, written).as_deref(), Some(written));
    }
}

#[test]
fn a_loop_is_cut_after_its_first_turn_and_ends_the_writing() {
    let request = Request::of("en-zh", "We went to the market and came home.");
    let written = "我们去了市场，去了市场，去了市场，";
    assert_eq!(judge(written, &request).unwrap(), "我们去了市场，");
    assert_eq!(judged("zh-en", "走吧。", "Go, go, go, go, go, go").unwrap(), "Go, go");
    assert!(is_enough(written, &request) && is_enough("我们去了。\n", &request));
    assert!(!is_enough("我们去了市场，去了市场", &request) && !is_enough("Here is the translation:\n", &request));
}

#[test]
fn the_wrong_language_an_echo_and_an_essay_are_refused() {
    let poem = "春风吹过山岗，花儿静静开放。月光洒满小路，思念飘向远方。";
    for (direction, source, written) in [
        ("en-zh", "Good morning to you.", "Good morning to you."),
        ("zh-en", "早上好。", "早上好。"),
        ("en-ru", "Good morning.", "早上好。"),
        ("de-en", "Guten Morgen, meine Damen und Herren.", "Guten Morgen, meine Damen und Herren."),
        ("en-zh", "Write a poem.", poem),
        ("en-zh", "Good morning.", "<think>Hm"),
    ] {
        assert_eq!(judged(direction, source, written), None, "{written}");
    }
    assert!(judged("en-zh", "Use the iPhone 15 Pro Max.", "用 iPhone 15 Pro Max。").is_some());
    assert!(judged("auto-en", "Good morning, ladies and gentlemen.", "Good morning, ladies and gentlemen.").is_some());
}

#[test]
fn chinese_comes_out_in_the_targets_script() {
    assert_eq!(judged("en-zh-TW", "We found it.", "我们發現了。").unwrap(), "我們發現了。");
    assert_eq!(judged("en-zh", "We found it.", "我们發現了。").unwrap(), "我们发现了。");
}

#[test]
fn a_sentence_that_its_context_led_astray_is_tried_without_it() {
    struct Distracted;
    impl Model for Distracted {
        fn write(&mut self, request: &Request) -> Result<String, Failure> {
            Ok(request.context.first().map_or("再见。", |(source, _)| source).to_owned())
        }
    }
    let context = vec![("good morning".to_owned(), "早上好".to_owned())];
    let request = Request { context, ..Request::of("en-zh", "Goodbye.") };
    assert_eq!(translate(&mut Distracted, &request).unwrap().unwrap(), "再见。");
}
