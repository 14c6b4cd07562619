//! The voices that come with Windows and its languages.

use booth_protocol::Language;
use windows::Media::SpeechSynthesis::{SpeechSynthesizer, VoiceInformation};
use windows::Storage::Streams::DataReader;
use windows::core::HSTRING;

use super::is_locale_of;
use crate::command::decode;
use crate::{Error, Named, Sound, Speaker};

struct Voice(VoiceInformation);

/// The one that the user has chosen if it speaks `language`, and otherwise the first that does.
pub(super) fn find(language: Language) -> Option<Named> {
    // Not by the list's own iterator, which panics if the system fails.
    let all = SpeechSynthesizer::AllVoices().ok()?;
    let listed = (0..all.Size().ok()?).map(|at| all.GetAt(at));
    let mut voices = std::iter::once(SpeechSynthesizer::DefaultVoice()).chain(listed).flatten();
    let voice = voices.find(|voice| voice.Language().is_ok_and(|its| is_locale_of(&its.to_string(), language)))?;
    Some((voice.DisplayName().ok()?.to_string(), Box::new(Voice(voice))))
}

impl Voice {
    fn wav(&self, text: &str, speed: f32) -> windows::core::Result<Vec<u8>> {
        let synthesizer = SpeechSynthesizer::new()?;
        synthesizer.SetVoice(&self.0)?;
        synthesizer.Options()?.SetSpeakingRate(speed.into())?;
        let stream = synthesizer.SynthesizeTextToStreamAsync(&HSTRING::from(text))?.join()?;
        let reader = DataReader::CreateDataReader(&stream)?;
        let mut wav = vec![0; reader.LoadAsync(stream.Size()?.try_into()?)?.join()? as usize];
        reader.ReadBytes(&mut wav)?;
        Ok(wav)
    }
}

impl Speaker for Voice {
    fn speak(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        let failure = |fault| Error::Program { program: "Windows's voice".into(), fault, stderr: String::new() };
        let wav = self.wav(text, speed).map_err(|error| failure(format!("failed ({error})")))?;
        let mut sound = decode(wav, "in its stream").map_err(failure)?;
        sound.trim();
        Ok(Some(sound))
    }
}
