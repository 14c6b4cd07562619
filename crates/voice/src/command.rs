//! The user's own synthesizer, run once a phrase.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use booth_media::Recording;
use booth_process::Group;
use booth_protocol::{Language, SAMPLE_RATE, pcm_to_floats};

use crate::process::{self, Limits};
use crate::{Error, Sound, Speaker};

/// The time ends before the server gives the child up. The size is a minute and a half of 48 kHz stereo in floats.
const LIMITS: Limits = Limits { time: Duration::from_secs(15), bytes: 32 << 20 };
/// A small file can hold hours, at a low rate or compressed.
const MAX_SECONDS: usize = 180;

pub(crate) struct UserCommand {
    program: String,
    args: Vec<String>,
    language: Language,
    limits: Limits,
}

impl UserCommand {
    pub fn new(program: String, args: Vec<String>, language: Language) -> Result<Self, Error> {
        if which::which(&program).is_err() {
            return Err(Error::NoProgram { program });
        }
        Ok(Self { program, args, language, limits: LIMITS })
    }

    pub fn name(&self) -> String {
        Path::new(&self.program).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Speaker for UserCommand {
    fn speak(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        let folder = self.args.iter().any(|arg| arg.contains("{out}")).then(private_folder).transpose();
        let folder = folder.map_err(Error::at(&std::env::temp_dir()))?;
        let out = folder.as_ref().map(|folder| folder.path().join("private/speech.wav"));

        let (speed, language) = (format!("{speed:.2}"), self.language.to_string());
        let path = out.as_deref().map(Path::to_string_lossy).unwrap_or_default();
        let fill =
            |arg: &String| arg.replace("{speed}", &speed).replace("{language}", &language).replace("{out}", &path);
        let mut command = Command::new(&self.program);
        command.args(self.args.iter().map(fill)).env("BOOTH_SPEED", &speed).env("BOOTH_LANGUAGE", &language);
        // Whatever it starts ends with the phrase.
        let group = Group::new().map_err(Error::at(Path::new(&self.program)))?;

        // `say` and espeak-ng both obey what stands in double square brackets.
        let text = text.replace('[', "(").replace(']', ")");
        let place = if out.is_some() { "at {out}" } else { "on stdout" };
        process::run(&mut command, Some(&group), &text, out.as_deref(), self.limits, |wav| decode(wav, place)).map(Some)
    }
}

fn private_folder() -> std::io::Result<tempfile::TempDir> {
    let folder = tempfile::Builder::new().prefix("booth-").tempdir()?;
    booth_system::private_folders(&folder.path().join("private")).map(|()| folder)
}

pub(crate) fn decode(wav: Vec<u8>, place: &str) -> Result<Sound, String> {
    if wav.is_empty() {
        return Err(format!("wrote nothing {place}, where booth expects a WAV"));
    }
    let junk = |cause| format!("wrote no usable WAV {place} ({cause})");
    let mut samples = Vec::new();
    for chunk in Recording::from_bytes("its output", wav).map_err(junk)? {
        match chunk {
            Ok(pcm) => samples.extend(pcm_to_floats(&pcm)),
            // A program that streams has to guess the length in its header.
            Err(error) if error.is_damage() => {}
            Err(error) => return Err(junk(error)),
        }
        if samples.len() > MAX_SECONDS * SAMPLE_RATE as usize {
            return Err(format!("wrote more than the limit of {MAX_SECONDS} s of sound"));
        }
    }
    if samples.iter().all(|&sample| sample == 0.0) {
        return Err("wrote only silence: its voice may not know this language".to_owned());
    }
    Ok(Sound { rate: SAMPLE_RATE, samples })
}

#[cfg(test)]
#[cfg(unix)]
mod tests;
