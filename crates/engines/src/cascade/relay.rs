//! Passes a recogniser's text on, and adds its translation.
//!
//! A segment is made of the turns before it. So while a finished sentence waits for its translation, the source text
//! that follows is shown as the partial, and is committed once that segment is out.

use std::collections::VecDeque;
use std::time::{Duration, Instant};
use std::{io, mem};

use booth_protocol::child::{Line, Segment};
use booth_protocol::glossary::Glossary;
use booth_protocol::{BLOCK, Cadence, Direction, Language, Latency, Samples, Why};
use booth_translate::{Governor, Kind, Model, Policy};

use super::health::Health;
use super::worker::{Answer, Worker};
use crate::Error;
use crate::child::write_line;
use crate::engine::{Engine, Event, Step, Text};

/// With more finished sentences than this waiting, the recogniser waits too.
const MOST_WAITING: usize = 8;
/// How long a sentence waits for a translator that has just failed.
const OUTAGE_PATIENCE: Duration = Duration::from_secs(3);
/// Well inside the 10 s after which the supervisor takes a silent child for hung.
const WAITING_INTERVAL: Duration = Duration::from_secs(5);
/// A flush gives up on a server that has fallen silent for this long.
const FLUSH_PATIENCE: Duration = Duration::from_secs(7);
/// And on a model that is slow or still loading after this long, which is within the 30 s that `stop` allows.
const LONG_FLUSH_PATIENCE: Duration = Duration::from_secs(25);
/// The speaker is told of a server that is silent for this long.
const LATE_AFTER: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(100);

/// How a relay begins.
pub(super) struct Manner {
    pub direction: Direction,
    pub latency: Latency,
    /// `None` leaves it to the machine's speed.
    pub cadence: Option<Cadence>,
    pub live: bool,
}

pub(super) struct Relay<R> {
    recognizer: R,
    /// `None` if there is no translator.
    worker: Option<Worker>,
    live: bool,
    direction: Direction,
    /// It takes effect between two sentences, as the governor's choice does.
    latency: Latency,
    policy: Policy,
    governor: Governor,
    /// The cadence that the server was last told of.
    told: Option<Cadence>,
    /// The language of the oldest unfinished sentence, as the server was last told it.
    language: Option<Language>,
    health: Health,
    /// Whether the translator has ever answered.
    proven: bool,
    waiting: VecDeque<Finished>,
    open: Open,
    /// The audio since the open sentence was last asked about.
    since_asked: Samples,
}

#[derive(Default)]
struct Open {
    language: Option<Language>,
    committed: String,
    /// The end of `committed`, which has not been passed on.
    held: String,
    unsettled: String,
}

/// A sentence that waits for its translation.
struct Finished {
    language: Option<Language>,
    held: String,
    source: String,
    segment: Segment,
    /// The gaps and the settled time that follow it. They must not overtake it.
    after: Vec<Line>,
    since: Instant,
}

impl<R: Engine> Relay<R> {
    pub fn new(recognizer: R, model: Option<Box<dyn Model>>, manner: Manner) -> Self {
        let Manner { direction, latency, cadence, live } = manner;
        let policy = Policy::new(direction.forth(), latency, Glossary::default());
        let mut worker = model.map(Worker::spawn);
        if let Some(worker) = worker.as_mut().filter(|worker| live && worker.is_local && !direction.is_captions()) {
            worker.start(policy.ask_trial());
        }
        let (told, language, health, proven, waiting, open, since_asked) = Default::default();
        let governor = Governor::new(cadence.or((!live).then_some(Cadence::Retranslate)));
        Self {
            recognizer,
            worker,
            live,
            direction,
            latency,
            policy,
            governor,
            told,
            language,
            health,
            proven,
            waiting,
            open,
            since_asked,
        }
    }

