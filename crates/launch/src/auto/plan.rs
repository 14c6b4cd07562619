//! Which parts make the engine for a direction. Each part falls back by itself. No I/O: a [`Probe`] does the finding out.

use std::mem::discriminant;

use booth_protocol::{Cause, Direction, Language};

/// What turns speech into source text in a cascade.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Recognition {
    Zipformer { rescored: bool },
    SenseVoice,
    Whisper,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Plan {
    HySimulmt,
    Cascade { recognition: Recognition, translated: bool },
    Whisper,
}

impl Plan {
    /// Whether its child does all that `other`'s would. One that can rescore leaves English alone by itself.
    pub fn covers(self, other: Self) -> bool {
        let streaming =
            |rescored, translated| Self::Cascade { recognition: Recognition::Zipformer { rescored }, translated };
        self == other || [true, false].iter().any(|&it| (self, other) == (streaming(true, it), streaming(false, it)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    HySimulmt,
    Zipformer,
    SenseVoice,
    Translator,
}

/// What the user has settled. A part that they named is used as it is, or fails with its reason.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wishes {
    /// Only the cascade and its fallbacks.
    pub cascade: bool,
    pub recognizer: Option<Recognition>,
    /// `Some(false)` is `--translator none`.
    pub translator: Option<bool>,
}

/// How a plan fails its self-check.
#[derive(Debug)]
pub enum Flaw {
    Slow(Cause),
    Broken(Cause),
}

/// Each answer that is an `Err` says why not, in words that follow "because".
pub trait Probe {
    /// Whether `part` knows the languages of `direction`, and can be had.
    fn get(&mut self, part: Part, direction: Direction) -> Result<(), Cause>;

    /// Whether `plan`, whose parts can be had, passes its self-check.
    fn check(&mut self, plan: Plan, direction: Direction) -> Result<(), Flaw>;
}

/// A plan, and each better part that it passes over, with the reason.
#[derive(Debug, PartialEq, Eq)]
pub struct Decision {
    pub plan: Plan,
    pub passed_over: Vec<(Part, Cause)>,
}

struct Chooser<'a, P> {
    probe: &'a mut P,
    direction: Direction,
    passed_over: Vec<(Part, Cause)>,
}

pub fn decide(wishes: Wishes, direction: Direction, probe: &mut impl Probe) -> Result<Decision, (Part, Cause)> {
    let mut chooser = Chooser { probe, direction, passed_over: Vec::new() };
    let plan = chooser.plan(wishes)?;
    Ok(Decision { plan, passed_over: chooser.passed_over })
}

impl<P: Probe> Chooser<'_, P> {
    fn plan(&mut self, wishes: Wishes) -> Result<Plan, (Part, Cause)> {
        if wishes.cascade || !self.can_get(Part::HySimulmt) {
            return self.lighter_plan(wishes);
        }
        let Err(flaw) = self.probe.check(Plan::HySimulmt, self.direction) else { return Ok(Plan::HySimulmt) };
        let is_only_slow = matches!(flaw, Flaw::Slow(_));
        self.pass_over(Part::HySimulmt, flaw);
        let plan = self.lighter_plan(wishes)?;
        let translates = match plan {
            Plan::Cascade { translated, .. } => translated,
            _ => self.direction.target == Language::EN,
        };
        if is_only_slow && !translates {
            self.passed_over.retain(|(part, _)| *part != Part::HySimulmt);
            return Ok(Plan::HySimulmt);
        }
        Ok(plan)
    }

    fn lighter_plan(&mut self, wishes: Wishes) -> Result<Plan, (Part, Cause)> {
        let wants_translation = !self.direction.is_captions() && wishes.translator != Some(false);
        let whisper_would_translate = wants_translation
            && self.direction.ways().any(|way| way.target == Language::EN)
            && matches!(wishes.recognizer, None | Some(Recognition::Whisper));
        // The translator first: without it, the other parts may not be worth their download.
        let mut translated = match wishes.translator {
            _ if !wants_translation => false,
            Some(_) => self.require(Part::Translator).map(|()| true)?,
            None => self.can_get(Part::Translator),
        };
        if !translated && whisper_would_translate {
            return Ok(Plan::Whisper);
        }
        let recognition = self.recognition(wishes.recognizer)?;
        if translated && wishes.translator.is_none() {
            translated = self.keeps_translator(recognition, whisper_would_translate && !self.direction.both_ways);
        }
        let is_plain_whisper =
            whisper_would_translate || (recognition == Recognition::Whisper && wishes.translator != Some(false));
        Ok(if !translated && is_plain_whisper { Plan::Whisper } else { Plan::Cascade { recognition, translated } })
    }

    /// A late translation is better than none, and a flaw that the recogniser has alone is not the translator's.
    fn keeps_translator(&mut self, recognition: Recognition, has_stand_in: bool) -> bool {
        let mut check = |translated| self.probe.check(Plan::Cascade { recognition, translated }, self.direction);
        let flaw = match check(true) {
            Ok(()) => return true,
            Err(Flaw::Slow(_)) if !has_stand_in => return true,
            Err(flaw) => flaw,
        };
        if check(false).is_err_and(|alone| discriminant(&alone) == discriminant(&flaw)) {
            return true;
        }
        self.pass_over(Part::Translator, flaw);
        false
    }

    fn recognition(&mut self, named: Option<Recognition>) -> Result<Recognition, (Part, Cause)> {
        let alone = |recognition| Plan::Cascade { recognition, translated: false };
        let streams = match named {
            Some(Recognition::Whisper) => return Ok(Recognition::Whisper),
            Some(Recognition::SenseVoice) => return self.require(Part::SenseVoice).map(|()| Recognition::SenseVoice),
            Some(Recognition::Zipformer { .. }) => self.require(Part::Zipformer).map(|()| true)?,
            None => {
                self.can_get(Part::Zipformer)
                    && self.passes(Part::Zipformer, alone(Recognition::Zipformer { rescored: false }))
            }
        };
        // SenseVoice hears Chinese better than the streaming model does, and English worse.
        let is_of_use = !streams || self.direction.ways().any(|way| way.source != Some(Language::EN));
        let rescored = is_of_use
            && self.can_get(Part::SenseVoice)
            && self.passes(Part::SenseVoice, alone(Recognition::SenseVoice));
        Ok(match (streams, rescored) {
            (true, _) => Recognition::Zipformer { rescored },
            (false, true) => Recognition::SenseVoice,
            (false, false) => Recognition::Whisper,
        })
    }

    fn require(&mut self, part: Part) -> Result<(), (Part, Cause)> {
        self.probe.get(part, self.direction).map_err(|reason| (part, reason))
    }

    fn can_get(&mut self, part: Part) -> bool {
        self.require(part).map_err(|why_not| self.passed_over.push(why_not)).is_ok()
    }

    fn passes(&mut self, part: Part, plan: Plan) -> bool {
        self.probe.check(plan, self.direction).map_err(|flaw| self.pass_over(part, flaw)).is_ok()
    }

    fn pass_over(&mut self, part: Part, (Flaw::Slow(reason) | Flaw::Broken(reason)): Flaw) {
        self.passed_over.push((part, reason));
    }
}

#[cfg(test)]
mod tests;
