//! Cues as a viewer meets them.

use super::*;

fn lines_of(text: Text, ms: u64, src: &str, tgt: &str) -> Vec<String> {
    let srt = export(Format::Srt, text, &[(0, ms, src, tgt)]);
    read_back(&srt).into_iter().map(|(_, _, lines)| lines.join(" / ")).collect()
}

fn times_of(text: Text, words: &[(&str, u64, u64)], tgt: &str) -> Vec<(u64, u64)> {
    let words =
        Vec::from_iter(words.iter().map(|&(text, start_ms, end_ms)| Word { text: text.into(), start_ms, end_ms }));
    let (src, end_ms) = (words.iter().map(|word| &*word.text).collect(), words.last().unwrap().end_ms);
    let (mut exporter, mut srt) = Exporter::new(Format::Srt, text);
    srt += &exporter.add(&Segment { src, tgt: tgt.into(), end_ms, words, ..Segment::default() });
    read_back(&(srt + &exporter.finish(&()))).into_iter().map(|(start, end, _)| (start, end)).collect()
}

#[test]
fn a_break_goes_to_a_sentence_or_else_to_a_clause() {
    let text = "The Amazon is by far the longest and widest river in the world. Some of its branches are rivers too.";
    let cues = lines_of(Text::Source, 6_000, text, "");
    assert_eq!(
        cues,
        ["The Amazon is by far the longest / and widest river in the world.", "Some of its branches are rivers too."]
    );
    let cues = lines_of(Text::Source, 6_000, "会议开始以前，大家都没有意识到问题已经非常严重。", "");
    assert_eq!(cues, ["会议开始以前， / 大家都没有意识到问题已经非常严重。"]);
}

#[test]
fn no_cue_or_line_splits_a_word_or_is_an_orphan() {
    let chinese =
        ["关税", "意识到", "政府", "经济", "我们", "已经", "图书馆", "联合国", "问题", "科学家", "3.5%", "Chrome"];
    let english = ["tariff ", "realised ", "Dr. Smith ", "economy ", "1,500 ", "isn't ", "library ", "U.S. law "];
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (words, marks) = if seed % 2 == 0 { (&chinese[..], ["，", "。"]) } else { (&english[..], [", ", "? "]) };
        let mut pieces: Vec<String> = Vec::new();
        for _ in 0..random.usize(1..5) {
            pieces.extend((0..random.usize(3..20)).map(|_| random.choice(words).unwrap().to_string()));
            let last = pieces.pop().unwrap();
            pieces.push(last.trim_end().to_owned() + random.choice(marks).unwrap());
        }
        let (text, mut length) = (pieces.concat(), 0);
        let count = |text: &str| text.chars().filter(|letter| *letter != ' ').count();
        let ends = Vec::from_iter(pieces.iter().map(|piece| (length += count(piece), length).1));
        let srt = export(Format::Srt, Text::Source, &[(0, 100 * text.width() as u64, &text, "")]);
        let (cues, mut shown) = (read_back(&srt), 0);
        for line in cues.iter().flat_map(|cue| &cue.2) {
            shown += count(line);
            assert!((ends.contains(&shown) || line.ends_with("U.S.")) && line.width() >= 10, "seed {seed}:\n{srt}");
        }
        assert!(shown == length && cues.windows(2).all(|pair| pair[0].1 <= pair[1].0), "seed {seed}");
    }
}

#[test]
fn thai_is_broken_between_its_words() {
    let cues = lines_of(Text::Source, 6_000, &"มหาวิทยาลัย".repeat(5), "");
    assert!(cues[0].contains(" / ") && cues[0].replace("มหาวิทยาลัย", "") == " / ", "{cues:?}");
}

#[test]
fn times_come_from_the_words_for_the_source_and_for_its_translation() {
    let words = [
        ("我们今天早上一起去了图书馆看书，", 0, 2_000),
        ("然后", 5_000, 6_000),
        ("坐火车", 6_000, 8_000),
        ("回家。", 8_000, 11_000),
    ];
    for text in [Text::Source, Text::Translation, Text::Both] {
        let times = times_of(text, &words, "This morning we all read in the library, and then took the train home.");
        assert!(matches!(times[..], [(0, 2_250..=2_500), (5_000, 11_000)]), "{text:?}: {times:?}");
    }
    assert_eq!(times_of(Text::Source, &[("Thank you.", 9_000, 10_000)], ""), [(8_750, 10_000)]);
}

#[test]
fn two_texts_stay_whole_rather_than_be_cut_where_they_do_not_match() {
    let (src, tgt) = (
        "因为昨天下了一整天的大雨所以比赛被推迟了。",
        "The match was put off because it rained hard all day yesterday.",
    );
    let cues = lines_of(Text::Both, 8_000, src, tgt);
    assert_eq!(cues, [format!("{src} / The match was put off / because it rained hard all day yesterday.")]);
    let (src, tgt) = (
        "如果明天的销量超过500台，我们就马上再开一条生产线。",
        "We will open another production line, if sales pass 500 tomorrow.",
    );
    assert_eq!(lines_of(Text::Both, 6_000, src, tgt).len(), 1);
}

#[test]
fn a_short_sentence_stays_long_enough_to_read_where_the_next_leaves_room() {
    let long = "That is more than anybody could read in one second.";
    let talk = [(0, 300, "Yes.", ""), (700, 1_000, "No.", ""), (5_000, 6_000, long, "")];
    let srt = export(Format::Srt, Text::Source, &talk);
    let times = Vec::from_iter(read_back(&srt).into_iter().map(|(start, end, _)| (start, end)));
    assert_eq!(times, [(0, 700), (700, 1_700), (5_000, 8_000)]);
}
