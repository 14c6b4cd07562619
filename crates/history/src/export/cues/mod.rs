//! Cuts sentences into cues that can be read, and gives each its time.

mod clock;
mod layout;
mod pairing;
mod passage;

use std::ops::Range;

use booth_protocol::wire::Word;
use unicode_width::UnicodeWidthStr;

use self::clock::Clock;
use self::pairing::Pair;
use self::passage::Passage;

/// The usual limits of a subtitle: two lines of 42 columns, in which a Chinese character takes two, for 7 s at most.
pub const LINE_COLUMNS: usize = 42;
pub const CUE_LINES: usize = 2;
pub const LONGEST_CUE_MS: u64 = 7_000;
/// A sentence and its translation stay together for this long, if they have no common place to be cut.
pub const LONGEST_PAIR_MS: u64 = 12_000;
/// A sentence with no length of its own still has to be seen.
pub const SHORTEST_SENTENCE_MS: u64 = 400;
/// Where the next cue leaves room, one stays at least this long, and this long for each column.
pub const READING_MS: u64 = 1_000;
const READING_MS_PER_COLUMN: u64 = 60;
/// A cue stays through a shorter pause in its sentence, as the screen would only flicker.
const LONGEST_BRIDGED_MS: u64 = 1_000;
/// A cue comes no earlier than this before its first word, whose time is less sure than the sentence's own.
const LEAD_MS: u64 = 250;

#[derive(Debug)]
pub struct Cue {
    pub start_ms: u64,
    pub end_ms: u64,
    pub lines: Vec<String>,
}

/// What is shown of a sentence. No text is empty or has a line break, though the source of a translation may be empty.
pub enum Shown {
    Alone(String),
    Translation { source: String, translation: String },
    Both { source: String, translation: String },
}

/// A cue's lines, and the shares of its sentence's speech that they stand for.
struct Screen {
    lines: Vec<String>,
    shares: Range<f64>,
    /// Of the wider language, as a viewer reads one.
    columns: usize,
}

/// Keeps cues from overlapping. It holds the last one back, since the next decides how long it may stay.
#[derive(Debug, Default)]
pub struct Timeline {
    /// With the time until which it would like to stay.
    last: Option<(Cue, u64)>,
}

impl Timeline {
    /// Whether enough of this time is free for a cue to be seen.
    pub fn has_room(&self, span: Range<u64>) -> bool {
        span.end.saturating_sub(span.start.max(self.free_from_ms())) >= SHORTEST_SENTENCE_MS
    }

    /// Takes a sentence, and gives the cues that are now final. However much it says, it delays no other.
    pub fn place(&mut self, span: Range<u64>, words: &[Word], shown: &Shown) -> Vec<Cue> {
        let start_ms = span.start.max(self.free_from_ms());
        let end_ms = span.end.max(start_ms + SHORTEST_SENTENCE_MS);
        let clock = Clock::new(start_ms..end_ms, words);
        let longest_ms = if matches!(shown, Shown::Both { .. }) { LONGEST_PAIR_MS } else { LONGEST_CUE_MS };
        let screens = screens(shown, &clock);
        let spans = spans(&screens, &clock, start_ms..end_ms);
        let cues = screens.into_iter().zip(spans).filter_map(|(Screen { lines, columns, .. }, span)| {
            let start_ms = span.start.max(self.free_from_ms());
            let end_ms = span.end.clamp(start_ms + 1, start_ms + longest_ms);
            let reading_ms = (columns as u64 * READING_MS_PER_COLUMN).max(READING_MS);
            let last = self.end_before(start_ms);
            self.last = Some((Cue { start_ms, end_ms, lines }, start_ms + reading_ms));
            last
        });
        cues.collect()
    }

    /// The cue that is held back.
    pub fn finish(&mut self) -> Option<Cue> {
        self.end_before(u64::MAX)
    }

    fn end_before(&mut self, next_ms: u64) -> Option<Cue> {
        self.last.take().map(|(cue, wanted_ms)| Cue { end_ms: cue.end_ms.max(wanted_ms.min(next_ms)), ..cue })
    }

    fn free_from_ms(&self) -> u64 {
        self.last.as_ref().map_or(0, |(cue, _)| cue.end_ms)
    }
}

fn screens(shown: &Shown, clock: &Clock) -> Vec<Screen> {
    let width = |lines: &Vec<String>| lines.iter().map(|line| line.width()).sum();
    let alone = |passage: &Passage| {
        Vec::from_iter(layout::cut(passage, clock).iter().map(|part| {
            let lines = layout::lines(passage, part);
            Screen { columns: width(&lines), lines, shares: passage.shares(part) }
        }))
    };
    match shown {
        Shown::Alone(text) => alone(&Passage::new(text)),
        Shown::Translation { source, translation } => alone(&Pair::new(source, translation).translation),
        Shown::Both { source, translation } => {
            let pair = Pair::new(source, translation);
            Vec::from_iter(pair.cut(clock).iter().map(|parts| {
                let lines = [0, 1].map(|side| layout::lines(pair.sides()[side], &parts[side]));
                let timed_by = usize::from(parts[0].is_empty());
                let (columns, shares) =
                    (width(&lines[0]).max(width(&lines[1])), pair.sides()[timed_by].shares(&parts[timed_by]));
                Screen { lines: lines.concat(), shares, columns }
            }))
        }
    }
}

/// When each screen is said. Whatever the words' times are, each gets a moment of its own within the `sentence`.
fn spans(screens: &[Screen], clock: &Clock, sentence: Range<u64>) -> Vec<Range<u64>> {
    let count = screens.len() as u64;
    let least_ms = ((sentence.end - sentence.start) / count.max(1)).min(SHORTEST_SENTENCE_MS);
    let mut spans: Vec<Range<u64>> = Vec::new();
    for (screen, left) in screens.iter().zip((1..=count).rev()) {
        let said = clock.span(screen.shares.clone());
        let latest = sentence.end - left * least_ms;
        let start = match spans.last_mut() {
            None => said.start.saturating_sub(LEAD_MS).clamp(sentence.start, latest),
            Some(last) => {
                let start = said.start.clamp(last.start + least_ms, latest);
                last.end = if start <= last.end + LONGEST_BRIDGED_MS { start } else { last.end + LEAD_MS };
                start
            }
        };
        spans.push(start..if left == 1 { sentence.end } else { said.end.max(start + least_ms) });
    }
    spans
}
