//! Where booth's files are.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use booth_launch::Places;
use directories::BaseDirs;

use crate::cli::Options;

pub fn config_file() -> Option<PathBuf> {
    Some(BaseDirs::new()?.config_dir().join("booth/config.toml"))
}

pub fn models(options: &Options) -> Result<PathBuf> {
    let default = || Some(BaseDirs::new()?.cache_dir().join("booth/models"));
    options.models_dir.clone().or_else(default).context("you have no home folder: give --models-dir")
}

/// `None` when dumps are off.
pub fn dumps(options: &Options) -> Result<Option<PathBuf>> {
    if options.no_dump || env::var_os("HY_DUMP").is_some_and(|value| value == "0") {
        return Ok(None);
    }
    Ok(Some(data(options)?.join(booth_history::DUMPS)))
}

/// The database, whether or not sessions are being stored in it.
pub fn history(options: &Options) -> Result<PathBuf> {
    Ok(data(options)?.join(booth_history::DATABASE))
}

/// The files and folders that booth reads or keeps, and so never writes a result to.
pub fn kept(options: &Options) -> Vec<PathBuf> {
    let mut kept =
        Vec::from_iter([options.glossary.clone(), options.config.clone(), config_file()].into_iter().flatten());
    if let Ok(data) = data(options) {
        kept.extend(["", "-wal", "-shm", "-journal"].map(|ending| data.join(format!("history.sqlite{ending}"))));
        kept.extend([booth_history::DUMPS, "running"].map(|folder| data.join(folder)));
    }
    kept.extend(models(options).iter().flat_map(|folder| booth_launch::Models::contents(folder)));
    kept
}

pub fn data(options: &Options) -> Result<PathBuf> {
    let default = || Some(BaseDirs::new()?.data_local_dir().join("booth"));
    let data = options.data_dir.clone().or_else(default).context("you have no home folder: give --data-dir")?;
    Ok(std::path::absolute(data)?)
}

/// This program, and its native libraries: `lib/booth` beside its folder, which suits `bin/` and `target/release/` alike.
/// Windows looks for them in the program's own folder.
pub fn installation() -> Result<Places> {
    let program = env::current_exe().and_then(dunce::canonicalize).context("cannot find booth's own file")?;
    let beside = || match cfg!(windows) {
        true => program.parent().map(PathBuf::from),
        false => Some(program.ancestors().nth(2)?.join("lib/booth")),
    };
    let libraries = env::var_os("BOOTH_LIB_DIR").map(PathBuf::from).or_else(beside);
    Ok(Places { libraries: libraries.context("booth is in the root folder: move it")?, program })
}
