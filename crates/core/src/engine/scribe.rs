//! The account of speech: each stretch ends as a segment or as a gap, and they are told in order of time.

use booth_protocol::child::{Segment, Turn};
use booth_protocol::wire::{self, Event, GapReason, Word};
use booth_protocol::{Condition, Direction, Language, Samples, Time};

use super::own_voice::{OwnVoice, Screened};
use crate::audio::{Acknowledged, Feed, Span};
use crate::text::{Cutting, Ending, Increment, Numbers, PartialThrottle, Transcript};

/// Turns a child's lines into a session's events. The feed knows their place in the audio, and what was dropped.
#[derive(Debug, Default)]
pub(super) struct Scribe {
    /// What the open sentence is spoken in, if the engine says.
    pub language: Option<Language>,
    transcript: Transcript,
    own_voice: OwnVoice,
    partial: PartialThrottle,
    written: Vec<Event>,
}

impl Scribe {
    /// The events so far, in a session of this direction. Each is given the way that its sentence goes, and a segment
    /// is marked if it lacks the translation that that way wants.
    pub fn take(&mut self, direction: Direction) -> impl Iterator<Item = Event> {
        let way = direction.way_for(self.language);
        self.written.drain(..).map(move |mut event| {
            match &mut event {
                Event::Turn(wire::Turn { direction, .. }) | Event::Partial { direction, .. } => *direction = way,
                Event::Segment(segment) => {
                    segment.direction = way;
                    segment.untranslated |= segment.lacks_translation();
                }
                _ => {}
            }
            event
        })
    }

    pub fn next_numbers(&self) -> Numbers {
        self.transcript.next_numbers()
    }

    pub fn is_in_sentence(&self) -> bool {
        self.transcript.is_open()
    }

    pub fn own_voice(&mut self) -> &mut OwnVoice {
        &mut self.own_voice
    }

    pub fn condition(&self, feed: &Feed) -> Option<Condition> {
        self.own_voice.condition(feed.totals.accepted)
    }

    pub fn deadline(&self) -> Option<Time> {
        self.partial.deadline()
    }

    pub fn handle_partial(&mut self, src: String, tgt: String) {
        if !self.is_in_sentence() && self.own_voice.suspects(self.language, &src) {
            return self.partial.clear();
        }
        self.partial.set(src, tgt);
    }

    pub fn poll_partial(&mut self, now: Time) {
        self.written.extend(self.partial.poll(now));
    }

    pub fn handle_turn(&mut self, feed: &mut Feed, turn: &Turn, answered: &Acknowledged, cutting: Cutting) {
        let &Acknowledged { span, pause, .. } = answered;
        let may_be_own = self.language.filter(|_| cutting == Cutting::Engine && !self.is_in_sentence());
        let Screened { src, tgt } = self.own_voice.screen(may_be_own, turn, span);
        let increment = Increment { src: &src, tgt: &tgt, span, gen_ms: turn.gen_ms, pause };
        let events = self.transcript.commit(&increment, cutting);
        self.write(feed, events);
        if cutting != Cutting::Engine {
            self.settle(feed, self.transcript.open_from());
        }
    }

    pub fn handle_segment(&mut self, feed: &mut Feed, Segment { src, start_ms, end_ms, words, untranslated }: Segment) {
        let heard = start_ms.zip(end_ms).and_then(|(start_ms, end_ms)| session_span(feed, start_ms, end_ms));
        if let Some((Screened { src: held, tgt }, span)) = self.own_voice.take_held() {
            if self.own_voice.leaves_out(self.language, src.as_ref().unwrap_or(&held), heard.unwrap_or(span)) {
                return self.settle(feed, heard.unwrap_or_default().end);
            }
            let increment = Increment { src: &held, tgt: &tgt, span, gen_ms: 0.0, pause: false };
            let events = self.transcript.commit(&increment, Cutting::Engine);
            self.write(feed, events);
        }
        let timed = |word: Word| {
            let Span { start, end } = session_span(feed, word.start_ms, word.end_ms)?;
            Some(Word { start_ms: start.ms(), end_ms: end.ms(), ..word })
        };
        let words = words.into_iter().filter_map(timed).collect();
        let events = self.transcript.close(Ending { corrected: src, heard, words, untranslated });
        self.write(feed, events);
        self.settle(feed, heard.unwrap_or_default().end);
    }

    pub fn handle_gap(&mut self, feed: &mut Feed, start_ms: u64, end_ms: u64) {
        let Some(span) = session_span(feed, start_ms, end_ms) else { return };
        self.tell_dropped(feed, span.start);
        self.written.push(self.transcript.gap(span, GapReason::Unclear));
        self.settle(feed, span.end);
    }

    pub fn handle_settled(&mut self, feed: &mut Feed, ms: u64) {
        if let Some(span) = session_span(feed, ms, ms) {
            self.settle(feed, span.end);
        }
    }

    /// Ends the open sentence as it stands. Its audio will not be heard again.
    pub fn close_sentence(&mut self, feed: &mut Feed) {
        let events = self.transcript.close(Ending::default());
        self.write(feed, events);
        self.transcript.expect_no_replay();
    }

    pub fn lose_context(&mut self) {
        self.transcript.restart();
        self.own_voice.take_held();
        self.partial.clear();
    }

    pub fn tell_dropped(&mut self, feed: &mut Feed, before: Samples) {
        for span in feed.gaps.take_before(before) {
            self.written.push(self.transcript.gap(span, GapReason::Dropped));
        }
    }

    /// The text has come as far as `at`.
    fn settle(&mut self, feed: &mut Feed, at: Samples) {
        feed.settle(at);
        self.tell_dropped(feed, feed.settled());
    }

    /// Each segment follows the gaps that lie before it.
    fn write(&mut self, feed: &mut Feed, events: Vec<Event>) {
        for event in events {
            if let Event::Segment(segment) = &event {
                self.tell_dropped(feed, Samples::from_ms(segment.start_ms));
            }
            self.written.push(event);
        }
    }
}

fn session_span(feed: &Feed, start_ms: u64, end_ms: u64) -> Option<Span> {
    feed.session_span(Samples::from_ms(start_ms), Samples::from_ms(end_ms))
}
