//! Runs the engine on whisper-small, and reads what it said.

use std::env;
use std::io::Cursor;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use booth_engines::{WhisperOptions, run_whisper_on};
use booth_protocol::child::{Control, KIND_JSON, KIND_PCM, Line, Segment, frame};
use booth_protocol::wire::Word;
use booth_protocol::{BLOCK_LEN, Direction, Latency, pcm_to_bytes};

use crate::sounds::RATE;

/// Framed, a step per block, and one thread, as the tests run side by side.
pub fn options() -> WhisperOptions {
    let cache = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let cache = env::home_dir().unwrap().join(cache).join("booth/models");
    let model_dir = env::var_os("BOOTH_MODELS_DIR").map_or(cache, PathBuf::from).join("whisper-small");
    assert!(model_dir.is_dir(), "{} is missing: run scripts/test --prepare first", model_dir.display());
    WhisperOptions {
        model_dir,
        lib_dir: env!("BOOTH_LIB_DIR").into(),
        direction: Direction::ZH_EN,
        latency: Latency::Balanced,
        framed: true,
        catch_up: false,
        threads: Some(NonZeroUsize::MIN),
    }
}

pub fn parse(output: &[u8]) -> Vec<Line> {
    str::from_utf8(output).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What the engine said about one recording.
#[derive(Debug, Default)]
pub struct Said {
    pub src: String,
    pub tgt: String,
    /// How much audio had gone in at each turn with source text.
    pub text_at_ms: Vec<u64>,
    pub speech_ms: u64,
    /// Each sentence's final source, and its bounds in ms.
    pub segments: Vec<(String, u64, u64)>,
    /// Each sentence's translation.
    pub translations: Vec<String>,
    pub words: Vec<Word>,
    pub gaps: usize,
    pub partials: usize,
    pub notices: Vec<(String, bool)>,
}

/// Sets the direction, sends the audio, and ends the input.
pub fn interpret(direction: &str, latency: Latency, audio: &[f32]) -> Said {
    interpret_with(direction, latency, audio, None)
}

/// The same, with a control in front of the block of that number.
pub fn interpret_with(direction: &str, latency: Latency, audio: &[f32], control: Option<(usize, Control)>) -> Said {
    let framed = |control: &Control| frame(KIND_JSON, &serde_json::to_vec(control).unwrap());
    let pcm: Vec<i16> = audio.iter().map(|sample| (sample * 32_767.0).round() as i16).collect();
    let mut frames: Vec<_> = pcm.chunks(BLOCK_LEN).map(|block| frame(KIND_PCM, &pcm_to_bytes(block))).collect();
    if let Some((block, control)) = control {
        frames.insert(block, framed(&control));
    }
    let input =
        [framed(&Control::Direction { direction: direction.parse().unwrap(), latency }), frames.concat()].concat();
    let mut output = Vec::new();
    run_whisper_on(options(), Cursor::new(input), &mut output).unwrap();

    let (mut said, mut ms) = (Said::default(), 0);
    for line in parse(&output) {
        match line {
            Line::Turn(turn) => {
                ms += turn.ms;
                said.speech_ms += if turn.speech.unwrap() { turn.ms } else { 0 };
                said.text_at_ms.extend((!turn.src.is_empty()).then_some(ms));
                said.src += &turn.src;
                said.tgt += &turn.tgt;
            }
            Line::Segment(Segment { src, start_ms, end_ms, words, .. }) => {
                said.segments.push((src.unwrap(), start_ms.unwrap(), end_ms.unwrap()));
                said.translations.push(said.tgt[said.translations.concat().len()..].to_owned());
                said.words.extend(words);
            }
            Line::Gap { .. } => said.gaps += 1,
            Line::Partial { .. } => said.partials += 1,
            Line::Notice(notice) => {
                said.notices.push((format!("{}: {}", notice.name(), notice.message), notice.active))
            }
            _ => {}
        }
    }
    assert_eq!(ms, (audio.len() * 1000 / RATE) as u64, "every millisecond is acknowledged");
    println!("{said:#?}");
    said
}
