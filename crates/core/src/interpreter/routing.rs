//! Where each part's output goes: to another part, to clients, to the history, or to the world outside.

use booth_protocol::wire::{Event, Segment, SkipReason, Source, Turn};
use booth_protocol::{Direction, Language, NoticeCode, Record};

use super::Interpreter;
use crate::audio::Span;
use crate::session::Session;
use crate::speech::{Outcome, Phrase};
use crate::voice::Demand;
use crate::{Action, Aloud, Delivery, engine, sound, voice};

impl Interpreter {
    /// Asks each part once, in the order in which speech flows, and says whether any had something.
    pub(super) fn poll_parts(&mut self) -> bool {
        for (client, event) in self.audience.withhold_voice(self.captures_system()) {
            self.outbox.send(client, event);
        }
        self.poll_sound() | self.poll_engine() | self.poll_voice()
    }

    pub(super) fn poll_sound(&mut self) -> bool {
        if self.captures_system() && !self.is_voiced() {
            self.sound.fall_back();
        }
        let outputs = self.sound.poll(self.now, self.captures_system());
        self.route(outputs, Self::route_sound)
    }

    fn poll_engine(&mut self) -> bool {
        let outputs = self.engine.poll(self.now, self.pace(), self.floor.likely_settings());
        self.route(outputs, Self::route_engine)
    }

    fn poll_voice(&mut self) -> bool {
        let expected = self.floor.expected().filter(|&next| self.engine.is_ready_for(next));
        let is_asked = self.voice_is_wanted() || expected.is_some();
        let demand = Demand {
            pace: self.pace(),
            asked: if is_asked { self.spoken_languages(self.engine.direction()) } else { Vec::new() },
            default: self.spoken_languages(self.config.defaults.direction),
            heard: self.has_hearers(),
        };
        let outputs = self.voice.poll(self.now, &demand);
        self.route(outputs, Self::route_voice)
    }

    fn route<T>(&mut self, outputs: Vec<T>, route: fn(&mut Self, T)) -> bool {
        let had_any = !outputs.is_empty();
        outputs.into_iter().for_each(|output| route(self, output));
        had_any
    }

    fn route_sound(&mut self, output: sound::Output) {
        match output {
            sound::Output::Order(action) => self.outbox.push(Action::Sound(action)),
            sound::Output::Heard(pcm) => match self.floor.session_mut().filter(|session| !session.stopping) {
                Some(session) => {
                    self.engine.feed.accept_samples(&pcm);
                    session.input.handle_audio(self.now, &pcm);
                }
                None => self.engine.feed.totals.rejected_bytes += size_of_val(&pcm[..]) as u64,
            },
            sound::Output::Lost(length) => self.engine.feed.lose(length),
            sound::Output::Progress(event) => self.tell_speaker([event]),
            sound::Output::Unplayed(Phrase { turns, text, .. }) => {
                self.skipped_phrases += 1;
                self.tell_speaker([Event::Skipped { turns, text, reason: SkipReason::Failed }]);
            }
            sound::Output::PlaysUntil(end) => self.voice.correct_playback(end),
        }
    }

    pub(super) fn route_engine(&mut self, output: engine::Output) {
        match output {
            engine::Output::Order(action) => self.outbox.push(Action::Engine(action)),
            engine::Output::Fresh(span, pcm) => self.dump(span, pcm),
            engine::Output::Text(direction, event) => {
                self.pass_to_voice(&event);
                self.publish(direction, event);
            }
        }
    }

    fn route_voice(&mut self, output: voice::Output) {
        match output {
            voice::Output::Order(id, action) => self.outbox.push(Action::Voice(id, action)),
            voice::Output::Done(Outcome::Spoken { phrase, ms, wav }) => self.speak(phrase, ms, wav),
            voice::Output::Done(Outcome::Skipped(phrase, reason)) => {
                if self.sound.withdraw(self.now, &phrase) {
                    self.skipped_phrases += 1;
                    self.voice.confirm_skip(self.now);
                    self.sound.fall_back();
                    let Phrase { turns, text, .. } = phrase;
                    self.publish(self.engine.direction(), Event::Skipped { turns, text, reason });
                }
            }
        }
    }

    fn dump(&mut self, span: Span, pcm: Vec<i16>) {
        let session = self.floor.session_mut().filter(|_| self.config.dump.is_some());
        if let Some(session) = session.filter(|session| session.dump_fault.is_none()) {
            session.dump.push(span);
            self.outbox.push(Action::Dump { session: session.id.clone(), pcm });
        }
    }

