//! `booth models`.

use anyhow::Result;
use booth_models::{Model, Store};
use indicatif::DecimalBytes;
use serde_json::json;

use crate::cli::{Models, Options};
use crate::terminal::print;
use crate::{engine, places, store};

pub fn models(options: &Options, action: &Models) -> Result<()> {
    let store = store::open(options)?;
    let needed = engine::models(options);
    match action {
        Models::Status { json: true } => {
            let missing = store::missing(&store, &needed);
            let catalogue: Vec<_> = Model::all().iter().map(|model| describe(&store, model)).collect();
            let dir = places::models(options)?.display().to_string();
            print(
                &json!({"ready": missing.is_empty(), "missing": missing, "dir": dir, "models": catalogue}).to_string(),
            )?;
        }
        Models::Status { json: false } => {
            print(&format!("Models in {}", places::models(options)?.display()))?;
            for model in Model::all() {
                let state = match (store.missing(model).is_empty(), needed.iter().any(|one| one.id == model.id)) {
                    (true, _) => "ready",
                    (false, true) => "missing",
                    (false, false) => "-",
                };
                let size = DecimalBytes(model.bytes()).to_string();
                print(&format!("  {:<16}{state:<8}{size:>10}  {}", model.id, model.about))?;
            }
            let missing = store::missing(&store, &needed);
            if !missing.is_empty() {
                print(&format!("`booth models fetch` gets what is missing: {}", missing.join(", ")))?;
            }
        }
        Models::Fetch { models } => {
            for model in if models.is_empty() { &needed } else { models } {
                store::fetch(&store, model, |_| {})?;
                print(&format!("{} is ready in {}", model.id, store.folder(model).display()))?;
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
