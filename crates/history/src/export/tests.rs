mod reading;

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::cues::{CUE_LINES, LINE_COLUMNS, LONGEST_CUE_MS, LONGEST_PAIR_MS, SHORTEST_SENTENCE_MS};
use super::*;

fn export(format: Format, text: Text, sentences: &[(u64, u64, &str, &str)]) -> String {
    let (mut exporter, mut file) = Exporter::new(format, text);
    for (id, &(start_ms, end_ms, src, tgt)) in (0..).zip(sentences) {
        let segment = Segment { id, start_ms, end_ms, src: src.into(), tgt: tgt.into(), ..Segment::default() };
        file += &exporter.add(&segment);
    }
    file + &exporter.finish(&json!({"id": "s"}))
}

/// The start, end and lines of each cue of an SRT file.
fn read_back(srt: &str) -> Vec<(u64, u64, Vec<&str>)> {
    let ms = |clock: &str| {
        let parts = clock.split([':', ',']).map(|part| part.parse::<u64>().unwrap());
        parts.zip([3_600_000, 60_000, 1_000, 1]).map(|(count, unit)| count * unit).sum()
    };
    let cues = (1..).zip(srt.split_terminator("\n\n")).map(|(number, cue): (u64, _)| {
        let mut lines = cue.lines();
        assert_eq!(lines.next().unwrap(), number.to_string());
        let (start, end) = lines.next().unwrap().split_once(" --> ").unwrap();
        (ms(start), ms(end), lines.collect())
    });
    cues.collect()
}

#[test]
fn markup_and_arrows_stay_text() {
    let sentence = [(3_600_500, 3_603_000, "源", " <b>a</b> -->\n\n{b}\0& c\\N")];
    assert_eq!(
        export(Format::Srt, Text::Translation, &sentence),
        "1\n01:00:00,500 --> 01:00:03,000\n＜b＞a＜/b＞ --＞ ｛b｝ & c＼N\n\n"
    );
    assert_eq!(
        export(Format::Vtt, Text::Translation, &sentence),
        "WEBVTT\n\n1\n01:00:00.500 --> 01:00:03.000\n&lt;b&gt;a&lt;/b&gt; --&gt; {b} &amp; c\\N\n\n"
    );
}

#[test]
fn a_long_sentence_becomes_short_cues_that_share_its_time() {
    let sentences = [(1_000, 9_000, &*"今天天气很好，".repeat(8), ""), (9_000, 9_000, "", " ")];
    let lines = vec!["今天天气很好，今天天气很好，"; 2];
    let srt = export(Format::Srt, Text::Translation, &sentences);
    assert_eq!(read_back(&srt), [(1_000, 5_000, lines.clone()), (5_000, 9_000, lines)]);
}

#[test]
fn both_sides_get_a_line_each_and_advance_together() {
    let (src, tgt) = (
        "今天早上的天气非常好，所以我们一起去了公园。",
        "The weather was fine this morning, so we all went to the park.",
    );
    let srt = export(Format::Srt, Text::Both, &[(0, 6_000, src, tgt)]);
    let lines: Vec<_> = read_back(&srt).into_iter().map(|(_, _, lines)| lines).collect();
    assert_eq!(
        lines,
        [
            ["今天早上的天气非常好，", "The weather was fine this morning,"],
            ["所以我们一起去了公园。", "so we all went to the park."]
        ]
    );
}

#[test]
fn plain_text_is_a_sentence_a_line() {
    let sentences = [(0, 1, "你好。", " Hello."), (1, 2, "再见。", ""), (2, 3, "OK", " OK"), (3, 4, "", "")];
    assert_eq!(export(Format::Text, Text::Translation, &sentences), "Hello.\n再见。\nOK\n");
    assert_eq!(export(Format::Text, Text::Source, &sentences), "你好。\n再见。\nOK\n");
    assert_eq!(export(Format::Text, Text::Both, &sentences), "你好。\nHello.\n\n再见。\n\nOK\n\n");
}

#[test]
fn json_has_a_version_and_the_wanted_sides() {
    let read = |text, sentences| serde_json::from_str::<Value>(&export(Format::Json, text, sentences)).unwrap();
    assert_eq!(read(Text::Both, &[]), json!({"version": 1, "segments": [], "session": {"id": "s"}}));
    let sentences = [(0, 5, "一", " One"), (7, 9, "\"二\"", " <Two>")];
    let second = |text| read(text, &sentences)["segments"][1].take();
    assert_eq!(
        second(Text::Both),
        json!({"id": 1, "start_ms": 7, "end_ms": 9, "src": "\"二\"", "tgt": "<Two>", "direction": "zh-en"})
    );
    assert!(second(Text::Source).get("tgt").is_none() && second(Text::Translation).get("src").is_none());
}