    fn pass_to_voice(&mut self, event: &Event) {
        let (Event::Turn(Turn { direction: way, .. }) | Event::Segment(Segment { direction: way, .. })) = event else {
            return;
        };
        let languages = self.spoken_languages(self.engine.direction());
        let is_spoken = languages.contains(&way.target) && (!way.is_captions() || self.config.speaks_all);
        let Some(session) = self.floor.session_mut() else { return };
        match event {
            Event::Turn(turn) if is_spoken => {
                let for_speaker = session.tts.was_on_before(turn.end_ms);
                if for_speaker {
                    session.last_voiced_turn = Some(turn.i);
                }
                if for_speaker || self.audience.wants_voice() {
                    self.voice.say(self.now, turn);
                }
            }
            Event::Segment(segment) => {
                self.voice.end_sentence(self.now, session.pace, segment);
                if !is_spoken || segment.lacks_translation() {
                    self.sound.fall_back();
                }
            }
            _ => self.sound.fall_back(),
        }
    }

    fn speak(&mut self, phrase: Phrase, ms: u64, wav: Vec<u8>) {
        // It may have been made for the listeners alone.
        let (first, last) = (phrase.turns.first().copied(), phrase.turns.last().copied());
        let is_wanted = |session: &&Session| first <= session.last_voiced_turn && last > session.interrupted_turn;
        let asked = self.floor.session().filter(is_wanted);
        let mut speaker = asked.and_then(Session::client);
        let aloud = Aloud { language: phrase.direction.target, text: phrase.text.clone(), ms, wav: wav.clone() };
        if self.floor.session().is_some_and(|session| session.source == Source::Mic && session.pace.is_live()) {
            self.engine.expect_voice(&aloud);
        } else if asked.is_some() && self.captures_system() {
            speaker = None;
            self.outbox.push(Action::Deliver(Delivery::Aloud(aloud)));
            self.sound.play(self.now, phrase.clone(), ms, wav.clone());
        }
        let Phrase { direction, turns, text, start_ms } = phrase;
        let hearers = speaker.into_iter().chain(self.audience.hearers());
        self.outbox.send_to(hearers, Event::Speech { direction, turns, text, ms, start_ms }, Some(wav));
    }

    /// For what the session gives to everyone: its text, and its start and end.
    pub(super) fn publish(&mut self, direction: Direction, event: Event) {
        if let Some(record) = self.record(direction, &event) {
            self.outbox.push(Action::Record(record));
        }
        let Some(session) = self.floor.session_mut() else { return };
        session.remember(&event);
        self.outbox.send_to(session.client().into_iter().chain(self.audience.everyone()), event, None);
    }

    fn record(&self, direction: Direction, event: &Event) -> Option<Record> {
        let running = self.floor.session().filter(|_| self.config.history.is_some())?;
        let session = running.id.clone();
        Some(match event {
            Event::Started { engine, .. } => Record::Began { session, direction, engine: engine.clone() },
            Event::Segment(segment) => {
                let in_dump = running.dump.map(segment.start_ms).zip(running.dump.map(segment.end_ms));
                let dump_ms = in_dump.filter(|_| running.dump_fault.is_none());
                Record::Sentence { session, direction, segment: segment.clone(), dump_ms, ledger: self.ledger() }
            }
            &Event::Gap(gap) => Record::Gap { session, direction, gap, ledger: self.ledger() },
            &Event::Stopped { ledger, .. } => Record::Ended { session, ledger },
            _ => return None,
        })
    }

    pub(super) fn tell_speaker(&mut self, events: impl IntoIterator<Item = Event>) {
        if let Some(client) = self.floor.session().and_then(Session::client) {
            events.into_iter().for_each(|event| self.outbox.send(client, event));
        }
    }

    pub(super) fn tell_audience(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.outbox.send_to(self.audience.everyone(), event, None));
    }

    pub(super) fn captures_system(&self) -> bool {
        self.floor.session().is_some_and(|session| session.source == Source::System)
    }

    /// The languages in which the text of `direction` would be spoken.
    fn spoken_languages(&self, direction: Direction) -> Vec<Language> {
        let has_text =
            |way: Direction| self.engine.profile().translates(way) || (way.is_captions() && self.config.speaks_all);
        direction.ways().filter(|&way| self.config.voice && has_text(way)).map(|way| way.target).collect()
    }

    /// Whether the speaker has asked to hear the translation, and nothing stands in the way.
    fn is_voiced(&self) -> bool {
        self.floor.session().is_some_and(|session| session.tts.is_on())
            && !self.spoken_languages(self.engine.direction()).is_empty()
            && !self.notices().iter().any(|notice| notice.code().is_some_and(NoticeCode::silences_the_voice))
    }

    /// Whether the session or any of its listeners asks for the voice.
    pub(super) fn voice_is_wanted(&self) -> bool {
        self.floor.session().is_some_and(|session| session.tts.is_on() || self.audience.wants_voice())
    }

    /// Whether speech has anywhere to go.
    pub(super) fn has_hearers(&self) -> bool {
        let is_heard = |session: &Session| session.client().is_some() || self.audience.wants_voice();
        self.captures_system() || self.floor.session().is_some_and(is_heard)
    }
}
