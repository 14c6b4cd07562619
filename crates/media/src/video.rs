//! A copy of a video with subtitles and a dubbed voice, which `ffmpeg` writes.

use std::path::{Path, PathBuf};

use booth_protocol::Language;

use crate::Error;
use crate::error::Cause;
use crate::ffmpeg::{self, Run};

/// The original at a fifth of its level, in stereo from time zero, under the voice.
const MIX: &str = "aresample=48000:async=1:first_pts=0,aformat=channel_layouts=stereo,volume=0.2[under];\
    [2:a]aresample=48000,pan=stereo|c0=c0|c1=c0[voice];[voice][under]amix=normalize=0[dubbed]";

/// A kind of video file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    /// MPEG-4.
    Mp4,
    /// Matroska.
    Mkv,
}

/// A video that can be copied into its container.
pub struct Video {
    source: PathBuf,
    track: usize,
    container: Container,
    /// `copy`, if the container can hold the original sound as it is.
    original_codec: &'static str,
}

impl Video {
    /// Tries a moment of it in the file `trial`, so that a refusal comes before the work. `track` is the original sound.
    pub fn new(source: &Path, track: usize, container: Container, trial: &Path) -> Result<Self, Error> {
        let refuse = |cause: Cause| cause.of(source.display());
        let contents = ffmpeg::probe(source).map_err(|_| refuse(Cause::NoFfmpegToWrite))?;
        if !contents.map_err(|said| refuse(Cause::Ffmpeg(said)))?.has_picture() {
            return Err(refuse(Cause::NoPicture));
        }
        let attempt = |original_codec| {
            let video = Self { source: source.to_owned(), track, container, original_codec };
            let options = ["-map", &format!("0:a:{track}"), "-c:a", original_codec, "-t", "1"];
            video.run(&[], &options, trial).map(|()| video)
        };
        attempt("copy").or_else(|_| attempt("aac"))
    }

    /// Writes it to `path`, with an SRT file and perhaps a dubbed track, each in its language.
    pub fn write(
        &self,
        subtitles: (&Path, Language),
        voice: Option<(&Path, Language)>,
        path: &Path,
    ) -> Result<(), Error> {
        let (original, written, spoken) = (format!("0:a:{}", self.track), tag(subtitles.1), voice.map(|it| tag(it.1)));
        let mix = format!("[{original}]{MIX}");
        let text = if self.container == Container::Mp4 { "mov_text" } else { "srt" };
        let mut options = match &spoken {
            None => vec!["-map", &original, "-c:a", self.original_codec],
            Some(spoken) => [
                ["-filter_complex", &mix, "-map", "[dubbed]", "-map", &original],
                ["-c:a:0", "aac", "-c:a:1", self.original_codec, "-metadata:s:a:0", spoken],
                ["-b:a:0", "160k", "-disposition:a:0", "default", "-disposition:a:1", "0"],
            ]
            .into_iter()
            .flatten()
            // At this rate it sounds as good as the usual coder, which takes several times as long.
            .chain(["-aac_coder:a:0", "fast"])
            .collect(),
        };
        options.extend(["-map", "1:s", "-c:s", text, "-metadata:s:s:0", &written, "-disposition:s:0", "default"]);
        self.run(&Vec::from_iter([subtitles].into_iter().chain(voice).map(|input| input.0)), &options, path)
    }

    fn run(&self, more_inputs: &[&Path], options: &[&str], path: &Path) -> Result<(), Error> {
        let mut command = ffmpeg::command("ffmpeg");
        // An AVI has no times of its own.
        command.args(["-y", "-fflags", "+genpts"]).args(ffmpeg::input(&self.source));
        command.args(more_inputs.iter().flat_map(|input| ffmpeg::input(input)));
        command.args(["-map", "0:V:0", "-c:v", "copy"]).args(options);
        command.args(match self.container {
            Container::Mp4 => &["-f", "mp4", "-movflags", "+faststart"][..],
            Container::Mkv => &["-f", "matroska"],
        });
        let run = Run::start(command.arg(ffmpeg::file(path))).map_err(|_| Cause::NoFfmpegToWrite);
        let finished = run.and_then(|(run, _stdout)| run.finish().map_err(Cause::Uncopied));
        finished.map(drop).map_err(|cause| cause.of(self.source.display()))
    }
}

/// Containers name a language by three letters.
fn tag(language: Language) -> String {
    let known = isolang::Language::from_639_1(language.code());
    format!("language={}", known.map_or(language.code(), |known| known.to_639_3()))
}
