//! OpenAI's session object, and the direction that it comes to.

use booth_protocol::wire::Status;
use booth_protocol::{Direction, Language};
use serde_json::{Map, Value, json};

use super::wire::Fault;

pub const MODEL: &str = "gpt-realtime-translate";
const LONGEST_NAME: usize = 200;
/// booth never ends a session, but the field is required.
const LIFETIME_S: u64 = 365 * 24 * 3_600;

#[derive(Debug, Clone)]
pub struct Settings {
    pub id: String,
    pub model: String,
    expires_at: u64,
    /// The target as the client spelt it.
    language: String,
    pub direction: Direction,
    /// Any name turns the source text on.
    pub transcription: Option<String>,
    /// Its type and strength. They are reported back, and change nothing.
    noise_reduction: Option<(String, f64)>,
}

impl Settings {
    /// The defaults, for a session made at `unix_s`. The target is the server's own, unless it only captions.
    pub fn new(id: String, model: &str, unix_s: u64, status: &Status) -> Self {
        let mut targets = [status.direction.target, Language::EN].into_iter();
        let direction = targets.find_map(|target| direction_into(target, status)).unwrap_or(status.direction);
        Self {
            id,
            model: model.chars().take(LONGEST_NAME).collect(),
            expires_at: unix_s + LIFETIME_S,
            language: direction.target.to_string(),
            direction,
            transcription: None,
            noise_reduction: None,
        }
    }

    pub fn to_json(&self) -> Value {
        let transcription = self.transcription.as_ref().map(|model| json!({"model": model}));
        let noise = self.noise_reduction.as_ref().map(|(kind, strength)| json!({"type": kind, "strength": strength}));
        let audio = json!({
            "input": {"transcription": transcription, "noise_reduction": noise},
            "output": {"language": self.language},
        });
        json!({"id": self.id, "type": "translation", "model": self.model, "expires_at": self.expires_at, "audio": audio})
    }

    /// These settings with the changes in `session`: all of them, or none.
    pub fn updated(&self, session: &Value, status: &Status) -> Result<Self, Fault> {
        let mut next = self.clone();
        // The type and the model are fixed, and a client may repeat them.
        let session = Object::read(session, "session".into(), &["audio", "type", "model"])?;
        let Some(audio) = session.object("audio", &["input", "output"])? else { return Ok(next) };
        if let Some(input) = audio.object("input", &["transcription", "noise_reduction"])? {
            next.update_input(&input)?;
        }
        if let Some(output) = audio.object("output", &["language"])?.filter(|output| output.has("language")) {
            next.language = output.name("language")?;
            let target = format!("auto:{}", next.language).parse().ok().map(|parsed: Direction| parsed.target);
            let direction = target.and_then(|target| direction_into(target, status));
            next.direction = direction.ok_or_else(|| unsupported(&next.language, status))?;
        }
        Ok(next)
    }

    fn update_input(&mut self, input: &Object) -> Result<(), Fault> {
        if input.fields.contains_key("transcription") {
            let transcription = input.object("transcription", &["model"])?;
            self.transcription = transcription.map(|transcription| transcription.name("model")).transpose()?;
        }
        if input.fields.contains_key("noise_reduction") {
            let before = self.noise_reduction.take().map_or(1.0, |(_, strength)| strength);
            let Some(noise) = input.object("noise_reduction", &["type", "strength"])? else { return Ok(()) };
            let kind = noise.name("type").ok().filter(|kind| ["near_field", "far_field"].contains(&kind.as_str()));
            let strength = if noise.has("strength") { noise.fields["strength"].as_f64() } else { Some(before) };
            let strength = strength.filter(|strength| (0.0..=1.0).contains(strength));
            self.noise_reduction = Some((
                kind.ok_or_else(|| noise.bad("type", "near_field or far_field"))?,
                strength.ok_or_else(|| noise.bad("strength", "from 0 to 1"))?,
            ));
        }
        Ok(())
    }
}

/// The protocol has no field for the source. An engine that cannot detect it gets the likeliest that it offers: one of
/// the two languages that the server was started for, or else its first.
pub fn direction_into(target: Language, status: &Status) -> Option<Direction> {
    let likely = [None, status.direction.source, Some(status.direction.target)];
    let rank = |direction: &Direction| likely.iter().take_while(|&&source| source != direction.source).count();
    translations(status).filter(|direction| direction.target == target).min_by_key(rank)
}

fn translations(status: &Status) -> impl Iterator<Item = Direction> {
    status.directions.iter().copied().filter(|direction| !direction.is_captions())
}

fn unsupported(language: &str, status: &Status) -> Fault {
    let mut targets = Vec::from_iter(translations(status).map(|direction| direction.target.to_string()));
    targets.sort();
    targets.dedup();
    let message = format!(
        "booth's {} engine cannot translate into {language:?}, only into {}. The cascade engine has the most targets",
        status.engine,
        targets.join(", ")
    );
    Fault::invalid("unsupported_language", message).at("session.audio.output.language")
}

/// A JSON object that knows its dotted path, for `param`.
struct Object<'a> {
    fields: &'a Map<String, Value>,
    path: String,
}

impl<'a> Object<'a> {
    fn read(value: &'a Value, path: String, known: &[&str]) -> Result<Self, Fault> {
        let fields = value.as_object().ok_or_else(|| Fault::bad_value(&path, "an object"))?;
        let Some(unknown) = fields.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(Self { fields, path });
        };
        let param = format!("{path}.{}", String::from_iter(unknown.chars().take(LONGEST_NAME)));
        let message = format!("there is no parameter {param}: {path} takes {}", known.join(", "));
        Err(Fault::invalid("unknown_parameter", message).at(&param))
    }

    fn has(&self, key: &str) -> bool {
        self.fields.get(key).is_some_and(|value| !value.is_null())
    }

    /// `None` if it is left out or null.
    fn object(&self, key: &str, known: &[&str]) -> Result<Option<Self>, Fault> {
        self.has(key).then(|| Self::read(&self.fields[key], format!("{}.{key}", self.path), known)).transpose()
    }

    fn name(&self, key: &str) -> Result<String, Fault> {
        let name = self.fields.get(key).and_then(Value::as_str).filter(|name| name.len() <= LONGEST_NAME);
        name.map(str::to_owned).ok_or_else(|| self.bad(key, "a short string"))
    }

    fn bad(&self, key: &str, wanted: &str) -> Fault {
        Fault::bad_value(&format!("{}.{key}", self.path), wanted)
    }
}
