//! Greedy decoding that checks a draft in one pass, and follows the audio by the alignment heads.

use std::ops::Range;
use std::sync::Arc;

use crate::Token;
use crate::decoder::{Feed, Prediction};

/// How many tokens the decoder can hold.
pub(crate) const POSITIONS: usize = 448;
/// The most tokens of a prompt, and of the text after it.
pub(crate) const MAX_PROMPT: usize = 80;
const MAX_TOKENS: usize = POSITIONS - MAX_PROMPT - 2 * RETRY_TOKENS;
/// What a favoured token's logit gains: to begin its term, and to go on with it.
const FAVOUR_TO_BEGIN: f32 = 5.5;
const FAVOUR_TO_GO_ON: f32 = 8.0;
/// How much of the draft is tried again after the text has left it.
const RETRY_TOKENS: usize = 6;
/// How far into the padding attention is still looked for, in frames.
const OVERHANG: usize = 10;
/// A token that attends this near the end, in frames, is a guess at a word that is still being spoken.
const EDGE: usize = 6;

/// One token of a result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Piece {
    /// The token.
    pub token: Token,
    /// The frame that it attends to most.
    pub frame: usize,
    /// The natural logarithm of its probability. Zero if it was taken unchecked.
    pub log_probability: f32,
}

/// What to decode.
#[derive(Debug, Clone)]
pub struct Search {
    /// From [`crate::Vocabulary::header`].
    pub header: Vec<Token>,
    /// From [`crate::Vocabulary::allowed`]. The last is the end of text.
    pub allowed: Arc<[bool]>,
    /// A guess at the result. The better it is, the fewer passes are needed.
    pub draft: Vec<Token>,
    /// How many tokens of the draft to follow, even where another is likelier.
    pub followed: usize,
    /// They are followed until another token's logit is higher by this much. With `None`, they are never left.
    pub tolerance: Option<f32>,
    /// How many of those may be taken from the [`Memory`](crate::Memory), unchecked. With `None`, not even the header is.
    pub settled: Option<usize>,
    /// The frames of audio, before any padding.
    pub frames: usize,
    /// For audio that will go on: stop once this many tokens have attended to this frame or later, or at the edge.
    pub horizon: Option<(usize, usize)>,
    /// Terms that the text should have.
    pub favoured: Vec<Favoured>,
}

/// A term whose tokens are made likelier, until the text has it.
#[derive(Debug, Clone)]
pub struct Favoured {
    /// The ways to write it.
    pub spellings: Vec<Vec<Token>>,
    /// It is begun only while the decoder attends to these frames.
    pub frames: Range<usize>,
}

impl Favoured {
    /// The tokens to favour after `text`, and by how much.
    fn next(&self, text: &[Token], frame: usize) -> impl Iterator<Item = (Token, f32)> {
        let is_written = self.spellings.iter().any(|term| text.windows(term.len().max(1)).any(|run| run == term));
        self.spellings.iter().filter(move |_| !is_written).filter_map(move |term| {
            let begun = (0..term.len()).rev().find(|&length| text.ends_with(&term[..length]))?;
            // A first token such as "the" may have been written for other reasons.
            let favour = if begun > 0 { FAVOUR_TO_GO_ON } else { FAVOUR_TO_BEGIN };
            (self.frames.contains(&frame) || begun > 1).then_some((term[begun], favour))
        })
    }
}

impl Search {
    /// A search of all the `frames`, with no draft.
    pub fn new(header: Vec<Token>, allowed: Arc<[bool]>, frames: usize) -> Self {
        Self {
            header,
            allowed,
            draft: Vec::new(),
            followed: 0,
            tolerance: None,
            settled: None,
            frames,
            horizon: None,
            favoured: Vec::new(),
        }
    }
}

/// The result of a search.
#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    /// Its tokens, without the end of text.
    pub pieces: Vec<Piece>,
    /// Whether the decoder had nothing to add, or began to loop. If not, it was stopped at the horizon.
    pub ended: bool,
}

/// A search under way.
pub(crate) struct Progress<'a> {
    search: &'a Search,
    pub pieces: Vec<Piece>,
    /// The tokens that the last feed put after `pieces`.
    guesses: Vec<Token>,
    /// Where the first feed begins, until it has been made.
    first_position: Option<usize>,
    following: bool,
    done: bool,
    at_horizon: bool,
}

impl<'a> Progress<'a> {
    /// `recalled` are its first pieces, if the decoder still holds them and the header.
    pub fn new(search: &'a Search, recalled: Option<Vec<Piece>>) -> Self {
        let first_position = Some(recalled.as_ref().map_or(0, |pieces| search.header.len() + pieces.len() - 1));
        let pieces = recalled.unwrap_or_default();
        Self { search, pieces, guesses: Vec::new(), first_position, following: true, done: false, at_horizon: false }
    }

    pub fn finish(self) -> Found {
        Found { pieces: self.pieces, ended: !self.at_horizon }
    }

