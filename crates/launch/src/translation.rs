//! Whether a direction will be translated, and what would mend it if not.

use anyhow::{Result, anyhow, bail};
use booth_models::Model;
use booth_protocol::Direction;

use crate::engines::cascade::{self, Cascade, Place};
use crate::engines::{remote, whisper};
use crate::{Engine, Request};

/// Whether `engine` gives all that `direction` asks for.
pub fn check_engine(request: &Request, engine: &Engine, direction: Direction) -> Result<()> {
    let (profile, hears) = (&engine.profile, engine.profile.hears(direction));
    if hears && (direction.is_captions() || profile.translates(direction)) {
        return Ok(());
    }
    let is_cantonese = !whisper::hears(request.whisper_model, direction);
    let captions = direction.source.filter(|_| hears).map(Direction::captions);
    let instead = captions.map(|captions| format!(". For the spoken words alone, use `--direction {captions}`"));
    let instead = instead.unwrap_or_default();
    if request.has_no_translator() && hears {
        bail!("--translator none leaves {direction} untranslated. Leave it out{instead}");
    }
    let cascade = Cascade::find(request)?;
    let fetch = request.models.remedy(&needs(request, &cascade, direction));
    let name = &profile.name;
    match (request.may_cascade(), fetch) {
        (true, Some(fetch)) if !hears && is_cantonese => {
            bail!("nothing here hears {direction}. Run {fetch}, or give --whisper-model large-v3")
        }
        _ if !hears && is_cantonese => bail!(profile.refusal(direction)),
        (true, Some(fetch)) if !hears => bail!("nothing here hears {direction}. Run {fetch}"),
        (true, Some(fetch)) => bail!("nothing here translates {direction}. Run {fetch}, or give --translator{instead}"),
        (true, None) if !hears => bail!("no recogniser that works here hears {direction}. Choose another --direction"),
        (true, None) => {
            bail!("{} has not passed its self-check. Give another --translator{instead}", cascade.translator)
        }
        (false, Some(fetch)) => {
            bail!("the {name} engine cannot do {direction}. Run {fetch}, and use `--engine cascade`{instead}")
        }
        (false, None) => bail!("the {name} engine cannot do {direction}. Use `--engine cascade`{instead}"),
    }
}

/// The least that the cascade needs for `direction`, beside Whisper.
fn needs(request: &Request, cascade: &Cascade, direction: Direction) -> Vec<&'static Model> {
    let whisper_hears = whisper::hears(request.whisper_model, direction);
    let parts = [(&cascade.translator, !direction.is_captions()), (&cascade.rescorer, !whisper_hears)];
    parts.into_iter().filter(|&(_, is_needed)| is_needed).filter_map(|(place, _)| place.model()).collect()
}

/// If the translator is a server, asks it for one sentence, and gives its address.
pub fn check_server(request: &Request) -> Result<Option<String>> {
    if !request.may_cascade() || request.direction.is_captions() {
        return Ok(None);
    }
    let Place::Url(url) = Cascade::find(request)?.translator else { return Ok(None) };
    let (model, key) = (request.translator_model.clone(), remote::key(cascade::KEY_VARIABLE)?);
    booth_engines::try_translator(url.clone(), model, key).map_err(|failure| match failure.retry {
        Some(_) => {
            anyhow!("the translator does not answer: {failure}. Start that server, or give another --translator")
        }
        None => anyhow!("the translator refuses: {failure}"),
    })?;
    Ok(Some(url.to_string()))
}
