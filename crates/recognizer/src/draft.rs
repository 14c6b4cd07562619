//! Splits the model's changing guess into what is committed and the partial, and throttles both.

use booth_protocol::Samples;
use icu_segmenter::WordSegmenter;

use crate::words::{distances, is_spaced_letter, words};

/// The least time between two changes of what is shown.
const INTERVAL: Samples = Samples::from_ms(150);
/// Text is stable once it has stood this long, which is past the model's next chunk of 320 or 480 ms.
const SETTLING: Samples = Samples::from_ms(500);

/// One for each sentence.
#[derive(Default)]
pub(crate) struct Draft {
    guess: String,
    /// When each byte of the guess last changed.
    since: Vec<Samples>,
    /// How many bytes were stable at the last look, unless the guess has changed since.
    looked: Option<usize>,
    next_allowed: Samples,
    pub committed: String,
    pub partial: String,
}

impl Draft {
    pub fn guess(&mut self, text: String, now: Samples) {
        self.since.truncate(self.guess.bytes().zip(text.bytes()).take_while(|(old, new)| old == new).count());
        self.since.resize(text.len(), now);
        (self.guess, self.looked) = (text, None);
    }

    /// Brings the partial up to date if it is time, and gives what to commit.
    pub fn poll(&mut self, now: Samples) -> String {
        let stable = self.since.partition_point(|&since| since + SETTLING <= now);
        if now < self.next_allowed || self.looked.replace(stable) == Some(stable) {
            return String::new();
        }
        let from = self.resume(&self.guess);
        let cut = last_cut(&self.guess, stable).max(from);
        let commit = self.spaced(&self.guess[from..cut]);
        self.committed += &commit;
        let partial = self.spaced(&self.guess[cut..]);
        if !commit.is_empty() || partial != self.partial {
            (self.partial, self.next_allowed) = (partial, now + INTERVAL);
        }
        commit
    }

    /// What is left to commit of the final text.
    pub fn tail(&self, text: &str) -> String {
        self.spaced(&text[self.resume(text)..])
    }

    /// Where `text` goes on from what is committed, even if the model has changed its mind about some of that.
    fn resume(&self, text: &str) -> usize {
        if self.committed.is_empty() {
            return 0;
        }
        let (old, new) = (words(&self.committed), words(text));
        let [old_words, new_words] = [&old, &new].map(|words| words.iter().map(|it| &*it.0).collect::<Vec<_>>());
        let starts = distances(&old_words, &new_words).into_iter().enumerate();
        let ends_apart = |count: usize| new_words[..count].last() != old_words.last();
        let best = starts.min_by_key(|&(count, distance)| (distance, ends_apart(count), count.abs_diff(old.len())));
        let end = best.and_then(|(count, _)| new[..count].last()).map_or(0, |word| word.1);
        let is_mark = |c: char| !c.is_alphanumeric() && c != ' ';
        if self.committed.ends_with(is_mark) { text.len() - text[end..].trim_start_matches(is_mark).len() } else { end }
    }

    /// With a space before it, where it would run into the last word or the last sentence.
    fn spaced(&self, text: &str) -> String {
        let touches = self.committed.chars().next_back().is_none_or(|c| is_spaced_letter(c) || c.is_ascii_graphic());
        if touches && text.starts_with(is_spaced_letter) { format!(" {text}") } else { text.to_owned() }
    }
}

/// The end of the last whole word within `stable` bytes. The very last word may yet grow, and is never whole.
fn last_cut(text: &str, stable: usize) -> usize {
    let words = WordSegmenter::new_dictionary(Default::default());
    let cuts = words.segment_str(text).filter(|&cut| {
        let (before, after) = text.split_at(cut);
        let joined =
            before.ends_with(|c: char| c.is_ascii_graphic()) && after.starts_with(|c: char| c.is_ascii_graphic());
        cut <= stable && !joined && !before.ends_with(' ') && after.contains(char::is_alphanumeric)
    });
    cuts.last().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The commits, with a bar after each, of guesses that each stand for a second; then the tail of the last.
    fn commits(guesses: &[&str]) -> String {
        let (mut draft, mut all) = (Draft::default(), String::new());
        for (&guess, second) in guesses.iter().zip(0..) {
            draft.guess(guess.to_owned(), Samples::from_ms(second * 1000));
            all += &(draft.poll(Samples::from_ms(second * 1000 + 900)) + "|");
        }
        all + &draft.tail(guesses.last().unwrap())
    }

    #[test]
    fn only_whole_words_are_committed_and_the_tail_is_the_rest() {
        assert_eq!(commits(&["Un", "Unsettled Wi-F", "Unsettled Wi-Fi, yes."]), "| Unsettled| Wi-Fi,| yes.");
        assert_eq!(commits(&["我们发", "我们发现问题。"]), "我们|发现|问题。");
    }

    #[test]
    fn a_change_of_mind_repeats_nothing_and_loses_nothing_new() {
        assert_eq!(commits(&["I scream for", "Ice cream for all of us"]), " I scream| for all of| us");
        assert_eq!(commits(&["So, we can go", "So we really can go home"]), " So, we can| go| home");
        assert_eq!(commits(&["We went home", "We"]), " We went||");
    }

    #[test]
    fn a_guess_that_keeps_changing_is_shown_every_150_ms_and_never_committed() {
        let (mut draft, mut changes) = (Draft::default(), Vec::new());
        for ms in (0..1000).step_by(10) {
            let before = draft.partial.clone();
            draft.guess(format!("{ms} apples"), Samples::from_ms(ms));
            assert_eq!(draft.poll(Samples::from_ms(ms)), "");
            changes.extend((draft.partial != before).then_some(ms));
        }
        assert_eq!(changes, [0, 150, 300, 450, 600, 750, 900]);
    }
}
