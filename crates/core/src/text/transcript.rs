//! Numbers the turns, and gathers them into sentences.

use super::punctuation::{ended_in_number, sentence_end};
use super::seam::Seam;
use crate::Samples;
use crate::audio::Span;
use crate::wire::{Event, Segment, Turn};

/// A sentence that nothing ends is ended at this length, or after this many empty turns of silence.
const LONGEST_SENTENCE: Samples = Samples::from_ms(45_000);
const LONGEST_SENTENCE_BYTES: usize = 4_000;
const PAUSE_TURNS: u32 = 3;
/// No engine holds speech back for longer than this.
const LONGEST_UNANSWERED: Samples = Samples::from_ms(30_000);

/// Who says where a sentence ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cutting {
    Engine,
    Target,
    Source,
}

/// One answer from the engine, on the session's clock.
pub(crate) struct Increment<'a> {
    pub src: &'a str,
    pub tgt: &'a str,
    pub span: Span,
    pub gen_ms: f64,
    pub pause: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    turns: u64,
    segments: u64,
    /// The open sentence.
    src: String,
    tgt: String,
    span: Option<Span>,
    quiet_turns: u32,
    /// Where the sound began that the engine has not yet given words for.
    unanswered_from: Option<Samples>,
    last_turn: Span,
    last_segment_end: Samples,
    src_seam: Seam,
    tgt_seam: Seam,
}

impl Transcript {
    /// The events for one answer: none if it has no text, and several turns if a sentence ends inside it.
    pub fn commit(&mut self, increment: &Increment, cutting: Cutting) -> Vec<Event> {
        let (src, tgt) = (self.src_seam.pass(increment.src), self.tgt_seam.pass(increment.tgt));
        let (mut src, mut tgt) = (src.as_str(), tgt.as_str());
        let mut events = Vec::new();
        if cutting != Cutting::Engine {
            let by_source = cutting == Cutting::Source;
            let silent = increment.pause && src.is_empty() && tgt.is_empty();
            self.quiet_turns = if silent { self.quiet_turns.saturating_add(1) } else { 0 };
            let (open, next) = if by_source { (&self.src, src) } else { (&self.tgt, tgt) };
            if self.quiet_turns >= PAUSE_TURNS || ended_in_number(open, next) {
                events.extend(self.close(None, None));
            }
            if self.quiet_turns > PAUSE_TURNS {
                self.unanswered_from = None;
            } else if !increment.pause {
                self.unanswered_from.get_or_insert(increment.span.start);
            }
            loop {
                let (src_end, tgt_end) = (end_within(&self.src, src), end_within(&self.tgt, tgt));
                if (if by_source { src_end } else { tgt_end }).is_none() {
                    break;
                }
                let (src_head, tgt_head);
                (src_head, src) = src.split_at(src_end.unwrap_or(src.len()));
                (tgt_head, tgt) = tgt.split_at(tgt_end.unwrap_or(tgt.len()));
                events.extend(self.turn(src_head, tgt_head, increment));
                // The text that is left over needs its share of the time.
                let (said, left) = if by_source { (self.src.len(), src.len()) } else { (self.tgt.len(), tgt.len()) };
                let heard = self.span.map(|Span { start, end }| {
                    let start = start.max(self.last_segment_end);
                    Span { start, end: start + Samples((end - start).0 * said as u64 / (said + left).max(1) as u64) }
                });
                events.extend(self.close(None, heard));
                self.unanswered_from = (left > 0).then_some(self.last_segment_end);
            }
        }
        events.extend(self.turn(src, tgt, increment));
        let too_long = self.span.is_some_and(|span| span.end - span.start >= LONGEST_SENTENCE);
        if too_long || self.src.len() + self.tgt.len() >= LONGEST_SENTENCE_BYTES {
            events.extend(self.close(None, None));
        }
        events
    }

    fn turn(&mut self, src: &str, tgt: &str, increment: &Increment) -> Option<Event> {
        if src.is_empty() && tgt.is_empty() {
            return None;
        }
        // A replay goes over old audio, but a client's times never go back.
        let start = increment.span.start.max(self.last_turn.start);
        let end = increment.span.end.max(self.last_turn.end);
        self.last_turn = Span { start, end };
        let heard_from =
            self.unanswered_from.take().map_or(start, |from| from.clamp(start - LONGEST_UNANSWERED, start));
        self.span.get_or_insert(Span { start: heard_from, end }).end = end;
        self.src.push_str(src);
        self.tgt.push_str(tgt);
        let (i, src, tgt) = (self.turns, src.to_owned(), tgt.to_owned());
        self.turns += 1;
        Some(Event::Turn(Turn { i, src, tgt, start_ms: start.ms(), end_ms: end.ms(), gen_ms: increment.gen_ms }))
    }

    /// Ends the open sentence, with the engine's better source and times if it has them.
    pub fn close(&mut self, corrected: Option<String>, heard: Option<Span>) -> Option<Event> {
        let span = heard.unwrap_or(self.span?);
        self.span.take()?;
        let (src, tgt) = (std::mem::take(&mut self.src), std::mem::take(&mut self.tgt));
        let src = corrected.filter(|text| !text.trim().is_empty()).unwrap_or(src);
        let start = span.start.max(self.last_segment_end);
        self.last_segment_end = span.end.max(start);
        let id = self.segments;
        self.segments += 1;
        Some(Event::Segment(Segment { id, start_ms: start.ms(), end_ms: self.last_segment_end.ms(), src, tgt }))
    }

    pub fn is_open(&self) -> bool {
        self.span.is_some()
    }

    /// Whether the open sentence has some translation.
    pub fn is_partly_translated(&self) -> bool {
        !self.tgt.trim().is_empty()
    }

    /// The numbers that the next turn and the next segment will have.
    pub fn next_numbers(&self) -> (u64, u64) {
        (self.turns, self.segments)
    }

    /// The audio of the text so far will not be replayed.
    pub fn settle(&mut self) {
        self.src_seam.settle();
        self.tgt_seam.settle();
    }

    /// The replay has been dropped, so words that come again are being said again.
    pub fn expect_no_replay(&mut self) {
        self.src_seam.expect_no_echo();
        self.tgt_seam.expect_no_echo();
    }

    /// The text that follows comes from a new child.
    pub fn restart(&mut self) {
        self.src_seam.restart();
        self.tgt_seam.restart();
    }
}

/// Where in `next` the sentence that begins with `open` ends. Spaces with nothing after them go with it.
fn end_within(open: &str, next: &str) -> Option<usize> {
    let end = sentence_end(&[open, next].concat(), open.len())? - open.len();
    Some(if next[end..].trim().is_empty() { next.len() } else { end })
}
