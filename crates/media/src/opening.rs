//! Chooses who decodes a recording: Symphonia where it can, as it is always there, and otherwise ffmpeg.

use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::Path;
use std::process::{ChildStdout, Stdio};

use symphonia::core::io::ReadOnlySource;

use crate::Error;
use crate::error::Cause;
use crate::ffmpeg::{self, Contents, Run};
use crate::formats::{Family, HEAD_LEN, family};
use crate::recording::{Converted, Recording};
use crate::tracks::{Choice, choose};

/// Without ffmpeg, this many tracks are tried in place of a default that cannot be decoded.
const MOST_TRACKS: usize = 16;

impl Recording {
    /// The recording in a file, whatever its extension. `track` is a sound track's number from 1, or its language.
    pub fn open(path: &Path, track: Option<&str>) -> Result<Self, Error> {
        Self::open_as(&path.display().to_string(), path, track)
    }

    /// The same for a file that errors call `name`.
    pub fn open_as(name: &str, path: &Path, track: Option<&str>) -> Result<Self, Error> {
        let recording = match File::open(path) {
            _ if path.is_dir() => Err(Cause::Folder),
            Ok(file) if path.is_file() => head_of(file).and_then(|head| from_file(path, family(&head), track)),
            Ok(pipe) => from_pipe(pipe, track),
            Err(error) => Err(error.into()),
        };
        named(name, recording)
    }

    /// The recording that is piped in. It waits for the first sound.
    pub fn stdin(track: Option<&str>) -> Result<Self, Error> {
        let recording = if io::stdin().is_terminal() { Err(Cause::Terminal) } else { from_pipe(io::stdin(), track) };
        named("standard input", recording)
    }

    /// The recording in `bytes`, which errors call `name`. It does not use ffmpeg.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, Error> {
        named(name, Self::start(Cursor::new(bytes), None, None))
    }
}

fn named(name: &str, recording: Result<Recording, Cause>) -> Result<Recording, Error> {
    recording.map(|recording| recording.named(name)).map_err(|cause| cause.of(name))
}

fn head_of(source: impl Read) -> Result<Vec<u8>, Cause> {
    let mut head = Vec::new();
    source.take(HEAD_LEN).read_to_end(&mut head)?;
    if head.is_empty() { Err(Cause::Empty) } else { Ok(head) }
}

fn from_file(path: &Path, family: Family, track: Option<&str>) -> Result<Recording, Cause> {
    let decode = |track: Option<&str>| Recording::start(File::open(path)?, track, None);
    let refusal = match family {
        Family::Foreign(name) => Cause::Unsupported(name.to_owned()),
        Family::Unknown => Cause::NotAudio,
        Family::Own => match decode(track) {
            Err(refusal @ (Cause::Unsupported(_) | Cause::Malformed(_) | Cause::NotAudio | Cause::NoTrack)) => refusal,
            settled => return settled,
        },
    };
    let Ok(contents) = ffmpeg::probe(path) else {
        return match family {
            Family::Unknown => decode(track).map_err(|_| Cause::NoFfmpeg),
            Family::Own if track.is_none() => {
                (1..=MOST_TRACKS).find_map(|number| decode(Some(&number.to_string())).ok()).ok_or(refusal)
            }
            _ => Err(refusal),
        };
    };
    // An MP3 with something before it, or anything at all under that name.
    let is_bare = contents.as_ref().is_ok_and(|contents| matches!(contents.format(), "mp3" | "aac"));
    if family == Family::Unknown && is_bare {
        return decode(track);
    }
    match (contents.map_err(Cause::Ffmpeg).and_then(|contents| convert(path, &contents, track)), refusal) {
        (outcome @ (Ok(_) | Err(Cause::NoSuchTrack { .. })), _) | (outcome, Cause::Unsupported(_)) => outcome,
        (Err(_), _) if family == Family::Unknown => decode(track),
        (Err(_), refusal) => Err(refusal),
    }
}

fn convert(path: &Path, contents: &Contents, track: Option<&str>) -> Result<Recording, Cause> {
    let choice = choose(&contents.sound_tracks(), track)?;
    let mut command = ffmpeg::command("ffmpeg");
    command.args(["-guess_layout_max", "0"]).args(ffmpeg::input(path));
    let (run, sound) =
        Run::decode(&mut command, choice.index).map_err(|_| Cause::Unsupported(contents.format().to_owned()))?;
    converted(
        sound,
        Converted {
            run,
            is_amr: contents.format() == "amr",
            lead: contents.lead(choice.index),
            length: contents.length(),
            choice,
        },
    )
}

fn from_pipe(mut pipe: impl Read + Send + Sync + 'static, track: Option<&str>) -> Result<Recording, Cause> {
    let head = head_of(&mut pipe)?;
    let (family, pipe) = (family(&head), Cursor::new(head).chain(pipe));
    let name = match family {
        Family::Foreign(name) if track.is_some() => {
            return Err(Cause::UnsupportedInPipe(format!("a chosen track of {name}")));
        }
        Family::Foreign(name) => name,
        _ => {
            return Recording::start(ReadOnlySource::new(pipe), track, None).map_err(|cause| match cause {
                Cause::Unsupported(what) => Cause::UnsupportedInPipe(what),
                other => other,
            });
        }
    };
    let mut command = ffmpeg::command("ffmpeg");
    command.args(["-protocol_whitelist", "pipe", "-i", "pipe:0"]).stdin(Stdio::piped());
    let (mut run, sound) = Run::decode(&mut command, 0).map_err(|_| Cause::Unsupported(name.to_owned()))?;
    run.feed(pipe);
    converted(
        sound,
        Converted { run, is_amr: name == "AMR", lead: Default::default(), length: None, choice: Choice::default() },
    )
}

fn converted(mut sound: ChildStdout, converted: Converted) -> Result<Recording, Cause> {
    match head_of(&mut sound) {
        Ok(head) => Recording::start(ReadOnlySource::new(Cursor::new(head).chain(sound)), None, Some(converted)),
        Err(cause) => Err(converted.run.finish().map_or_else(Cause::Ffmpeg, |_| cause)),
    }
}
