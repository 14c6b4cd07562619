//! Which parts make the engine for a direction. Each part falls back by itself. No I/O: a [`Probe`] does the finding out.

use booth_protocol::{Direction, Language};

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

/// Each answer that is an `Err` says why not, in words that follow "because".
pub trait Probe {
    /// Whether `part` knows the languages of `direction`, and can be had.
    fn get(&mut self, part: Part, direction: Direction) -> Result<(), String>;

    /// Whether `plan`, whose parts can be had, passes its self-check.
    fn check(&mut self, plan: Plan, direction: Direction) -> Result<(), String>;
}

/// A plan, and each better part that it passes over, with the reason.
#[derive(Debug, PartialEq, Eq)]
pub struct Decision {
    pub plan: Plan,
    pub passed_over: Vec<(Part, String)>,
}

struct Chooser<'a, P> {
    probe: &'a mut P,
    direction: Direction,
    passed_over: Vec<(Part, String)>,
}

pub fn decide(wishes: Wishes, direction: Direction, probe: &mut impl Probe) -> Result<Decision, (Part, String)> {
    let mut chooser = Chooser { probe, direction, passed_over: Vec::new() };
    let plan = chooser.plan(wishes)?;
    Ok(Decision { plan, passed_over: chooser.passed_over })
}

impl<P: Probe> Chooser<'_, P> {
    fn plan(&mut self, wishes: Wishes) -> Result<Plan, (Part, String)> {
        if !wishes.cascade && self.can_get(Part::HySimulmt) && self.passes(Part::HySimulmt, Plan::HySimulmt) {
            return Ok(Plan::HySimulmt);
        }
        let wants_translation = !self.direction.is_captions() && wishes.translator != Some(false);
        let whisper_would_translate = wants_translation
            && self.direction.target == Language::EN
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
            translated = self.passes(Part::Translator, Plan::Cascade { recognition, translated });
        }
        let is_plain_whisper =
            whisper_would_translate || (recognition == Recognition::Whisper && wishes.translator != Some(false));
        Ok(if !translated && is_plain_whisper { Plan::Whisper } else { Plan::Cascade { recognition, translated } })
    }

    fn recognition(&mut self, named: Option<Recognition>) -> Result<Recognition, (Part, String)> {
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
        let rescored = self.can_get(Part::SenseVoice) && self.passes(Part::SenseVoice, alone(Recognition::SenseVoice));
        Ok(match (streams, rescored) {
            (true, _) => Recognition::Zipformer { rescored },
            (false, true) => Recognition::SenseVoice,
            (false, false) => Recognition::Whisper,
        })
    }

    fn require(&mut self, part: Part) -> Result<(), (Part, String)> {
        self.probe.get(part, self.direction).map_err(|reason| (part, reason))
    }

    fn can_get(&mut self, part: Part) -> bool {
        self.require(part).map_err(|why_not| self.passed_over.push(why_not)).is_ok()
    }

    fn passes(&mut self, part: Part, plan: Plan) -> bool {
        self.probe.check(plan, self.direction).map_err(|reason| self.passed_over.push((part, reason))).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::Part::{HySimulmt, SenseVoice, Translator, Zipformer};
    use super::*;

    struct World {
        absent: &'static [Part],
        broken: &'static [Part],
        asked: Vec<Part>,
    }

    impl Probe for World {
        fn get(&mut self, part: Part, _: Direction) -> Result<(), String> {
            self.asked.push(part);
            if self.absent.contains(&part) { Err("absent".into()) } else { Ok(()) }
        }

        fn check(&mut self, plan: Plan, _: Direction) -> Result<(), String> {
            let tested = match plan {
                Plan::Cascade { translated: true, .. } => Translator,
                Plan::Cascade { recognition: Recognition::SenseVoice, .. } => SenseVoice,
                Plan::Cascade { .. } => Zipformer,
                _ => HySimulmt,
            };
            if self.broken.contains(&tested) { Err("broken".into()) } else { Ok(()) }
        }
    }

    fn cascade(recognition: Recognition, translated: bool) -> Plan {
        Plan::Cascade { recognition, translated }
    }

    const RESCORED: Recognition = Recognition::Zipformer { rescored: true };

    #[test]
    fn each_part_falls_back_by_itself_and_each_reason_is_kept() {
        let table: [(_, &[Part], &[Part], _); 9] = [
            ("zh-en", &[], &[], Plan::HySimulmt),
            ("zh-en", &[], &[HySimulmt], cascade(RESCORED, true)),
            ("zh-en", &[HySimulmt, SenseVoice], &[], cascade(Recognition::Zipformer { rescored: false }, true)),
            ("zh-en", &[HySimulmt], &[Zipformer], cascade(Recognition::SenseVoice, true)),
            ("en-zh", &[HySimulmt, Zipformer], &[SenseVoice], cascade(Recognition::Whisper, true)),
            ("zh-en", &[HySimulmt], &[Translator], Plan::Whisper),
            ("en-zh", &[HySimulmt, Translator], &[], cascade(RESCORED, false)),
            ("en-zh", &[HySimulmt, Translator, Zipformer, SenseVoice], &[], Plan::Whisper),
            ("zh-zh", &[HySimulmt], &[], cascade(RESCORED, false)),
        ];
        for (direction, absent, broken, plan) in table {
            let mut world = World { absent, broken, asked: Vec::new() };
            let decision = decide(Wishes::default(), direction.parse().unwrap(), &mut world).unwrap();
            assert_eq!(
                (decision.plan, decision.passed_over.len()),
                (plan, absent.len() + broken.len()),
                "{direction} {absent:?}"
            );
        }
    }

    #[test]
    fn no_recogniser_is_fetched_when_whisper_will_do_it_all() {
        let mut world = World { absent: &[HySimulmt, Translator], broken: &[], asked: Vec::new() };
        assert_eq!(decide(Wishes::default(), Direction::ZH_EN, &mut world).unwrap().plan, Plan::Whisper);
        assert_eq!(world.asked, [HySimulmt, Translator]);
    }

    #[test]
    fn a_named_part_is_not_checked_and_not_replaced() {
        let wishes = Wishes { cascade: true, recognizer: Some(RESCORED), translator: Some(true) };
        let choose = |absent| {
            decide(wishes, Direction::ZH_EN, &mut World { absent, broken: &[Zipformer, Translator], asked: Vec::new() })
        };
        assert_eq!(choose(&[]).unwrap().plan, cascade(RESCORED, true));
        assert_eq!(choose(&[Translator]), Err((Translator, "absent".into())));
        assert_eq!(choose(&[Zipformer]), Err((Zipformer, "absent".into())));
    }
}
