//! Numbers the turns, gathers them into sentences, and numbers the gaps between.

use booth_protocol::wire::{Event, Gap, GapReason, Segment, Turn, Word};
use booth_protocol::{BLOCK, Samples, ended_in_number, sentence_end, words};

use super::seam::Seam;
use crate::audio::Span;

/// A sentence that nothing ends is ended at this length, or after this many empty turns of silence.
const LONGEST_SENTENCE: Samples = Samples::from_ms(45_000);
const LONGEST_SENTENCE_BYTES: usize = 4_000;
const PAUSE_TURNS: u32 = 3;
/// No engine holds speech back for longer than this.
const LONGEST_UNANSWERED: Samples = Samples::from_ms(30_000);
/// Sound this close before a sentence's first words is its own.
const USUAL_DELAY: Samples = Samples::from_ms(3_200);
/// A slow speaker's pace, for each word or Chinese character.
const WORD_MS: u64 = 350;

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

/// What an engine knows of a sentence beyond its turns, on the session's clock.
#[derive(Default)]
pub(crate) struct Ending {
    pub corrected: Option<String>,
    pub heard: Option<Span>,
    pub words: Vec<Word>,
    pub untranslated: bool,
}

/// The numbers that the next of each will have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Numbers {
    pub turn: u64,
    pub segment: u64,
    pub gap: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    next: Numbers,
    /// The open sentence.
    src: String,
    tgt: String,
    span: Option<Span>,
    quiet_turns: u32,
    /// Where the sound began that the engine has not yet given words for.
    unanswered_from: Option<Samples>,
    /// The audio that has been answered since the last drop.
    unbroken: Span,
    last_turn: Span,
    last_segment_end: Samples,
    /// For an engine that does not say what it has settled: where the open sentence's audio begins.
    open_from: Samples,
    /// Where the turn began in which the source of the open sentence last came to a stop.
    source_stopped_in: Option<Samples>,
    src_seam: Seam,
    tgt_seam: Seam,
}

impl Transcript {
    /// The events for one answer: none if it has no text, and several turns if a sentence ends inside it.
    pub fn commit(&mut self, increment: &Increment, cutting: Cutting) -> Vec<Event> {
        let at = increment.span.end;
        let (mut src, mut tgt) = (self.src_seam.pass(increment.src, at), self.tgt_seam.pass(increment.tgt, at));
        let mut events = Vec::new();
        if cutting == Cutting::Engine {
            events.extend(self.turn(&src, &tgt, increment));
        } else {
            let silent = increment.pause && increment.src.is_empty() && increment.tgt.is_empty();
            self.quiet_turns = if silent { self.quiet_turns.saturating_add(1) } else { 0 };
            if self.quiet_turns >= PAUSE_TURNS {
                (src, tgt) = (self.src_seam.release(at, None), self.tgt_seam.release(at, None));
            }
            events = self.cut(&src, &tgt, increment, cutting == Cutting::Source);
        }
        // An engine's sentence may span a long drop.
        let too_long =
            cutting != Cutting::Engine && self.span.is_some_and(|span| span.end - span.start >= LONGEST_SENTENCE);
        if too_long || self.src.len() + self.tgt.len() >= LONGEST_SENTENCE_BYTES {
            events.extend(self.segment(Ending::default()));
            if cutting != Cutting::Engine {
                self.begin_at(at);
            }
        }
        events
    }

    /// Ends a sentence at each stop in the source, or else in the translation, and at a pause.
    fn cut(&mut self, mut src: &str, mut tgt: &str, increment: &Increment, by_source: bool) -> Vec<Event> {
        let Span { start: turn_start, end: turn_end } = increment.span;
        if turn_start > self.unbroken.end {
            self.unbroken.start = turn_start;
        }
        self.unbroken.end = self.unbroken.end.max(turn_end);
        let mut events = Vec::new();
        let (open, next) = if by_source { (&self.src, src) } else { (&self.tgt, tgt) };
        if ended_in_number(open, next) && self.quiet_turns < PAUSE_TURNS {
            events.extend(self.segment(Ending::default()));
            self.src_seam.end_sentence(src);
            self.tgt_seam.end_sentence(tgt);
            self.begin_at(self.last_turn.start);
        }
        if self.quiet_turns > PAUSE_TURNS {
            self.unanswered_from = None;
        } else if !increment.pause {
            self.unanswered_from.get_or_insert(turn_start);
        }
        let mut next_begins = None;
        loop {
            let (src_end, tgt_end) = (end_within(&self.src, src), end_within(&self.tgt, tgt));
            self.source_stopped_in = src_end.map(|_| turn_start).or(self.source_stopped_in);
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
            // A source that is ahead of its translation has begun the next sentence already.
            let ahead = self.source_stopped_in.filter(|_| has_words_after_stop(&self.src));
            // So may this turn's audio, as the engine is behind it.
            let is_clean = increment.pause && src.is_empty() && tgt.is_empty();
            next_begins = ahead.or(Some(if is_clean { turn_end } else { turn_start }));
            self.src_seam.end_sentence(src);
            self.tgt_seam.end_sentence(tgt);
            events.extend(self.segment(Ending { heard, ..Ending::default() }));
            self.unanswered_from = (left > 0).then_some(self.last_segment_end);
        }
        events.extend(self.turn(src, tgt, increment));
        if self.quiet_turns >= PAUSE_TURNS {
            events.extend(self.segment(Ending::default()));
            next_begins = Some(turn_end);
        }
        let idle_from = (self.span.is_none()).then(|| turn_end - LONGEST_UNANSWERED);
        self.begin_at(next_begins.max(idle_from).unwrap_or_default());
        events
    }

