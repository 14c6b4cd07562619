//! Audio in, text out. It works frame by frame, so the result does not depend on how the audio was cut up.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::{mem, thread};

use booth_protocol::child::{Line, Segment};
use booth_protocol::glossary::Glossary;
use booth_protocol::{Condition, Direction, Language, Samples, is_han, pcm_to_floats};

use crate::Error;
use crate::agreement::agrees;
use crate::detector::{Detector, FRAME, Verdict};
use crate::draft::Draft;
use crate::folder::StreamFiles;
use crate::sense_voice::SenseVoice;
use crate::sentence::Sentence;
use crate::stream::Stream;
use crate::words::words;
use crate::writing::{respell, sentence_case, tidy, with_full_stop};

/// The most threads that SenseVoice takes unasked.
const MAX_THREADS: usize = 4;
/// A sound shorter than this is a knock, of which SenseVoice alone would make a word.
const SHORTEST_WORD: Samples = Samples::from_ms(100);

/// Which models to use, and how.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The streaming model's folder. Without one, SenseVoice works alone.
    pub stream: Option<PathBuf>,
    /// SenseVoice's folder.
    pub rescorer: Option<PathBuf>,
    /// Whether someone is waiting. If not, no silence is skipped and every sentence gets both passes.
    pub live: bool,
    /// How many threads compute. By default one streams, and up to four rescore.
    pub threads: Option<NonZeroUsize>,
}

/// What came of some audio.
#[derive(Debug, Default)]
pub struct Heard {
    /// In order.
    pub events: Vec<Event>,
    /// What may follow the committed text, for as long as it lasts.
    pub partial: String,
    /// Whether there was sound like speech.
    pub speech: bool,
    /// Every sentence before this time is among the events, now or earlier.
    pub settled: Samples,
}

/// Something to show.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// Whole words that will not change, with their own spaces.
    Commit(String),
    /// A segment or a notice.
    Line(Line),
}

/// Owns both models, and runs them in turn on the caller's thread.
pub struct Recognizer {
    stream: Option<Stream>,
    sense_voice: Option<SenseVoice>,
    live: bool,
    /// The language spoken, in the script to write it in.
    source: Option<Language>,
    /// The other one, if two are.
    second: Option<Language>,
    glossary: Glossary,
    detector: Detector,
    /// Less than a frame.
    pending: Vec<f32>,
    speech: bool,
    sentence: Sentence,
    draft: Draft,
    events: Vec<Event>,
}

impl Recognizer {
    /// Loads the streaming model. SenseVoice waits for the first sentence, unless it is alone.
    pub fn load(options: &Options, direction: Direction) -> Result<Self, Error> {
        let threads = |default| options.threads.map_or(default, NonZeroUsize::get);
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let stream = options.stream.as_deref().map(|folder| {
            let files = StreamFiles::find(folder)?;
            files.check_language(direction.source)?;
            Stream::load(files, threads(1))
        });
        let mut recognizer = Self {
            stream: stream.transpose()?,
            sense_voice: options
                .rescorer
                .clone()
                .map(|folder| SenseVoice::new(folder, threads(cores.min(MAX_THREADS)))),
            live: options.live,
            source: None,
            second: None,
            glossary: Glossary::default(),
            detector: Detector::default(),
            pending: Vec::new(),
            speech: false,
            sentence: Sentence::default(),
            draft: Draft::default(),
            events: Vec::new(),
        };
        recognizer.reset(Some(direction))?;
        Ok(recognizer)
    }

    /// Takes any amount of audio. With `flush`, the open sentence is then finished.
    pub fn feed(&mut self, pcm: &[i16], flush: bool) -> Heard {
        let mut audio = mem::take(&mut self.pending);
        audio.extend(pcm_to_floats(pcm));
        if !flush {
            self.pending = audio.split_off(audio.len() - audio.len() % FRAME.0 as usize);
        }
        let mut speech = audio.is_empty() && self.speech;
        for frame in audio.chunks(FRAME.0 as usize) {
            self.hear(frame);
            speech |= self.speech;
        }
        if flush && !self.sentence.audio.is_empty() {
            self.drain();
            self.finish(Samples::ZERO);
        }
        Heard {
            events: mem::take(&mut self.events),
            partial: self.draft.partial.clone(),
            speech,
            settled: self.sentence.origin,
        }
    }

    /// Starts afresh after a flush, in a new direction if there is one. The clock and the glossary go on.
    pub fn reset(&mut self, direction: Option<Direction>) -> Result<(), Error> {
        if let Some(direction) = direction {
            let captions = direction.is_captions() && direction.source == Some(Language::ZH);
            self.source = if captions { Some(direction.target) } else { direction.source };
            self.second = direction.both_ways.then_some(direction.target);
            // The script that matters, and the second pass, are those of Chinese.
            if self.second.is_some_and(|second| !second.is_spaced()) {
                mem::swap(&mut self.source, &mut self.second);
            }
        }
        (self.detector, self.speech) = (Detector::default(), false);
        self.events.clear();
        match (&self.stream, &mut self.sense_voice) {
            (Some(stream), _) => {
                stream.files().check_language(self.source)?;
                stream.files().check_language(self.second.or(self.source))?;
            }
            (None, Some(sense_voice)) => {
                sense_voice.prepare(self.source.filter(|_| self.second.is_none()))?;
                self.notify(Condition::NoPartials);
            }
            (None, None) => return Err(Error::NoModel),
        }
        // The conversion builds its tables on first use, which should not hold up the first word.
        self.written("");
        Ok(())
    }

