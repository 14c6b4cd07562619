//! Plays tones to a recogniser on the models of `scripts/tiny-recognizers`, and keeps what it says.

use std::f32::consts::TAU;
use std::fs;
use std::path::{Path, PathBuf};

use booth_protocol::child::{Line, Segment};
use booth_protocol::glossary::Term;
use booth_recognizer::{Error, Event, Options, Recognizer};
use tempfile::TempDir;

/// `h`, `w` and `d` are "Hello", "wor" and "ld".
const SYLLABLES: &str = "我们的公式很好hwd";
const TONES_HZ: [f32; 10] = [400.0, 600.0, 850.0, 1100.0, 1400.0, 1750.0, 2150.0, 2600.0, 3100.0, 3700.0];
const SYLLABLE_MS: usize = 250;
/// How late the usual model dates its tokens. The upper-case one is on time.
pub const DELAY_MS: usize = 600;
pub const SENTENCE: &str = "我们的公式很好";

pub fn model(path: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tiny-recognizers").join(path);
    assert!(folder.is_dir(), "run scripts/test --prepare first");
    folder
}

/// A live recogniser on this variant of the streaming model, or with "" on the usual one.
pub fn stream(variant: &str) -> Options {
    Options { stream: Some(model(variant).join("streaming-zipformer")), live: true, ..Options::default() }
}

pub fn both() -> Options {
    Options { rescorer: Some(model("sensevoice")), ..stream("") }
}

pub fn copy_of(path: &str) -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in fs::read_dir(model(path)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

pub fn refusal(options: &Options, direction: &str) -> String {
    Recognizer::load(options, direction.parse().unwrap()).err().as_ref().map(Error::to_string).unwrap()
}

pub fn tone(hz: f32, ms: usize) -> impl Iterator<Item = i16> {
    (0..ms * 16).map(move |i| (8_000.0 * (TAU * hz * i as f32 / 16_000.0).sin()) as i16)
}

pub fn speech(text: &str) -> Vec<i16> {
    let hz = |syllable| TONES_HZ[SYLLABLES.chars().position(|known| known == syllable).unwrap()];
    text.chars().flat_map(|syllable| tone(hz(syllable), SYLLABLE_MS)).collect()
}

pub struct Talk {
    pub recognizer: Recognizer,
    /// How many samples go in at once.
    pub piece: usize,
    fed: usize,
    pub commits: Vec<String>,
    /// At each change, the time in ms and all the text shown.
    pub shown: Vec<(usize, String)>,
    pub segments: Vec<String>,
    /// Each segment's start and end, and when it came.
    pub times: Vec<[usize; 3]>,
    pub notices: Vec<String>,
    pub speech: bool,
}

impl Talk {
    pub fn new(options: &Options, direction: &str) -> Self {
        let recognizer = Recognizer::load(options, direction.parse().unwrap()).unwrap();
        let (commits, shown, segments, times, notices) = Default::default();
        Self { recognizer, piece: 1_600, fed: 0, commits, shown, segments, times, notices, speech: false }
    }

    pub fn terms(&mut self, terms: &[(&str, &str)]) -> &mut Self {
        let terms: Vec<Term> = terms.iter().map(|(term, translation)| Term::new(term, translation)).collect();
        self.recognizer.set_glossary(&terms.try_into().unwrap());
        self
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        self.play(&speech(text))
    }

    /// A quiet room.
    pub fn pause(&mut self, ms: usize) -> &mut Self {
        let mut random = fastrand::Rng::with_seed(5);
        self.play(&(0..ms * 16).map(|_| random.i16(-40..=40)).collect::<Vec<_>>())
    }

    pub fn play(&mut self, pcm: &[i16]) -> &mut Self {
        pcm.chunks(self.piece).for_each(|piece| self.step(piece, false));
        self
    }

    pub fn flush(&mut self) -> &mut Self {
        self.step(&[], true);
        self
    }

    fn step(&mut self, pcm: &[i16], flush: bool) {
        let heard = self.recognizer.feed(pcm, flush);
        self.fed += pcm.len();
        self.speech = heard.speech;
        for event in heard.events {
            match event {
                Event::Commit(text) => self.commits.push(text),
                Event::Line(Line::Segment(Segment { src, start_ms, end_ms, .. })) => {
                    self.segments.push(src.unwrap());
                    self.times.push([start_ms.unwrap() as usize, end_ms.unwrap() as usize, self.fed / 16]);
                }
                Event::Line(Line::Notice(notice)) => self.notices.push(notice.name().to_owned()),
                Event::Line(other) => panic!("{other:?}"),
            }
        }
        let shown = self.commits.concat() + &heard.partial;
        if self.shown.last().map_or("", |last| &last.1) != shown {
            self.shown.push((self.fed / 16, shown));
        }
    }

    #[track_caller]
    pub fn assert_times(&self, expected: &[[usize; 3]]) {
        let mut pairs = self.times.as_flattened().iter().zip(expected.as_flattened());
        let close = pairs.all(|(time, expected)| time.abs_diff(*expected) <= 120);
        assert!(close && self.times.len() == expected.len(), "{:?}", self.times);
    }
}
