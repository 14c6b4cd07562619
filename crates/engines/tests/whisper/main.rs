//! The `whisper` engine on real weights, against the faults that users of live interpreters meet.
#![cfg(test)]

mod child;
mod conversation;
mod sounds;

use booth_engines::{WhisperOptions, run_whisper_on};
use booth_protocol::Latency::{Balanced, Low, Sentence};
use booth_protocol::child::Complaint;
use booth_protocol::child::Line;

use self::child::{interpret, options, parse};
use self::sounds::{RATE, clip, music, silence, speak, trimmed, wind, with_peak};

const CHINESE: &str = "今天天气很好我们一起去图书馆学习然后坐火车回家";
const ENGLISH: &str = "good morning everyone today we will talk about the history of the railway";

/// Lower case, without punctuation.
fn bare(text: &str) -> String {
    text.trim().to_lowercase().replace(|letter: char| !letter.is_alphanumeric() && letter != ' ', "")
}

#[test]
fn chinese_at_minus_48_dbfs_is_understood_while_it_is_spoken() {
    let chinese = "因为天气很冷我们在图书馆学习然后坐火车回家";
    let said = interpret("zh-en", Balanced, &[silence(1), with_peak(&clip("zh-weather"), 0.004), silence(1)].concat());
    assert_eq!(bare(&said.src), chinese);
    let has_all = ["weather", "library", "train"].iter().all(|word| said.tgt.contains(word));
    assert!(said.tgt.is_ascii() && has_all, "{}", said.tgt);
    let [(src, start_ms, end_ms)] = &said.segments[..] else { panic!("not one sentence") };
    assert_eq!(bare(src), chinese);
    assert!((1_000..1_700).contains(start_ms) && (5_550..6_750).contains(end_ms), "{start_ms} to {end_ms}");
    assert!(said.text_at_ms[0] <= start_ms + 2_400 && said.partials > 0 && said.notices.is_empty());
}

#[test]
fn speech_after_long_silence_or_wind_is_as_prompt_and_as_right_as_before() {
    // Whole blocks, so that all three begin at the same point in a block.
    let mut speech = clip("en");
    speech.resize(8 * RATE, 0.0);
    let said = interpret("en-en", Balanced, &[&speech[..], &silence(300), &speech, &wind(40), &speech].concat());
    assert_eq!(bare(&said.src), [ENGLISH; 3].join(" "));
    let delay = |start: u64| said.text_at_ms.iter().find(|&&at| at > start).unwrap() - start;
    assert!(delay(308_000) <= delay(0) && delay(356_000) <= delay(0));
    assert!(said.speech_ms < 20_000 && said.tgt.is_empty());
}

#[test]
fn a_recording_that_ends_on_its_last_syllable_keeps_that_word() {
    assert_eq!(bare(&interpret("en-en", Low, trimmed(&clip("en"))).src), ENGLISH);
    assert_eq!(bare(&interpret("zh-zh", Sentence, trimmed(&clip("zh"))).src), CHINESE);
}

#[test]
fn two_voices_at_once_cause_no_loop_and_one_voice_is_understood_again() {
    let other = speak(
        "The train to the coast leaves at nine, and the ticket office is closed until the evening, so please pay on board.",
    );
    let voices = [clip("en"), clip("en")].concat().into_iter().zip(other).map(|(a, b)| (a + b) / 2.0).collect();
    let said = interpret("en-en", Balanced, &[voices, clip("en")].concat());
    let text = bare(&said.src);
    assert!(text.ends_with("talk about the history of the railway"));
    let words: Vec<&str> = text.split(' ').collect();
    assert!(words.len() < 55 && words.windows(3).all(|a| words.windows(3).filter(|&b| a == b).count() <= 3));
}