    /// Takes in what the recogniser says. Notices stay in `step`.
    fn hear(&mut self, step: &mut Step, flush: bool) {
        self.open.unsettled.clear();
        for event in mem::take(&mut step.events) {
            match event {
                Event::Commit(Text { src, .. }) => {
                    self.open.committed += &src;
                    self.open.held += &src;
                }
                Event::Partial(Text { src, .. }) => self.open.unsettled = src,
                Event::Line(Line::Language { language }) => self.open.language = Some(language),
                Event::Line(Line::Segment(segment)) => self.close(segment),
                Event::Line(line @ (Line::Gap { .. } | Line::Settled { .. })) => match self.waiting.back_mut() {
                    Some(Finished { after, .. }) => {
                        after.pop_if(|last| matches!(last, Line::Settled { .. }));
                        after.push(line);
                    }
                    None => step.events.push(Event::Line(line)),
                },
                notice @ Event::Line(_) => step.events.push(notice),
            }
        }
        let withdrawn =
            self.waiting.is_empty() && self.open.committed.is_empty() && (flush || self.open.unsettled.is_empty());
        if (withdrawn && self.policy.has_begun()) || (flush && !self.open.committed.is_empty()) {
            self.close(Segment::default());
        } else if withdrawn {
            self.worker.iter_mut().for_each(|worker| worker.cancel_if(Kind::Step));
            self.policy.finish("", None);
        }
    }

    fn close(&mut self, segment: Segment) {
        if let Some(worker) = self.worker.as_mut().filter(|_| self.waiting.is_empty()) {
            worker.cancel_if(Kind::Step);
        }
        let Open { language, committed, held, .. } = mem::take(&mut self.open);
        let source = segment.src.clone().filter(|corrected| !corrected.trim().is_empty()).unwrap_or(committed);
        self.waiting.push_back(Finished { language, held, source, segment, after: Vec::new(), since: Instant::now() });
    }

    /// Passes on what is ready, and keeps the translator at work. It waits only as long as it must.
    fn advance(&mut self, step: &mut Step, flush: bool) -> Result<(), Error> {
        let [mut last_sign_of_life, mut last_answer] = [Instant::now(); 2];
        loop {
            self.release(step);
            self.ask();
            let must_wait = !self.live || self.waiting.len() > if flush { 0 } else { MOST_WAITING };
            let Some(worker) = self.worker.as_mut().filter(|worker| worker.is_busy()) else { break };
            let is_only_slow = worker.is_local || !self.proven;
            if self.live && !worker.is_local && worker.silence() >= LATE_AFTER {
                step.events.extend(self.health.late().map(Event::Line));
            }
            // To hold the recogniser up for a server would lose speech as well as its translation.
            let is_out_of_patience = match flush {
                true => last_answer.elapsed() >= if is_only_slow { LONG_FLUSH_PATIENCE } else { FLUSH_PATIENCE },
                false => !worker.is_local && worker.silence() >= LATE_AFTER,
            };
            match worker.answer(if must_wait { POLL } else { Duration::ZERO })? {
                Some(answer) => {
                    self.take(answer, step)?;
                    last_answer = Instant::now();
                }
                None if !must_wait => break,
                None if self.live && is_out_of_patience => {
                    step.events
                        .extend(self.health.failed(&Why::TranslatorSlow.worded("it takes too long")).map(Event::Line));
                }
                None => {}
            }
            if self.live && last_sign_of_life.elapsed() >= WAITING_INTERVAL {
                let cause = Why::TranslatorSlow.worded("the translator is too slow: choose a faster --translator");
                write_line(&mut io::stdout(), &Line::Waiting(cause.into()))?;
                last_sign_of_life = Instant::now();
            }
        }
        self.tell_cadence(Some(self.policy.cadence()), step);
        let held = self.waiting.iter().map(|sentence| sentence.held.as_str());
        let src: String = held.chain([self.open.held.as_str(), &self.open.unsettled]).collect();
        let tgt = if self.passes_through() { src.clone() } else { self.policy.unsettled() };
        step.events.push(Event::Partial(Text { src, tgt }));
        Ok(())
    }

    fn tell_cadence(&mut self, policy: Option<Cadence>, step: &mut Step) {
        if mem::replace(&mut self.told, policy) != policy {
            step.events.push(Event::Line(Line::Policy { policy }));
        }
    }

