//! Runs `ffprobe` and `ffmpeg`, which read what Symphonia cannot.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};
use std::time::Duration;

use booth_process::{Child, Group};
use serde::Deserialize;

use crate::tracks::SoundTrack;

const LAST_WORDS_BYTES: usize = 300;
const LAST_WORDS_PATIENCE: Duration = Duration::from_secs(2);
const LARGEST_REPORT: u64 = 1 << 20;
/// These list other files, which nobody has asked booth to read.
const PLAYLISTS: [&str; 4] = ["hls", "concat", "dash", "imf"];

/// A running `ffmpeg` or `ffprobe`, which ends with booth.
pub(crate) struct Run {
    child: Child,
    _group: Group,
}

/// What a file holds, as `ffprobe` sees it.
#[derive(Deserialize)]
pub(crate) struct Contents {
    streams: Vec<Stream>,
    format: Facts,
}

#[derive(Deserialize)]
struct Stream {
    index: u32,
    codec_type: Option<String>,
    start_time: Option<String>,
    #[serde(default)]
    disposition: Disposition,
    #[serde(default)]
    tags: Tags,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Disposition {
    default: u8,
    attached_pic: u8,
}

#[derive(Default, Deserialize)]
struct Tags {
    language: Option<String>,
}

#[derive(Deserialize)]
struct Facts {
    format_name: String,
    start_time: Option<String>,
    duration: Option<String>,
}

/// `program`, told to say only its errors.
pub(crate) fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-v", "error"]).stdin(Stdio::null());
    command
}

/// A name that ffmpeg cannot take for an option or an address.
pub(crate) fn file(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// The arguments that read `path`, and nothing from a network.
pub(crate) fn input(path: &Path) -> [OsString; 4] {
    ["-protocol_whitelist".into(), "file".into(), "-i".into(), file(path)]
}

impl Run {
    /// An error means that the program is not there.
    pub fn start(command: &mut Command) -> io::Result<(Self, ChildStdout)> {
        let group = Group::new()?;
        let (child, stdout) = Child::spawn(command, Some(&group), LAST_WORDS_BYTES)?;
        Ok((Self { child, _group: group }, stdout))
    }

    /// Sound track `index` of the input that `command` names, as a WAV from its first sample, with silence for any gap.
    pub fn decode(command: &mut Command, index: usize) -> io::Result<(Self, ChildStdout)> {
        command.args(["-map", &format!("0:a:{index}"), "-af", "asetpts=PTS-STARTPTS,aresample=16000:async=1"]);
        Self::start(command.args(["-max_error_rate", "1", "-c:a", "pcm_s16le", "-f", "wav", "pipe:1"]))
    }

    /// Copies `source` to a command that was given a pipe for its stdin.
    pub fn feed(&mut self, mut source: impl Read + Send + 'static) {
        if let Some(mut stdin) = self.child.take_stdin() {
            std::thread::spawn(move || io::copy(&mut source, &mut stdin));
        }
    }

    /// Waits for its end, and gives what it said, on one line: as an error if it failed.
    pub fn finish(mut self) -> Result<String, String> {
        let has_worked = self.child.wait().is_ok_and(|status| status.success());
        let said = self.child.last_words(LAST_WORDS_PATIENCE).replace(char::is_control, " ");
        if has_worked { Ok(said) } else { Err(said) }
    }
}

/// The inner error is what `ffprobe` said of a file that it cannot read.
pub(crate) fn probe(path: &Path) -> io::Result<Result<Contents, String>> {
    let entries = "format=format_name,start_time,duration:stream=index,codec_type,start_time\
                   :stream_disposition=default,attached_pic:stream_tags=language";
    let (run, report) =
        Run::start(command("ffprobe").args(["-of", "json", "-show_entries", entries]).args(input(path)))?;
    let contents = serde_json::from_reader::<_, Contents>(io::BufReader::new(report.take(LARGEST_REPORT)));
    Ok(run.finish().and_then(|_| match contents {
        Ok(contents) if PLAYLISTS.contains(&contents.format()) => Err("it is a list of other files".to_owned()),
        contents => contents.map_err(|error| error.to_string()),
    }))
}

impl Contents {
    pub fn format(&self) -> &str {
        &self.format.format_name
    }

    pub fn length(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(seconds(&self.format.duration)?).ok()
    }

    pub fn sound_tracks(&self) -> Vec<SoundTrack> {
        Vec::from_iter(self.streams_of("audio").map(|stream| SoundTrack {
            id: stream.index,
            language: stream.tags.language.clone(),
            is_default: stream.disposition.default == 1,
        }))
    }

    /// An album's cover is not one.
    pub fn has_picture(&self) -> bool {
        self.streams_of("video").any(|stream| stream.disposition.attached_pic == 0)
    }

    /// How long after the picture this sound track begins.
    pub fn lead(&self, index: usize) -> Duration {
        let start = self.streams_of("audio").nth(index).and_then(|stream| seconds(&stream.start_time));
        let lead = start.zip(seconds(&self.format.start_time)).filter(|_| self.has_picture());
        lead.and_then(|(sound, first)| Duration::try_from_secs_f64(sound - first).ok()).unwrap_or_default()
    }

    fn streams_of(&self, kind: &str) -> impl Iterator<Item = &Stream> {
        self.streams.iter().filter(move |stream| stream.codec_type.as_deref() == Some(kind))
    }
}

fn seconds(text: &Option<String>) -> Option<f64> {
    text.as_ref()?.parse().ok()
}
