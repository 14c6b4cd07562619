//! The link to the engine: audio goes in, and orders for its process and text for the session come out.

mod child;
mod gate;
mod mute_watch;
mod own_voice;
mod scribe;

use std::time::Duration;

use booth_protocol::child::{Control, Line, Turn};
use booth_protocol::glossary::Glossary;
use booth_protocol::wire::{Counts, Event};
use booth_protocol::{
    BehindTrouble, Cadence, Cause, Condition, Direction, EngineTrouble, Latency, Notice, Samples, Time,
};

use self::child::{Child, Lack};
use self::gate::Gate;
use self::mute_watch::{Evidence, MuteWatch};
use self::scribe::Scribe;
use crate::audio::{Adjustment, Barrier, Feed, LONGEST_WAIT_FOR_BREAK, Outgoing, Span};
use crate::notices::Raised;
use crate::supervisor::{Duty, Phase, Supervisor};
use crate::text::{Cutting, Numbers};
use crate::{Aloud, ChildEvent, EngineAction, EngineProfile, Pace, Settings};

/// A child that holds this much owes an answer, even for the first turn of a context.
const ENOUGH_FOR_A_TURN: Samples = Samples::from_ms(1_600);
const ANSWER_PATIENCE: Duration = Duration::from_secs(10);
/// A child that is being replaced is already suspect, and a replay covers what it does not finish.
const RESTART_PATIENCE: Duration = Duration::from_secs(3);
/// How long a stop waits for an engine that is downloading or loading.
const STOP_PATIENCE: Duration = Duration::from_secs(30);

/// What the link has for the rest of the core.
pub(crate) enum Output {
    Order(EngineAction),
    /// Audio that has reached the engine for the first time.
    Fresh(Span, Vec<i16>),
    /// A turn, partial, segment, gap or change of direction, and the direction in which its audio was heard.
    Text(Direction, Event),
}

pub(crate) struct EngineLink {
    /// Anyone may put audio in. Only the link takes it out.
    pub feed: Feed,
    profile: EngineProfile,
    process: Supervisor,
    child: Child,
    /// What the present child is working to, or the next one will be.
    settings: Settings,
    /// The terms for the audio that the engine is being given.
    glossary: Glossary,
    job: Job,
    counts: Counts,
    outputs: Vec<Output>,
}

/// What lasts as long as one session.
#[derive(Default)]
struct Job {
    /// It has begun, and the audio before its stop is not all through.
    unfinished: bool,
    scribe: Scribe,
    gate: Gate,
    mute: MuteWatch,
    raised: Raised,
    /// A new direction waits for a break between words, but not past this time.
    change_by: Option<Time>,
    /// If there is no engine by then, the session stops without one.
    stop_by: Option<Time>,
}

impl Job {
    fn is_out_of_patience(&self, now: Time) -> bool {
        self.stop_by.is_some_and(|by| now >= by)
    }
}

impl EngineLink {
    /// `missing` names the engine's files that are still to be fetched.
    pub fn new(profile: EngineProfile, settings: Settings, pace: Pace, missing: Vec<String>) -> Self {
        let mut process = Supervisor::new(pace.is_watched());
        process.missing = missing;
        let (feed, child, glossary, job, counts, outputs) = Default::default();
        Self { feed, profile, process, child, settings, glossary, job, counts, outputs }
    }

    pub fn profile(&self) -> &EngineProfile {
        &self.profile
    }

    pub fn process(&self) -> &Supervisor {
        &self.process
    }

    pub fn direction(&self) -> Direction {
        self.settings.direction
    }

    pub fn cadence(&self) -> Option<Cadence> {
        self.child.cadence.filter(|_| self.process.is_up())
    }