#[test]
fn any_talk_gives_readable_cues_in_order_at_their_true_times_with_every_letter() {
    let long_word = "x".repeat(100);
    let pieces = [
        "the ",
        "interpreter ",
        "42",
        "。",
        "天气",
        "很好，",
        "-->",
        "<i>",
        "\n\n",
        "\r",
        " ",
        "e\u{301}",
        "👍",
        &long_word,
    ];
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let words = |random: &mut fastrand::Rng| -> String {
            let most = random.choice([1, 8, 40]).unwrap();
            (0..random.usize(..=most)).map(|_| random.choice(pieces).unwrap()).collect()
        };
        // One talk in three has times that overlap or have no length.
        let (orderly, mut now) = (seed % 3 != 0, 0_u64);
        let talk = Vec::from_iter((0..6).map(|_| {
            let start = now + random.choice([0, 0, 300, 7_200_000]).unwrap();
            let start = if orderly { start } else { start.saturating_sub(random.u64(..2_000)) };
            now = start + random.choice([if orderly { SHORTEST_SENTENCE_MS } else { 0 }, 3_000, 40_000]).unwrap();
            (start, now, words(&mut random), words(&mut random))
        }));
        let talk = Vec::from_iter(talk.iter().map(|(start, end, src, tgt)| (*start, *end, &**src, &**tgt)));
        let text = random.choice([Text::Source, Text::Translation, Text::Both]).unwrap();
        let srt = export(Format::Srt, text, &talk);
        let cues = read_back(&srt);

        assert!(cues.windows(2).all(|pair| pair[0].1 <= pair[1].0), "seed {seed}");
        for (start, end, lines) in &cues {
            let (longest_ms, texts) = if text == Text::Both { (LONGEST_PAIR_MS, 2) } else { (LONGEST_CUE_MS, 1) };
            assert!((1..=longest_ms).contains(&(end - start)), "seed {seed}");
            assert!((1..=CUE_LINES * texts).contains(&lines.len()), "seed {seed}");
            assert!(lines.iter().all(|line| line.width() <= LINE_COLUMNS && !line.contains(['<', '>'])), "seed {seed}");
        }
        let letters = |text: &str, in_order: bool| {
            let mut letters =
                Vec::from_iter(text.chars().filter(|letter| !letter.is_whitespace()).map(harmless_in_srt));
            if !in_order {
                letters.sort_unstable();
            }
            letters
        };
        let whole: String = cues.iter().flat_map(|(_, _, lines)| lines.clone()).collect();
        assert_eq!(
            letters(&whole, text != Text::Both),
            letters(&export(Format::Text, text, &talk), text != Text::Both),
            "seed {seed}"
        );
        for &sentence in talk.iter().filter(|_| orderly) {
            let own = Vec::from_iter(cues.iter().filter(|cue| (sentence.0..sentence.1).contains(&cue.0)));
            assert!(own.first().is_none_or(|first| first.0 == sentence.0), "seed {seed}");
            let shown: String = own.iter().flat_map(|(_, _, lines)| lines.clone()).collect();
            assert_eq!(letters(&shown, false), letters(&export(Format::Text, text, &[sentence]), false), "seed {seed}");
        }
    }
}

#[test]
fn a_gap_is_marked_in_the_readers_language_and_an_incomplete_translation_keeps_its_source() {
    let gap = Gap { id: 0, start_ms: 2_000, end_ms: 4_000, reason: GapReason::Unclear };
    let segment =
        Segment {
            end_ms: 2_000, src: "Hi all.".into(), tgt: "你好".into(), untranslated: true, ..Segment::default()
        };
    let file = |format, text| {
        let (mut exporter, mut file) = Exporter::new(format, text);
        file += &exporter.add(&Segment { direction: "en-zh".parse().unwrap(), ..segment.clone() });
        file += &exporter.add_gap(gap, "en-zh".parse().unwrap());
        file + &exporter.finish(&json!({}))
    };
    assert_eq!(file(Format::Text, Text::Translation), "Hi all.\n你好\n[听不清]\n");
    assert_eq!(read_back(&file(Format::Srt, Text::Source))[1], (2_000, 4_000, vec!["[unclear speech]"]));
    let object: Value = serde_json::from_str(&file(Format::Json, Text::Both)).unwrap();
    assert_eq!((&object["gaps"], &object["segments"][0]["untranslated"]), (&json!([gap]), &json!(true)));
}

#[test]
fn a_conversation_reads_in_one_language_with_its_sides_marked() {
    let said = [("zh-en", Side::You, "你好。", "Hello."), ("en-zh", Side::Them, "Thanks.", "谢谢。")];
    for (text, minutes) in [("en", "you: Hello.\nthem: Thanks.\n"), ("ZH", "我：你好。\n对方：谢谢。\n")] {
        let (mut exporter, _) = Exporter::new(Format::Text, text.parse().unwrap());
        let lines = said.map(|(direction, side, src, tgt)| {
            let (direction, side) = (direction.parse().unwrap(), Some(side));
            exporter.add(&Segment { direction, side, src: src.into(), tgt: tgt.into(), ..Segment::default() })
        });
        assert_eq!(lines.concat(), minutes);
    }
}
