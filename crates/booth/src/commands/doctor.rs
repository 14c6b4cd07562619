//! `booth doctor`. It downloads nothing.

use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Result, bail, ensure};
use booth_launch::{Checkup, folder};

use crate::cli::Options;
use crate::setup::{self, LIVE};
use crate::terminal::print;
use crate::{glossary, places};

const HEARD: &str = "booth hears what this computer plays";
const UNHEARD: &str = if cfg!(target_os = "macos") {
    "it opens, but is silent. If something is playing, allow your terminal in System Settings > Privacy & Security > \
     Screen & System Audio Recording"
} else {
    "it opens, and nothing is playing"
};

pub fn doctor(options: &Options) -> Result<()> {
    let request = setup::request(options)?;
    let mut faults = 0;
    let mut show = |topic: &str, outcome: Result<String>| {
        faults += u32::from(outcome.is_err());
        let (verdict, text) = outcome.map_or_else(|fault| ("FAULT", format!("{fault:#}")), |text| ("ok", text));
        print(&format!("{verdict:<6}{topic:<11}{}", text.replace('\n', &format!("\n{:17}", ""))))
    };
    let glossary = options.glossary.is_some().then(|| glossary::read(options));
    Checkup { request: &request, wants_voice: !options.no_voice }.run(LIVE, glossary, &mut show)?;
    show("port", port(options.port))?;
    show("disk", folder::room(&request.models.dir, "--models-dir"))?;
    if let Some(dumps) = places::dumps(options)? {
        let writable = folder::writable(&dumps, "Choose another --data-dir, or use `--no-dump`");
        show("dumps", writable.and_then(|()| folder::room(&dumps, "--data-dir")))?;
    }
    if !options.no_history {
        let data = places::data(options)?;
        let writable = folder::writable(&data, "Choose another --data-dir, or use `--no-history`");
        show("history", writable.map(|()| format!("it is kept in {}", data.display())))?;
    }
    let devices = setup::sound(options)?;
    let (sound, call) =
        (booth_devices::check(&devices), booth_devices::check_call(&devices, &setup::mouthpiece(options)));
    let call = call.map(|name| format!("{name} can be heard, and the virtual microphone takes sound"));
    for (topic, outcome, is_asked_for) in [
        (
            "capture",
            sound.capture.map(|heard| if heard { HEARD } else { UNHEARD }.into()),
            options.capture_cmd.is_some(),
        ),
        ("playback", sound.playback.map(|name| format!("{name} takes sound")), options.output_device.is_some()),
        ("call", call, options.input_device.is_some() || options.virtual_mic.is_some()),
    ] {
        match outcome {
            // A server with no sound of its own is in good health.
            Err(why) if !is_asked_for => {
                let user = if topic == "call" { "a call" } else { "dubbing" };
                print(&format!("{:<6}{topic:<11}only {user} needs it, but {why}", "warn"))?;
            }
            outcome => show(topic, outcome.map_err(Into::into))?,
        }
    }
    ensure!(faults == 0, "{faults} of the checks found a fault");
    Ok(())
}

fn port(port: u16) -> Result<String> {
    match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
        Ok(_) => Ok(format!("{port} is free")),
        Err(error) => bail!("{port}: {error}. If that is not booth itself, choose another, or any with `--port 0`"),
    }
}
