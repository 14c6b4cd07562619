//! The engine's side: feeding it, reading its answers, and taking it through barriers and restarts.

use std::time::Duration;

use booth_protocol::child::{Control, Line, Turn};
use booth_protocol::wire::Event;
use booth_protocol::{Latency, Samples, Time};

use super::{Action, EngineAction, Interpreter};
use crate::audio::{Acknowledged, Adjustment, Barrier, Outgoing};
use crate::mute_watch::Evidence;
use crate::supervisor::{Duty, Phase};
use crate::text::{Cutting, Increment};
use crate::{ChildEvent, Pace, Settings};

/// A child that holds this much owes an answer, even for the first turn of a context.
const ENOUGH_FOR_A_TURN: Samples = Samples::from_ms(1_600);
const ANSWER_PATIENCE: Duration = Duration::from_secs(10);
/// A child that is being replaced is already suspect, and a replay covers what it does not finish.
const RESTART_PATIENCE: Duration = Duration::from_secs(3);
const DEFAULT_CONTEXT: u64 = 16_384;
/// A raw child is replaced at the first pause past this share of its context, and past the next in any case.
const CONTEXT_NEARLY_FULL: f64 = 0.9;
const CONTEXT_FULL: f64 = 0.98;

/// What is known of the present child alone.
#[derive(Debug, Default)]
pub(super) struct ChildFacts {
    context_size: u64,
    wants_previews: bool,
    cuts_sentences: bool,
    /// It has yet to be given the engine's glossary.
    lacks_glossary: bool,
    /// The latency that it was last given.
    latency: Latency,
    /// It has not acknowledged the last adjustment. That answer comes before that of any barrier.
    owes_ack: bool,
}

impl Interpreter {
    /// There is news of the engine's process.
    pub fn handle_engine(&mut self, now: Time, event: ChildEvent<Line>) {
        self.now = now;
        if matches!(event, ChildEvent::Exited { clean: true, .. }) {
            self.handle_line(Line::Done { turns: 0 });
        }
        self.engine.handle(now, &event);
        match event {
            ChildEvent::Line(line) => self.handle_line(line),
            ChildEvent::Chosen(profile) => {
                self.config.engine = *profile;
                self.announced = None;
            }
            ChildEvent::Junk => self.counts.junk_lines += 1,
            ChildEvent::Exited { .. } => self.lose_child(),
            ChildEvent::Fetching { .. } | ChildEvent::Unavailable(_) | ChildEvent::Spawned => {}
        }
        self.advance();
    }

    fn handle_line(&mut self, line: Line) {
        match (line, self.engine.phase()) {
            (Line::Ready { n_ctx, previews, segments }, Phase::Loading) => {
                self.child = ChildFacts {
                    context_size: n_ctx.filter(|&size| size > 0).unwrap_or(DEFAULT_CONTEXT),
                    wants_previews: previews && self.config.engine.framed && self.config.pace != Pace::Unhurried,
                    lacks_glossary: !self.engine_glossary.terms().is_empty(),
                    cuts_sentences: segments,
                    owes_ack: false,
                    ..self.child
                };
                self.engine.handle_ready();
            }
            (Line::Error { message }, _) => self.engine.handle_complaint(message),
            _ if !self.engine.is_up() => {}
            (Line::Turn(turn), _) => self.handle_turn(&turn),
            (Line::Segment(segment), _) => self.handle_segment(segment),
            (Line::Gap { start_ms, end_ms }, _) => self.handle_gap(start_ms, end_ms),
            (Line::Settled { ms }, _) => self.handle_settled(ms),
            (Line::Partial { src, tgt }, _) => {
                if let Some(session) = &mut self.session {
                    session.partial.set(src, tgt);
                }
            }
            (Line::Notice { code, message, active }, _) => {
                if let Some(session) = &mut self.session {
                    session.engine_notices.set(code, message, active);
                }
            }
            (Line::Waiting { message }, phase) => {
                // A stop or a restart cannot wait out an outage of any length.
                let patient =
                    self.session.as_ref().is_some_and(|session| session.stop_by.is_none_or(|by| self.now < by));
                self.engine.handle_waiting(message, patient && phase != Phase::Closing);
            }
            (Line::Ack, _) if self.child.owes_ack => self.child.owes_ack = false,
            (Line::Ack, Phase::Settling) => {
                self.engine.handle_answer(false);
                self.engine.enter(Phase::Ready);
                self.pass_barrier();
            }
            (Line::Done { .. }, Phase::Closing) => {
                self.engine.let_leave(self.now);
                self.pass_barrier();
            }
            (Line::Ready { .. } | Line::Ack | Line::Done { .. }, _) => {}
        }
    }

