//! Each condition in English, in words that say what to do. The pages have their own words, in each language.

use std::fmt;

use super::{BehindTrouble, Condition, DumpTrouble, EngineTrouble, LesserTrouble, NoticeCode, VoiceTrouble};
use crate::Cause;
use crate::wire::Source;

/// A refused permission on macOS looks exactly like silence.
const NOTHING_PLAYS: &str = if cfg!(target_os = "macos") {
    "Nothing has been heard from the computer yet. If something is playing, allow your terminal in System Settings > \
     Privacy & Security > Screen & System Audio Recording, then start booth again."
} else {
    "Nothing has been heard from the computer yet. Play something, and check that it is not muted and that it plays \
     on the default output."
};
const SPEAKER_AWAY: &str = "The speaker's connection is lost. booth is waiting for it.";
const VOICE_WITHHELD: &str = "booth is interpreting this computer's sound, and would hear a voice that this page \
                              played. Listen on another device.";

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InputSilent { source: Source::System, .. } => f.write_str(NOTHING_PLAYS),
            Self::InputSilent { source: Source::Tab, .. } => {
                f.write_str("Nothing has been heard from the shared tab yet. Play something in it.")
            }
            Self::InputSilent { source, device } => write!(
                f,
                "{} gives only silence. Check that it is not muted, that it is the right one, and that the system \
                 allows its use.",
                input_name(*source, device.as_deref())
            ),
            Self::CaptureStalled { source, device } => write!(
                f,
                "{} has sent no audio for 3 s. Check that it is still there, or stop and start again.",
                input_name(*source, device.as_deref())
            ),
            Self::CaptureFailed { cause } => write!(f, "booth cannot capture the sound: {cause}."),
            Self::CaptureOverrun => f.write_str(
                "Some of the computer's sound was lost before booth could read it. Close other busy programs.",
            ),
            Self::OriginalDucked => f.write_str(
                "Windows cannot capture a muted program, so the original is turned down instead. To silence it, send \
                 the player to an output that you do not listen to, in Windows' volume mixer.",
            ),
            Self::NoOutput { cause } => write!(f, "The captions go on without the voice: {cause}."),
            Self::EngineDown { trouble, cause } => engine_down(f, *trouble, text(cause)),
            Self::EngineMute => f.write_str(
                "Sound goes in but no words come out, so the engine has been reset. If this is speech, check that the \
                 direction names its language.",
            ),
            Self::FallingBehind { trouble: BehindTrouble::Flooded, .. } => f.write_str(
                "The audio arrives faster than real time, so some of it is being skipped. To send a recording, give \
                 \"recording\": true in start.",
            ),
            Self::FallingBehind { trouble: BehindTrouble::Slow, lighter } => write!(
                f,
                "The engine cannot keep up, so some speech is being skipped. Close other busy programs{}.",
                lighter.as_ref().map_or(String::new(), |flag| format!(", or start booth with {flag}"))
            ),
            Self::WrongLanguage { heard, chosen, better } => write!(
                f,
                "This sounds like {}, not {}. If it is, choose the direction {better}.",
                heard.name(),
                chosen.name()
            ),
            Self::OwnVoice { sentences } => write!(
                f,
                "booth has heard its own voice, and does not interpret it. Wear headphones, as it may drown someone \
                 who speaks. Sentences left out: {sentences}."
            ),
            Self::NoTranslator { engine, target } => write!(
                f,
                "The {engine} engine has no translator into {}, so you get the spoken words only. Run `booth models \
                 fetch hymt2` or give --translator, and start booth with --engine cascade.",
                target.name()
            ),
            Self::TranslatorDown { cause, sentences } => write!(
                f,
                "The translator does not answer: {cause}. The source captions go on. Sentences left untranslated: \
                 {sentences}."
            ),
            Self::Untranslated { cause, sentences } => write!(f, "{cause}. Sentences left untranslated: {sentences}."),
            Self::NoPartials => f.write_str(
                "Only SenseVoice is in use, so partials are off and text comes after each pause. For text as you \
                 speak, run `booth models fetch xasr`",
            ),
            Self::NoRescoring { cause } => write!(f, "Sentences get no second pass: {cause}"),
            Self::GlossaryUnused { engine } => write!(
                f,
                "The {engine} engine cannot use a glossary, so yours has no effect. The whisper and cascade engines \
                 can."
            ),
            Self::VoiceDown { trouble, cause } => voice_down(f, *trouble, text(cause).unwrap_or_default()),
            Self::VoiceBehind => {
                f.write_str("The voice cannot keep up, so it has skipped a phrase. The captions have all of it.")
            }
            Self::LesserVoice { voice, better, trouble, cause } => {
                write!(f, "{voice} speaks in place of {better}, which sounds better but ")?;
                match trouble {
                    LesserTrouble::Slow => write!(
                        f,
                        "does not keep up here. Close other busy programs and start booth again, or insist on it \
                         with --voice {better}."
                    ),
                    LesserTrouble::Missing => write!(f, "could not be downloaded. Run `booth models fetch {better}`."),
                    LesserTrouble::Failed => write!(f, "has failed: {}", text(cause).unwrap_or_default()),
                }
            }
            Self::DumpFailed { trouble, cause } => dump_failed(f, *trouble, text(cause).unwrap_or_default()),
            Self::HistoryFailed { cause } => write!(
                f,
                "This session is not being saved: {cause}. Interpreting goes on; --no-history turns saving off."
            ),
            Self::UnknownFields { fields } => write!(
                f,
                "This session runs without what booth does not know in its start: {}. Check the spelling.",
                fields.join(", ")
            ),
            Self::SpeakerAway => f.write_str(SPEAKER_AWAY),
            Self::VoiceWithheld => f.write_str(VOICE_WITHHELD),
            Self::Bare { code } => f.write_str(code),
        }
    }
}

