//! Makes sentences of stretches of speech. Every stretch ends as segments, as a gap, or as noise.

use std::mem;

use booth_protocol::child::{Line, Segment};
use booth_protocol::{Direction, Language, Latency, Samples, wire};

use super::cuts::{self, Cut};
use super::draft::{Ask, Draft};
use super::ear::{Care, Ear, Encoded};
use super::hesitation::{self, PAUSE};
use super::listener::{Listener, Reading, Verdict};
use super::look::{Foreheard, Look};
use super::pace::{Hold, Holds, Pace};
use super::script;
use super::speech::Stretch;
use super::terms::Terms;
use crate::Error;
use crate::engine::{Event, Step, Text};

/// Less speech than this that gives no text is not worth a gap: it may be a cough, or the end of a word.
const SHORTEST_GAP: Samples = Samples::from_ms(700);
const WORTH_HALVING: Samples = Samples::from_ms(6_000);
/// A word is sure to be one once this many frames have followed its start.
const SURE: Hold = Hold(20);

pub(super) struct Sentences {
    pub ear: Ear,
    direction: Direction,
    /// Whether it gives its own translation, where the target is English.
    translates: bool,
    pace: Pace,
    /// It takes effect once the open sentence has ended.
    pub next_latency: Latency,
    pub terms: Terms,
    listener: Listener,
    stretch: Stretch,
    /// The work so far on the stretch's first sentence.
    draft: Draft,
    /// Where the stretch ended when it was last looked at.
    looked_at: Samples,
    hesitation: Option<Hesitation>,
    /// Whether the last sound that was decoded gave no text.
    noise: bool,
    /// The language that has been named for the open sentence.
    told: Option<Language>,
}

/// A pause that may be in mid-sentence.
struct Hesitation {
    /// Where the speech ended.
    since: Samples,
    patience: Samples,
    /// The words that wait with it.
    partial: Text,
}

/// How a stretch has come to its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum End {
    /// At a pause, which may be a hesitation.
    Pause,
    Sentence,
    /// It was too long.
    Clause,
}

impl Sentences {
    pub fn new(ear: Ear, direction: Direction, latency: Latency, translates: bool) -> Self {
        let (terms, stretch, draft, looked_at, hesitation, noise, told) = Default::default();
        let (pace, listener) = (Pace::of(latency), Listener::new(direction));
        Self {
            ear,
            direction,
            translates,
            pace,
            next_latency: latency,
            terms,
            listener,
            stretch,
            draft,
            looked_at,
            hesitation,
            noise,
            told,
        }
    }

    /// Forgets all context. It follows a flush.
    pub fn reset(&mut self, direction: Option<Direction>) -> Result<(), Error> {
        self.direction = direction.unwrap_or(self.direction);
        (self.listener, self.draft, self.noise) = (Listener::new(self.direction), Draft::default(), false);
        self.told = None;
        // Fail now, not at the first sentence.
        for way in self.direction.ways() {
            self.ear.model.vocabulary().special(way.source.unwrap_or(Language::EN).code())?;
        }
        Ok(())
    }

    /// Takes a frame with the detector's verdict on it, and finishes what a pause ends.
    pub fn push(&mut self, frame: &[f32], probability: f32, step: &mut Step) -> Result<(), Error> {
        if !self.stretch.is_speech() {
            self.pace = Pace::of(self.next_latency);
        }
        self.stretch.push(frame, probability);
        let Some((speech, pause)) = self.stretch.speech().zip(self.stretch.pause()) else { return Ok(()) };
        self.hesitation.take_if(|hesitation| hesitation.since != speech.end);
        match self.hesitation {
            None if pause >= PAUSE => self.end(End::Pause, step),
            Some(Hesitation { patience, .. }) if pause >= patience => self.end(End::Sentence, step),
            _ => Ok(()),
        }
    }

    /// Cuts a stretch that no look has cut, before it is too long to look at.
    pub fn bound(&mut self, step: &mut Step) -> Result<(), Error> {
        let head = cuts::forced(&self.stretch).map(|cut| self.stretch.take_until(cut));
        head.map_or(Ok(()), |head| self.finish(head, End::Clause, step).map(drop))
    }

    pub fn flush(&mut self, step: &mut Step) -> Result<(), Error> {
        self.end(End::Sentence, step)
    }

