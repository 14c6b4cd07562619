//! `booth devices`.

use anyhow::Result;
use booth_devices::{Device, Devices};
use serde_json::json;

use crate::cli::Options;
use crate::setup;
use crate::terminal::{note, plain, print};

pub fn devices(options: &Options, json: bool) -> Result<()> {
    let outputs = Devices::default().list(&setup::sound(options)?)?;
    if json {
        let describe = |output: &Device| json!({"id": output.id, "name": output.name, "default": output.is_default});
        return Ok(print(&json!({"outputs": Vec::from_iter(outputs.iter().map(describe))}).to_string())?);
    }
    if outputs.is_empty() {
        note("This computer has no sound output.");
    }
    let width = outputs.iter().map(|output| output.id.chars().count()).max().unwrap_or(0);
    for Device { id, name, is_default, .. } in outputs {
        print(&format!("{:width$}  {}{}", plain(&id), plain(&name), if is_default { " (default)" } else { "" }))?;
    }
    Ok(())
}
