//! Tells the language of a bilingual recogniser's text by its script, and ends a sentence where the language changes.
//!
//! A few words in the other script are only a name or a term. So such a run is held back until it is long enough to be
//! a sentence, or has proved to be none.

use std::mem;

use booth_protocol::child::{Line, Segment};
use booth_protocol::{Direction, Language, is_unspaced, sentence_end, words};

use crate::engine::{Event, Text};
use crate::language_watch::LanguageWatch;

/// How many words make a run a sentence: after a full stop, and with none. A Chinese character counts as one.
const SPACED_RUN: [usize; 2] = [4, 6];
const UNSPACED_RUN: [usize; 2] = [1, 4];
/// A shorter sentence says too little about what is being spoken.
const WORTH_A_NOTICE: usize = 5;

pub(crate) struct Sorter {
    direction: Direction,
    unspaced: Language,
    spaced: Language,
    watch: LanguageWatch,
    /// Of the open sentence, once any of it has been passed on.
    language: Option<Language>,
    told: Option<Language>,
    passed: String,
    held: String,
    /// How much of the recogniser's own sentence lies before `passed`, in bytes.
    cut_off: usize,
    /// That sentence's times and length, if its end is already known.
    whole: Option<(u64, u64, usize)>,
    sorted: Vec<Event>,
}

impl Sorter {
    /// `None` if no sentence could go another way than the rest, or the scripts cannot tell.
    pub fn new(direction: Direction) -> Option<Self> {
        let Direction { source, target, both_ways } = direction;
        let other = source.unwrap_or(if target.is_spaced() { Language::ZH } else { Language::EN });
        let (unspaced, spaced) = if target.is_spaced() { (other, target) } else { (target, other) };
        let is_heard = both_ways || target.is(Language::ZH) || target == Language::EN;
        let (language, told, passed, held, cut_off, whole, sorted) = Default::default();
        let watch = LanguageWatch::new(direction);
        (is_heard && spaced.is_spaced() && !unspaced.is_spaced()).then_some(Self {
            direction,
            unspaced,
            spaced,
            watch,
            language,
            told,
            passed,
            held,
            cut_off,
            whole,
            sorted,
        })
    }

    pub fn sort(&mut self, events: Vec<Event>) -> Vec<Event> {
        let mut events = events.into_iter();
        while let Some(event) = events.next() {
            match event {
                Event::Commit(Text { src, .. }) => {
                    self.whole = events.as_slice().first().and_then(extent);
                    match self.third_language(&src) {
                        Some(language) => self.turn_to(language, &src),
                        None => pieces(&src).for_each(|piece| self.take(piece)),
                    }
                }
                Event::Line(Line::Segment(segment)) => self.end(segment),
                Event::Partial(Text { src, .. }) => self.show(&src),
                other => self.sorted.push(other),
            }
        }
        mem::take(&mut self.sorted)
    }

    /// With `auto`, SenseVoice may write Japanese or Korean too. It writes whole sentences.
    fn third_language(&self, text: &str) -> Option<Language> {
        let code = text.chars().find_map(|letter| match letter {
            '\u{3041}'..='\u{30fa}' => Some("ja"),
            '\u{ac00}'..='\u{d7a3}' => Some("ko"),
            _ => None,
        });
        Language::from_code(code.filter(|_| self.direction.source.is_none())?)
    }

    fn script_of(&self, text: &str) -> Option<Language> {
        let first = text.chars().find(|letter| letter.is_alphabetic())?;
        Some(if is_unspaced(first) { self.unspaced } else { self.spaced })
    }

    fn take(&mut self, piece: &str) {
        let (script, guest) = (self.script_of(piece), self.script_of(&self.held));
        if let Some(guest) = guest.filter(|&guest| script.is_some_and(|script| script != guest)) {
            if self.is_at_boundary() && is_stopped(&self.held) {
                self.turn_to(guest, "");
            } else {
                return self.turn_to(script.unwrap_or(guest), piece);
            }
        }
        match script.or(self.language.filter(|_| self.held.is_empty())) {
            Some(script) if Some(script) == self.language => self.turn_to(script, piece),
            _ => self.held += piece,
        }
        if let Some(guest) = self.script_of(&self.held).filter(|&it| words(&self.held).count() >= self.run_for(it)) {
            self.turn_to(guest, "");
        }
    }

    fn is_at_boundary(&self) -> bool {
        self.language.is_none() || is_stopped(&self.passed)
    }

    /// How many words in `language` begin a sentence just now.
    fn run_for(&self, language: Language) -> usize {
        let is_expected =
            self.language.is_none() && !self.direction.both_ways && self.direction.source == Some(language);
        let runs = if language == self.spaced { SPACED_RUN } else { UNSPACED_RUN };
        if is_expected { 1 } else { runs[usize::from(!self.is_at_boundary())] }
    }

