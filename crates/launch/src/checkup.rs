//! What `booth doctor` finds out about the engine and the voice. Each fault names what mends it, with a command or a
//! flag in backquotes where it can be used as it stands.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::io;

use anyhow::{Result, anyhow, bail, ensure};
use booth_core::{EngineProfile, Pace};
use booth_models::Model;
use booth_protocol::glossary::Glossary;
use booth_protocol::{Direction, Language};

use crate::self_check::{self, Mistranslated, SLOWEST};
use crate::{Effort, Engine, EngineName, Engines, Request, Voices, folder, translation};

/// Is told each topic, with what was found or the fault.
type Show<'a> = &'a mut dyn FnMut(&str, Result<String>) -> io::Result<()>;

/// It downloads nothing.
pub struct Checkup<'a> {
    /// What is to work.
    pub request: &'a Request,
    /// Whether the translation is to be spoken.
    pub wants_voice: bool,
}

impl Checkup<'_> {
    /// A part is not run while another that it needs has a fault, or it would get the blame.
    pub fn run(&self, pace: Pace, glossary: Option<Result<Glossary>>, show: Show) -> Result<()> {
        let Request { direction, .. } = *self.request;
        let mut passes = |topic, outcome: Result<String>| {
            let passed = outcome.is_ok();
            show(topic, outcome).map(|()| passed)
        };
        self.request.models.forget_failures();
        let engines = Engines::new(self.request, pace)?;
        let mut runs = passes("libraries", self.libraries())?;
        let chosen = engines.choose(direction, if runs { Effort::Check } else { Effort::Installed });
        let engine = match chosen {
            Ok(engine) => Some(engine),
            Err(fault) => passes("engine", Err(fault)).map(|_| None)?,
        };
        if let Some(engine) = &engine {
            runs &= passes("models", self.installed(&engine.models).map(|()| choices(&engine.profile)))?;
            let served = translation::check_engine(self.request, engine, direction);
            passes("direction", served.map(|()| direction.to_string()))?;
        }
        if let Some(server) = translation::check_server(self.request).transpose() {
            runs &= passes("translator", server.map(|url| format!("{url} answers")))?;
        }
        let mut working = None;
        if let Some(engine) = engine.as_ref().filter(|_| runs) {
            let measured = self_check::run(engine.clone(), self.checked_direction(engine), None);
            working = measured.is_ok().then_some(engine);
            let measured = measured.map_err(|fault| self.blame(&engine.profile, &fault));
            passes("engine", measured.and_then(|pace| self.judge_pace(engine, pace)))?;
        }
        passes("voice", self.voice(working).map_err(|fault| anyhow!("{fault:#}\nOr use `--no-voice`")))?;
        if let Some(glossary) = glossary {
            passes("glossary", glossary.and_then(|glossary| self.glossary(&glossary, engine.as_ref())))?;
        }
        Ok(())
    }

    fn libraries(&self) -> Result<String> {
        let folder = &self.request.places.libraries;
        let advice = match std::env::var_os("BOOTH_LIB_DIR") {
            Some(_) => "Unset BOOTH_LIB_DIR, which names that folder",
            None => "Install booth again, or in a checkout run scripts/setup",
        };
        for file in [&format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}"), "silero_vad.onnx"] {
            ensure!(folder.join(file).exists(), "{file} is not in {}. {advice}", folder.display());
        }
        Ok(folder.display().to_string())
    }

    fn installed(&self, wanted: &[&'static Model]) -> Result<()> {
        let models = &self.request.models;
        let unverified = models.verify(wanted);
        let Some(remedy) = models.remedy(wanted) else { return Ok(unverified?) };
        folder::writable(&models.dir, "A model is missing, so choose another --models-dir")?;
        bail!("missing or damaged: {}. Run {remedy}", models.missing(wanted).join(", "))
    }

    /// The nearest direction for which there is a recording.
    fn checked_direction(&self, engine: &Engine) -> Direction {
        let wanted = self.request.direction;
        let is_chinese = |language: Language| language.code() == Language::ZH.code();
        let into_chinese = is_chinese(wanted.target) && !wanted.source.is_some_and(is_chinese);
        let (source, other) = match wanted.source == Some(Language::EN) || into_chinese {
            true => (Language::EN, Language::ZH),
            false => (Language::ZH, Language::EN),
        };
        let across = Direction::new(Some(source), other);
        let translates = engine.profile.translates(wanted) && engine.profile.translates(across);
        if translates { across } else { Direction { target: source, ..across } }
    }

    /// The models have been verified by now, so fetching them again would change nothing.
    fn blame(&self, EngineProfile { name, .. }: &EngineProfile, fault: &anyhow::Error) -> anyhow::Error {
        let advice = match self.request.engine {
            _ if self.request.engine_cmd.is_some() => "Mend the program of --engine-cmd, or leave that out",
            EngineName::Remote => "Check that server, or give another with --remote",
            _ if name != "cascade" => "If that cannot be mended, choose another --engine",
            _ if fault.is::<Mistranslated>() => "Give another --translator or --translator-model",
            _ => "If that cannot be mended, choose another --recognizer or --translator",
        };
        anyhow!("{name} does not work: {fault:#}\n{advice}")
    }

    fn judge_pace(&self, engine: &Engine, pace: f64) -> Result<String> {
        let profile = &engine.profile;
        let measured =
            format!("{} gets the test sentence right, in {pace:.2} s for each second of speech", profile.name);
        if pace <= SLOWEST {
            return Ok(measured);
        }
        ensure!(
            !self.is_mostly_translation(engine, pace),
            "{measured}. Most of that is the translator's, so translations will come late. Close other programs, or \
             give --translator the address of a faster machine"
        );
        bail!("{measured}. Close other programs, or {}", self.faster(profile))
    }

    /// A cascade is timed again without its translator.
    fn is_mostly_translation(&self, engine: &Engine, pace: f64) -> bool {
        let checked = self.checked_direction(engine);
        let Some(target) = checked.source.filter(|_| engine.profile.name == "cascade" && !checked.is_captions()) else {
            return false;
        };
        self_check::run(engine.clone(), Direction { target, ..checked }, None).is_ok_and(|alone| alone < pace / 2.0)
    }

    fn faster(&self, profile: &EngineProfile) -> String {
        let Some(flag) = &profile.lighter else { return "choose another --engine".to_owned() };
        let smaller = crate::engines::whisper::smaller(self.request.whisper_model);
        let fetch = self.request.models.remedy(smaller.as_slice()).map(|fetch| format!("run {fetch} and "));
        format!("{}use `{flag}`", fetch.unwrap_or_default())
    }

    /// It is heard only if there is a `working` engine to give it a sentence.
    fn voice(&self, working: Option<&Engine>) -> Result<String> {
        let (Request { direction, voice_cmd, .. }, voices) = (self.request, Voices::new(self.request));
        if !self.wants_voice || direction.is_captions() || self.request.has_no_translator() {
            return Ok("none is needed".to_owned());
        }
        for way in direction.ways().filter(|_| voice_cmd.is_none()) {
            self.installed(&voices.models(way.target))?;
        }
        let language = direction.target.name();
        let Some(engine) = working.filter(|engine| engine.profile.translates(*direction)) else {
            return Ok("not tried, as there is no translation for it to say".to_owned());
        };
        let checked = self.checked_direction(engine);
        if checked.target.code() != direction.target.code() {
            return Ok(format!("not tried, as there is no test sentence in {language}"));
        }
        self_check::run(engine.clone(), checked, Some(voices.launcher(false)))?;
        Ok(format!("it speaks {language}"))
    }

    fn glossary(&self, glossary: &Glossary, engine: Option<&Engine>) -> Result<String> {
        let Some(Engine { profile, .. }) = engine.filter(|engine| !engine.profile.uses_glossary) else {
            return Ok(format!("{} terms", glossary.terms().len()));
        };
        let (name, other) = match profile.name.as_str() {
            name if self.request.engine_cmd.is_some() => (name, "--engine-cmd"),
            "cascade" => ("SenseVoice", "use `--recognizer whisper`"),
            name => (name, "use `--engine cascade`"),
        };
        bail!("{name} cannot use a glossary. Leave out --glossary, or {other}")
    }
}