impl NoticeCode {
    /// What listeners are told, if the condition explains why they hear or read nothing.
    pub fn listeners_message(self) -> Option<&'static str> {
        use NoticeCode::*;
        Some(match self {
            InputSilent | CaptureStalled | CaptureFailed => "No sound is coming from the speaker.",
            SpeakerAway => SPEAKER_AWAY,
            EngineDown | EngineMute => "The interpreter has a fault, and the speaker has been told.",
            FallingBehind => "The interpreter cannot keep up, so some speech is being skipped.",
            WrongLanguage => "The speech is not in the language that the speaker has chosen.",
            NoTranslator | TranslatorDown | Untranslated => "There is no translation just now.",
            VoiceDown | VoiceBehind => "The voice is missing some of it. The captions go on.",
            VoiceWithheld => VOICE_WITHHELD,
            CaptureOverrun | OwnVoice | LesserVoice | OriginalDucked | NoOutput | NoPartials | NoRescoring
            | GlossaryUnused | DumpFailed | HistoryFailed | UnknownFields | Bare => return None,
        })
    }
}

fn text(cause: &Option<Cause>) -> Option<&str> {
    cause.as_ref().map(|cause| cause.text.as_str())
}

fn input_name(source: Source, device: Option<&str>) -> String {
    match (source, device) {
        (Source::Tab, _) => "The shared tab".to_owned(),
        (_, Some(label)) => format!("“{label}”"),
        (_, None) => "The microphone".to_owned(),
    }
}

fn engine_down(f: &mut fmt::Formatter<'_>, trouble: EngineTrouble, cause: Option<&str>) -> fmt::Result {
    let known = cause.unwrap_or("unknown");
    match trouble {
        EngineTrouble::Waiting => {
            write!(f, "The engine is waiting, and keeps trying ({known}). Up to 15 s of speech is kept for it.")
        }
        EngineTrouble::Restarting => write!(
            f,
            "The engine is restarting{}. Keep talking: up to 15 s of speech is kept for it.",
            cause.map_or(String::new(), |cause| format!(" ({})", first_line(cause)))
        ),
        EngineTrouble::Failed => write!(f, "The engine has failed. Mend the cause, then start again: {known}"),
    }
}

fn voice_down(f: &mut fmt::Formatter<'_>, trouble: VoiceTrouble, cause: &str) -> fmt::Result {
    f.write_str("The captions go on, but the voice ")?;
    match trouble {
        VoiceTrouble::Off => f.write_str("is off: start booth without --no-voice to hear it."),
        VoiceTrouble::Downloading => f.write_str("is still downloading."),
        VoiceTrouble::Loading => f.write_str("is still loading."),
        VoiceTrouble::Stumbled => write!(f, "could not speak: {cause}"),
        VoiceTrouble::Restarting => write!(f, "is restarting ({}).", first_line(cause)),
        VoiceTrouble::Failed => write!(f, "has failed. Mend the cause, then turn it on again: {cause}"),
    }
}

fn dump_failed(f: &mut fmt::Formatter<'_>, trouble: DumpTrouble, cause: &str) -> fmt::Result {
    f.write_str("Interpreting goes on, but this session's sound is no longer being recorded: ")?;
    match trouble {
        DumpTrouble::Disk => {
            f.write_str("the disk is nearly full, and the rest is kept for the text. Free some space.")
        }
        DumpTrouble::Titled => f.write_str(
            "the recordings of sessions with a title fill the limit of 2 GB. Delete some, or take their titles away.",
        ),
        DumpTrouble::Long => f.write_str("it has reached the limit of 2 GB. Start a new session to record again."),
        DumpTrouble::Slow => f.write_str("the disk is too slow. Give another --data-dir, or --no-dump."),
        DumpTrouble::Failed => write!(f, "{cause}. Mend that, or give --no-dump."),
    }
}

/// A fault without the log that follows it.
fn first_line(cause: &str) -> &str {
    cause.lines().next().unwrap_or_default().trim_end_matches('.')
}
