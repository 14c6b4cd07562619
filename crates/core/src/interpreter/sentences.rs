//! The account of speech: each stretch ends as a segment or as a gap, and they are told in order of time.

use booth_protocol::Samples;
use booth_protocol::child::Segment;
use booth_protocol::wire::{Event, GapReason, Word};

use super::Interpreter;
use crate::audio::Span;
use crate::text::Ending;

impl Interpreter {
    pub(super) fn handle_segment(&mut self, Segment { src, start_ms, end_ms, words, untranslated }: Segment) {
        let heard = start_ms.zip(end_ms).and_then(|(start_ms, end_ms)| self.session_span(start_ms, end_ms));
        let timed = |word: Word| {
            let Span { start, end } = self.session_span(word.start_ms, word.end_ms)?;
            Some(Word { start_ms: start.ms(), end_ms: end.ms(), ..word })
        };
        let words = words.into_iter().filter_map(timed).collect();
        self.end_sentence(Ending { corrected: src, heard, words, untranslated });
        self.settle(heard.unwrap_or_default().end);
    }

    pub(super) fn handle_gap(&mut self, start_ms: u64, end_ms: u64) {
        let Some(span) = self.session_span(start_ms, end_ms) else { return };
        self.tell_dropped(span.start);
        self.tell_gap(span, GapReason::Unclear);
        self.settle(span.end);
    }

    pub(super) fn handle_settled(&mut self, ms: u64) {
        if let Some(span) = self.session_span(ms, ms) {
            self.settle(span.end);
        }
    }

    fn session_span(&self, start_ms: u64, end_ms: u64) -> Option<Span> {
        self.feed.session_span(Samples::from_ms(start_ms), Samples::from_ms(end_ms))
    }

    /// The text has come as far as `at`.
    pub(super) fn settle(&mut self, at: Samples) {
        self.feed.settle(at);
        self.tell_dropped(self.feed.settled());
    }

    /// Ends the open sentence as it stands.
    pub(super) fn close_sentence(&mut self) {
        self.end_sentence(Ending::default());
    }

    fn end_sentence(&mut self, ending: Ending) {
        let events = self.session.as_mut().map(|session| session.transcript.close(ending));
        self.publish_text(events.unwrap_or_default());
    }

    /// Publishes turns and segments, with the gaps that lie before each segment and its mark if it lacks a translation.
    pub(super) fn publish_text(&mut self, events: Vec<Event>) {
        for mut event in events {
            if let Event::Segment(segment) = &mut event {
                segment.untranslated |= segment.lacks_translation(self.engine_settings.direction);
                self.tell_dropped(Samples::from_ms(segment.start_ms));
            }
            self.publish([event]);
        }
    }

    pub(super) fn tell_dropped(&mut self, before: Samples) {
        for span in self.feed.gaps.take_before(before) {
            self.tell_gap(span, GapReason::Dropped);
        }
    }

    fn tell_gap(&mut self, span: Span, reason: GapReason) {
        let gap = self.session.as_mut().map(|session| session.transcript.gap(span, reason));
        self.publish(gap);
    }
}