    /// Whether the oldest unfinished sentence is in the target language already.
    fn passes_through(&self) -> bool {
        self.direction.way_for(self.language).is_captions()
    }

    /// Turns the translator the way that the oldest unfinished sentence goes.
    fn follow_language(&mut self, step: &mut Step) {
        let spoken = self.waiting.front().map_or(self.open.language, |sentence| sentence.language);
        let Some(language) = spoken.filter(|&language| self.language != Some(language)) else { return };
        self.language = spoken;
        step.events.push(Event::Line(Line::Language { language }));
        if self.passes_through() {
            self.policy.finish("", None);
        } else if !self.policy.turn(self.direction.way_for(spoken)) {
            return;
        }
        for kind in [Kind::Step, Kind::Clause] {
            self.worker.iter_mut().for_each(|worker| worker.cancel_if(kind));
        }
    }

    /// Commits the source text that no segment is in front of, and lets go the sentences that cannot be translated.
    fn release(&mut self, step: &mut Step) {
        loop {
            self.follow_language(step);
            let src = mem::take(self.waiting.front_mut().map_or(&mut self.open.held, |sentence| &mut sentence.held));
            let tgt = if self.passes_through() { src.clone() } else { String::new() };
            step.events.push(Event::Commit(Text { src, tgt }));
            let Some(sentence) = self.waiting.front() else { return };
            if self.needs_translating(&sentence.source) {
                if !(self.live && self.health.is_down() && sentence.since.elapsed() >= OUTAGE_PATIENCE) {
                    return;
                }
                self.worker.iter_mut().for_each(Worker::cancel);
                step.events.extend(self.health.lost_sentence().map(Event::Line));
            }
            // A correction may have taken back the very clause that is being translated.
            self.worker.iter_mut().for_each(|worker| worker.cancel_if(Kind::Clause));
            self.finish(None, step);
        }
    }

    fn needs_translating(&self, sentence: &str) -> bool {
        !self.passes_through() && self.policy.ask_whole(sentence).is_some()
    }

    /// An idle translator gets the oldest finished sentence, or else the open one as it now stands.
    fn ask(&mut self) {
        let is_unknown = self.waiting.is_empty() && self.open.language.is_none() && self.recognizer.tells_languages();
        let has_nothing =
            self.passes_through() || (is_unknown && (self.direction.both_ways || !self.open.unsettled.is_empty()));
        let Some(worker) = self.worker.as_mut().filter(|worker| !worker.is_busy() && !has_nothing) else { return };
        self.policy.adapt(self.latency, self.governor.cadence());
        let interval = if self.policy.latency() == Latency::Low { Samples::from_ms(BLOCK.ms() / 2) } else { BLOCK };
        // A recording would wait out every step's failure.
        let steps = self.since_asked >= interval && (self.live || !self.health.is_down());
        let Open { committed, unsettled, .. } = &self.open;
        let request = match (self.waiting.front(), self.policy.cadence()) {
            (Some(sentence), _) => self.policy.ask_whole(&sentence.source),
            (None, Cadence::Retranslate) if steps => self.policy.ask(&format!("{committed}{unsettled}")),
            (None, Cadence::Clauses) => {
                let reads_ahead = self.live && worker.is_local;
                self.policy
                    .ask_clause(committed, unsettled)
                    .or_else(|| reads_ahead.then(|| self.policy.ask_ahead(committed))?)
            }
            (None, _) => None,
        };
        if let Some(request) = request {
            self.since_asked = if request.kind == Kind::Step { Samples::ZERO } else { self.since_asked };
            worker.start(request);
        }
    }

