//! The work on one sentence: its encoding, its transcript and its translation.

use booth_protocol::{Language, Samples};
use booth_whisper::{Heard, Memory, Search, Task};

use super::cuts::{self, Cut, Transcript};
use super::ear::{Ear, Encoded, Writing};
use super::lane::{Lane, Progress, Until};
use super::listener::Reading;
use super::look::{Foreheard, Look};
use super::pace::Holds;
use super::speech::Stretch;
use super::terms::{Mends, Pair, Terms};
use super::timing::{self, Closes, Word};
use super::{coverage, script};
use crate::Error;
use crate::engine::{Event, Step, Text};

/// A committed token of the translation is left once another's logit is higher by this much: 20 times as likely.
const TOLERANCE: f32 = 3.0;
/// A sentence of fewer frames is heard better among its neighbours than by itself.
const SHORT: usize = 150;
/// More speech than this after the transcript's last word may be the next sentence.
const UNHEARD: Samples = Samples::from_ms(300);

#[derive(Default)]
pub(super) struct Draft {
    pub encoded: Encoded,
    /// `None` until it has given text that can be believed.
    pub language: Option<Language>,
    pub foreheard: Option<Foreheard>,
    memory: Memory,
    transcript: Lane,
    translation: Lane,
    mends: Mends,
    pairs: Vec<Pair>,
}

/// What to ask of a look.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ask {
    pub into_english: bool,
    /// Without them the stretch is read to its end.
    pub holds: Option<Holds>,
}

impl Draft {
    /// The draft for the rest of a sentence that was cut for being long, after this many `frames`.
    pub fn after_cut(&self, frames: usize) -> Self {
        // A word that was whole before the cut, and comes again, was said twice.
        let transcript =
            if self.transcript.ends_in_mid_word(frames) { self.transcript.after_cut() } else { Lane::default() };
        Self { transcript, translation: self.translation.after_cut(), ..Self::default() }
    }

