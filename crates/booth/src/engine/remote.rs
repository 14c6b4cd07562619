//! The `remote` engine: how it is started.

use anyhow::Result;
use booth_core::Pace;
use booth_engines::{RemoteOptions, RemoteUrl};

use super::{Engine, hy_simulmt};
use crate::cli::{self, Options, bad_usage};

const KEY_VARIABLE: &str = "BOOTH_REMOTE_KEY";

pub fn engine(options: &Options, pace: Pace) -> Result<Engine> {
    let url = url(options)?;
    key(KEY_VARIABLE)?;
    tracing::info!("the audio goes to {url}");
    let mut launch = super::built_in(options, "remote", pace)?;
    launch.args.push(format!("--remote={url}").into());
    launch.args.extend(options.remote_model.iter().map(|model| format!("--remote-model={model}").into()));
    Ok(Engine { profile: hy_simulmt::profile("remote"), launch, models: Vec::new() })
}

pub fn run(options: &Options, arguments: &cli::Engine) -> Result<()> {
    Ok(booth_engines::run_remote(RemoteOptions {
        url: url(options)?,
        model: options.remote_model.clone(),
        key: key(KEY_VARIABLE)?,
        direction: options.direction,
        framed: arguments.framed,
        live: !arguments.every_block,
    })?)
}

/// Parsed here, as clap's message would repeat an address that holds a password.
fn url(options: &Options) -> Result<RemoteUrl, clap::Error> {
    let text = options.remote.as_ref().ok_or_else(|| bad_usage("the remote engine needs --remote URL"))?;
    text.parse().map_err(|error| bad_usage(format!("--remote: {error}")))
}

/// Keys are variables and not flags, because any user of the machine can read a command line.
pub fn key(variable: &str) -> Result<Option<String>, clap::Error> {
    let key = std::env::var_os(variable).unwrap_or_default().to_string_lossy().trim().to_owned();
    if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(bad_usage(format!("{variable} holds a space or a character that no key has: copy it again")));
    }
    Ok(Some(key).filter(|key| !key.is_empty()))
}
