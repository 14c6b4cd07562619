//! Tells the user when the speech is not in the language that they chose, and which direction would suit it.

use booth_protocol::child::Line;
use booth_protocol::{Condition, Direction, Language, Notice};

pub(crate) struct LanguageWatch {
    direction: Direction,
    last: Option<Language>,
    has_heard_chosen: bool,
    warning: Option<Notice>,
}

impl LanguageWatch {
    pub fn new(direction: Direction) -> Self {
        Self { direction, last: None, has_heard_chosen: false, warning: None }
    }

    /// Takes the language of a sentence that is long enough to tell, and gives the notice if that changes it.
    pub fn heard(&mut self, language: Language) -> Option<Line> {
        let Direction { source, target, both_ways } = self.direction;
        let chosen = source.filter(|_| !both_ways && self.last.replace(language) != Some(language))?;
        if language.is(chosen) {
            self.has_heard_chosen = true;
            return self.warning.take().map(|warning| Line::Notice(warning.active(false)));
        }
        let conversation = Direction::between(chosen, target).filter(|_| self.has_heard_chosen && language.is(target));
        let target = if self.direction.is_captions() { language } else { target };
        let better = conversation.unwrap_or(Direction::new(Some(language), target));
        self.warning = Some(Condition::WrongLanguage { heard: language, chosen, better }.into());
        self.warning.clone().map(Line::Notice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After each sentence: the direction that is suggested, `-` if the notice ends, or nothing.
    fn advice(direction: &str, spoken: &str) -> Vec<String> {
        let mut watch = LanguageWatch::new(direction.parse().unwrap());
        let told = spoken.split(' ').map(|code| match watch.heard(Language::from_code(code).unwrap()) {
            Some(Line::Notice(Notice { message, active: true, .. })) => message.rsplit(' ').next().unwrap().to_owned(),
            other => other.map(|_| "-".to_owned()).unwrap_or_default(),
        });
        told.collect()
    }

    #[test]
    fn the_wrong_language_is_reported_once_and_cleared_once() {
        assert_eq!(advice("zh-en", "zh de de zh"), ["", "de-en.", "", "-"]);
    }

    #[test]
    fn both_ways_is_suggested_once_both_languages_have_been_heard() {
        assert_eq!(advice("zh-en", "en zh en"), ["en-en.", "-", "zh+en."]);
        assert_eq!(advice("zh+en", "en zh en"), ["", "", ""]);
    }
}