    /// Looks at the open stretch if it is time to: finishes the sentences that have ended in it, and goes on with the last.
    pub fn advance(&mut self, step: &mut Step) -> Result<(), Error> {
        while self.is_due() {
            self.looked_at = self.stretch.end();
            let mut stretch = mem::take(&mut self.stretch);
            self.go_on(&mut stretch, step)?;
            self.stretch = stretch;
        }
        step.events.extend(self.hesitation.as_ref().map(|hesitation| Event::Partial(hesitation.partial.clone())));
        step.speech |= self.stretch.is_speech() && !self.noise;
        step.events.push(Event::Line(Line::Settled { ms: self.stretch.start.ms() }));
        Ok(())
    }

    fn go_on(&mut self, stretch: &mut Stretch, step: &mut Step) -> Result<(), Error> {
        let Pace { holds, .. } = self.pace;
        let horizons = holds.unwrap_or(Holds { transcript: SURE, translation: SURE });
        let ask = Ask { into_english: self.wants_english() && holds.is_some(), holds: Some(horizons) };
        let Ok(look) = self.look(stretch, ask, step)? else { return Ok(()) };
        let cuts = self.draft.cuts(&mut self.ear, &look, stretch, false)?;
        let is_sure = |cut: &Cut| look.words.get(cut.words).is_none_or(|next| next.onset + SURE.0 < stretch.frames());
        match (&cuts[..cuts.partition_point(is_sure)], holds) {
            ([], Some(holds)) => self.draft.commit(&look, stretch, holds, cuts.first(), step),
            ([], None) => self.draft.note(&look),
            (sure, _) => {
                self.split(stretch, &look, sure, step)?;
                self.draft.foreheard = self.draft.foreheard.take().map(Foreheard::language_alone);
                self.looked_at = Samples::ZERO;
            }
        }
        Ok(())
    }

    fn is_due(&self) -> bool {
        let Self { stretch, pace, looked_at, .. } = self;
        let has_grown = stretch.end() > *looked_at && stretch.end() - *looked_at >= pace.interval;
        stretch.is_speech() && stretch.len() >= pace.first_look && has_grown && self.hesitation.is_none()
    }

    fn wants_english(&self) -> bool {
        self.translates && self.direction.ways().any(|way| way.target == Language::EN && !way.is_captions())
    }

    /// Finishes what lies before each of the `cuts`, and leaves the rest in `stretch`.
    fn split(&mut self, stretch: &mut Stretch, look: &Look, cuts: &[Cut], step: &mut Step) -> Result<(), Error> {
        self.draft.note(look);
        let times: Vec<Samples> = cuts.iter().map(|cut| stretch.time_of(cut.frame)).collect();
        let mut first_word = 0;
        for (cut, time) in cuts.iter().zip(times) {
            self.draft.foreheard = look.foreheard(mem::replace(&mut first_word, cut.words)..cut.words);
            self.finish(stretch.take_until(time), if cut.complete { End::Sentence } else { End::Clause }, step)?;
        }
        self.draft.foreheard = look.foreheard(first_word..look.words.len());
        Ok(())
    }

    fn end(&mut self, end: End, step: &mut Step) -> Result<(), Error> {
        let stretch = self.stretch.take();
        self.hesitation = None;
        if let Some(unfinished) = self.finish(stretch, end, step)? {
            self.stretch = unfinished;
        }
        Ok(())
    }

