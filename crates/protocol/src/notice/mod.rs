//! The conditions that a session can be in, and the notices that tell of them.

mod wording;

use serde::{Deserialize, Serialize};
use strum::{EnumDiscriminants, EnumIter, EnumString, IntoStaticStr};

use crate::wire::Source;
use crate::{Cause, Direction, Language};

/// Something that holds for a while, and that the user should know of. Its `Display` is the English message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, EnumDiscriminants)]
#[serde(tag = "code", rename_all = "snake_case")]
#[strum_discriminants(name(NoticeCode), derive(EnumIter, EnumString, IntoStaticStr))]
#[strum_discriminants(strum(serialize_all = "snake_case"), doc = "A [`Condition`] without its values.")]
#[expect(missing_docs, reason = "the fields are those of docs/protocol.md")]
pub enum Condition {
    /// The audio is digital silence.
    InputSilent { source: Source, device: Option<String> },
    /// No audio arrives.
    CaptureStalled { source: Source, device: Option<String> },
    /// The computer's sound, or in a call the microphone, cannot be captured.
    CaptureFailed {
        #[serde(flatten)]
        cause: Cause,
    },
    /// Some of the computer's sound was lost a moment ago.
    CaptureOverrun,
    /// The computer's sound was to be muted, and can only be turned down.
    OriginalDucked,
    /// There is no device to play the voice on.
    NoOutput {
        #[serde(flatten)]
        cause: Cause,
    },
    /// The engine is not working.
    EngineDown {
        trouble: EngineTrouble,
        #[serde(flatten)]
        cause: Option<Cause>,
    },
    /// Sound goes in, and only empty turns come out.
    EngineMute,
    /// Audio was dropped a moment ago.
    FallingBehind { trouble: BehindTrouble, lighter: Option<String> },
    /// The speech is not in the direction's source language.
    WrongLanguage { heard: Language, chosen: Language, better: Direction },
    /// The microphone has heard booth's voice a moment ago, and so many such sentences have been left out.
    OwnVoice { sentences: usize },
    /// The engine cannot translate into the target.
    NoTranslator { engine: String, target: Language },
    /// The cascade's translator does not answer.
    TranslatorDown {
        #[serde(flatten)]
        cause: Cause,
        sentences: usize,
    },
    /// The last sentence got no translation.
    Untranslated {
        #[serde(flatten)]
        cause: Cause,
        sentences: usize,
    },
    /// Text comes only after each pause.
    NoPartials,
    /// Sentences get no second pass.
    NoRescoring {
        #[serde(flatten)]
        cause: Cause,
    },
    /// There is a glossary, and the engine cannot use one.
    GlossaryUnused { engine: String },
    /// The voice is wanted, and is not speaking.
    VoiceDown {
        trouble: VoiceTrouble,
        #[serde(flatten)]
        cause: Option<Cause>,
    },
    /// A phrase was skipped a moment ago.
    VoiceBehind,
    /// A plainer voice speaks in place of a better one.
    LesserVoice {
        voice: String,
        better: String,
        trouble: LesserTrouble,
        #[serde(flatten)]
        cause: Option<Cause>,
    },
    /// The dump has ended early.
    DumpFailed {
        trouble: DumpTrouble,
        #[serde(flatten)]
        cause: Option<Cause>,
    },
    /// The history cannot be stored.
    HistoryFailed {
        #[serde(flatten)]
        cause: Cause,
    },
    /// The session runs without these fields of its `start`.
    UnknownFields { fields: Vec<String> },
    /// The speaker's connection is lost.
    SpeakerAway,
    /// A listener would play the voice into the capture.
    VoiceWithheld,
    /// A code with no values: an outside engine's, which may be any text, or one that is passed on to a listener.
    #[serde(untagged)]
    #[strum_discriminants(strum(disabled))]
    Bare { code: String },
}

/// Why the engine is not working.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineTrouble {
    /// It is alive, and waits for something else.
    Waiting,
    /// It is being replaced.
    Restarting,
    /// It has been given up on.
    Failed,
}

/// Why the voice is not speaking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VoiceTrouble {
    /// The server runs without one.
    Off,
    /// Its model is being fetched.
    Downloading,
    /// It is starting.
    Loading,
    /// It could not say the last phrase.
    Stumbled,
    /// It is being replaced.
    Restarting,
    /// It has been given up on.
    Failed,
}