    /// Its restarts and junk lines, in this session or the last.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    pub fn next_numbers(&self) -> Numbers {
        self.job.scribe.next_numbers()
    }

    pub fn deadlines(&self) -> [Option<Time>; 5] {
        let job = &self.job;
        [self.process.deadline(), job.scribe.deadline(), job.gate.deadline(), job.change_by, job.stop_by]
    }

    /// Why the engine has been given up on, if it has.
    pub fn failure(&self) -> Option<Cause> {
        (self.process.phase() == Phase::Failed).then(|| self.process.fault().cloned().unwrap_or_default())
    }

    /// Whether a session with these settings could begin now.
    pub fn is_ready_for(&self, settings: Settings) -> bool {
        let is_idle = self.process.phase() == Phase::Ready && self.feed.due_barrier().is_none();
        is_idle && !self.profile.needs_change(self.settings, settings)
    }

    /// Whether all the audio before the session's stop has been interpreted, or given up.
    pub fn is_finished(&self) -> bool {
        !self.job.unfinished
    }

    /// The child's own notices, and then what is known of it from outside. A drop is put down to `behind`.
    pub fn notices(&self, now: Time, behind: BehindTrouble) -> impl Iterator<Item = Notice> {
        let trouble = match self.process.phase() {
            _ if self.process.is_up() => EngineTrouble::Waiting,
            Phase::Failed => EngineTrouble::Failed,
            _ => EngineTrouble::Restarting,
        };
        let cause = self.process.fault().cloned();
        let lighter = self.profile.lighter.as_ref().filter(|_| behind == BehindTrouble::Slow);
        let conditions = [
            (!self.process.is_working()).then_some(Condition::EngineDown { trouble, cause }),
            self.job.mute.is_mute().then_some(Condition::EngineMute),
            self.job.scribe.condition(&self.feed),
            self.job
                .gate
                .is_behind(now)
                .then(|| Condition::FallingBehind { trouble: behind, lighter: lighter.cloned() }),
        ];
        self.job.raised.iter().chain(conditions.into_iter().flatten().map(Notice::from))
    }

    pub fn begin(&mut self, glossary: Glossary, rejected_bytes: u64) {
        self.feed.begin(rejected_bytes);
        self.feed.push_adjustment(Adjustment::Glossary(glossary));
        (self.job, self.counts) = (Job { unfinished: true, ..Job::default() }, Counts::default());
    }

    /// The audio from here on is to be heard with `to`, where that before it has `from`.
    pub fn change(&mut self, now: Time, pace: Pace, from: Settings, to: Settings) {
        if to.direction != from.direction {
            self.job.change_by = pace.is_live().then_some(now + Duration::from_millis(LONGEST_WAIT_FOR_BREAK.ms()));
            self.feed.push_change(to);
        } else if self.profile.needs_change(from, to) {
            self.feed.push_adjustment(Adjustment::Latency(to.latency));
        }
    }

    pub fn stop(&mut self, now: Time, pace: Pace) {
        self.job.stop_by = pace.is_watched().then_some(now + STOP_PATIENCE);
        self.feed.push_barrier(Barrier::Stop);
    }

    /// Gives up the rest of the audio, and returns the last of the text.
    pub fn end(&mut self) -> Vec<Output> {
        if !self.is_finished() {
            self.write(Scribe::close_sentence);
            self.feed.rewind();
            self.feed.drop_waiting();
        }
        self.write(|scribe, feed| scribe.tell_dropped(feed, Samples::END));
        std::mem::take(&mut self.outputs)
    }

    /// The session is over, and its conditions and deadlines with it.
    pub fn forget_session(&mut self) {
        self.job = Job::default();
    }

    /// Audio has piled up through no fault of the engine's speed.
    pub fn allow_catching_up(&mut self, now: Time) {
        self.job.gate.allow_catching_up(now);
    }

    /// This speech is about to be played where the input may hear it.
    pub fn expect_voice(&mut self, Aloud { language, text, ms, wav }: &Aloud) {
        self.job.scribe.own_voice().note(self.feed.totals.accepted, *language, text, Samples::from_ms(*ms), wav);
    }

    /// The user wants a fresh child.
    pub fn rebuild(&mut self, now: Time) {
        match self.process.phase() {
            Phase::Ready => self.feed.push_urgent(Barrier::Restart),
            _ => self.process.try_again(now),
        }
    }

    pub fn cancel_download(&mut self, now: Time) {
        self.process.cancel_download(now);
    }

    /// Gives up what waits for an engine that has failed, and tries it again with `settings`.
    pub fn revive(&mut self, now: Time, settings: Settings) {
        self.skip_ahead(now);
        self.settings = settings;
        self.process.try_again(now);
    }

    /// Takes in news of the process. `room_noise` is the microphone's own level, if that is known.
    pub fn handle(&mut self, now: Time, pace: Pace, room_noise: Option<f64>, event: ChildEvent<Line>) {
        if matches!(event, ChildEvent::Exited { clean: true, .. }) {
            self.handle_line(now, Line::Done { turns: 0 });
        }
        self.process.handle(now, &event);
        match event {
            ChildEvent::Line(Line::Turn(turn)) if self.process.is_up() => self.handle_turn(pace, room_noise, &turn),
            ChildEvent::Line(line) => self.handle_line(now, line),
            ChildEvent::Chosen(profile) => self.profile = *profile,
            ChildEvent::Junk => self.counts.junk_lines += 1,
            ChildEvent::Exited { .. } => {
                self.lose_context();
                self.feed.rewind();
                self.allow_catching_up(now);
                self.counts.restarts += 1;
            }
            ChildEvent::Fetching { .. } | ChildEvent::Unavailable(_) | ChildEvent::Spawned => {}
        }
    }

    /// Gives the engine all that it can take now. `next` is for a session that waits to begin.
    pub fn poll(&mut self, now: Time, pace: Pace, next: Option<Settings>) -> Vec<Output> {
        if self.job.change_by.take_if(|by| now >= *by).is_some() {
            self.feed.change_now();
        }
        if let Some(next) = next.filter(|&next| self.profile.needs_change(self.settings, next))
            && self.feed.due_barrier().is_none()
        {
            self.feed.push_barrier(Barrier::Change(next));
        }
        match self.process.phase() {
            Phase::Ready => self.feed_child(pace),
            Phase::Due | Phase::Fetching | Phase::Loading | Phase::Failed => self.skip_ahead(now),
            Phase::Settling | Phase::Closing | Phase::Leaving | Phase::Killed => {}
        }
        self.supervise(now);
        if let Pace::Live { max_backlog } = pace {
            let ready = self.process.phase() == Phase::Ready && self.process.is_working();
            self.job.gate.enforce(now, &mut self.feed, max_backlog, ready);
        }
        self.write(|scribe, _| scribe.poll_partial(now));
        std::mem::take(&mut self.outputs)
    }

    fn handle_line(&mut self, now: Time, line: Line) {
        match (line, self.process.phase()) {
            (Line::Ready { n_ctx, previews, segments }, Phase::Loading) => {
                self.child.handle_ready(n_ctx, previews && self.profile.framed, segments);
                self.child.cadence = None;
                self.child.lacks_glossary = !self.glossary.terms().is_empty();
                self.process.handle_ready();
            }
            (Line::Error(complaint), _) => self.process.handle_complaint(complaint.into()),
            _ if !self.process.is_up() => {}
            (Line::Segment(segment), _) => self.write(|scribe, feed| scribe.handle_segment(feed, segment)),
            (Line::Gap { start_ms, end_ms }, _) => self.write(|scribe, feed| scribe.handle_gap(feed, start_ms, end_ms)),
            (Line::Settled { ms }, _) => self.write(|scribe, feed| scribe.handle_settled(feed, ms)),
            (Line::Partial { src, tgt }, _) => self.job.scribe.handle_partial(src, tgt),
            (Line::Language { language }, _) => self.job.scribe.language = Some(language),
            (Line::Policy { policy }, _) => self.child.cadence = policy,
            (Line::Notice(notice), _) => self.job.raised.set(notice),
            (Line::Waiting(complaint), phase) => {
                // A stop or a restart cannot wait out an outage of any length.
                let patient = self.job.unfinished && !self.job.is_out_of_patience(now) && phase != Phase::Closing;
                self.process.handle_waiting(complaint.into(), patient);
            }
            (Line::Ack, _) if self.child.owes_ack => self.child.owes_ack = false,
            (Line::Ack, Phase::Settling) => {
                self.process.handle_answer(false);
                self.process.enter(Phase::Ready);
                self.pass_barrier();
            }
            (Line::Done { .. }, Phase::Closing) => {
                self.process.let_leave(now);
                self.pass_barrier();
            }
            (Line::Ready { .. } | Line::Turn(_) | Line::Ack | Line::Done { .. }, _) => {}
        }
    }

    fn handle_turn(&mut self, pace: Pace, room_noise: Option<f64>, turn: &Turn) {
        let answered = self.feed.acknowledge(Samples::from_ms(turn.ms));
        if answered.length > Samples::ZERO {
            self.process.handle_answer(answered.fresh);
        }
        let cutting = match (self.child.cuts_sentences, self.profile.translates(self.direction())) {
            (true, _) => Cutting::Engine,
            (false, true) => Cutting::Target,
            (false, false) => Cutting::Source,
        };
        self.write(|scribe, feed| scribe.handle_turn(feed, turn, &answered, cutting));

        let has_text = !turn.src.trim().is_empty() || !turn.tgt.trim().is_empty();
        let at_pause = answered.pause || !(has_text || self.job.scribe.is_in_sentence());
        let is_full = !self.profile.framed && self.child.must_roll_over(turn.pos, at_pause);
        let evidence = Evidence {
            has_text,
            levels: if answered.fresh { &answered.levels } else { &[] },
            speech: turn.speech,
            room_noise,
            can_reset: self.profile.framed,
            waits_for_sentences: self.child.cuts_sentences && self.settings.latency == Latency::Sentence,
        };
        let cure = if pace.is_watched() { self.job.mute.handle_turn(&evidence) } else { None };
        if self.process.phase() == Phase::Ready
            && self.feed.due_barrier() != Some(Barrier::Stop)
            && let Some(barrier) = is_full.then_some(Barrier::Restart).or(cure)
        {
            self.feed.push_urgent(barrier);
        }
    }

    /// Lets the scribe write, and passes its text on in the present direction.
    fn write(&mut self, step: impl FnOnce(&mut Scribe, &mut Feed)) {
        step(&mut self.job.scribe, &mut self.feed);
        let direction = self.direction();
        self.outputs.extend(self.job.scribe.take(direction).map(|event| Output::Text(direction, event)));
    }

    /// The engine's context is gone, by a reset or with its process.
    fn lose_context(&mut self) {
        self.job.scribe.lose_context();
        self.job.raised = Raised::default();
    }

    /// The engine has finished all the audio before the due barrier.
    fn pass_barrier(&mut self) {
        let barrier = self.feed.pass_barrier();
        self.write(Scribe::close_sentence);
        self.lose_context();
        self.job.scribe.language = None;
        match barrier {
            Some(Barrier::Stop) => self.job.unfinished = false,
            Some(Barrier::Change(settings)) => {
                let Settings { direction, .. } = settings;
                if std::mem::replace(&mut self.settings, settings).direction != direction {
                    self.outputs.push(Output::Text(direction, Event::Direction { direction }));
                }
            }
            Some(Barrier::Reset | Barrier::Restart) | None => {}
        }
    }

    /// Keeps the watchdog on what the child owes, and starts or kills it.
    fn supervise(&mut self, now: Time) {
        if self.process.is_up() {
            let patience = match self.feed.due_barrier() {
                Some(Barrier::Restart) => Some(RESTART_PATIENCE),
                Some(_) => Some(ANSWER_PATIENCE),
                None => (self.feed.held() >= ENOUGH_FOR_A_TURN || self.child.owes_ack).then_some(ANSWER_PATIENCE),
            };
            self.process.expect_answer(now, patience);
        }
        match self.process.poll(now) {
            Some(Duty::Spawn) => {
                self.child.latency = self.settings.latency;
                self.order(EngineAction::Spawn(self.settings));
            }
            Some(Duty::Kill) => self.order(EngineAction::Kill),
            None => {}
        }
    }

    /// With no child to ask, a barrier that no audio waits in front of needs nothing finished.
    fn skip_ahead(&mut self, now: Time) {
        let out_of_patience = self.job.is_out_of_patience(now);
        if out_of_patience {
            self.feed.cancel_changes();
        }
        if out_of_patience || self.process.phase() == Phase::Failed {
            self.feed.drop_waiting();
            self.write(Scribe::close_sentence);
        }
        // A child that is on its way has its settings already.
        let can_change = matches!(self.process.phase(), Phase::Due | Phase::Failed);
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
                    self.child.lacks_glossary |= glossary != self.glossary;
                    self.glossary = glossary;
                }
                Adjustment::Latency(latency) => self.settings.latency = latency,
            }
        }
    }

    fn feed_child(&mut self, pace: Pace) {
        loop {
            self.take_due_adjustments();
            match self.child.adjust(&self.profile, &self.glossary, self.settings.latency) {
                Lack::Give(control) => self.order(EngineAction::Control(control)),
                Lack::Wait => return,
                Lack::Nothing => match self.feed.next_block() {
                    Some(block) => self.send_block(block),
                    None => break,
                },
            }
        }
        if self.child.wants_previews
            && pace.is_watched()
            && let Some(pcm) = self.feed.next_preview()
        {
            self.order(EngineAction::Preview(pcm));
        }
        if let Some(barrier) = self.feed.due_barrier() {
            self.send_barrier(barrier);
        }
    }

    fn send_barrier(&mut self, barrier: Barrier) {
        let takes_control = match barrier {
            Barrier::Change(settings) => self.profile.can_change_to(settings.direction),
            _ => self.profile.framed,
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
        self.process.enter(phase);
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
        if new.start < new.end {
            let fresh = &pcm[..(new.end - new.start).0 as usize];
            self.job.scribe.own_voice().hear(new, fresh);
            self.outputs.push(Output::Fresh(new, fresh.to_vec()));
        }
        self.order(EngineAction::Audio(pcm));
    }

    fn order(&mut self, action: EngineAction) {
        self.outputs.push(Output::Order(action));
    }
}