#[test]
fn two_minutes_without_a_pause_keep_coming_with_nothing_lost_or_doubled_at_the_cuts() {
    let story = bare(&include_str!("story.txt").replace('\n', " "));
    let audio: Vec<f32> = story.split("  ").flat_map(|part| trimmed(&speak(part)).to_vec()).collect();
    assert!(audio.len() >= 120 * RATE, "{} s", audio.len() / RATE);
    let said = interpret("en-en", Balanced, &audio);
    assert!(said.segments.len() >= 6 && said.text_at_ms.windows(2).all(|pair| pair[1] - pair[0] <= 4_000));

    let text = bare(&said.src);
    let [spoken, written] = [&story, &text].map(|text| text.split_whitespace().collect::<Vec<_>>());
    // A word that is lost or doubled changes the count. One that is misheard does not.
    assert!(spoken.len().abs_diff(written.len()) <= 4, "{} words for {}", written.len(), spoken.len());
    assert!(written.windows(2).all(|pair| pair[0] != pair[1]));
    let missing: Vec<_> = spoken.windows(2).filter(|pair| !written.windows(2).any(|other| other == *pair)).collect();
    assert!(missing.len() * 10 < spoken.len(), "{missing:?}");
}

#[test]
fn another_language_raises_a_notice_until_it_ends_and_foreign_terms_do_not() {
    let said = interpret("zh-en", Balanced, &[clip("en"), silence(1), clip("zh-terms")].concat());
    let [(raised, true), (_, false)] = &said.notices[..] else { panic!("not raised and cleared") };
    assert!(raised.starts_with("wrong_language") && raised.contains("English") && raised.contains("en-en"));
    assert!(bare(&said.tgt).starts_with(ENGLISH) && said.src.contains("我们公司"));

    let said = interpret("zh-en", Balanced, &clip("zh-terms"));
    assert!(said.src.contains("Google") && said.src.contains("我们公司") && said.notices.is_empty());
}

#[test]
fn auto_follows_the_language_from_sentence_to_sentence() {
    let said = interpret("auto-en", Sentence, &[clip("zh"), silence(1), clip("en")].concat());
    assert_eq!(bare(&said.src), format!("{CHINESE} {ENGLISH}"));
    assert!(said.tgt.contains("library") && bare(&said.tgt).ends_with(&format!(" {ENGLISH}")));
    assert!(said.notices.is_empty() && said.partials == 0);
}

#[test]
fn taiwan_gets_traditional_characters_and_a_target_other_than_english_gets_the_source_alone() {
    let said = interpret("zh-TW:de", Balanced, &clip("zh"));
    assert_eq!(bare(&said.src), "今天天氣很好我們一起去圖書館學習然後坐火車回家");
    assert_eq!(said.tgt, "");
}

#[test]
fn music_that_fools_the_speech_detector_gives_no_text() {
    // While it waits for the sentence, the engine has only the detector's word for it.
    assert!(interpret("zh-en", Sentence, &music(8)).speech_ms > 0, "the detector is not fooled");
    for direction in ["zh-en", "en-en", "auto-en"] {
        let said = interpret(direction, Balanced, &music(8));
        assert_eq!((said.src.as_str(), said.tgt.as_str()), ("", ""));
        assert!(said.speech_ms <= 1_600 && said.notices.is_empty() && said.gaps == 0);
    }
}

#[test]
fn a_damaged_model_is_named_with_the_fix() {
    let dir = tempfile::tempdir().unwrap();
    for name in ["config.json", "generation_config.json", "tokenizer.json"] {
        std::fs::copy(options().model_dir.join(name), dir.path().join(name)).unwrap();
    }
    std::fs::write(dir.path().join("model.safetensors"), "<html>Sign in to this network</html>").unwrap();
    let mut output = Vec::new();
    let result = run_whisper_on(WhisperOptions { model_dir: dir.path().into(), ..options() }, &[][..], &mut output);
    let [Line::Error(Complaint { message, .. })] = &parse(&output)[..] else { panic!("no error line") };
    assert!(
        result.is_err() && message.contains("model.safetensors") && message.contains("booth models fetch"),
        "{message}"
    );
}
