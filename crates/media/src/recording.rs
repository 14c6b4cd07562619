//! A file or a pipe as a stream of booth's audio.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Cursor, IsTerminal};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;

use booth_protocol::{BLOCK_LEN, SAMPLE_RATE, Samples, pcm_from_floats};
use symphonia::core::io::{MediaSource, ReadOnlySource};

use crate::decoder::{Decoder, Layout, Sound};
use crate::error::Cause;
use crate::mixer::Mixer;
use crate::{Error, Resampler};

/// A longer gap is a wrong timestamp rather than lost sound, and gets no silence.
const MAX_GAP: Duration = Duration::from_secs(600);
/// The largest value taken from a float file: above any real sound, and far from overflowing a filter.
const MAX_LEVEL: f32 = 16.0;

/// An iterator over 16 kHz mono PCM, in chunks that are never empty and at most a block long.
///
/// An error for which [`Error::is_damage`] holds comes in its place among the chunks, and the recording goes on after
/// it, with silence for what was lost so that later times stay true. Any other error is the last item.
pub struct Recording {
    name: String,
    length: Option<Samples>,
    /// None at the end.
    decoder: Option<Decoder>,
    chain: Option<Chain>,
    /// What one packet gave.
    ready: VecDeque<Piece>,
    /// The length of all that was ever put in `ready`.
    position: Samples,
    heard: bool,
}

enum Piece {
    Pcm(Vec<i16>),
    Silence(usize),
    Fault(Cause),
}

/// The way from one layout to booth's.
struct Chain {
    layout: Layout,
    mixer: Mixer,
    resampler: Resampler,
}

impl Recording {
    /// The recording in a file, whatever its extension.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = if path.is_dir() { Err(Cause::Folder) } else { File::open(path).map_err(Cause::from) };
        Self::new(path.display().to_string(), file)
    }

    /// The recording that is piped in. It waits for the first sound.
    pub fn stdin() -> Result<Self, Error> {
        let pipe = if io::stdin().is_terminal() { Err(Cause::Terminal) } else { Ok(ReadOnlySource::new(io::stdin())) };
        Self::new("standard input".to_owned(), pipe)
    }

    /// The recording in `bytes`, which errors call `name`.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, Error> {
        Self::new(name.to_owned(), Ok(Cursor::new(bytes)))
    }

    /// How long the file says that it is. That is good for showing progress, but the chunks may add up to more or less.
    pub fn length(&self) -> Option<Samples> {
        self.length
    }

    fn new(name: String, source: Result<impl MediaSource + 'static, Cause>) -> Result<Self, Error> {
        let decoder = source.and_then(|source| contained(|| Decoder::new(Box::new(source))));
        let decoder = decoder.map_err(|cause| Error { name: name.clone(), cause })?;
        let length = decoder.length().map(samples);
        let (decoder, ready) = (Some(decoder), VecDeque::new());
        let mut recording = Self { name, length, decoder, chain: None, ready, position: Samples::ZERO, heard: false };
        // A file with nothing usable is refused now, before the caller loads a model for it.
        while !recording.heard {
            let cause = match recording.advance() {
                Ok(more) if more || recording.heard => continue,
                Ok(_) => Cause::Empty,
                Err(cause) => cause,
            };
            return Err(Error { name: recording.name, cause });
        }
        Ok(recording)
    }

    /// Moves one packet into `ready`, and says whether there was one.
    fn advance(&mut self) -> Result<bool, Cause> {
        let Some(mut decoder) = self.decoder.take() else { return Ok(false) };
        let end = match contained(|| decoder.next()) {
            Ok(Some(sound)) => {
                self.convert(sound)?;
                self.decoder = Some(decoder);
                return Ok(true);
            }
            Ok(None) => Ok(()),
            Err(cause) => Err(cause),
        };
        self.flush();
        let held = self.elapsed();
        let damage = match end {
            Ok(()) => decoder.shortfall(held).map(|stated| Cause::Incomplete { held, stated }),
            Err(Cause::Malformed(_)) if self.heard => Some(Cause::EndsEarly { at: held }),
            Err(cause) => return Err(cause),
        };
        self.ready.extend(damage.map(Piece::Fault));
        Ok(false)
    }

    fn convert(&mut self, Sound { layout, samples: mut sound, gap }: Sound) -> Result<(), Cause> {
        if !gap.is_zero() || self.chain.as_ref().is_some_and(|chain| chain.layout != layout) {
            self.flush();
        }
        if !gap.is_zero() {
            self.skip(gap);
        }
        let chain = match &mut self.chain {
            Some(chain) => chain,
            none => {
                let resampler = Resampler::new(layout.rate, SAMPLE_RATE)?;
                none.insert(Chain { layout, resampler, mixer: Mixer::new(layout.rate, layout.channels) })
            }
        };
        for sample in &mut sound {
            *sample = if sample.is_finite() { sample.clamp(-MAX_LEVEL, MAX_LEVEL) } else { 0.0 };
        }
        self.heard |= !sound.is_empty();
        let mono = chain.resampler.push(&chain.mixer.push(sound));
        self.emit(&mono);
        Ok(())
    }

    fn skip(&mut self, gap: Duration) {
        // A sound track may well start after its picture.
        if self.heard {
            let from = self.elapsed();
            self.ready.push_back(Piece::Fault(Cause::Gap { from, to: from.saturating_add(gap) }));
        }
        let silence = samples(gap);
        if gap <= MAX_GAP && silence > Samples::ZERO {
            self.position += silence;
            self.ready.push_back(Piece::Silence(silence.0 as usize));
        }
    }

    fn flush(&mut self) {
        if let Some(Chain { mixer, mut resampler, .. }) = self.chain.take() {
            self.emit(&resampler.push(&mixer.finish()));
            self.emit(&resampler.finish());
        }
    }

    fn emit(&mut self, mono: &[f32]) {
        self.position += Samples::of(mono);
        self.ready.extend(mono.chunks(BLOCK_LEN).map(pcm_from_floats).map(Piece::Pcm));
    }

    fn elapsed(&self) -> Duration {
        Duration::from_millis(self.position.ms())
    }
}

impl Iterator for Recording {
    type Item = Result<Vec<i16>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && self.decoder.is_some() {
            if let Err(cause) = self.advance() {
                self.ready.push_back(Piece::Fault(cause));
            }
        }
        Some(match self.ready.pop_front()? {
            Piece::Pcm(pcm) => Ok(pcm),
            Piece::Silence(len) => {
                if len > BLOCK_LEN {
                    self.ready.push_front(Piece::Silence(len - BLOCK_LEN));
                }
                Ok(vec![0; len.min(BLOCK_LEN)])
            }
            Piece::Fault(cause) => Err(Error { name: self.name.clone(), cause }),
        })
    }
}

fn samples(span: Duration) -> Samples {
    Samples((span.as_secs_f64() * f64::from(SAMPLE_RATE)).round() as u64)
}

/// Symphonia can panic on a malformed file. The decoder is not used again after an error, so no broken state is seen.
fn contained<T>(decode: impl FnOnce() -> Result<T, Cause>) -> Result<T, Cause> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(Cause::Malformed("the decoder gave up".into())))
}
