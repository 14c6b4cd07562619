//! The `hy-simulmt` engine: finds our `llama-mtmd-cli` and the weights.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use booth_core::EngineProfile;
use booth_models::{Model, Role};
use booth_protocol::{Cause, Direction, Language, Why};
use booth_runtime::Launch;

use super::{Engine, Start};
use crate::{Models, Request};
use booth_runtime::Report;

const NAME: &str = "hy-simulmt";

/// All that the model can do, here or on a server.
pub const DIRECTIONS: [Direction; 2] = [Direction::ZH_EN, Direction::new(Some(Language::EN), Language::ZH)];

pub fn profile(name: &str) -> EngineProfile {
    EngineProfile::framed(name, DIRECTIONS.to_vec())
}

#[derive(Clone)]
pub struct Installation {
    binary: PathBuf,
    weights: PathBuf,
    /// The catalogue's entry, unless the user has weights of their own.
    managed: Option<&'static Model>,
    model: &'static Model,
    models: Models,
}

impl Installation {
    pub fn find(request: &Request) -> Self {
        let (models, model) = (request.models.clone(), Model::default_for(Role::Interpreter));
        let in_store = models.store.folder(model).join(model.files[0].name());
        Self {
            binary: request.hy_binary.clone().unwrap_or(
                request.places.libraries.join("llama-mtmd-cli").with_extension(std::env::consts::EXE_EXTENSION),
            ),
            weights: request.hy_model.clone().unwrap_or(in_store),
            managed: request.hy_model.is_none().then_some(model),
            model,
            models,
        }
    }

    /// Why it cannot run without a download or a build, if so.
    pub fn lack(&self) -> Option<Cause> {
        match (self.weights.exists(), self.binary.exists()) {
            (false, _) => Some(Why::ModelMissing { model: NAME.into() }.worded("it is not installed")),
            (true, false) => Some(Why::NotBuilt.worded("its program is not built (see docs/hy-simulmt.md)")),
            (true, true) => None,
        }
    }

    /// What a self-check depends on.
    pub fn files(&self) -> Vec<PathBuf> {
        vec![self.binary.clone(), self.weights.clone()]
    }

    pub fn engine(self, request: &Request) -> Engine {
        let beside = Some(self.weights.with_file_name("mmproj.gguf")).filter(|projector| projector.exists());
        let mut args: Vec<OsString> =
            vec!["--stream".into(), "--framed".into(), "-m".into(), self.weights.clone().into()];
        args.extend(request.hy_mmproj.clone().or(beside).into_iter().flat_map(|file| ["--mmproj".into(), file.into()]));
        args.extend(request.threads.into_iter().flat_map(|threads| ["-t".into(), threads.to_string().into()]));
        args.extend(
            request
                .hy_args
                .iter()
                .flat_map(|extra| [&extra.program].into_iter().chain(&extra.args))
                .map(OsString::from),
        );
        let (program, models) = (self.binary.clone().into(), Vec::from_iter(self.managed));
        let prepare = Arc::new(move |report: Report| self.prepare(report).map(|()| None).map_err(crate::cause::of));
        Engine {
            profile: profile(NAME),
            models,
            start: Start::Program(Launch { program, args, prepare: Some(prepare), ..Launch::default() }),
        }
    }

    fn prepare(&self, report: Report) -> Result<()> {
        // Before the weights, so that nobody waits for 20 GB to learn of this.
        ensure!(
            self.binary.exists() || self.binary.parent() == Some(Path::new("")),
            Why::NotBuilt.worded(format!(
                "{} is missing. In a checkout of booth, `scripts/run serve --engine hy-simulmt` builds it",
                self.binary.display()
            ))
        );
        if let Some(model) = self.managed {
            return Ok(self.models.fetch(&[model], report)?);
        }
        let path = self.weights.display().to_string();
        if let Some(wrong) = self.model.files[0].lookalike.as_ref().filter(|wrong| self.weights.ends_with(&wrong.name))
        {
            let text = format!("{path} is {}. Use {}", wrong.about, self.model.files[0].name());
            bail!(Why::WrongFile { path }.worded(text));
        }
        let text = format!("there is no file {path}: check --hy-model");
        ensure!(self.weights.is_file(), Why::NoSuchFile { path, flag: "--hy-model".into() }.worded(text));
        Ok(())
    }
}
