//! `auto` and `cascade`: the engine is chosen when it is started, by what can be had and what works.

mod parts;
pub mod plan;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use booth_core::{EngineProfile, Pace, Settings};
use booth_protocol::wire::{Fetchable, Reason, Refusal};
use booth_protocol::{Direction, Language, Why};
use booth_runtime::{Choice, Launch};

pub use self::parts::Effort;
use self::parts::Parts;
use self::plan::{Decision, Part, Plan, Recognition, Wishes};
use crate::engines::cascade::Cascade;
use crate::engines::hy_simulmt::Installation;
use crate::engines::whisper;
use crate::memo::Memo;
use crate::{Engine, EngineName, Request, cause, translation};
use booth_runtime::Report;

pub struct Auto {
    request: Request,
    pace: Pace,
    wishes: Wishes,
    cascade: Cascade,
    hy_simulmt: Installation,
    memo: Mutex<Memo>,
}

impl Auto {
    pub fn new(request: &Request, pace: Pace) -> Result<Arc<Self>> {
        let cascade = Cascade::find(request)?;
        let (recognizer, translator) = (cascade.named_recognition, cascade.named_translation);
        let only_cascade = request.engine == EngineName::Cascade || recognizer.is_some() || translator.is_some();
        Ok(Arc::new(Self {
            request: request.clone(),
            pace,
            wishes: Wishes { cascade: only_cascade, recognizer, translator },
            cascade,
            hy_simulmt: Installation::find(request),
            memo: Mutex::new(Memo::open(&request.models.dir)),
        }))
    }

    /// The engine for `direction`, with what it offers and why it was chosen.
    pub fn choose(&self, direction: Direction, effort: Effort) -> Result<Engine> {
        self.memo().refresh();
        let Decision { plan, passed_over } = self.decide(direction, effort)?;
        let mut engine = self.engine(plan, self.pace)?;
        let why_not = passed_over.iter().map(|(part, reason)| format!("Not {}, because {reason}", self.name(*part)));
        engine.profile.choices = [format!("Using {}", self.describe(plan))].into_iter().chain(why_not).collect();
        let used = self.parts(plan).into_iter().map(|part| Reason { part, cause: None });
        let unused = passed_over.into_iter().map(|(part, cause)| Reason { part: self.id(part), cause: Some(cause) });
        engine.profile.reasons = used.chain(unused).collect();
        if plan == Plan::HySimulmt {
            // For both ways, another engine is chosen.
            (engine.profile.both_ways, engine.profile.chosen_for) = (true, Some(engine.profile.directions.clone()));
        } else {
            engine.profile.translator = self.fetchable(direction);
            self.offer(plan, direction, &mut engine.profile);
        }
        Ok(engine)
    }

    /// A start that makes its choice on the way.
    pub fn launch(self: Arc<Self>, settings: Settings) -> Launch {
        let prepare = Arc::new(move |report: Report| {
            let chosen = self.choose(settings.direction, Effort::Full(report)).map_err(cause::of)?;
            chosen.profile.choices.iter().for_each(|choice| tracing::info!("{choice}"));
            if self.request.must_translate {
                translation::check_engine(&self.request, &chosen, settings.direction).map_err(cause::of)?;
            }
            let (launch, profile) = (chosen.launch(settings), chosen.profile);
            launch.prepare.as_ref().map(|prepare| prepare(report)).transpose()?;
            Ok(Some(Choice { launch, profile: Some(profile) }))
        });
        Launch { prepare: Some(prepare), ..Launch::default() }
    }