    /// Writes all the sentences of a stretch that is over. At a pause it gives the last one back, if that is to wait.
    fn finish(&mut self, mut stretch: Stretch, end: End, step: &mut Step) -> Result<Option<Stretch>, Error> {
        while let Some(speech) = stretch.speech().filter(|_| stretch.is_speech() || self.draft.has_words()) {
            // With nothing to show before the end, there is time for the exact encoding.
            if self.pace.holds.is_none() && self.wants_english() {
                self.draft.encoded = Encoded::default();
            }
            let look = match self.look(&stretch, Ask { into_english: self.wants_english(), holds: None }, step)? {
                Ok(look) => look,
                Err(Verdict::Noise) => break,
                // Two speakers may each be clear, and together not.
                Err(_) if stretch.voiced() >= WORTH_HALVING => {
                    let middle = stretch.dip(stretch.frames() / 3..2 * stretch.frames() / 3).frame;
                    self.draft = Draft::default();
                    self.finish(stretch.take_until(stretch.time_of(middle)), End::Sentence, step)?;
                    continue;
                }
                Err(_) => {
                    let gap = Line::Gap { start_ms: speech.start.ms(), end_ms: speech.end.ms() };
                    step.events.extend((stretch.voiced() >= SHORTEST_GAP).then_some(Event::Line(gap)));
                    break;
                }
            };
            let cuts = self.draft.cuts(&mut self.ear, &look, &stretch, true)?;
            if !cuts.is_empty() {
                self.split(&mut stretch, &look, &cuts, step)?;
                continue;
            }
            let patience = hesitation::patience(&look.words);
            if end == End::Pause && patience > PAUSE {
                let partial = match self.pace.holds {
                    Some(_) => self.draft.pause(&look, stretch.voiced() >= self.pace.first_look, step),
                    None => Text::default(),
                };
                self.draft.foreheard = self.draft.foreheard.take().map(Foreheard::language_alone);
                self.hesitation = Some(Hesitation { since: speech.end, patience, partial });
                return Ok(Some(stretch));
            }
            self.write(&look, &stretch, end != End::Clause, step)?;
            break;
        }
        self.draft = if end == End::Clause { self.draft.after_cut(stretch.frames()) } else { Draft::default() };
        self.pace = Pace::of(self.next_latency);
        Ok(None)
    }

    /// Encodes and decodes `stretch`, or says why it gives no text.
    fn look(&mut self, stretch: &Stretch, ask: Ask, step: &mut Step) -> Result<Result<Look, Verdict>, Error> {
        let Self { ear, terms, draft, listener, direction, .. } = self;
        let over = ask.holds.is_none();
        let care = match (over, ask.into_english) {
            (false, _) => Care::Open,
            (true, false) => Care::Final,
            (true, true) => Care::Exact,
        };
        ear.encode(&mut draft.encoded, &stretch.audio, care)?;
        // Text that is out in the chosen language settles the matter. Anything else is judged again with more audio.
        let verdict = match draft.language {
            Some(language)
                if draft.has_shown() && !direction.both_ways && direction.source.is_some_and(|it| it.is(language)) =>
            {
                Verdict::Read(Reading { language, min_confidence: f32::MIN, is_speech: true })
            }
            begun => {
                let foreheard = draft.foreheard.as_ref().filter(|_| over).map(|heard| heard.language);
                listener.judge(&draft.listen(ear)?, stretch.voiced(), over, begun.or(foreheard))
            }
        };
        let look = match verdict {
            Verdict::Read(reading) => {
                let into_english = ask.into_english && direction.way_for(Some(reading.language)).target == Language::EN;
                draft.look(ear, terms, stretch, reading, Ask { into_english, ..ask })?.ok_or(reading.if_unreadable())
            }
            other => Err(other),
        };
        self.noise = look.is_err();
        let notice = draft.language.and_then(|language| listener.confirm(language, stretch.voiced()));
        step.events.extend(notice.map(Event::Line));
        let news = look.as_ref().ok().map(|look| look.language).filter(|&it| self.told.replace(it) != Some(it));
        step.events.extend(news.map(|language| Event::Line(Line::Language { language })));
        Ok(look)
    }

    fn write(&mut self, look: &Look, stretch: &Stretch, complete: bool, step: &mut Step) -> Result<(), Error> {
        let untranslated = !self.draft.finish(&mut self.ear, look, stretch, complete, step)?;
        let speech = stretch.speech().unwrap_or_default();
        let time_of = |frame| stretch.time_of(frame).clamp(speech.start, speech.end).ms();
        let timed = self.draft.own_words(look).iter().map(|word| wire::Word {
            text: word.text.clone(),
            start_ms: time_of(word.onset),
            end_ms: time_of(word.end),
        });
        let mut words: Vec<wire::Word> = timed.collect();
        if let Some(first) = words.first_mut() {
            first.text = first.text.trim_start().to_owned();
        }
        if let Some(last) = words.last_mut().filter(|_| complete) {
            last.text += script::full_stop(&last.text, look.language).trim();
        }
        let src = Some(words.iter().map(|word| word.text.as_str()).collect());
        let (start_ms, end_ms) = (Some(speech.start.ms()), Some(speech.end.ms()));
        step.events.push(Event::Line(Line::Segment(Segment { src, start_ms, end_ms, words, untranslated })));
        (step.speech, self.told) = (true, None);
        Ok(())
    }
}