    fn handle_turn(&mut self, turn: &Turn) {
        let answered = self.feed.acknowledge(Samples::from_ms(turn.ms));
        if answered.length > Samples::ZERO {
            self.engine.handle_answer(answered.fresh);
        }
        let framed = self.config.engine.framed;
        let translating = self.config.engine.translates(self.engine_settings.direction);
        let Some(session) = &mut self.session else { return };
        let cutting = match (self.child.cuts_sentences, translating) {
            (true, _) => Cutting::Engine,
            (false, true) => Cutting::Target,
            (false, false) => Cutting::Source,
        };
        let Acknowledged { span, pause, .. } = answered;
        let increment = Increment { src: &turn.src, tgt: &turn.tgt, span, gen_ms: turn.gen_ms, pause };
        let events = session.transcript.commit(&increment, cutting);
        let (in_sentence, open_from) = (session.transcript.is_open(), session.transcript.open_from());
        self.publish_text(events);
        if cutting != Cutting::Engine {
            self.settle(open_from);
        }

        let (has_src, has_tgt) = (!turn.src.trim().is_empty(), !turn.tgt.trim().is_empty());
        let fullness = turn.pos as f64 / self.child.context_size as f64;
        let at_pause = pause || !(in_sentence || has_src || has_tgt);
        let must_roll_over = !framed && (fullness > CONTEXT_FULL || (fullness > CONTEXT_NEARLY_FULL && at_pause));
        let cure = self.check_mute(turn, &answered, has_src || has_tgt);
        let stopping = self.feed.due_barrier() == Some(Barrier::Stop);
        if self.engine.phase() == Phase::Ready
            && !stopping
            && let Some(barrier) = must_roll_over.then_some(Barrier::Restart).or(cure)
        {
            self.feed.push_urgent(barrier);
        }
    }

    fn check_mute(&mut self, turn: &Turn, answered: &Acknowledged, has_text: bool) -> Option<Barrier> {
        let session = self.session.as_mut().filter(|_| self.config.pace != Pace::Unhurried)?;
        session.mute.handle_turn(&Evidence {
            has_text,
            levels: if answered.fresh { &answered.levels } else { &[] },
            speech: turn.speech,
            room_noise: session.input.room_noise(self.now),
            can_reset: self.config.engine.framed,
            waits_for_sentences: self.child.cuts_sentences && self.engine_settings.latency == Latency::Sentence,
        })
    }

    /// The engine's context is gone, by a reset or with its process.
    fn lose_context(&mut self) {
        if let Some(session) = &mut self.session {
            session.transcript.restart();
            session.partial.clear();
            session.engine_notices.0.clear();
        }
    }

    fn lose_child(&mut self) {
        self.lose_context();
        self.feed.rewind();
        self.allow_catching_up();
        self.counts.restarts += 1;
    }

    /// The engine has finished all the audio before the due barrier.
    fn pass_barrier(&mut self) {
        let barrier = self.feed.pass_barrier();
        self.close_sentence();
        self.session.iter_mut().for_each(|session| session.transcript.expect_no_replay());
        self.lose_context();
        match barrier {
            Some(Barrier::Stop) => self.session.iter_mut().for_each(|session| session.interpreted = true),
            Some(Barrier::Change(settings)) => {
                let Settings { direction, .. } = settings;
                if std::mem::replace(&mut self.engine_settings, settings).direction != direction {
                    self.publish([Event::Direction { direction }]);
                }
            }
            Some(Barrier::Reset | Barrier::Restart) | None => {}
        }
    }

    /// Gives the engine all that it can take now, and keeps the watchdog on what it owes.
    pub(super) fn drive_engine(&mut self) {
        match self.engine.phase() {
            Phase::Ready => self.feed_engine(),
            Phase::Due | Phase::Fetching | Phase::Loading | Phase::Failed => self.skip_ahead(),
            Phase::Settling | Phase::Closing | Phase::Leaving | Phase::Killed => {}
        }
        if self.engine.is_up() {
            let patience = match self.feed.due_barrier() {
                Some(Barrier::Restart) => Some(RESTART_PATIENCE),
                Some(_) => Some(ANSWER_PATIENCE),
                None => (self.feed.held() >= ENOUGH_FOR_A_TURN || self.child.owes_ack).then_some(ANSWER_PATIENCE),
            };
            self.engine.expect_answer(self.now, patience);
        }
        match self.engine.poll(self.now) {
            Some(Duty::Spawn) => {
                self.child.latency = self.engine_settings.latency;
                self.order(EngineAction::Spawn(self.engine_settings));
            }
            Some(Duty::Kill) => self.order(EngineAction::Kill),
            None => {}
        }
    }