    /// Passes on what is held and then `more`, as a part of a sentence in `language`.
    fn turn_to(&mut self, language: Language, more: &str) {
        if self.language.is_some_and(|open| open != language) {
            let (start_ms, end_ms) = (self.time_at(self.cut_off), self.time_at(self.cut_off + self.passed.len()));
            self.cut_off += self.passed.len();
            self.close(Segment { start_ms, end_ms, ..Segment::default() });
        }
        self.tell(language);
        let src = mem::take(&mut self.held) + more;
        self.language = Some(language);
        self.passed += &src;
        self.sorted.push(Event::Commit(Text { src, tgt: String::new() }));
    }

    fn time_at(&self, bytes: usize) -> Option<u64> {
        let (start_ms, end_ms, length) = self.whole?;
        Some(start_ms + end_ms.saturating_sub(start_ms) * bytes.min(length) as u64 / length.max(1) as u64)
    }

    fn tell(&mut self, language: Language) {
        if self.told.replace(language) != Some(language) {
            self.sorted.push(Event::Line(Line::Language { language }));
        }
    }

    fn show(&mut self, unsettled: &str) {
        let src = format!("{}{unsettled}", self.held);
        match self.script_of(&src) {
            // It would be translated with the sentence that is over.
            Some(next) if self.language.is_some_and(|open| open != next) && self.is_at_boundary() => return,
            Some(first) if self.language.is_none() && words(&src).count() >= self.run_for(first) => self.tell(first),
            _ => {}
        }
        self.sorted.push(Event::Partial(Text { src, tgt: String::new() }));
    }

    fn end(&mut self, segment: Segment) {
        let own = self.script_of(&self.held).filter(|_| self.is_at_boundary());
        self.turn_to(own.or(self.language).or(self.direction.source).unwrap_or(self.unspaced), "");
        match mem::take(&mut self.cut_off) {
            0 => self.close(segment),
            // Its correction is of all the parts together.
            cut_off => {
                self.close(Segment { start_ms: self.time_at(cut_off).or(segment.start_ms), src: None, ..segment })
            }
        }
        self.whole = None;
    }

    fn close(&mut self, segment: Segment) {
        let is_telling = words(&mem::take(&mut self.passed)).count() >= WORTH_A_NOTICE;
        let notice = self.language.take().filter(|_| is_telling).and_then(|language| self.watch.heard(language));
        self.sorted.extend([Line::Segment(segment)].into_iter().chain(notice).map(Event::Line));
        self.told = None;
    }
}

fn extent(event: &Event) -> Option<(u64, u64, usize)> {
    let Event::Line(Line::Segment(Segment { src, start_ms, end_ms, .. })) = event else { return None };
    Some(((*start_ms)?, (*end_ms)?, src.as_ref()?.len()))
}

fn is_stopped(text: &str) -> bool {
    let last_stop = std::iter::successors(sentence_end(text, 0), |&end| sentence_end(text, end)).last();
    last_stop.is_some_and(|end| text[end..].trim().is_empty())
}

/// Each word, with the space before it and the marks after it.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = words(text).map(|word| text[..word.start].trim_end().len()).chain([text.len()]);
    ends.map(move |end| &text[mem::replace(&mut start, end)..end]).filter(|piece| !piece.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sentence after its language, when the recogniser commits `text` at once, and a word at a time.
    fn sorted(direction: &str, text: &str) -> String {
        let [at_once, by_words] = [vec![text], pieces(text).collect()].map(|commits| {
            let commits = commits.into_iter().map(|src| Event::Commit(Text { src: src.into(), tgt: String::new() }));
            let events = commits.chain([Event::Line(Line::Segment(Segment::default()))]).collect();
            let spell = |event| match event {
                Event::Commit(text) => text.src,
                Event::Line(Line::Language { language }) => format!("[{language}]"),
                Event::Line(Line::Segment(_)) => "|".into(),
                _ => String::new(),
            };
            String::from_iter(Sorter::new(direction.parse().unwrap()).unwrap().sort(events).into_iter().map(spell))
        });
        assert_eq!(at_once, by_words);
        at_once
    }

    #[test]
    fn a_few_words_of_the_other_language_do_not_turn_a_sentence_round() {
        for (language, sentence) in [
            ("zh", "Google Chrome是我们最常用的软件。"),
            ("zh", "我们用machine learning as a service来做3D模型，很OK。"),
            ("en", "They served us hot饺子and tea."),
            ("en", "Yes."),
            ("zh", "对。"),
        ] {
            assert_eq!(sorted("zh+en", sentence), format!("[{language}]{sentence}|"));
        }
    }

    #[test]
    fn a_change_of_speaker_with_no_pause_ends_the_sentence() {
        assert_eq!(sorted("zh+en", "你来吗？Yes.太好了。"), "[zh]你来吗？|[en]Yes.|[zh]太好了。|");
        assert_eq!(
            sorted("en+zh", "我们走吧I think that we should wait那就等一下"),
            "[zh]我们走吧|[en]I think that we should wait|[zh]那就等一下|"
        );
        assert_eq!(sorted("auto-zh", "阿根廷的马球队。"), "[zh]阿根廷的马球队。|");
    }

    #[test]
    fn languages_that_share_a_script_are_not_sorted() {
        assert!(["ja-zh", "ko-en", "zh-zh", "zh-fr"].iter().all(|it| Sorter::new(it.parse().unwrap()).is_none()));
    }
}