    /// The words of `look`, without one that the part before the cut has given.
    pub fn own_words<'a>(&self, look: &'a Look) -> &'a [Word] {
        match &look.words[..] {
            [first, rest @ ..] if first.units.len() == 1 && self.transcript.echoes(&look.transcript.units) => rest,
            all => all,
        }
    }

    /// Whether any of its words have been heard.
    pub fn has_words(&self) -> bool {
        self.language.is_some() || self.foreheard.as_ref().is_some_and(|heard| heard.letters > 0)
    }

    /// Whether any of its words have been committed.
    pub fn has_shown(&self) -> bool {
        !self.transcript.shown.is_empty()
    }

    /// What the model takes the sound for. What follows the committed words may be someone else, and is left out.
    pub fn listen(&self, ear: &mut Ear) -> Result<Heard, Error> {
        const LEAST_FRAMES: usize = 100;
        let window =
            self.transcript.attended.iter().max().map(|&last| self.encoded.encoding.window(0..last.max(LEAST_FRAMES)));
        Ok(ear.model.listen(window.as_ref().unwrap_or(&self.encoded.encoding))?)
    }

    /// Decodes what was encoded. It gives nothing if the transcript cannot be believed.
    pub fn look(
        &mut self,
        ear: &mut Ear,
        terms: &Terms,
        stretch: &Stretch,
        reading: Reading,
        Ask { into_english, holds }: Ask,
    ) -> Result<Option<Look>, Error> {
        let Reading { language, min_confidence, .. } = reading;
        let changed = self.language.is_some_and(|before| before != language);
        let transcribe = ear.search(&self.encoded, language, Task::Transcribe, script::prompt(language))?;
        let foreheard =
            self.foreheard.as_ref().filter(|heard| holds.is_none() && heard.language == language && heard.letters > 0);
        // The final transcript may correct what was committed.
        let free = (holds.is_none() || changed).then_some(0.0);
        let search = match foreheard {
            Some(heard) => {
                heard.search(transcribe.clone(), Some(if self.encoded.frames < SHORT { TOLERANCE } else { 0.0 }))
            }
            None => self.transcript.search(transcribe.clone(), free, holds.map(|holds| holds.transcript)),
        };
        let mut searches = vec![(search, language)];
        if into_english && language != Language::EN {
            searches.push(self.translate(ear, language, changed, holds)?);
        }
        let mut results = ear.write(&self.encoded, searches, &mut self.memory)?.into_iter();
        let (mut transcript, mut translation) = (results.next().unwrap_or_default(), results.next());
        let is_vouched_for = self.language.is_some() || foreheard.is_some();
        let is_believable = transcript.confidence() >= min_confidence && script::letters(&transcript.units) > 0;
        if !is_vouched_for && !is_believable {
            return Ok(None);
        }
        if let Some(bound) = self.bound(transcribe, &transcript, foreheard, holds.is_none() && !changed) {
            transcript = ear.write_one(&self.encoded, bound, language)?;
        }
        self.language = Some(language);
        transcript.truncate(timing::spoken(&transcript, stretch).max(self.transcript.covers(&transcript.units)));
        terms.mend(ear, &self.encoded, language, &mut transcript, &mut self.mends, holds.is_none())?;
        let words = timing::words(&transcript.pieces, &transcript.units);
        let before = std::mem::replace(&mut self.pairs, terms.pairs(&words));
        if translation.is_some() && Pair::prompt(&before) != Pair::prompt(&self.pairs) {
            let (search, english) = self.translate(ear, language, changed, holds)?;
            translation = Some(ear.write_one(&self.encoded, search, english)?);
        }
        Ok(Some(Look { language, transcript, words, translation, into_english }))
    }

    /// `search` bound to what was heard before, if a final `transcript` has lost some of that.
    fn bound(
        &self,
        search: Search,
        transcript: &Writing,
        foreheard: Option<&Foreheard>,
        is_final: bool,
    ) -> Option<Search> {
        let lacks_committed = is_final && self.transcript.is_lost_in(&transcript.units);
        match foreheard {
            Some(heard) if lacks_committed || heard.is_lost_in(transcript) => Some(heard.search(search, None)),
            _ => lacks_committed.then(|| self.transcript.search(search, None, None)),
        }
    }

    /// The search for the translation. It leaves what was committed when that proves wrong, or the language has `changed`.
    fn translate(
        &self,
        ear: &Ear,
        language: Language,
        changed: bool,
        holds: Option<Holds>,
    ) -> Result<(Search, Language), Error> {
        let mut search = ear.search(&self.encoded, language, Task::Translate, &Pair::prompt(&self.pairs))?;
        search.favoured = self.pairs.iter().map(|pair| pair.favoured(ear.model.vocabulary())).collect();
        let tolerance = Some(if changed { 0.0 } else { TOLERANCE });
        Ok((self.translation.search(search, tolerance, holds.map(|holds| holds.translation)), Language::EN))
    }

    /// Where the sentences of `stretch` end, but for the last.
    pub fn cuts(&self, ear: &mut Ear, look: &Look, stretch: &Stretch, over: bool) -> Result<Vec<Cut>, Error> {
        let covered = self.transcript.covers(&look.transcript.units);
        let committed = look.words.iter().take_while(|word| word.units.start < covered).count();
        let transcript = Transcript { words: &look.words, committed, ended: look.transcript.ended };
        let mut cuts = Vec::new();
        for cut in cuts::find(stretch, &transcript, over) {
            cuts.extend(look.bears_out(ear, stretch, &cut)?.then_some(cut));
        }
        Ok(cuts)
    }

    /// Keeps a look as the next one's draft, and commits none of it.
    pub fn note(&mut self, look: &Look) {
        self.advance(look, Until::Nothing, Until::Nothing, &mut Step::default());
    }

    /// Commits what is settled of a stretch that goes on. Nothing is that may belong to the next sentence.
    pub fn commit(&mut self, look: &Look, stretch: &Stretch, holds: Holds, likely_cut: Option<&Cut>, step: &mut Step) {
        let frames = stretch.frames();
        let last_heard =
            look.words.last().filter(|last| look.transcript.ended && stretch.voiced_in(last.end..frames) >= UNHEARD);
        let src =
            Until::Settled { frames, hold: holds.transcript, bar: likely_cut.map_or(usize::MAX, |cut| cut.frame) };
        // Near an end, the translation runs on into the next speaker, and its attention does not show where.
        let may_end = likely_cut.is_some() || last_heard.is_some_and(|last| last.closes == Closes::Sentence);
        let bar = if may_end { 0 } else { last_heard.map_or(usize::MAX, |last| last.end) };
        let tgt = Until::Settled { frames, hold: holds.translation, bar };
        let [src, tgt] = self.advance(look, src, tgt, step);
        step.events.push(Event::Commit(Text { src: src.committed, tgt: tgt.committed }));
        step.events.push(Event::Partial(Text { src: src.unsettled, tgt: tgt.unsettled }));
    }

    /// At a pause that may be a hesitation, commits every word if there is `enough` to go by. It gives the partial.
    pub fn pause(&mut self, look: &Look, enough: bool, step: &mut Step) -> Text {
        let until = if enough { Until::LastWord } else { Until::Nothing };
        let [src, tgt] = self.advance(look, until, until, step);
        step.events.push(Event::Commit(Text { src: src.committed, tgt: tgt.committed }));
        Text { src: src.unsettled, tgt: tgt.unsettled }
    }

    /// Commits the rest of the sentence, and says whether its translation is whole.
    pub fn finish(
        &mut self,
        ear: &mut Ear,
        look: &Look,
        stretch: &Stretch,
        complete: bool,
        step: &mut Step,
    ) -> Result<bool, Error> {
        let had_begun = !self.translation.shown.is_empty();
        let [mut src, mut tgt] = self.advance(look, Until::End, Until::End, step);
        if complete {
            src.committed += script::full_stop(&self.transcript.shown, look.language);
        }
        let mut whole = true;
        if let Some(last) = &look.translation {
            let mut translation = self.translation.shown.clone();
            if let Some(missing) = coverage::left_out(&look.words, &translation, &self.translation.attended_with(last))
            {
                let place = if missing.start == 0 && !had_begun { 0 } else { tgt.committed.len() };
                let alone = look.translate_alone(ear, stretch, missing)?;
                whole = alone.is_some();
                let added = alone.filter(|alone| coverage::adds_to(&translation, alone)).unwrap_or_default();
                tgt.committed.insert_str(place, &added);
                translation += &added;
            }
            whole &= !coverage::is_too_short(&look.words, &translation);
            tgt.committed += &Pair::afterthought(&self.pairs, &translation);
        }
        step.events.push(Event::Commit(Text { src: src.committed, tgt: tgt.committed }));
        Ok(whole)
    }

    fn advance(&mut self, look: &Look, src: Until, tgt: Until, step: &mut Step) -> [Progress; 2] {
        let src = self.transcript.advance(&look.transcript, src);
        let tgt = look.translation.as_ref().map(|translation| self.translation.advance(translation, tgt));
        step.tokens += src.tokens + tgt.as_ref().map_or(0, |tgt| tgt.tokens);
        let tgt = tgt.or_else(|| look.into_english.then(|| src.clone()));
        [src, tgt.unwrap_or_default()]
    }
}