    /// Boosts these terms: at once if the open sentence has no words yet, and otherwise from the next.
    pub fn set_glossary(&mut self, glossary: &Glossary) {
        self.glossary = glossary.clone();
        if let Some(stream) = &mut self.stream {
            stream.set_hotwords(glossary);
            if stream.guess.words.is_none() {
                self.restart_stream();
            }
        }
    }

    fn hear(&mut self, frame: &[f32]) {
        let verdict = self.detector.judge(frame);
        self.speech = verdict != Verdict::Silence;
        self.sentence.push(frame, verdict == Verdict::Sound);
        // Only between sentences, or a late token would be dated later still.
        let silent = self.live && !self.speech && !self.sentence.has_begun();
        if self.stream.as_mut().is_some_and(|stream| stream.feed(frame, silent)) {
            self.take_guess();
        }
        if self.sentence.is_over() {
            self.end_at_pause();
        } else if self.sentence.has_waited_long() || self.stream.as_ref().is_some_and(Stream::is_endpoint) {
            self.finish(self.sentence.unspent());
        } else {
            let stable = self.draft.poll(self.sentence.now());
            self.commit(stable);
        }
    }

    fn take_guess(&mut self) {
        self.sentence.words = self.stream.as_ref().and_then(|stream| stream.guess.words);
        self.draft.guess(self.first_pass().unwrap_or_default(), self.sentence.now());
    }

    /// The last tokens may show that the pause was none, but a voice too soft for the detector.
    fn end_at_pause(&mut self) {
        self.drain();
        if self.sentence.is_over() {
            self.finish(Samples::ZERO);
        } else {
            self.sentence.foreseen = self.sentence.words.map(|words| words.end);
            self.restart_stream();
        }
    }

    fn drain(&mut self) {
        if let Some(stream) = &mut self.stream {
            stream.drain();
            self.sentence.words = stream.guess.words.or(self.sentence.words);
        }
    }

    /// Ends the sentence, and leaves its last `carried` samples to the next.
    fn finish(&mut self, carried: Samples) {
        let (sentence, draft) = (self.sentence.take(carried), mem::take(&mut self.draft));
        let speech = sentence.speech();
        let audio = speech.map_or(&[][..], |speech| sentence.audio_around(speech));
        let first = match self.first_pass() {
            Some(text) if text.is_empty() => Some(draft.committed.trim().to_owned()),
            Some(text) => Some(text),
            None => speech.filter(|it| it.end - it.start >= SHORTEST_WORD).and_then(|_| self.second_pass(audio)),
        };
        if let Some(first) = first.filter(|text| !text.is_empty()).map(with_full_stop) {
            self.commit(draft.tail(&first));
            let src = Some(self.rescored(&first, audio).unwrap_or(first));
            let (start_ms, end_ms) = speech.map(|speech| (speech.start.ms(), speech.end.ms())).unzip();
            self.events.push(Event::Line(Line::Segment(Segment { src, start_ms, end_ms, ..Segment::default() })));
        }
        self.restart_stream();
    }

    fn restart_stream(&mut self) {
        if let Some(stream) = &mut self.stream {
            stream.restart(self.sentence.origin);
            stream.feed(&self.sentence.audio, false);
            self.take_guess();
        }
    }

    fn first_pass(&self) -> Option<String> {
        let stream = self.stream.as_ref()?;
        let text = self.written(&stream.guess.text);
        let shouts = stream.files().vocabulary.is_upper_case();
        Some(if shouts { respell(sentence_case(&text), &self.glossary.words_in(&text)) } else { text })
    }

    fn second_pass(&mut self, audio: &[f32]) -> Option<String> {
        let sense_voice = self.sense_voice.as_mut()?;
        let must_detect = self.second.is_some() && self.stream.is_none();
        if let Err(error) = sense_voice.prepare(self.source.filter(|_| !must_detect)) {
            self.sense_voice = None;
            self.notify(Condition::NoRescoring { cause: error.cause() });
            return None;
        }
        sense_voice.transcribe(audio).map(|raw| self.written(&raw))
    }

    /// The second pass, if it is the better model, there is time for it, and it agrees with the first.
    fn rescored(&mut self, first: &str, audio: &[f32]) -> Option<String> {
        let sense_voice = self.sense_voice.as_mut().filter(|_| self.stream.is_some() && is_chinese(first))?;
        if self.live && !sense_voice.speed.allows(Samples::of(audio)) {
            tracing::info!("SenseVoice would take too long, so this sentence keeps its first pass");
            return None;
        }
        let second = self.second_pass(audio).filter(|second| agrees(first, second, &self.glossary))?;
        let mut terms = self.glossary.words_in(first);
        terms.retain(|term| first.contains(term));
        Some(with_full_stop(respell(second, &terms)))
    }

    fn written(&self, raw: &str) -> String {
        let text = tidy(raw);
        self.source.map(|source| source.in_script(&text)).unwrap_or(text)
    }

    fn commit(&mut self, text: String) {
        self.events.extend((!text.is_empty()).then_some(Event::Commit(text)));
    }

    fn notify(&mut self, condition: Condition) {
        self.events.push(Event::Line(Line::Notice(condition.into())));
    }
}

/// SenseVoice hears Chinese better than the streaming models do, and English worse.
fn is_chinese(text: &str) -> bool {
    2 * text.chars().filter(|&c| is_han(c)).count() > words(text).len()
}
