//! Reads SRT and VTT files as people save them, and joins their cues into sentences again.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use booth_protocol::wire::{Segment, Word};
use booth_protocol::{is_aside, is_unspaced, sentence_end};
use regex_lite::Regex;

use crate::Error;
use crate::error::Cause;

const LARGEST_MB: u64 = 16;
/// As for a dubbed track.
const LATEST_MS: u64 = 24 * 3_600_000;
/// A sentence goes on in the next cue only across a pause this short, and only to this length.
const LONGEST_PAUSE_MS: u64 = 1_000;
const LONGEST_SENTENCE_MS: u64 = 20_000;

static TIMES: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(?:(\d{1,2}):)?(\d{1,2}):(\d{1,2})(?:[,.](\d{1,3}))?";
    pattern(&format!(r"^{time}\s*-+>\s*{time}(?:\s|$)"))
});
/// What is meant for times, rightly written or not.
static ARROW: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\S*\d[:：]\S*\s*-+>"));
/// HTML's tags, VTT's times, and the placing that ASS has lent to SRT.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the tests use every pattern")
}

/// The sentences of a file, in order of time. Each has its text in `src`, and its cues as its `words`.
pub struct Subtitles(pub Vec<Segment>);

impl Subtitles {
    /// Whether `path` is named as subtitles are.
    pub fn are_named(path: &Path) -> bool {
        path.extension().is_some_and(|ending| ["srt", "vtt"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
    }

    /// From UTF-8, or from UTF-16 with a byte-order mark.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let read = || {
            let mut bytes = Vec::new();
            if File::open(path)?.take(LARGEST_MB * 1_000_000 + 1).read_to_end(&mut bytes)? as u64
                > LARGEST_MB * 1_000_000
            {
                return Err(Cause::TooLarge(LARGEST_MB));
            }
            let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
            if is_malformed { Err(Cause::NotUnicode) } else { cues(&text) }
        };
        read().map(|cues| Self(sentences(cues))).map_err(|cause| cause.of(path.display()))
    }
}

fn cues(text: &str) -> Result<Vec<Word>, Cause> {
    let text = text.replace("\r\n", "\n");
    let lines = Vec::from_iter(text.split(['\n', '\r']).map(str::trim));
    let starts = Vec::from_iter((0..lines.len()).filter(|&line| ARROW.is_match(lines[line])));
    let is_vtt = text.trim_start().starts_with("WEBVTT");
    let mut cues = Vec::new();
    for (index, &line) in starts.iter().enumerate() {
        let (start_ms, end_ms) = times(lines[line]).ok_or(Cause::BadTimes(line + 1))?;
        let next = starts.get(index + 1).copied();
        let mut body = &lines[line + 1..next.unwrap_or(lines.len())];
        if is_vtt {
            // Notes and the next cue's name follow an empty line.
            body = body.split(|line| line.is_empty()).next().unwrap_or_default();
        } else if let [text @ .., number] = body
            && next.is_some()
            && number.trim_start_matches('\u{feff}').parse::<u32>().is_ok()
        {
            body = text;
        }
        let words = body.iter().map(|line| MARKUP.replace_all(line, ""));
        let text = words.fold(String::new(), |text, line| join(text, &html_escape::decode_html_entities(&line)));
        cues.extend((!text.is_empty()).then_some(Word { text, start_ms, end_ms }));
    }
    cues.sort_by_key(|cue| cue.start_ms);
    if cues.is_empty() { Err(Cause::NoCues) } else { Ok(cues) }
}

fn times(line: &str) -> Option<(u64, u64)> {
    let found = TIMES.captures(line)?;
    let [start, end] = [1, 5].map(|first| {
        let field = |index: usize| found.get(first + index).map_or("0", |field| field.as_str());
        let seconds = (0..3).fold(0, |sum, index| sum * 60 + field(index).parse().unwrap_or(0));
        seconds * 1_000 + format!("{:0<3}", field(3)).parse().unwrap_or(0)
    });
    (start <= end && end <= LATEST_MS).then_some((start, end))
}

fn join(text: String, more: &str) -> String {
    let more = more.trim().replace(char::is_control, " ");
    let is_close = |letter: char| is_unspaced(letter) || "，。、；：！？".contains(letter);
    let is_joined = text.is_empty() || more.is_empty() || text.ends_with(is_close) || more.starts_with(is_close);
    text + if is_joined { "" } else { " " } + &more
}

/// Half a sentence cannot be translated or spoken well. Subtitles with few full stops have a cue to each.
fn sentences(cues: Vec<Word>) -> Vec<Segment> {
    let ends =
        |text: &str| sentence_end(text, text.len().saturating_sub(1)).is_some() || text.ends_with([']', ')', '♪']);
    let is_punctuated = cues.iter().filter(|cue| ends(&cue.text)).count() * 5 >= cues.len();
    let mut sentences: Vec<Segment> = Vec::new();
    for cue in cues {
        let goes_on = |open: &&mut Segment| {
            let is_near =
                cue.start_ms <= open.end_ms + LONGEST_PAUSE_MS && cue.end_ms <= open.start_ms + LONGEST_SENTENCE_MS;
            (is_punctuated && is_near && !ends(&open.src) && !is_aside(&cue.text)) || cue.start_ms == open.start_ms
        };
        match sentences.last_mut().filter(goes_on) {
            Some(open) => {
                (open.src, open.end_ms) = (join(std::mem::take(&mut open.src), &cue.text), open.end_ms.max(cue.end_ms));
                open.words.push(cue);
            }
            None => {
                // A sign or a song may stay on screen under the speech, which must not wait for it.
                sentences.last_mut().into_iter().for_each(|last| last.end_ms = last.end_ms.min(cue.start_ms));
                let (src, start_ms, end_ms) = (cue.text.clone(), cue.start_ms, cue.end_ms);
                sentences.push(Segment { src, start_ms, end_ms, words: vec![cue], ..Segment::default() });
            }
        }
    }
    sentences
}
