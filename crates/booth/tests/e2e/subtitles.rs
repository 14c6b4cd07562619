//! Another program reads our subtitles as we meant them.

use std::fs;
use std::process::Command;

use booth_history::Recorder;
use booth_protocol::wire::Segment;
use booth_protocol::{Direction, Ledger, Record};

use crate::support::{Home, Ran};

const TALK: [(u64, u64, &str, &str); 7] = [
    (0, 1_600, "早上好。", " Good morning."),
    (
        1_600,
        9_600,
        "今天天气很好，我们一起去图书馆学习，然后坐火车回家吃晚饭。",
        " The weather is fine today, so we will all go to the library to study, and then take the train home for dinner.",
    ),
    (9_600, 9_600, "四十二", " 42"),
    (12_000, 14_000, "甲 --> 乙", "\n\n7\n00:00:01,000 --> 00:00:02,000"),
    (14_000, 16_000, "<i>斜体</i>", " <b>R&D</b> <c.red>"),
    (16_000, 17_000, "NOTE", " WEBVTT"),
    (36_000_040, 36_002_000, "十小时以后。", " Ten hours later."),
];

/// The start, end and text of each cue of an SRT or VTT file.
fn cues(file: &str) -> Vec<(u64, u64, String)> {
    let ms = |clock: &str| {
        let parts = clock.rsplit([':', ',', '.']).map(|part| part.parse::<u64>().unwrap());
        parts.zip([1, 1_000, 60_000, 3_600_000]).map(|(count, unit)| count * unit).sum()
    };
    let cue = |block: &str| {
        let mut lines = block.lines().skip(1);
        let (start, end) = lines.next()?.split_once(" --> ")?;
        Some((ms(start), ms(end), Vec::from_iter(lines).join("\n")))
    };
    file.replace('\r', "").split("\n\n").filter_map(cue).collect()
}

#[test]
fn ffmpeg_reads_back_our_srt_and_vtt_with_the_same_cues() {
    let home = Home::new();
    let recorder = Recorder::new(home.path("data/history.sqlite"), |_| {});
    for (id, (start_ms, end_ms, src, tgt)) in (0..).zip(TALK) {
        let segment = Segment { id, start_ms, end_ms, src: src.into(), tgt: tgt.into(), ..Segment::default() };
        let (session, direction, ledger) = ("talk".into(), Direction::ZH_EN, Ledger::default());
        recorder.record(Record::Sentence { session, direction, segment, dump_ms: None, ledger });
    }
    recorder.finish();

    for (name, text) in
        ["a.srt", "a.vtt"].into_iter().flat_map(|name| ["source", "translation", "both"].map(|text| (name, text)))
    {
        home.run(&["sessions", "export", "talk", "-o", name, "--text", text]).assert_ok();
        let file = fs::read_to_string(home.path(name)).unwrap();
        let ours = cues(&file.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"));
        assert!(ours.len() > TALK.len() && ours.last().unwrap().0 == 36_000_040, "{file}");

        // The encoder `text` drops whatever was understood as markup.
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-nostdin", "-v", "warning", "-i"]).arg(home.path(name)).args(["-c:s", "text", "-f", "srt", "-"]);
        assert_eq!(
            cues(&Ran::from(ffmpeg.output().expect(crate::support::PREPARE)).assert_ok()),
            ours,
            "{name}, {text}"
        );
    }
}