fn choices(profile: &EngineProfile) -> String {
    if profile.choices.is_empty() { format!("ready for {}", profile.name) } else { profile.choices.join("\n") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Models, Places};

    #[test]
    fn a_slow_engine_is_offered_a_smaller_whisper_only_if_it_has_one() {
        let dir = tempfile::tempdir().unwrap();
        let advice = |engine, whisper| {
            let request = Request {
                direction: Direction::ZH_EN,
                engine,
                engine_cmd: None,
                recognizer: None,
                translator: None,
                translator_model: None,
                policy: None,
                whisper_model: Model::find(whisper).unwrap(),
                hy_model: None,
                hy_mmproj: None,
                hy_args: None,
                hy_binary: None,
                remote: None,
                remote_model: None,
                threads: None,
                voice: None,
                voice_cmd: None,
                must_translate: false,
                places: Places { program: "booth".into(), libraries: dir.path().into() },
                models: Models::new(dir.path().into(), false, |_, _, _| Box::new(drop)),
            };
            let engine = Engines::new(&request, Pace::Held).unwrap().choose(request.direction, Effort::Installed);
            let checkup = Checkup { request: &request, wants_voice: false };
            checkup.judge_pace(&engine.unwrap(), 2.0).unwrap_err().to_string()
        };
        let smaller = "run `booth models fetch whisper-tiny` and use `--whisper-model tiny`";
        assert!(advice(EngineName::Whisper, "whisper-base").ends_with(smaller));
        assert!(advice(EngineName::Whisper, "whisper-tiny").ends_with("another --engine"));
        assert!(advice(EngineName::HySimulmt, "whisper-small").ends_with("another --engine"));
    }
}