/// Why the better voice is not the one that speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LesserTrouble {
    /// It does not keep up on this machine.
    Slow,
    /// It could not be fetched.
    Missing,
    /// It does not work.
    Failed,
}

/// Why audio was dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BehindTrouble {
    /// The engine is slower than speech.
    Slow,
    /// The audio arrives faster than anyone speaks.
    Flooded,
}

/// Why the dump has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DumpTrouble {
    /// What is left of the disk is kept for the text.
    Disk,
    /// The recordings of titled sessions fill the cap.
    Titled,
    /// Sessions that are still running fill it.
    Long,
    /// The disk does not keep up.
    Slow,
    /// It cannot be written.
    Failed,
}

impl NoticeCode {
    /// Whether speech or its translation is lost for good while this holds, and not merely held up.
    pub fn is_loss(self) -> bool {
        use NoticeCode::*;
        matches!(
            self,
            EngineMute | FallingBehind | NoTranslator | TranslatorDown | Untranslated | VoiceDown | WrongLanguage
        )
    }

    /// Whether the translation is not being spoken while this holds.
    pub fn silences_the_voice(self) -> bool {
        use NoticeCode::*;
        matches!(self, EngineDown | EngineMute | NoOutput | TranslatorDown | Untranslated | VoiceDown)
    }

    /// Whether only listeners are told of it.
    pub fn is_for_listeners_only(self) -> bool {
        matches!(self, Self::SpeakerAway | Self::VoiceWithheld)
    }
}

/// The beginning or the end of a condition.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    /// Its code and its values.
    #[serde(flatten)]
    pub condition: Condition,
    /// What is wrong, and what to do.
    pub message: String,
    /// Whether it holds now.
    pub active: bool,
}

impl From<Condition> for Notice {
    fn from(condition: Condition) -> Self {
        Self { message: condition.to_string(), condition, active: true }
    }
}

impl Notice {
    /// The same notice, as a beginning or as an end.
    pub fn active(self, active: bool) -> Self {
        Self { active, ..self }
    }

    /// Its code as it is on the wire.
    pub fn name(&self) -> &str {
        match &self.condition {
            Condition::Bare { code } => code,
            known => NoticeCode::from(known).into(),
        }
    }

    /// Its code, unless that is an outside engine's own.
    pub fn code(&self) -> Option<NoticeCode> {
        self.name().parse().ok()
    }

    /// What listeners are told in its place, if anything. The speaker's message and values may name files.
    pub fn for_listeners(&self) -> Option<Self> {
        let message = self.code()?.listeners_message()?.to_owned();
        Some(Self { condition: Condition::Bare { code: self.name().to_owned() }, message, active: self.active })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::child::Line;

    #[test]
    fn the_values_stand_beside_the_code_and_come_back_from_a_child() {
        let notice =
            Notice::from(Condition::TranslatorDown { cause: crate::Why::ServerSlow.worded("HTTP 503"), sentences: 2 });
        let line = serde_json::to_value(Line::Notice(notice.clone())).unwrap();
        let expected = json!({
            "type": "notice", "code": "translator_down", "cause": "HTTP 503", "sentences": 2,
            "why": {"kind": "server_slow"},
            "message": notice.message, "active": true,
        });
        assert_eq!(line, expected);
        assert_eq!(serde_json::from_value::<Line>(line).unwrap(), Line::Notice(notice));
    }

    #[test]
    fn an_outside_engine_needs_only_a_code_and_keeps_its_own_words() {
        for (name, code) in [("wrong_language", Some(NoticeCode::WrongLanguage)), ("hot_gpu", None), ("bare", None)] {
            let sent = json!({"code": name, "message": "its words", "active": true});
            let notice: Notice = serde_json::from_value(sent.clone()).unwrap();
            assert_eq!((notice.name(), notice.code()), (name, code));
            assert_eq!(serde_json::to_value(notice).unwrap(), sent);
        }
    }

    #[test]
    fn a_listener_gets_the_code_and_none_of_the_values() {
        let cause = Some(Cause::quoted("cannot read /home/li/model.bin"));
        let told = Notice::from(Condition::EngineDown { trouble: EngineTrouble::Failed, cause }).for_listeners();
        let told = crate::json(&told);
        assert!(told.contains("engine_down") && !told.contains("/home"), "{told}");
        let dump = Condition::DumpFailed { trouble: DumpTrouble::Disk, cause: None };
        assert_eq!(Notice::from(dump).for_listeners(), None);
    }
}
