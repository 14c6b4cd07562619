//! Finds out before a download, rather than hours into it, that the model will not fit.

use std::path::Path;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::{Error, Model};

/// `folder` exists. A file system that does not tell its free space gets the benefit of the doubt.
pub(crate) fn check_disk(model: &Model, folder: &Path, needed: u64) -> Result<(), Error> {
    match fs4::available_space(folder) {
        Ok(free) if free < needed => {
            Err(Error::NoRoom { model: model.id.clone(), folder: folder.to_owned(), needed, free })
        }
        _ => Ok(()),
    }
}

pub(crate) fn check_memory(model: &Model) -> Result<(), Error> {
    let Some(needed) = model.memory else { return Ok(()) };
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let Ok(system) = System::new_with_specifics(ram) else { return Ok(()) };
    let present = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    if present < needed { Err(Error::NoMemory { model: model.id.clone(), needed, present }) } else { Ok(()) }
}
