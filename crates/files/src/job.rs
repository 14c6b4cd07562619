//! One input, and what is wanted of it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use booth_history::export::Text;
use booth_media::Subtitles;
use booth_protocol::Direction;

use crate::kind::Kind;
use crate::naming::absolute;
use crate::{Inputs, Refused};

/// What holds for every file.
#[derive(Clone)]
pub struct Wishes {
    /// What to interpret into what.
    pub direction: Direction,
    /// What text files and subtitles hold.
    pub text: Option<Text>,
    /// Which sound track to read.
    pub track: Option<String>,
    /// The words of the one input, which is then not listened to.
    pub subtitles: Option<PathBuf>,
    /// Whether a video gets a voice.
    pub dubs_video: bool,
    /// Whether text that is only printed can do without a translation.
    pub may_print_source: bool,
}

/// One input and its results.
pub struct Job {
    /// A recording, subtitles, or `-` for stdin.
    pub input: PathBuf,
    pub(crate) outputs: Vec<(PathBuf, Kind)>,
    pub(crate) wishes: Wishes,
    /// A result under its own name then counts as finished, so only a whole one may have it.
    pub(crate) is_in_batch: bool,
    /// In a batch, why this one cannot be done.
    pub(crate) refusal: Option<Refused>,
}

impl Job {
    /// The file that gives its words, unless they are to be heard.
    pub fn subtitles(&self) -> Option<&Path> {
        Some(&*self.input).filter(|input| Subtitles::are_named(input)).or(self.wishes.subtitles.as_deref())
    }

    /// Whether any of its results needs the voice.
    pub fn speaks(&self) -> bool {
        let has_words_to_say = self.subtitles().is_some() || !self.wishes.direction.is_captions();
        let speaks = |kind| kind == Kind::Speech || (matches!(kind, Kind::Video(..)) && self.wishes.dubs_video);
        has_words_to_say && self.outputs.iter().any(|&(_, kind)| speaks(kind))
    }

    /// Whether it fails without a translation.
    pub fn must_translate(&self) -> bool {
        let is_declined =
            if self.outputs.is_empty() { self.wishes.may_print_source } else { self.wishes.text == Some(Text::Source) };
        !self.wishes.direction.is_captions() && (self.speaks() || !is_declined)
    }

    /// `taken` are the results of the jobs before.
    pub(crate) fn check(&self, read: &Inputs, taken: &mut HashSet<PathBuf>) -> Result<(), Refused> {
        for (path, kind) in &self.outputs {
            // A batch replaces nothing, so it can spare a look at every input for each result that is not there.
            if !self.is_in_batch || path.exists() {
                kind.check(path, read)?;
            }
            let problem = match kind {
                _ if !taken.insert(absolute(path)) => {
                    format!("two results would be called {}: name them apart", path.display())
                }
                Kind::Speech if !self.speaks() => {
                    format!(
                        "{} gives no translation to speak: choose another direction, or write .srt",
                        self.wishes.direction
                    )
                }
                Kind::Video(..) if Subtitles::are_named(&self.input) => {
                    format!("subtitles have no picture: name the video, and give --subtitles {}", self.input.display())
                }
                Kind::Video(..) if Inputs(vec![self.input.clone()]).has_pipe() || self.input == Path::new("-") => {
                    "a video is read twice, which a pipe does not allow: give the file's name".to_owned()
                }
                _ => continue,
            };
            return Err(Refused(problem));
        }
        Ok(())
    }
}
