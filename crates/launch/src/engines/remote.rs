//! The `remote` engine: how it is started.

use anyhow::Result;
use booth_core::Pace;
use booth_engines::{RemoteOptions, RemoteUrl};
use serde::{Deserialize, Serialize};

use super::{Engine, Mode, hy_simulmt};
use crate::{Request, Usage};

/// An OpenAI-compatible server.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parts {
    pub url: RemoteUrl,
    pub model: Option<String>,
    pub key: Option<String>,
}

impl Parts {
    pub fn of(request: &Request) -> Result<Self, Usage> {
        let text = request.remote.as_ref().ok_or_else(|| Usage("the remote engine needs --remote URL".into()))?;
        // The message must not repeat an address that holds a password.
        let url = text.parse().map_err(|error| Usage(format!("--remote: {error}")))?;
        Ok(Self { url, model: request.remote_model.clone(), key: key("BOOTH_REMOTE_KEY")? })
    }

    pub fn run(self, Mode { direction, framed, live, .. }: Mode) -> Result<()> {
        let Self { url, model, key } = self;
        Ok(booth_engines::run_remote(RemoteOptions { url, model, key, direction, framed, live })?)
    }
}

pub fn engine(request: &Request, pace: Pace) -> Result<Engine> {
    let parts = Parts::of(request)?;
    tracing::info!("the audio goes to {}", parts.url);
    Ok(Engine::built_in(request, pace, hy_simulmt::profile("remote"), super::Parts::Remote(parts), Vec::new()))
}

/// Keys are variables and not flags, because any user of the machine can read a command line.
pub fn key(variable: &str) -> Result<Option<String>, Usage> {
    let key = std::env::var_os(variable).unwrap_or_default().to_string_lossy().trim().to_owned();
    if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Usage(format!("{variable} holds a space or a character that no key has: copy it again")));
    }
    Ok(Some(key).filter(|key| !key.is_empty()))
}
