//! Decides whether a sentence is speech, and in which language.

use booth_core::child::Line;
use booth_core::{Direction, Language, Samples};
use booth_whisper::Heard;

use crate::sentences::Sentence;

/// The chosen language is believed from this share. Music and animals give it a tenth of that.
const EXPECTED_SHARE: f32 = 0.3;
/// Any other language needs this share.
const OTHER_SHARE: f32 = 0.8;
/// And, while its sentence is open, this much speech: a sentence may begin with a foreign name.
const OTHER_SPEECH: Samples = Samples::from_ms(3_000);

pub(super) struct Listener {
    direction: Direction,
    /// The language of the open sentence, once it is known.
    language: Option<Language>,
    /// The language of the last speech.
    last: Option<Language>,
    /// The wrong language that the user has been told of.
    reported: Option<Language>,
    noise: bool,
}

impl Listener {
    pub fn new(direction: Direction) -> Self {
        Self { direction, language: None, last: None, reported: None, noise: false }
    }

    pub fn language(&self) -> Option<Language> {
        self.language
    }

    pub fn hears_noise(&self) -> bool {
        self.noise
    }

    pub fn wants_evidence(&self, over: bool) -> bool {
        over || self.language.is_none() || self.language != self.direction.source
    }

    pub fn weigh(&mut self, heard: &Heard, sentence: &Sentence, over: bool) {
        if super::knob("K_LOG", 0.0) > 0.0 {
            eprintln!(
                "heard {over} len {} voiced {} ns {:.2} {:.2?}",
                sentence.len().ms(),
                sentence.voiced.ms(),
                heard.no_speech,
                &heard.languages[..3]
            );
        }
        let share =
            |language: Language| heard.languages.iter().find(|(code, _)| code == language.code()).map_or(0.0, |l| l.1);
        let top = heard.languages.first().and_then(|(code, _)| Language::from_code(code));
        let found =
            [self.direction.source, self.last].into_iter().flatten().find(|&l| share(l) >= EXPECTED_SHARE).or(top
                .filter(|&l| {
                    share(l) >= OTHER_SHARE
                        && (over || self.direction.source.is_none() || sentence.voiced >= OTHER_SPEECH)
                }));
        self.language = found.or(self.language);
        self.last = self.language.or(self.last);
        self.noise = self.language.is_none();
    }

    pub fn end_sentence(&mut self) {
        self.language = None;
    }

    pub fn take_notice(&mut self) -> Option<Line> {
        let _ = self.reported;
        None
    }
}
