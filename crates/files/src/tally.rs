//! Counts what a recording's session has given, and what it has not.

use std::collections::BTreeSet;

use booth_protocol::is_aside;
use booth_protocol::wire::{Event, GapReason};

/// It is given every event of the session.
#[derive(Debug, Default)]
pub struct Tally {
    wants_translation: bool,
    wants_speech: bool,
    sentences: u64,
    untranslated: u64,
    /// Sentences with none of their translation.
    bare: u64,
    unclear: u64,
    dropped_ms: u64,
    skipped: usize,
    /// Turns with words that no phrase has taken up. A voice passes over what it cannot pronounce.
    unspoken: BTreeSet<u64>,
}

impl Tally {
    /// Only what is wanted can be missing.
    pub fn new(wants_translation: bool, wants_speech: bool) -> Self {
        Self { wants_translation, wants_speech, ..Self::default() }
    }

    /// Takes in the next event.
    pub fn count(&mut self, event: &Event) {
        match event {
            Event::Segment(segment) => {
                let untranslated = segment.untranslated && self.wants_translation;
                self.sentences += 1;
                self.untranslated += u64::from(untranslated);
                self.bare += u64::from(untranslated && segment.tgt.trim().is_empty());
            }
            Event::Gap(gap) => self.unclear += u64::from(gap.reason == GapReason::Unclear),
            Event::Turn(turn)
                if self.wants_speech
                    && !turn.direction.is_captions()
                    && turn.tgt.contains(char::is_alphanumeric)
                    && !is_aside(&turn.tgt) =>
            {
                self.unspoken.insert(turn.i);
            }
            Event::Speech { turns, .. } | Event::Skipped { turns, .. } => {
                self.skipped += usize::from(matches!(event, Event::Skipped { .. }));
                self.unspoken.retain(|turn| !turns.contains(turn));
            }
            Event::Stopped { ledger, .. } => self.dropped_ms = ledger.dropped_ms,
            _ => {}
        }
    }

    /// Whether there was no sentence at all.
    pub fn is_empty(&self) -> bool {
        self.sentences == 0
    }

    /// Whether no sentence came out as it was wanted.
    pub fn is_useless(&self) -> bool {
        self.bare == self.sentences
    }

    /// The stretches that the engine could make nothing of. They may as well be music, so they are no shortfall.
    pub fn unclear(&self) -> u64 {
        self.unclear
    }

    /// Each way in which the result is less than was wanted.
    pub fn shortfalls(&self) -> Vec<String> {
        let Self { sentences, untranslated, dropped_ms, .. } = *self;
        let unsaid = self.skipped + self.unspoken.len();
        [
            (untranslated > 0)
                .then(|| format!("the translation is missing for {untranslated} of {sentences} sentences")),
            (unsaid > 0).then(|| format!("the voice could not say {unsaid} of the phrases")),
            (dropped_ms > 0).then(|| format!("the engine lost {:.1} s of the sound", dropped_ms as f64 / 1000.0)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

#[cfg(test)]
mod tests {
    use booth_protocol::Ledger;
    use booth_protocol::wire::{Counts, Turn};

    use super::*;

    #[test]
    fn dropped_sound_and_words_that_the_voice_passed_over_are_shortfalls() {
        let turn = |i, tgt: &str| Event::Turn(Turn { i, src: String::new(), tgt: tgt.into(), ..Turn::default() });
        let mut tally = Tally::new(true, true);
        for event in [
            turn(0, "Hello."),
            turn(1, "你好"),
            turn(2, "…"),
            Event::Speech {
                direction: Default::default(),
                turns: vec![0],
                text: "Hello.".into(),
                ms: 500,
                start_ms: 0,
            },
            Event::Stopped { ledger: Ledger { dropped_ms: 1_600, ..Ledger::default() }, counts: Counts::default() },
        ] {
            tally.count(&event);
        }
        let expected = ["the voice could not say 1 of the phrases", "the engine lost 1.6 s of the sound"];
        assert_eq!(tally.shortfalls(), expected);
    }
}
