//! What a result is to hold, by the ending of its name, and whether it may be written there.

use std::path::Path;

use booth_history::export::{Format, Text};
use booth_media::{Container, DubbedTrack};

use crate::Inputs;

/// What was asked for cannot be done as it was asked. The message says how to ask.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refused(pub String);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Text(Format, Text),
    Speech,
    Video(Container, Text),
}

impl Kind {
    pub fn of(path: &Path, text: Option<Text>) -> Result<Self, Refused> {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let video = |container| Self::Video(container, text.unwrap_or(Text::Translation));
        Ok(match (&*ending, ending.parse::<Format>()) {
            (_, Ok(format)) => Self::Text(format, text.unwrap_or(format.usual_text())),
            ("wav", _) => Self::Speech,
            ("mp4", _) => video(Container::Mp4),
            ("mkv", _) => video(Container::Mkv),
            _ => {
                return Err(Refused(format!(
                    "{} must end in .srt, .vtt, .txt, .json, .wav, .mp4 or .mkv",
                    path.display()
                )));
            }
        })
    }

    pub fn check(self, path: &Path, inputs: &Inputs) -> Result<(), Refused> {
        check(path, inputs)?;
        if self == Self::Speech && inputs.has_pipe() && path.is_file() && !DubbedTrack::resembles(path) {
            let name = path.display();
            return Err(Refused(format!("{name} is no dubbed track, and may be the input: name another output")));
        }
        Ok(())
    }
}

pub fn check(path: &Path, inputs: &Inputs) -> Result<(), Refused> {
    let problem = match inputs.holding(path) {
        Some(_) => "is the input, or another file that booth reads or keeps",
        None if path.is_dir() => "is a folder",
        None => return Ok(()),
    };
    Err(Refused(format!("{} {problem}: name another output", path.display())))
}
