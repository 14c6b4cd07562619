//! `auto` and `cascade`: the engine is chosen when it is started, by what can be had and what works.

mod parts;
pub mod plan;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow};
use booth_core::{EngineProfile, Pace, Settings};
use booth_protocol::Direction;
use booth_runtime::{Choice, Launch};

pub use self::parts::Effort;
use self::parts::Parts;
use self::plan::{Decision, Part, Plan, Wishes};
use crate::engines::cascade::Cascade;
use crate::engines::hy_simulmt::Installation;
use crate::engines::whisper;
use crate::memo::Memo;
use crate::{Engine, EngineName, Request, translation};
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
        if plan != Plan::HySimulmt {
            self.offer(plan, direction, &mut engine.profile);
        }
        Ok(engine)
    }

    /// A start that makes its choice on the way.
    pub fn launch(self: Arc<Self>, settings: Settings) -> Launch {
        let prepare = Arc::new(move |report: Report| {
            let chosen = self.choose(settings.direction, Effort::Full(report)).map_err(|error| error.to_string())?;
            chosen.profile.choices.iter().for_each(|choice| tracing::info!("{choice}"));
            if self.request.must_translate {
                translation::check_engine(&self.request, &chosen, settings.direction).map_err(|why| why.to_string())?;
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
        let candidates = self.cascade.directions(direction);
        profile.directions.clear();
        for candidate in candidates {
            let Ok(Decision { plan: best, .. }) = self.decide(candidate, Effort::Hopeful) else { continue };
            let best = if candidate == direction { plan } else { best };
            let serves = match best {
                Plan::Whisper => whisper::serves(candidate),
                Plan::Cascade { translated, .. } => translated || candidate.is_captions(),
                Plan::HySimulmt => true,
            };
            profile.directions.extend(serves.then_some(candidate));
            // Whisper does captions too, and they are not worth a reload for a part that may not even download.
            let installed = || self.decide(candidate, Effort::Installed).is_ok_and(|decision| decision.plan == plan);
            kept.extend((plan.covers(best) || (candidate.is_captions() && installed())).then_some(candidate));
        }
        profile.chosen_for = Some(kept);
    }

    fn decide(&self, direction: Direction, effort: Effort) -> Result<Decision> {
        let decision = plan::decide(self.wishes, direction, &mut Parts { auto: self, memo: &mut self.memo(), effort });
        decision.map_err(|(part, reason)| anyhow!("cannot use {}, because {reason}", self.name(part)))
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

    fn name(&self, part: Part) -> String {
        match part {
            Part::HySimulmt => "hy-simulmt".to_owned(),
            Part::Zipformer => self.cascade.stream.to_string(),
            Part::SenseVoice => self.cascade.rescorer.to_string(),
            Part::Translator => format!("the translator {}", self.cascade.translator),
        }
    }

    fn describe(&self, plan: Plan) -> String {
        match plan {
            Plan::HySimulmt => "hy-simulmt".to_owned(),
            Plan::Cascade { recognition, translated } => {
                let parts = self.cascade.places(recognition, translated);
                format!("the cascade of {}", Vec::from_iter(parts.iter().map(ToString::to_string)).join(" and "))
            }
            Plan::Whisper => self.request.whisper_model.id.clone(),
        }
    }
}
