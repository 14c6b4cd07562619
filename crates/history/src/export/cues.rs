//! Cuts sentences into cues that can be read, and gives each its time.

use unicode_linebreak::linebreaks;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The usual limits of a subtitle: two lines of 42 columns, in which a Chinese character takes two, for 7 s at most.
pub const LINE_COLUMNS: usize = 42;
pub const CUE_LINES: usize = 2;
pub const LONGEST_CUE_MS: u64 = 7_000;
/// A sentence with no length of its own still has to be seen.
pub const SHORTEST_SENTENCE_MS: u64 = 400;

pub struct Cue {
    pub start_ms: u64,
    pub end_ms: u64,
    pub lines: Vec<String>,
}

/// Keeps cues from overlapping.
#[derive(Debug, Default)]
pub struct Timeline {
    free_from_ms: u64,
}

impl Timeline {
    /// Whether enough of this time is free for a cue to be seen.
    pub fn has_room(&self, start_ms: u64, end_ms: u64) -> bool {
        end_ms.saturating_sub(start_ms.max(self.free_from_ms)) >= SHORTEST_SENTENCE_MS
    }

    /// The cues of one sentence. They share its time by their length, so however much it says it delays no other.
    ///
    /// `sides` is one text, or two that get a line each. None is empty or has a line break.
    pub fn place(&mut self, start_ms: u64, end_ms: u64, sides: &[String]) -> Vec<Cue> {
        let start_ms = start_ms.max(self.free_from_ms);
        let span_ms = end_ms.saturating_sub(start_ms).max(SHORTEST_SENTENCE_MS);
        let screens = screens(sides, span_ms.div_ceil(LONGEST_CUE_MS) as usize);
        let length = |lines: &[String]| lines.iter().map(|line| line.len() as u64).sum::<u64>();
        let (total, mut shown) = (screens.iter().map(|lines| length(lines)).sum::<u64>(), 0);
        let time_at = |shown: u64| start_ms + span_ms * shown / total;
        let cues = screens.into_iter().map(|lines| {
            let start_ms = time_at(shown).max(self.free_from_ms);
            shown += length(&lines);
            self.free_from_ms = time_at(shown).clamp(start_ms + 1, start_ms + LONGEST_CUE_MS);
            Cue { start_ms, end_ms: self.free_from_ms, lines }
        });
        cues.collect()
    }
}

/// The lines of each cue: `wanted` cues if there is text enough, and more if there is too much.
fn screens(sides: &[String], wanted: usize) -> Vec<Vec<String>> {
    let lines_each = CUE_LINES / sides.len().max(1);
    let needed = sides.iter().map(|side| fill(side, LINE_COLUMNS).len().div_ceil(lines_each));
    let count = needed.fold(wanted, usize::max);
    let wrapped: Vec<_> = sides.iter().map(|side| wrap(side, count, lines_each)).collect();
    let count = count.min(wrapped.iter().map(Vec::len).max().unwrap_or(0));
    let mut screens = vec![Vec::new(); count];
    for lines in wrapped {
        for (at, line) in lines.iter().enumerate() {
            screens[at * count / lines.len()].push((*line).to_owned());
        }
    }
    screens
}

/// Lines of about equal width, so that no cue is left with a single word.
fn wrap(text: &str, cues: usize, lines_each: usize) -> Vec<&str> {
    let allowed = if cues == 1 && text.width() <= LINE_COLUMNS { 1 } else { cues * lines_each };
    let narrower =
        (LINE_COLUMNS / 2..LINE_COLUMNS).map(|columns| fill(text, columns)).find(|lines| lines.len() <= allowed);
    narrower.unwrap_or_else(|| fill(text, LINE_COLUMNS))
}

fn fill(text: &str, columns: usize) -> Vec<&str> {
    let (mut lines, mut start, mut last) = (Vec::new(), 0, 0);
    for at in breaks(text) {
        if last > start && text[start..at].trim().width() > columns {
            lines.push(text[start..last].trim());
            start = last;
        }
        last = at;
    }
    lines.push(text[start..].trim());
    lines.retain(|line| !line.is_empty());
    lines
}

/// Where a line may end: where Unicode allows it, and anywhere in a word that no line could hold.
fn breaks(text: &str) -> impl Iterator<Item = usize> {
    let mut last = 0;
    linebreaks(text).flat_map(move |(end, _)| {
        let start = std::mem::replace(&mut last, end);
        let word = text[start..end].trim_end();
        let letters = if word.width() > LINE_COLUMNS { word } else { "" }.char_indices().skip(1);
        letters.filter(|(_, letter)| letter.width() != Some(0)).map(move |(at, _)| start + at).chain([end])
    })
}