    fn begin_at(&mut self, at: Samples) {
        self.open_from = self.open_from.max(at);
        self.src_seam.settle(at);
        self.tgt_seam.settle(at);
    }

    /// Where a replay must begin, if the sentences are cut here and not by the engine.
    pub fn open_from(&self) -> Samples {
        self.open_from
    }

    fn turn(&mut self, src: &str, tgt: &str, increment: &Increment) -> Option<Event> {
        if src.is_empty() && tgt.is_empty() {
            return None;
        }
        // A replay goes over old audio, but a client's times never go back.
        let start = increment.span.start.max(self.last_turn.start);
        let end = increment.span.end.max(self.last_turn.end);
        self.last_turn = Span { start, end };
        let heard_from = self.unanswered_from.take().map_or(start, |from| self.onset(from, src, tgt));
        self.span.get_or_insert(Span { start: heard_from, end }).end = end;
        self.src.push_str(src);
        self.tgt.push_str(tgt);
        let (i, src, tgt) = (self.next.turn, src.to_owned(), tgt.to_owned());
        self.next.turn += 1;
        let (start_ms, end_ms, gen_ms) = (start.ms(), end.ms(), increment.gen_ms);
        Some(Event::Turn(Turn { i, src, tgt, start_ms, end_ms, gen_ms, ..Turn::default() }))
    }

    /// Where the words of the last turn began, in sound that has gone on since `from`. That may have been applause.
    fn onset(&self, from: Samples, src: &str, tgt: &str) -> Samples {
        let Span { start, end } = self.last_turn;
        let spoken = Samples::from_ms(WORD_MS * words(src).count().max(words(tgt).count()) as u64);
        let from = from.max(self.unbroken.start);
        let onset = if from >= start - USUAL_DELAY - spoken { from } else { end - BLOCK - spoken };
        onset.clamp(start - LONGEST_UNANSWERED, start)
    }

    /// Ends the open sentence. None of its audio will be replayed.
    pub fn close(&mut self, ending: Ending) -> Vec<Event> {
        let span = self.last_turn;
        let ended = ending.heard.map(|heard| heard.end);
        let (src, tgt) = (self.src_seam.release(span.end, ended), self.tgt_seam.release(span.end, ended));
        let held_back = self.turn(&src, &tgt, &Increment { src: "", tgt: "", span, gen_ms: 0.0, pause: false });
        self.src_seam.settle(Samples::END);
        self.tgt_seam.settle(Samples::END);
        held_back.into_iter().chain(self.segment(ending)).collect()
    }

    fn segment(&mut self, Ending { corrected, heard, mut words, untranslated }: Ending) -> Option<Event> {
        let corrected = corrected.filter(|text| !text.trim().is_empty());
        let of_turns = self.span.take();
        // A replayed sentence may have no new words, but one that was ended for its length is not told again.
        let is_new = |heard: &Span| of_turns.is_some() || (corrected.is_some() && heard.start >= self.last_segment_end);
        let span = heard.filter(is_new).or(of_turns)?;
        let (src, tgt) = (std::mem::take(&mut self.src), std::mem::take(&mut self.tgt));
        let start = span.start.max(self.last_segment_end);
        self.last_segment_end = span.end.max(start);
        self.source_stopped_in = None;
        let (start_ms, end_ms) = (start.ms(), self.last_segment_end.ms());
        for word in &mut words {
            word.start_ms = word.start_ms.clamp(start_ms, end_ms);
            word.end_ms = word.end_ms.clamp(word.start_ms, end_ms);
        }
        let id = self.next.segment;
        self.next.segment += 1;
        let src = corrected.unwrap_or(src);
        Some(Event::Segment(Segment { id, start_ms, end_ms, src, tgt, untranslated, words, ..Segment::default() }))
    }

    pub fn gap(&mut self, span: Span, reason: GapReason) -> Event {
        let id = self.next.gap;
        self.next.gap += 1;
        Event::Gap(Gap { id, start_ms: span.start.ms(), end_ms: span.end.max(span.start).ms(), reason })
    }

    pub fn is_open(&self) -> bool {
        self.span.is_some()
    }

    pub fn next_numbers(&self) -> Numbers {
        self.next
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

fn has_words_after_stop(text: &str) -> bool {
    let last_stop = std::iter::successors(sentence_end(text, 0), |&end| sentence_end(text, end)).last();
    last_stop.is_some_and(|end| words(&text[end..]).next().is_some())
}
