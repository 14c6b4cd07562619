//! The command line. Each option is also a `BOOTH_*` variable and a key in the configuration file.

use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use booth_core::MIN_BACKLOG;
use booth_history::export::{Format, Text};
use booth_launch::{BuiltIn, CommandLine, EngineName};
use booth_models::Model;
use booth_protocol::{Cadence, Direction, Latency};
use booth_voice::Voice;
use clap::builder::{FalseyValueParser, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use strum::VariantNames;
use tracing::level_filters::LevelFilter;

/// An offline simultaneous interpreter.
#[derive(Debug, Parser)]
#[command(version = env!("BOOTH_VERSION"), args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Serve the page and the socket on 127.0.0.1
    Serve,
    /// Subtitle or dub recordings, as fast as the engine goes
    Interpret(Interpret),
    /// Interpret whatever this computer is playing, and speak it. A key interrupts the voice
    Dub {
        /// Print the socket protocol's events, one a line
        #[arg(long)]
        json: bool,
    },
    /// Interpret an online call: your microphone into a virtual one, and the computer's sound into your headphones
    Call {
        /// Print both sides' events, one a line
        #[arg(long)]
        json: bool,
    },
    /// List the outputs that the voice can use
    Devices {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// List, read, search, export or delete past sessions
    Sessions(Sessions),
    /// Show, download or delete models
    #[command(subcommand)]
    Models(Models),
    /// Check the models, the engine and its speed, the voice, the sound, the port and the disk, and say how to mend each fault
    Doctor,
    /// Print the script that completes booth's commands in a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Run a built-in engine on stdin and stdout
    Engine(Engine),
    /// Run the voice on stdin and stdout, as the benchmark does
    #[command(hide = true)]
    Voice,
}

#[derive(Debug, Args)]
pub struct Interpret {
    /// Recordings, videos, subtitles (.srt, .vtt) or folders of them, or - for stdin
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Print the socket protocol's events, one a line
    #[arg(long)]
    pub json: bool,
    /// Also write a file: .srt, .vtt, .txt, .json, .wav (the voice), .mp4 or .mkv (the dubbed video). It can be repeated.
    /// An ending alone puts it beside the input, and {name} stands for the input's name
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// The sound track to read: its number from 1, or its language [default: the file's default]
    #[arg(long, value_name = "N")]
    pub track: Option<String>,
    /// Take the words from this SRT or VTT, and only the picture and the original sound from FILE
    #[arg(long, value_name = "FILE")]
    pub subtitles: Option<PathBuf>,
    /// What text and subtitles hold: source, translation, both, or a language such as zh [default: translation, and both in JSON]
    #[arg(long, requires = "output")]
    pub text: Option<Text>,
}

#[derive(Debug, Args)]
#[command(after_help = "An ID may be cut to any beginning that no other has, and `last` is the newest session.")]
pub struct Sessions {
    #[command(subcommand)]
    pub action: SessionsAction,
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Debug, Subcommand)]
pub enum SessionsAction {
    /// List the sessions, newest first
    List {
        /// Only this many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Print a session's sentences
    Show { id: String },
    /// Find the sentences that have all of these words, newest first
    Search {
        #[arg(value_name = "WORD", required = true)]
        words: Vec<String>,
        /// Only this many
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: usize,
    },
    /// Write a session as subtitles, text or JSON
    Export {
        id: String,
        /// srt, vtt, txt or json [default: by the file's ending, or else txt]
        #[arg(long)]
        format: Option<Format>,
        /// source, translation, both, or a language such as zh [default: translation, and both in JSON]
        #[arg(long)]
        text: Option<Text>,
        /// Write to this file rather than to stdout
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Give a session a title; an empty one takes it away
    Rename { id: String, title: String },
    /// Delete sessions, with their dumps
    Delete {
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
}

#[derive(Debug, Subcommand)]
pub enum Models {
    /// List the models, and say whether those that the options call for are ready
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Download models: those named, or else those that the options call for
    Fetch {
        #[arg(value_name = "MODEL", value_parser = Model::find)]
        models: Vec<&'static Model>,
        /// Download it even if this machine has too little memory to run it
        #[arg(long)]
        force: bool,
    },
    /// Delete models, with what has been built from them
    Remove {
        #[arg(value_name = "MODEL", required = true, value_parser = Model::find)]
        models: Vec<&'static Model>,
    },
}

#[derive(Debug, Args)]
pub struct Engine {
    #[arg(value_parser = one_of::<BuiltIn>())]
    pub name: BuiltIn,
    /// Read frames of PCM and controls, rather than plain PCM
    #[arg(long)]
    pub framed: bool,
    /// Take one step for each block, even when several wait
    #[arg(long)]
    pub every_block: bool,
    /// In a cascade, rescore each of Zipformer's sentences with SenseVoice
    #[arg(long)]
    pub rescore: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Original {
    Mute,
    Duck,
    Keep,
}

#[derive(Debug, Clone, Args)]
pub struct Options {
    /// SOURCE-TARGET, such as zh-en or auto-en; zh+en for both ways; zh-zh for captions alone
    #[arg(long, global = true, env = "BOOTH_DIRECTION", default_value = "zh-en")]
    pub direction: Direction,
    #[arg(skip)]
    pub direction_is_given: bool,
    /// low, balanced or sentence [default: balanced live, sentence for files]
    #[arg(long, global = true, env = "BOOTH_LATENCY")]
    pub latency: Option<Latency>,
    /// The engine; auto takes the best that can be had and passes a self-check
    #[arg(long, global = true, env = "BOOTH_ENGINE", value_name = "NAME", value_parser = one_of::<EngineName>(), ignore_case = true)]
    #[arg(default_value = "auto")]
    pub engine: EngineName,
    /// Run this as the engine. It is split as a shell would split it, and never run by one
    #[arg(long, global = true, env = "BOOTH_ENGINE_CMD", value_name = "'PROGRAM ARGS'", value_parser = split)]
    pub engine_cmd: Option<CommandLine>,
    /// The cascade's recogniser [default: the best that works]
    #[arg(long, global = true, env = "BOOTH_RECOGNIZER", value_name = "NAME", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(booth_launch::recognizers()))]
    pub recognizer: Option<String>,
    /// The cascade's translator: hymt2, a .gguf file, an OpenAI-compatible URL, or none
    #[arg(long, global = true, env = "BOOTH_TRANSLATOR", value_name = "NAME|FILE|URL", hide_env_values = true)]
    pub translator: Option<String>,
    /// The model to ask a translator's URL for. Its key, if it has one, goes in BOOTH_TRANSLATOR_KEY
    #[arg(long, global = true, env = "BOOTH_TRANSLATOR_MODEL", value_name = "NAME")]
    pub translator_model: Option<String>,
    /// How often the cascade translates [default: as often as this machine allows]
    #[arg(long, global = true, env = "BOOTH_POLICY", value_name = "NAME", value_parser = one_of::<Cadence>(), ignore_case = true)]
    pub policy: Option<Cadence>,
    /// A CSV or TSV file of terms and their translations
    #[arg(long, global = true, env = "BOOTH_GLOSSARY", value_name = "FILE")]
    pub glossary: Option<PathBuf>,
    /// The size of Whisper: tiny, base, small, medium or large-v3
    #[arg(long, global = true, env = "BOOTH_WHISPER_MODEL", value_name = "SIZE", value_parser = whisper_model)]
    #[arg(default_value = "small")]
    pub whisper_model: &'static Model,
    /// Hy-SimulMT's weights, if they are not in the models folder
    #[arg(long, global = true, env = "BOOTH_HY_MODEL", value_name = "FILE")]
    pub hy_model: Option<PathBuf>,
    /// Its audio projector [default: mmproj.gguf beside the weights, or else the one inside them]
    #[arg(long, global = true, env = "BOOTH_HY_MMPROJ", value_name = "FILE")]
    pub hy_mmproj: Option<PathBuf>,
    /// More arguments for llama-mtmd-cli, such as '-ngl 40'
    #[arg(long, global = true, env = "BOOTH_HY_ARGS", value_name = "'ARGS'", value_parser = split)]
    #[arg(allow_hyphen_values = true)]
    pub hy_args: Option<CommandLine>,
    /// The llama-mtmd-cli to run [default: the one that native/build installs]
    #[arg(long, global = true, env = "BOOTH_HY_BINARY", value_name = "FILE")]
    pub hy_binary: Option<PathBuf>,
    /// The vLLM server for --engine remote. Its key, if it has one, goes in BOOTH_REMOTE_KEY
    #[arg(long, global = true, env = "BOOTH_REMOTE", value_name = "URL", hide_env_values = true)]
    pub remote: Option<String>,
    /// The name under which it serves the model [default: the first that it lists]
    #[arg(long, global = true, env = "BOOTH_REMOTE_MODEL", value_name = "NAME")]
    pub remote_model: Option<String>,
    /// Threads for each part of the engine [default: its share of the cores]
    #[arg(long, global = true, env = "BOOTH_THREADS", value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// The voice for its language: ljspeech, john or cori in English, melo or kokoro in Chinese
    #[arg(long, global = true, env = "BOOTH_VOICE", value_name = "NAME", value_parser = Voice::find)]
    pub voice: Option<&'static Voice>,
    /// Speak with this program: the text on stdin, and a WAV on stdout or at {out}
    #[arg(long, global = true, env = "BOOTH_VOICE_CMD", value_name = "'PROGRAM ARGS'", value_parser = split)]
    pub voice_cmd: Option<CommandLine>,
    /// Give captions alone, and neither download nor load a voice
    #[arg(long, global = true, env = "BOOTH_NO_VOICE", value_parser = FalseyValueParser::new())]
    pub no_voice: bool,
    /// What you hear of the computer's own sound while it is interpreted: nothing, a little, or all of it
    #[arg(long, global = true, env = "BOOTH_ORIGINAL", value_name = "HOW", value_enum, ignore_case = true)]
    #[arg(default_value = "mute")]
    pub original: Original,
    /// Take the computer's sound from this program: 16 kHz mono PCM16LE on stdout, in real time
    #[arg(long, global = true, env = "BOOTH_CAPTURE_CMD", value_name = "'PROGRAM ARGS'", value_parser = split)]
    pub capture_cmd: Option<CommandLine>,
    /// Where booth plays the voice: an id or a part of a name from `booth devices` [default: the system's output]
    #[arg(long, global = true, env = "BOOTH_OUTPUT_DEVICE", value_name = "NAME")]
    pub output_device: Option<String>,
    /// Your microphone in a call: an id or a part of a name [default: the system's]
    #[arg(long, global = true, env = "BOOTH_INPUT_DEVICE", value_name = "NAME")]
    pub input_device: Option<String>,
    /// The output from `booth devices` that feeds a virtual microphone [default: booth's own, BlackHole or VB-Cable]
    #[arg(long, global = true, env = "BOOTH_VIRTUAL_MIC", value_name = "NAME")]
    pub virtual_mic: Option<String>,
    /// The port to serve on; 0 takes any free one
    #[arg(long, global = true, env = "BOOTH_PORT", default_value_t = 8765)]
    pub port: u16,
    /// Serve every account on this computer, and not only yours and root. They can then read your history
    #[arg(long, global = true, env = "BOOTH_ALLOW_OTHER_USERS", value_parser = FalseyValueParser::new())]
    pub allow_other_users: bool,
    /// Let listeners on the local network follow, by a link and a QR code. They can do nothing else
    #[arg(long, global = true, env = "BOOTH_SHARE", value_parser = FalseyValueParser::new())]
    pub share: bool,
    /// The port for them; 0 takes any free one
    #[arg(long, global = true, env = "BOOTH_SHARE_PORT", value_name = "PORT", default_value_t = 8766)]
    pub share_port: u16,
    /// The address to share on [default: this computer's in the local network]
    #[arg(long, global = true, env = "BOOTH_SHARE_HOST", value_name = "IP")]
    pub share_host: Option<IpAddr>,
    /// Drop audio when more than this waits for the engine (at least 3200)
    #[arg(long, global = true, env = "BOOTH_MAX_BACKLOG_MS", value_name = "MS", default_value_t = 4000)]
    #[arg(value_parser = value_parser!(u64).range(MIN_BACKLOG.ms()..))]
    pub max_backlog_ms: u64,
    /// Where models are kept [default: booth/models in your cache folder]
    #[arg(long, global = true, env = "BOOTH_MODELS_DIR", value_name = "DIR")]
    pub models_dir: Option<PathBuf>,
    /// Where the history and the dumps are kept [default: booth in your data folder]
    #[arg(long, global = true, env = "BOOTH_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Keep no recording of what the engine heard
    #[arg(long, global = true, env = "BOOTH_NO_DUMP", value_parser = FalseyValueParser::new())]
    pub no_dump: bool,
    /// Keep no text of the sessions
    #[arg(long, global = true, env = "BOOTH_NO_HISTORY", value_parser = FalseyValueParser::new())]
    pub no_history: bool,
    /// How much to log: off, error, warn, info, or debug for the engine's own log
    #[arg(long, global = true, env = "BOOTH_LOG", value_name = "LEVEL", default_value = "info")]
    pub log: LevelFilter,
    /// A TOML file of these settings [default: booth/config.toml in your configuration folder]
    #[arg(long, global = true, env = "BOOTH_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
}

fn split(text: &str) -> Result<CommandLine, &'static str> {
    let mut words = booth_system::split_command(text).ok_or("a quote is not closed")?.into_iter();
    Ok(CommandLine { program: words.next().ok_or("it is empty")?, args: words.collect() })
}

fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

fn whisper_model(size: &str) -> Result<&'static Model, booth_models::Error> {
    Model::find(&format!("whisper-{}", size.to_lowercase().trim_start_matches("whisper-")))
}

/// An error that ends the program with status 2.
pub fn bad_usage(message: impl std::fmt::Display) -> clap::Error {
    clap::Error::raw(ErrorKind::InvalidValue, format!("{message}\n"))
}