    fn take(&mut self, Answer { request, translation, took }: Answer, step: &mut Step) -> Result<(), Error> {
        let notice = match &translation {
            // Nobody watches a recording's notices, and this setting would fail for all of it.
            Err(failure) if failure.retry.is_none() && !self.live && !self.proven => {
                return Err(Error::Translator(failure.cause.clone()));
            }
            Err(failure) => self.health.failed(&failure.cause),
            Ok(_) => self.health.answered(),
        };
        step.events.extend(notice.map(Event::Line));
        // A server's first answer includes the loading of its model.
        let is_typical = translation.is_ok() && mem::replace(&mut self.proven, true);
        let Some(request) = request else { return Ok(()) };
        match request.kind {
            Kind::Trial => self.governor.tried(took),
            Kind::Ahead => self.governor.prepared(took),
            _ if is_typical => self.governor.answered(took),
            _ => {}
        }
        let tgt = match (request.kind, translation) {
            (Kind::Sentence, translation) => {
                let notice = match &translation {
                    Ok(translation) => self.health.judged(translation.is_some()),
                    Err(_) => self.health.lost_sentence(),
                };
                step.events.extend(notice.map(Event::Line));
                self.finish(translation.ok().flatten().as_deref(), step);
                return Ok(());
            }
            (Kind::Step, Ok(Some(translation))) => self.policy.step(&translation),
            (Kind::Clause, Ok(Some(translation))) => self.policy.clause(&request.source, &translation),
            // The words of a step or a clause that has failed are in the next request too.
            _ => return Ok(()),
        };
        step.events.push(Event::Commit(Text { src: String::new(), tgt }));
        Ok(())
    }

    fn finish(&mut self, translation: Option<&str>, step: &mut Step) {
        if let Some(Finished { held, source, mut segment, after, .. }) = self.waiting.pop_front() {
            segment.untranslated = translation.is_none() && self.needs_translating(&source);
            let tgt = self.policy.finish(&source, translation);
            step.events.extend([Event::Commit(Text { src: held, tgt }), Event::Line(Line::Segment(segment))]);
            step.events.extend(after.into_iter().map(Event::Line));
        }
    }
}

impl<R: Engine> Engine for Relay<R> {
    const DETECTS_SPEECH: bool = R::DETECTS_SPEECH;

    fn step(&mut self, pcm: &[i16], flush: bool) -> Result<Step, Error> {
        let began = Instant::now();
        let mut step = self.recognizer.step(pcm, flush)?;
        if self.worker.is_none() || self.direction.is_captions() {
            self.tell_cadence(None, &mut step);
            return Ok(step);
        }
        self.since_asked += Samples::of(pcm);
        self.hear(&mut step, flush);
        if !(self.waiting.is_empty() && self.open.committed.is_empty() && self.open.unsettled.is_empty()) {
            self.governor.heard(Duration::from_millis(Samples::of(pcm).ms()), began.elapsed());
        }
        self.advance(&mut step, flush)?;
        Ok(step)
    }

    fn is_working(&self) -> bool {
        self.worker.as_ref().is_some_and(Worker::is_busy) && !self.direction.is_captions()
    }

    fn collect(&mut self) -> Result<Step, Error> {
        let mut step = Step::default();
        self.advance(&mut step, false)?;
        Ok(step)
    }

    fn reset(&mut self, settings: Option<(Direction, Latency)>) -> Result<(), Error> {
        (self.direction, self.latency) = settings.unwrap_or((self.direction, self.latency));
        // After a flush, nothing else that is left has an answer to go astray.
        self.worker.iter_mut().for_each(|worker| worker.cancel_if(Kind::Step));
        self.policy = Policy::new(self.direction.forth(), self.latency, mem::take(self.policy.glossary()));
        self.policy.adapt(self.latency, self.governor.cadence());
        (self.health, self.open, self.since_asked, self.language) = Default::default();
        self.recognizer.reset(settings)
    }

    fn streams(&self) -> bool {
        self.recognizer.streams()
    }

    fn set_latency(&mut self, latency: Latency) {
        self.latency = latency;
        self.recognizer.set_latency(latency);
    }

    fn set_glossary(&mut self, glossary: &Glossary) -> Result<(), Error> {
        self.policy.glossary().clone_from(glossary);
        self.recognizer.set_glossary(glossary)
    }
}

#[cfg(test)]
mod tests;