    /// With no child to ask, a barrier that no audio waits in front of needs nothing finished.
    fn skip_ahead(&mut self) {
        let out_of_patience =
            self.session.as_ref().and_then(|session| session.stop_by).is_some_and(|by| self.now >= by);
        if out_of_patience {
            self.feed.cancel_changes();
        }
        if out_of_patience || self.engine.phase() == Phase::Failed {
            self.feed.drop_waiting();
            self.close_sentence();
            self.session.iter_mut().for_each(|session| session.transcript.expect_no_replay());
        }
        // A child that is on its way has its settings already.
        let can_change = matches!(self.engine.phase(), Phase::Due | Phase::Failed);
        loop {
            self.take_due_adjustments();
            if !self.feed.due_barrier().is_some_and(|barrier| can_change || barrier == Barrier::Stop) {
                return;
            }
            self.pass_barrier();
        }
    }

    fn take_due_adjustments(&mut self) {
        while let Some(adjustment) = self.feed.next_adjustment() {
            match adjustment {
                Adjustment::Glossary(glossary) => {
                    self.child.lacks_glossary |= glossary != self.engine_glossary;
                    self.engine_glossary = glossary;
                }
                Adjustment::Latency(latency) => self.engine_settings.latency = latency,
            }
        }
    }

    /// Gives the child the settings that it lacks, and says whether it has them all.
    ///
    /// They go one at a time, so that a client cannot flood a busy child with them.
    fn adjust_child(&mut self) -> bool {
        loop {
            let latency = self.engine_settings.latency;
            let lacks_glossary = self.child.lacks_glossary && self.config.engine.uses_glossary;
            let lacks_latency = self.child.latency != latency && self.config.engine.framed;
            if !lacks_glossary && !lacks_latency {
                return true;
            }
            if std::mem::replace(&mut self.child.owes_ack, true) {
                return false;
            }
            let control = if lacks_glossary {
                self.child.lacks_glossary = false;
                Control::Glossary { terms: self.engine_glossary.clone() }
            } else {
                self.child.latency = latency;
                Control::Latency { latency }
            };
            self.order(EngineAction::Control(control));
        }
    }

    fn feed_engine(&mut self) {
        loop {
            self.take_due_adjustments();
            if !self.adjust_child() {
                return;
            }
            let Some(block) = self.feed.next_block() else { break };
            self.send_block(block);
        }
        if self.child.wants_previews
            && let Some(pcm) = self.feed.next_preview()
        {
            self.order(EngineAction::Preview(pcm));
        }
        let Some(barrier) = self.feed.due_barrier() else { return };
        let takes_control = match barrier {
            Barrier::Change(settings) => self.config.engine.can_change_to(settings.direction),
            _ => self.config.engine.framed,
        };
        let (action, phase) = match (barrier, takes_control) {
            (Barrier::Stop | Barrier::Reset, true) => (EngineAction::Control(Control::Reset), Phase::Settling),
            (Barrier::Change(Settings { direction, latency }), true) => {
                self.child.latency = latency;
                (EngineAction::Control(Control::Direction { direction, latency }), Phase::Settling)
            }
            (Barrier::Stop, false) => return self.finish_with_silence(),
            (Barrier::Restart, _) | (Barrier::Reset | Barrier::Change(_), false) => {
                (EngineAction::CloseInput, Phase::Closing)
            }
        };
        self.order(action);
        self.engine.enter(phase);
    }

    fn finish_with_silence(&mut self) {
        while let Some(block) = self.feed.next_tail_block() {
            self.send_block(block);
        }
        if self.feed.held() == Samples::ZERO {
            self.pass_barrier();
        }
    }

    fn send_block(&mut self, Outgoing { pcm, new }: Outgoing) {
        if let Some(session) = &mut self.session
            && self.config.dump.is_some()
            && session.dump_fault.is_none()
            && new.start < new.end
        {
            session.dump.push(new);
            let pcm = pcm[..(new.end - new.start).0 as usize].to_vec();
            self.actions.push_back(Action::Dump { session: session.id.clone(), pcm });
        }
        self.order(EngineAction::Audio(pcm));
    }

    fn order(&mut self, action: EngineAction) {
        self.actions.push_back(Action::Engine(action));
    }
}
