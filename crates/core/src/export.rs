//! Finished sentences as subtitles or plain text.

use std::fmt::Write;

use unicode_linebreak::linebreaks;
use unicode_width::UnicodeWidthStr;

use crate::wire::Segment;

/// The usual limits of a subtitle: two lines of 42 columns, in which a Chinese character takes two.
const LINE_COLUMNS: usize = 42;
const CUE_LINES: usize = 2;
const SHORTEST_CUE_MS: u64 = 400;

/// A kind of text file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// SubRip.
    Srt,
    /// WebVTT.
    Vtt,
    /// A sentence a line.
    Text,
}

/// Writes the translation of each sentence, or its source where there is none.
#[derive(Debug)]
pub struct Exporter {
    format: Format,
    cues: u64,
    last_end_ms: u64,
}

impl Exporter {
    /// An exporter, and the text that its file begins with.
    pub fn new(format: Format) -> (Self, &'static str) {
        (Self { format, cues: 0, last_end_ms: 0 }, if format == Format::Vtt { "WEBVTT\n\n" } else { "" })
    }

    /// The text to append for `segment`. A long one becomes several cues, which share its time by their length.
    pub fn add(&mut self, segment: &Segment) -> String {
        let text = if segment.tgt.trim().is_empty() { &segment.src } else { &segment.tgt };
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if self.format == Format::Text {
            return if text.is_empty() { text } else { text + "\n" };
        }
        let lines = wrap(&text);
        let total: usize = lines.iter().map(|line| line.len()).sum();
        let (mut out, mut written) = (String::new(), 0);
        let time_at =
            |bytes: usize| segment.start_ms + (segment.end_ms - segment.start_ms) * bytes as u64 / total as u64;
        for cue in lines.chunks(CUE_LINES) {
            let start = time_at(written).max(self.last_end_ms);
            written += cue.iter().map(|line| line.len()).sum::<usize>();
            self.last_end_ms = time_at(written).max(start + SHORTEST_CUE_MS);
            self.cues += 1;
            let (start, end, text) = (self.clock(start), self.clock(self.last_end_ms), self.escape(&cue.join("\n")));
            let _ = write!(out, "{}\n{start} --> {end}\n{text}\n\n", self.cues);
        }
        out
    }

    fn clock(&self, ms: u64) -> String {
        let mark = if self.format == Format::Srt { ',' } else { '.' };
        format!("{:02}:{:02}:{:02}{mark}{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1_000 % 60, ms % 1_000)
    }

    fn escape(&self, text: &str) -> String {
        if self.format == Format::Vtt {
            text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        } else {
            // SubRip has no escapes, so what a player would take for a tag or a time gets its full-width twin.
            text.replace('<', "＜").replace('>', "＞").replace('{', "｛").replace('}', "｝")
        }
    }
}

/// Lines of about equal width, so that no cue is left with a single word.
fn wrap(text: &str) -> Vec<&str> {
    let fill = |columns: usize| {
        let (mut lines, mut start, mut last) = (Vec::new(), 0, 0);
        for (at, _) in linebreaks(text) {
            if last > start && text[start..at].trim_end().width() > columns {
                lines.push(text[start..last].trim_end());
                start = last;
            }
            last = at;
        }
        lines.extend(Some(&text[start..]).filter(|rest| !rest.is_empty()));
        lines
    };
    let fewest = fill(LINE_COLUMNS).len();
    let allowed = if fewest > 1 { fewest.next_multiple_of(CUE_LINES) } else { 1 };
    (LINE_COLUMNS / 2..=LINE_COLUMNS).map(fill).find(|lines| lines.len() <= allowed).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn export(format: Format, sentences: &[(u64, u64, &str, &str)]) -> String {
        let (mut exporter, header) = Exporter::new(format);
        sentences.iter().fold(header.to_owned(), |out, &(start_ms, end_ms, src, tgt)| {
            out + &exporter.add(&Segment { id: 0, start_ms, end_ms, src: src.into(), tgt: tgt.into() })
        })
    }

    #[test]
    fn markup_and_arrows_stay_text() {
        let sentence = [(3_600_500, 3_602_000, "源", " <b>a</b> -->\n\n{b} & c")];
        assert_eq!(export(Format::Srt, &sentence), "1\n01:00:00,500 --> 01:00:02,000\n＜b＞a＜/b＞ --＞ ｛b｝ & c\n\n");
        assert_eq!(
            export(Format::Vtt, &sentence),
            "WEBVTT\n\n1\n01:00:00.500 --> 01:00:02.000\n&lt;b&gt;a&lt;/b&gt; --&gt; {b} &amp; c\n\n"
        );
    }

    #[test]
    fn a_long_sentence_becomes_short_cues_that_share_its_time() {
        let srt = export(Format::Srt, &[(1_000, 9_000, &"今天天气很好，".repeat(8), ""), (9_000, 9_000, "", " ")]);
        let line = "今天天气很好，今天天气很好，";
        assert_eq!(
            srt,
            format!(
                "1\n00:00:01,000 --> 00:00:05,000\n{line}\n{line}\n\n2\n00:00:05,000 --> 00:00:09,000\n{line}\n{line}\n\n"
            )
        );
    }

    #[test]
    fn plain_text_is_a_sentence_a_line() {
        assert_eq!(export(Format::Text, &[(0, 1, "你好。", " Hello."), (1, 2, "再见。", "")]), "Hello.\n再见。\n");
    }
}