    /// What to run next as the text numbered `text`, unless the search is over.
    pub fn next_feed(&mut self, text: usize) -> Option<Feed> {
        let Search { header, draft, followed, tolerance, .. } = self.search;
        if self.done {
            return None;
        }
        let length = self.pieces.len();
        if let Some(position) = self.first_position.take() {
            let draft = &draft[..draft.len().min(MAX_TOKENS)];
            self.guesses = draft[length.min(draft.len())..].into();
            let unchecked = if tolerance.is_none() { draft.len().min(*followed) } else { 0 };
            let unscored = (header.len() + unchecked).saturating_sub(position + 1);
            return Some(Feed { text, position, tokens: [header, draft].concat().split_off(position), unscored });
        }
        let last = self.pieces.last()?;
        // After a difference the text usually comes back to the draft, at about the same place.
        let rejoins = (1..draft.len()).filter(|&at| draft[at - 1] == last.token).min_by_key(|at| at.abs_diff(length));
        self.guesses = rejoins.map_or(Vec::new(), |at| draft[at..].iter().copied().take(RETRY_TOKENS).collect());
        let tokens = [&[last.token], &self.guesses[..]].concat();
        Some(Feed { text, position: header.len() + length - 1, tokens, unscored: 0 })
    }

    /// Takes the predictions for the last feed, for as long as they bear out its guesses.
    pub fn accept(&mut self, predictions: &[Prediction]) {
        let header_rows = predictions.len().saturating_sub(self.guesses.len() + 1);
        for (i, prediction) in predictions[header_rows..].iter().enumerate() {
            let guess = self.guesses.get(i).copied();
            let piece = self.choose(prediction, guess);
            self.done = piece.token as usize + 1 == self.search.allowed.len() || self.push_and_is_over(piece);
            if self.done || Some(piece.token) != guess {
                self.following = false;
                return;
            }
        }
    }

    fn choose(&self, Prediction { logits, attention }: &Prediction, guess: Option<Token>) -> Piece {
        let Search { allowed, followed, tolerance, frames, .. } = self.search;
        let frame = argmax(attention.iter().copied().take(frames + OVERHANG).enumerate()).0;
        let followed = guess.filter(|_| self.following && self.pieces.len() < *followed);
        if let (Some(token), true) = (followed, logits.is_empty()) {
            return Piece { token, frame, log_probability: 0.0 };
        }
        // The text may not end where more has been written already, nor before it has begun.
        let may_end = followed.is_none() && !self.pieces.is_empty();
        let choices = logits.iter().zip(&allowed[..allowed.len() - usize::from(!may_end)]).enumerate();
        let choices = choices.filter_map(|(token, (&logit, &allowed))| allowed.then_some((token, logit)));
        let text: Vec<Token> = self.pieces.iter().map(|piece| piece.token).collect();
        let favoured = self.search.favoured.iter().flat_map(|term| term.next(&text, frame));
        let favoured =
            favoured.filter_map(|(token, favour)| Some((token as usize, logits.get(token as usize)? + favour)));
        let (likeliest, top) = argmax(choices.clone());
        let best = argmax(favoured.chain([(likeliest, top)])).0;
        let total: f32 = choices.filter(|&(_, logit)| logit > top - 10.0).map(|(_, logit)| (logit - top).exp()).sum();
        let shortfall = |token: Token| logits.get(token as usize).map_or(0.0, |logit| top - logit);
        let token = followed
            .filter(|&token| token as usize == best || Some(shortfall(token)) <= *tolerance)
            .unwrap_or(best as Token);
        Piece { token, frame, log_probability: -shortfall(token) - total.ln() }
    }

    fn push_and_is_over(&mut self, piece: Piece) -> bool {
        let Search { followed, frames, horizon, .. } = *self.search;
        self.pieces.push(piece);
        let length = self.pieces.len();
        if length <= followed.min(MAX_TOKENS - 1) {
            return false;
        }
        if let Some(repeat) = repeated_tail(&self.pieces, frames) {
            self.pieces.truncate((length - repeat).max(followed));
            return true;
        }
        let is_past = |(from, tokens)| {
            let ahead = self.pieces.iter().skip(followed).skip_while(|piece| piece.frame < from).count();
            // One stray token at the edge does not stop it, or the text would wait behind that token step after step.
            ahead >= tokens || (ahead > 1 && piece.frame + EDGE >= frames)
        };
        self.at_horizon = horizon.is_some_and(is_past);
        // Scripts that take three tokens to a letter reach about 20 tokens a second.
        length >= MAX_TOKENS.min(12 + frames / 2) || self.at_horizon
    }
}

fn argmax(values: impl Iterator<Item = (usize, f32)>) -> (usize, f32) {
    values.fold((0, f32::MIN), |best, value| if value.1 > best.1 { value } else { best })
}

/// How many of the last tokens only repeat earlier ones, if the decoder has begun to loop.
///
/// A speaker who repeats a phrase says it later in the audio. A loop reads the same audio again, or the padding.
fn repeated_tail(pieces: &[Piece], frames: usize) -> Option<usize> {
    const PHRASE: usize = 5;
    const MOST_ROUNDS: usize = 6;
    let length = pieces.len();
    (1..length).find_map(|period| {
        let pairs = pieces.iter().rev().zip(pieces[..length - period].iter().rev());
        let echo = pairs.take_while(|(late, early)| late.token == early.token);
        let matched = echo.clone().count();
        // Nobody speaks a token in under two frames. A whole phrase twice running is suspect at a slower pace too.
        let least = period * if matched >= period { 5 } else { 2 };
        let stuck = echo.filter(|(late, early)| late.frame < early.frame + least || late.frame >= frames).count();
        let loops =
            (matched >= PHRASE && 2 * stuck > matched) || (matched >= 2 * PHRASE && matched >= MOST_ROUNDS * period);
        loops.then_some(matched)
    })
}

#[cfg(test)]
mod tests;
