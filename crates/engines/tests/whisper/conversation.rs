//! Speakers who follow each other closely, hesitate, answer in a word, and use their own terms.

use booth_protocol::Latency::{Balanced, Sentence};
use booth_protocol::child::Control;

use crate::child::{interpret, interpret_with};
use crate::sounds::{RATE, clip, silence, speak, trimmed, wind, with_peak};
use crate::{CHINESE, ENGLISH, bare};

fn pause(ms: usize) -> Vec<f32> {
    vec![0.0; ms * RATE / 1_000]
}

#[test]
fn languages_that_follow_without_a_pause_are_a_sentence_each_in_both_texts() {
    let [chinese, english] = ["zh", "en"].map(|name| trimmed(&clip(name)).to_vec());
    let audio = [&chinese[..], &pause(100), &with_peak(&english, 0.15), &pause(50), &chinese].concat();
    for latency in [Balanced, Sentence] {
        let said = interpret("zh-en", latency, &audio);
        // The English is one sentence or two.
        let sources: Vec<_> = said.segments.iter().map(|(src, ..)| bare(src)).collect();
        let [first, english @ .., last] = &sources[..] else { panic!("too few sentences") };
        assert_eq!([first, &english.join(" "), last], [CHINESE, ENGLISH, CHINESE]);
        let [first, english @ .., last] = &said.translations[..] else { panic!("too few translations") };
        assert!(first.contains("library") && bare(&english.concat()) == ENGLISH && last.contains("library"));
        assert_eq!(said.gaps, 0);
    }
}

#[test]
fn each_word_has_the_time_at_which_it_was_said() {
    let [first, second] = ["Good morning.", "The shop opens today."].map(|text| trimmed(&speak(text)).to_vec());
    let said = interpret("en-en", Balanced, &[&silence(1)[..], &first, &pause(300), &second].concat());
    let second_ms = (1_300 + first.len() * 1_000 / RATE) as u64;
    let start_of = |text: &str| said.words.iter().find(|word| bare(&word.text) == text).unwrap().start_ms;
    assert!(start_of("good").abs_diff(1_000) <= 200 && (second_ms..second_ms + 400).contains(&start_of("shop")));
    assert!(said.words.windows(2).all(|pair| pair[0].start_ms <= pair[0].end_ms && pair[0].end_ms <= pair[1].start_ms));
    assert_eq!(said.segments.len(), 2);
}

#[test]
fn a_pause_for_thought_ends_no_sentence() {
    let speech = clip("en");
    let fluent = interpret("en-en", Balanced, &speech);
    let history = fluent.words.iter().find(|word| word.text == " history").unwrap();
    let (before, after) = speech.split_at(RATE * history.start_ms as usize / 1_000);
    let hesitant = interpret("en-en", Balanced, &[before, &pause(1_500), after].concat());
    assert_eq!((bare(&hesitant.src), hesitant.segments.len()), (ENGLISH.to_owned(), fluent.segments.len()));
}

#[test]
fn a_one_word_reply_after_noise_is_written() {
    let said = interpret(
        "en-en",
        Balanced,
        &[with_peak(&wind(4), 0.01), with_peak(trimmed(&speak("Hello?")), 0.05), silence(2)].concat(),
    );
    assert_eq!(bare(&said.src), "hello");
}

#[test]
fn a_new_latency_waits_for_the_sentence_to_end() {
    let audio = [clip("zh"), silence(2), clip("zh")].concat();
    let said = interpret_with("zh-zh", Balanced, &audio, Some((3, Control::Latency { latency: Sentence })));
    assert_eq!(bare(&said.src), CHINESE.repeat(2));
    let steps_with_text = |from, to| said.text_at_ms.iter().filter(|&&at| (from..to).contains(&at)).count();
    assert!(steps_with_text(3_000, 8_000) > 2 && steps_with_text(8_000, u64::MAX) == 1);
}

#[test]
fn a_term_that_was_said_is_mended_and_translated_as_the_glossary_says_and_no_other_appears() {
    // The second sounds like 一起.
    let terms = r#"[["火车", "railcar"], ["仪器", "instrument"], ["区块链", "blockchain"]]"#;
    let glossary = Control::Glossary { terms: serde_json::from_str(terms).unwrap() };
    let said = interpret_with("zh-en", Sentence, &clip("zh"), Some((0, glossary)));
    assert!(said.tgt.contains("railcar") && !said.tgt.contains("instrument") && !said.tgt.contains("blockchain"));
    assert!(!said.src.contains("仪器") && !said.src.contains("区块链"));

    let speech = speak("Our team likes Kubeflow, and uses it at work.");
    let glossary = Control::Glossary { terms: serde_json::from_str(r#"["Kubeflow", "Terraform", "Werk"]"#).unwrap() };
    assert!(!interpret("en-en", Sentence, &speech).src.contains("Kubeflow"), "it needs no glossary");
    let said = interpret_with("en-en", Sentence, &speech, Some((0, glossary)));
    assert!(said.src.contains("Kubeflow") && !said.src.contains("Terraform") && !said.src.contains("Werk"));
}
