//! `booth models`.

use anyhow::Result;
use booth_launch::{Effort, Engine, Engines, Request, Voices, unwatched};
use booth_models::{Model, Store};
use booth_protocol::Language;
use indicatif::DecimalBytes;
use serde_json::json;

use crate::cli::{Models, Options};
use crate::setup::{self, LIVE};
use crate::terminal::print;

pub fn models(options: &Options, action: &Models) -> Result<()> {
    let mut request = setup::request(options)?;
    match action {
        Models::Status { json } => status(options, &request, *json)?,
        Models::Fetch { models, force } => {
            request.models.store.force = *force;
            request.models.forget_failures();
            let (models, spoken) = if models.is_empty() {
                let engines = Engines::new(&request, LIVE)?;
                needs(options, engines.choose(options.direction, Effort::Full(&mut unwatched))?)
            } else {
                (models.clone(), Vec::new())
            };
            for model in models {
                request.models.fetch(&[model], &mut unwatched)?;
                print(&format!("{} is ready in {}", model.id, request.models.store.folder(model).display()))?;
            }
            for language in spoken {
                if let Some(voice) = Voices::new(&request).fetch(language, &mut unwatched)? {
                    print(&format!("the voice {} is ready", voice.name))?;
                }
            }
        }
        Models::Remove { models } => {
            for model in models {
                print(&match request.models.store.remove(model)? {
                    0 => format!("{} was not there", model.id),
                    freed => format!("{} is removed, which frees {}", model.id, DecimalBytes(freed)),
                })?;
            }
        }
    }
    Ok(())
}

/// The engine's models, and the languages for which `booth serve` would load a voice of its own.
fn needs(options: &Options, engine: Engine) -> (Vec<&'static Model>, Vec<Language>) {
    let speaks = |&way: &_| !options.no_voice && options.voice_cmd.is_none() && engine.profile.translates(way);
    let spoken = options.direction.ways().filter(speaks).map(|way| way.target).collect();
    (engine.models, spoken)
}

/// The engine that would run with no download if there is one, or else the one that a start would try to get.
fn present_engine(options: &Options, request: &Request) -> Result<Engine> {
    let engines = Engines::new(request, LIVE)?;
    let serves = |engine: &Engine| engine.profile.translates(options.direction) || options.direction.is_captions();
    match engines.choose(options.direction, Effort::Installed) {
        Ok(engine) if serves(&engine) && request.models.missing(&engine.models).is_empty() => Ok(engine),
        _ => engines.choose(options.direction, Effort::Hopeful),
    }
}

fn status(options: &Options, request: &Request, as_json: bool) -> Result<()> {
    let (dir, store) = (request.models.dir.display().to_string(), &request.models.store);
    let (models, spoken) = needs(options, present_engine(options, request)?);
    let missing = request.models.missing(&models);
    let voices = Voices::new(request);
    let voice_models = spoken.into_iter().map(|language| voices.models(language)).reduce(|a, b| [a, b].concat());
    let voice_missing = voice_models.as_ref().map(|models| request.models.missing(models));
    if as_json {
        let status = json!({
            "ready": missing.is_empty(),
            "missing": missing,
            "voice": voice_missing.map(|missing| json!({"ready": missing.is_empty(), "missing": missing})),
            "dir": dir,
            "models": Vec::from_iter(Model::all().iter().map(|model| describe(store, model))),
        });
        return Ok(print(&status.to_string())?);
    }
    print(&format!("Models in {dir}"))?;
    for model in Model::all() {
        let state = if store.missing(model).is_empty() { "ready" } else { "-" };
        print(&format!(
            "  {:<16}{state:<6}{:>10}  {}",
            model.id,
            DecimalBytes(model.bytes()).to_string(),
            model.about
        ))?;
    }
    let missing = [missing, voice_missing.unwrap_or_default()].concat().join(", ");
    Ok(print(&match request.models.remedy(&[models, voice_models.unwrap_or_default()].concat()) {
        None => format!("Nothing is missing for {}.", options.direction),
        Some(remedy) => format!("Missing for {}: {missing}. Run {remedy}.", options.direction),
    })?)
}

fn describe(store: &Store, model: &Model) -> serde_json::Value {
    let missing = store.missing(model);
    json!({
        "id": model.id,
        "about": model.about,
        "licence": model.licence,
        "bytes": model.bytes(),
        "ready": missing.is_empty(),
        "missing": missing,
    })
}
