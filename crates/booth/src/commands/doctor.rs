//! `booth doctor`. It downloads nothing.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use booth_launch::{Effort, Engine, Engines, Request, Voices, self_check};
use booth_protocol::{Direction, Language};
use indicatif::DecimalBytes;

use crate::cli::Options;
use crate::setup::{self, LIVE};
use crate::terminal::print;
use crate::{glossary, places};

/// Room for the dumps' cap, or for Whisper and its graphs.
const ENOUGH_DISK: u64 = 2_000_000_000;
/// The check waits for the whole sentence, and live interpretation takes about twice that work.
const SLOWEST_PACE: f64 = 0.5;
const HEARD: &str = "booth hears what this computer plays";
const UNHEARD: &str = if cfg!(target_os = "macos") {
    "it opens, but is silent. If something is playing, allow your terminal in System Settings > Privacy & Security > \
     Screen & System Audio Recording"
} else {
    "it opens, and nothing is playing"
};

pub fn doctor(options: &Options) -> Result<()> {
    let request = setup::request(options)?;
    let engines = Engines::new(&request, LIVE)?;
    engines.forget();
    let mut faults = 0;
    let mut show = |topic: &str, outcome: Result<String>| {
        faults += u32::from(outcome.is_err());
        let (verdict, text) = outcome.map_or_else(|fault| ("FAULT", format!("{fault:#}")), |text| ("ok", text));
        print(&format!("{verdict:<6}{topic:<11}{}", text.replace('\n', &format!("\n{:17}", ""))))
    };
    show("libraries", libraries(&request.places.libraries))?;
    match engines.choose(options.direction, Effort::Check) {
        Ok(engine) => {
            let installed = models(&request, &engine);
            let runs = installed.is_ok();
            show("models", installed)?;
            show("direction", direction(options.direction, &engine))?;
            if runs {
                show("engine", speed(options, &engine))?;
                show("voice", speech(options, Voices::new(&request), &engine))?;
            }
        }
        Err(fault) => show("engine", Err(fault))?,
    }
    if options.glossary.is_some() {
        show("glossary", glossary::read(options).map(|glossary| format!("{} terms", glossary.terms().len())))?;
    }
    show("port", port(options.port))?;
    show("disk", disk(&request.models.dir, "--models-dir"))?;
    if let Some(dumps) = places::dumps(options)? {
        show("dumps", disk(&dumps, "--data-dir").and_then(|room| writable(&dumps).map(|()| room)))?;
    }
    let sound = booth_devices::check(&setup::sound(options)?);
    for (topic, outcome, is_asked_for) in [
        (
            "capture",
            sound.capture.map(|heard| if heard { HEARD } else { UNHEARD }.into()),
            options.capture_cmd.is_some(),
        ),
        ("playback", sound.playback.map(|name| format!("{name} takes sound")), options.output_device.is_some()),
    ] {
        match outcome {
            // A server with no sound of its own is in good health.
            Err(why) if !is_asked_for => print(&format!("{:<6}{topic:<11}only dubbing needs it, but {why}", "warn"))?,
            outcome => show(topic, outcome.map_err(Into::into))?,
        }
    }
    ensure!(faults == 0, "{faults} of the checks found a fault");
    Ok(())
}

fn libraries(folder: &Path) -> Result<String> {
    for file in [&format!("libonnxruntime.{}", std::env::consts::DLL_EXTENSION), "silero_vad.onnx"] {
        ensure!(folder.join(file).exists(), "{file} is not in {}: run scripts/setup", folder.display());
    }
    Ok(folder.display().to_string())
}

fn models(request: &Request, engine: &Engine) -> Result<String> {
    let missing = request.models.missing(&engine.models);
    ensure!(missing.is_empty(), "missing: {}. Run `booth models fetch`", missing.join(", "));
    Ok(if engine.profile.choices.is_empty() {
        format!("ready for {}", engine.profile.name)
    } else {
        engine.profile.choices.join("\n")
    })
}

fn direction(direction: Direction, engine: &Engine) -> Result<String> {
    let served = engine.profile.hears(direction) && (direction.is_captions() || engine.profile.translates(direction));
    ensure!(served, "nothing here translates {direction}. Run `booth models fetch hymt2`, or give --translator");
    Ok(direction.to_string())
}

/// The nearest direction for which there is a recording.
fn checked_direction(options: &Options, engine: &Engine) -> Direction {
    let (source, other) = match options.direction.source {
        Some(Language::EN) => (Language::EN, Language::ZH),
        _ => (Language::ZH, Language::EN),
    };
    let across = Direction { source: Some(source), target: other };
    let translates = engine.profile.translates(options.direction) && engine.profile.translates(across);
    if translates { across } else { Direction { target: source, ..across } }
}

fn speed(options: &Options, engine: &Engine) -> Result<String> {
    let name = &engine.profile.name;
    let pace = self_check::run(engine.clone(), checked_direction(options, engine), None)
        .with_context(|| format!("{name} does not work. Fetch its models again, or choose another --engine"))?;
    let measured = format!("{name} gets the test sentence right, in {pace:.2} s for each second of speech");
    ensure!(
        pace <= SLOWEST_PACE,
        "{measured}. Close other programs, or use --latency sentence or --whisper-model base"
    );
    Ok(measured)
}

fn speech(options: &Options, voices: Voices, engine: &Engine) -> Result<String> {
    let (target, checked) = (options.direction.target, checked_direction(options, engine));
    if options.no_voice || checked.is_captions() {
        return Ok("none is needed".to_owned());
    }
    if options.voice_cmd.is_none() {
        let missing = voices.missing(target)?;
        ensure!(missing.is_empty(), "missing: {}. Run `booth models fetch`, or use --no-voice", missing.join(", "));
    }
    if checked.target.code() != target.code() {
        return Ok(format!("there is no test sentence to say in {}", target.name()));
    }
    self_check::run(engine.clone(), checked, Some(voices.launcher()))?;
    Ok(format!("it speaks {}", target.name()))
}

fn port(port: u16) -> Result<String> {
    match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
        Ok(_) => Ok(format!("{port} is free")),
        Err(error) => bail!("{port}: {error}. If that is not booth itself, choose another with --port"),
    }
}

fn disk(folder: &Path, flag: &str) -> Result<String> {
    let folder = std::path::absolute(folder)?;
    let free = fs4::available_space(folder.ancestors().find(|folder| folder.exists()).unwrap_or(&folder))?;
    let room = format!("{} free for {}", DecimalBytes(free), folder.display());
    ensure!(free >= ENOUGH_DISK, "only {room}. Free some space, or choose another folder with {flag}");
    Ok(room)
}

fn writable(folder: &Path) -> Result<()> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(folder);
    let probe = existing.join(format!(".booth-doctor-{}", std::process::id()));
    let written = fs::write(&probe, "").and_then(|()| fs::remove_file(&probe));
    written
        .with_context(|| format!("cannot write to {}. Choose another --data-dir, or use --no-dump", existing.display()))
}
