//! A loaded model.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use crate::config::Config;
use crate::decoder::{Decoder, Feed};
use crate::features::MelBank;
use crate::search::{POSITIONS, Progress};
use crate::sessions::{Sessions, Source};
use crate::{Encoding, Error, Features, Found, Memory, Padding, Search, Token, Vocabulary};

/// Whisper, of any multilingual size.
pub struct Model {
    config: Arc<Config>,
    vocabulary: Vocabulary,
    mel: MelBank,
    sessions: Sessions,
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
        let config = Arc::new(Config::read(dir)?);
        let vocabulary = Vocabulary::read(dir, &config)?;
        let sessions =
            Sessions::load(Source { dir: dir.into(), lib_dir: lib_dir.into(), config: config.clone() }, threads)?;
        Ok(Self { mel: MelBank::new(config.shape.num_mel_bins), config, vocabulary, sessions })
    }

    /// It takes a second or two to come into effect, in which the model works on as it did.
    pub fn set_threads(&mut self, threads: NonZeroUsize) {
        self.sessions.set_threads(threads);
    }

    /// Its tokens.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The features of 16 kHz `audio`, cut or padded with silence to `frames`.
    pub fn features(&self, audio: &[f32], frames: usize) -> Features {
        self.mel.features(audio, frames)
    }

    /// Brings `encoding` up to date with `features`, encoding all but the first `kept` frames, and ends it with `padding`.
    ///
    /// The kept frames stay as they were, although in Whisper every frame depends on all the others. So the result
    /// is exact only with none of them, and no padding.
    pub fn encode(
        &mut self,
        encoding: &mut Encoding,
        features: &Features,
        kept: usize,
        padding: Option<Padding>,
    ) -> Result<(), Error> {
        self.sessions.renew();
        encoding.update(&mut self.sessions.encoder, &self.config, features, kept, padding)
    }

    /// The logits of the token that follows `tokens`.
    pub fn logits(&mut self, encoding: &Encoding, tokens: &[Token]) -> Result<Vec<f32>, Error> {
        let feed = Feed { text: 0, position: 0, tokens: tokens.into(), unscored: tokens.len().saturating_sub(1) };
        let predictions =
            Decoder::new(&mut self.sessions, &self.config, encoding, &mut Memory::default())?.run(&[feed])?;
        Ok(predictions.into_iter().flatten().last().map(|prediction| prediction.logits).unwrap_or_default())
    }

    /// The log-probability of each of the `endings` after `context`. All that does not fit the decoder is left out.
    pub fn weigh(&mut self, encoding: &Encoding, context: &[Token], endings: &[Vec<Token>]) -> Result<Vec<f32>, Error> {
        let mut memory = Memory::default();
        let mut decoder = Decoder::new(&mut self.sessions, &self.config, encoding, &mut memory)?;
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

    /// Runs all the searches in one batch. They take from `memory` what they may, and leave their own there.
    pub fn search(
        &mut self,
        encoding: &Encoding,
        searches: &[Search],
        memory: &mut Memory,
    ) -> Result<Vec<Found>, Error> {
        let recalled = memory.recall(searches)?;
        let mut decoder = Decoder::new(&mut self.sessions, &self.config, encoding, memory)?;
        let mut texts =
            Vec::from_iter(searches.iter().zip(recalled).map(|(search, recalled)| Progress::new(search, recalled)));
        loop {
            let feeds: Vec<Feed> = texts.iter_mut().enumerate().filter_map(|(i, text)| text.next_feed(i)).collect();
            if feeds.is_empty() {
                let found = Vec::from_iter(texts.into_iter().map(Progress::finish));
                memory.texts = searches
                    .iter()
                    .zip(&found)
                    .map(|(search, found)| (search.header.clone(), found.pieces.clone()))
                    .collect();
                return Ok(found);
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
