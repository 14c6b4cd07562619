//! `booth models`.

use anyhow::Result;
use booth_core::{Language, Pace};
use booth_models::{Model, Store};
use indicatif::DecimalBytes;
use serde_json::json;

use crate::cli::{Models, Options};
use crate::terminal::print;
use crate::voice::Voices;
use crate::{engine, places, store};

pub fn models(options: &Options, action: &Models) -> Result<()> {
    let mut store = store::open(options)?;
    match action {
        Models::Status { json } => status(options, &store, *json)?,
        Models::Fetch { models, force } => {
            store.force = *force;
            let (models, voice) = if models.is_empty() { needs(options)? } else { (models.clone(), None) };
            for model in models {
                store::fetch(&store, &[model], &mut |_, _| {})?;
                print(&format!("{} is ready in {}", model.id, store.folder(model).display()))?;
            }
            if let Some(language) = voice {
                let voice = Voices::new(options)?.fetch(language, &mut |_, _| {})?;
                print(&format!("the voice {} is ready", voice.name))?;
            }
        }
        Models::Remove { models } => {
            for model in models {
                print(&match store.remove(model)? {
                    0 => format!("{} was not there", model.id),
                    freed => format!("{} is removed, which frees {}", model.id, DecimalBytes(freed)),
                })?;
            }
        }
    }
    Ok(())
}

/// The engine's models, and the language for which `booth serve` would load a voice of its own.
fn needs(options: &Options) -> Result<(Vec<&'static Model>, Option<Language>)> {
    let engine = engine::choose(options, Pace::Unhurried)?;
    let speaks = !options.no_voice && options.voice_cmd.is_none() && engine.profile.translates(options.direction);
    Ok((engine.models, speaks.then_some(options.direction.target)))
}

fn status(options: &Options, store: &Store, as_json: bool) -> Result<()> {
    let dir = places::models(options)?.display().to_string();
    let (models, voice) = needs(options)?;
    let missing = store::missing(store, &models);
    let voices = Voices::new(options)?;
    let voice_missing = voice.map(|language| voices.missing(language));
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
    let missing = [missing, voice_missing.unwrap_or_default()].concat();
    Ok(print(&match missing.join(", ").as_str() {
        "" => format!("Nothing is missing for {}.", options.direction),
        files => format!("Missing for {}: {files}. `booth models fetch` gets them.", options.direction),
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
