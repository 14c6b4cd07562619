//! `booth restore-sound`, the guard that outlives a killed booth.

use std::path::Path;

use anyhow::Result;

use crate::signals;

pub fn restore_sound(state_folder: &Path) -> Result<()> {
    booth_runtime::block_on(async {
        // Caught and never answered: a signal to every booth process must not end this one before the other.
        let _ignored = signals::first_interrupt()?;
        Ok(booth_devices::keep_guard(state_folder)?)
    })
}
