//! A loaded model.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;

use ort::session::Session;

use crate::config::Config;
use crate::decoder::{Decoder, Feed};
use crate::features::MelBank;
use crate::search::{POSITIONS, Progress};
use crate::weights::Weights;
use crate::{Encoding, Error, Features, Found, Search, Token, Vocabulary, cache, graphs, session_builder};

/// Whisper, of any multilingual size.
pub struct Model {
    config: Config,
    vocabulary: Vocabulary,
    mel: MelBank,
    encoder: Session,
    decoder: Session,
}

/// What the model takes some audio to be, before it writes anything.
#[derive(Debug, Clone, PartialEq)]
pub struct Heard {
    /// Each language's code and its share of the probability among the languages, likeliest first.
    pub languages: Vec<(String, f32)>,
    /// The probability that nobody speaks.
    pub no_speech: f32,
}

impl Model {
    /// Loads the published files in `dir`, and keeps the graphs that it builds from them in a folder there.
    pub fn load(dir: &Path, lib_dir: &Path, threads: NonZeroUsize) -> Result<Self, Error> {
        let config = Config::read(dir)?;
        let vocabulary = Vocabulary::read(dir, &config)?;
        let weights = Weights::open(&dir.join("model.safetensors"))?;
        let source = [weights.fingerprint()?, format!("{config:?}").into_bytes()].concat();
        let load = |name: &str, build: fn(&Weights, &Config) -> Result<Vec<u8>, Error>| {
            let mut builder = session_builder(lib_dir, threads)?;
            let path = dir.join(format!("graphs-v{}/{name}.graph", graphs::VERSION));
            let graph = cache::read_or_build(&path, &source, || build(&weights, &config))?;
            Ok::<_, Error>(builder.commit_from_memory(&graph)?)
        };
        // The larger goes first: loading takes a few times a graph's size for a moment.
        let decoder = load("decoder", graphs::decoder)?;
        let encoder = load("encoder", graphs::encoder)?;
        Ok(Self { mel: MelBank::new(config.shape.num_mel_bins), config, vocabulary, encoder, decoder })
    }

    /// Its tokens.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The features of 16 kHz `audio`, cut or padded with silence to `frames`.
    pub fn features(&self, audio: &[f32], frames: usize) -> Features {
        self.mel.features(audio, frames)
    }

    /// Brings `encoding` up to date with `features`, encoding the `stale` frames and any that it lacks.
    ///
    /// The other frames stay as they were, although in Whisper every frame depends on all the others. So the result
    /// is exact only if all frames are stale.
    pub fn encode(&mut self, encoding: &mut Encoding, features: &Features, stale: Range<usize>) -> Result<(), Error> {
        encoding.update(&mut self.encoder, &self.config, features, stale)
    }

    /// The logits of the token that follows `tokens`.
    pub fn logits(&mut self, encoding: &Encoding, tokens: &[Token]) -> Result<Vec<f32>, Error> {
        let feed = Feed { text: 0, position: 0, tokens: tokens.into(), unscored: tokens.len().saturating_sub(1) };
        let predictions = Decoder::new(&mut self.decoder, &self.config, encoding)?.run(&[feed])?;
        Ok(predictions.into_iter().flatten().last().map(|prediction| prediction.logits).unwrap_or_default())
    }

    /// The log-probability of each of the `endings` after `context`. All that does not fit the decoder is left out.
    pub fn weigh(&mut self, encoding: &Encoding, context: &[Token], endings: &[Vec<Token>]) -> Result<Vec<f32>, Error> {
        let mut decoder = Decoder::new(&mut self.decoder, &self.config, encoding)?;
        let (mut position, last) = (0, context.len().saturating_sub(1));
        let weigh = |ending: &Vec<Token>| {
            // The context is read once, but for its last token, whose prediction each ending needs.
            let tokens =
                context[position..].iter().chain(ending).copied().take(POSITIONS.saturating_sub(position)).collect();
            let feed = Feed { text: 0, position, tokens, unscored: last - position };
            position = last;
            let predictions =
                decoder.run(&[feed])?.into_iter().flatten().filter(|prediction| !prediction.logits.is_empty());
            Ok(predictions.zip(ending).map(|(prediction, &token)| log_probability(&prediction.logits, token)).sum())
        };
        if context.len() >= POSITIONS { Ok(vec![0.0; endings.len()]) } else { endings.iter().map(weigh).collect() }
    }

    /// Which language is spoken, if any.
    pub fn listen(&mut self, encoding: &Encoding) -> Result<Heard, Error> {
        let logits = self.logits(encoding, &[self.vocabulary.special("startoftranscript")?])?;
        let top = logits.iter().copied().fold(f32::MIN, f32::max);
        let weight = |token: Token| logits.get(token as usize).map_or(0.0, |logit| (logit - top).exp());
        let mut languages: Vec<_> =
            self.vocabulary.languages()?.map(|(code, id)| (code.to_owned(), weight(id))).collect();
        languages.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = languages.iter().map(|(_, weight)| weight).sum();
        languages.iter_mut().for_each(|(_, weight)| *weight /= total.max(f32::MIN_POSITIVE));
        // large-v3 renamed the token.
        let silence = self.vocabulary.special("nocaptions").or_else(|_| self.vocabulary.special("nospeech"))?;
        Ok(Heard { languages, no_speech: weight(silence) / (0..logits.len() as Token).map(weight).sum::<f32>() })
    }

    /// Runs all the searches in one batch.
    pub fn search(&mut self, encoding: &Encoding, searches: &[Search]) -> Result<Vec<Found>, Error> {
        let mut decoder = Decoder::new(&mut self.decoder, &self.config, encoding)?;
        let mut texts: Vec<Progress> = searches.iter().map(Progress::new).collect();
        loop {
            let feeds: Vec<Feed> = texts.iter_mut().enumerate().filter_map(|(i, text)| text.next_feed(i)).collect();
            if feeds.is_empty() {
                return Ok(texts.into_iter().map(Progress::finish).collect());
            }
            for (feed, predictions) in feeds.iter().zip(decoder.run(&feeds)?) {
                texts[feed.text].accept(&predictions);
            }
        }
    }
}

fn log_probability(logits: &[f32], token: Token) -> f32 {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let total: f32 = logits.iter().map(|logit| (logit - top).exp()).sum();
    logits.get(token as usize).map_or(f32::MIN, |logit| logit - top - total.ln())
}