    /// Offers all that some plan could do, and notes which of that this plan's child can do with no new choice.
    fn offer(&self, plan: Plan, direction: Direction, profile: &mut EngineProfile) {
        let mut kept = vec![direction];
        let candidates = self.cascade.directions(self.request.whisper_model, direction);
        profile.directions.clear();
        let conversations = [(Language::ZH, Language::EN), (Language::EN, Language::ZH)];
        for candidate in
            candidates.into_iter().chain(conversations.iter().filter_map(|&(a, b)| Direction::between(a, b)))
        {
            let Ok(Decision { plan: best, .. }) = self.decide(candidate, Effort::Hopeful) else { continue };
            let best = if candidate == direction || direction.ways().any(|way| way == candidate) { plan } else { best };
            let serves = match best {
                Plan::Whisper => whisper::serves(self.request.whisper_model, candidate),
                Plan::Cascade { translated, .. } => translated || candidate.is_captions(),
                Plan::HySimulmt => true,
            };
            profile.directions.extend((serves && !candidate.both_ways).then_some(candidate));
            // Whisper does captions too, and they are not worth a reload for a part that may not even download.
            let installed = || self.decide(candidate, Effort::Installed).is_ok_and(|decision| decision.plan == plan);
            // A download that has failed is worth another try for a direction that has no other translator.
            kept.extend(
                ((plan.covers(best) && (serves || profile.translator.is_none()))
                    || (candidate.is_captions() && installed()))
                .then_some(candidate),
            );
        }
        profile.chosen_for = Some(kept);
    }

    /// The directions that wait for the translator's download.
    fn fetchable(&self, also: Direction) -> Option<Fetchable> {
        let is_missing = |model: &&booth_models::Model| !self.request.models.store.missing(model).is_empty();
        let translator =
            self.cascade.translator.model().filter(is_missing).filter(|_| !self.request.has_no_translator())?;
        let recognizer = self.cascade.stream.model().filter(is_missing).filter(|_| self.wishes.recognizer.is_none());
        let mut directions = self.cascade.directions(self.request.whisper_model, also);
        directions
            .retain(|&direction| !direction.is_captions() && !whisper::serves(self.request.whisper_model, direction));
        Some(Fetchable { directions, bytes: translator.bytes() + recognizer.map_or(0, |model| model.bytes()) })
    }

    fn decide(&self, direction: Direction, effort: Effort) -> Result<Decision> {
        // Until a download has been tried, SenseVoice may still be had.
        let is_final = matches!(effort, Effort::Full(_)) || self.wishes.recognizer.is_some();
        let decision = plan::decide(self.wishes, direction, &mut Parts { auto: self, memo: &mut self.memo(), effort });
        let decision = decision.map_err(|(part, reason)| {
            reason.clone().worded(format!("cannot use {}, because {reason}", self.name(part)))
        })?;
        let by_whisper =
            matches!(decision.plan, Plan::Whisper | Plan::Cascade { recognition: Recognition::Whisper, .. });
        if is_final && by_whisper && !whisper::hears(self.request.whisper_model, direction) {
            return Err(Why::NoCantonese
                .worded(Refusal::of_direction(&self.request.whisper_model.id, direction, &[], true))
                .into());
        }
        Ok(decision)
    }

    fn memo(&self) -> MutexGuard<'_, Memo> {
        self.memo.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn engine(&self, plan: Plan, pace: Pace) -> Result<Engine> {
        match plan {
            Plan::HySimulmt => Ok(self.hy_simulmt.clone().engine(&self.request)),
            Plan::Cascade { recognition, translated } => {
                self.cascade.engine(&self.request, pace, recognition, translated)
            }
            Plan::Whisper => Ok(whisper::engine(&self.request, pace)),
        }
    }

    fn id(&self, part: Part) -> String {
        match part {
            Part::HySimulmt => "hy-simulmt".to_owned(),
            Part::Zipformer => self.cascade.stream.to_string(),
            Part::SenseVoice => self.cascade.rescorer.to_string(),
            Part::Translator => self.cascade.translator.to_string(),
        }
    }

    fn name(&self, part: Part) -> String {
        if part == Part::Translator { format!("the translator {}", self.id(part)) } else { self.id(part) }
    }

    fn parts(&self, plan: Plan) -> Vec<String> {
        match plan {
            Plan::HySimulmt => vec![self.id(Part::HySimulmt)],
            Plan::Cascade { recognition, translated } => {
                self.cascade.places(recognition, translated).iter().map(ToString::to_string).collect()
            }
            Plan::Whisper => vec![self.request.whisper_model.id.clone()],
        }
    }

    fn describe(&self, plan: Plan) -> String {
        let kind = if matches!(plan, Plan::Cascade { .. }) { "the cascade of " } else { "" };
        kind.to_owned() + &self.parts(plan).join(" and ")
    }
}
