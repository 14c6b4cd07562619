//! A file or a pipe as a stream of booth's audio.

use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use booth_protocol::{BLOCK_LEN, SAMPLE_RATE, Samples, pcm_from_floats};
use symphonia::core::io::MediaSource;

use crate::centre::Centre;
use crate::decoder::{Decoder, Layout, Sound};
use crate::edits::{Edits, Played};
use crate::error::{Cause, clock};
use crate::ffmpeg::Run;
use crate::mixer::Mixer;
use crate::tracks::Choice;
use crate::{Error, Resampler};

/// A longer gap is a wrong timestamp rather than lost sound, and gets no silence.
const MAX_GAP: Duration = Duration::from_secs(600);
/// ffmpeg may give this much less than it has said.
const MAX_SHORTFALL: Duration = Duration::from_secs(1);
/// An edit list gets no more silence than this at once.
const MAX_EDITED_SILENCE: Samples = Samples::from_ms(6 * 3_600_000);
/// The largest value taken from a float file: above any real sound, and far from overflowing a filter.
const MAX_LEVEL: f32 = 16.0;

/// An iterator over 16 kHz mono PCM, in chunks that are never empty and at most a block long.
///
/// An error for which [`Error::is_damage`] holds comes in its place among the chunks, and the recording goes on after
/// it, with silence for what was lost so that later times stay true. Any other error is the last item.
#[derive(Default)]
pub struct Recording {
    name: String,
    track: usize,
    length: Option<Samples>,
    /// None at the end.
    decoder: Option<Decoder>,
    ffmpeg: Option<Run>,
    is_amr: bool,
    chain: Option<Chain>,
    edits: Edits,
    /// What one packet gave.
    ready: VecDeque<Piece>,
    /// How much of the track has been read, before its edits.
    position: Samples,
    heard: bool,
    is_from_centre: bool,
    remarks: Vec<String>,
}

/// The `ffmpeg` whose output is being decoded, and what that output does not tell.
pub(crate) struct Converted {
    pub run: Run,
    /// ffmpeg calls the frames that stand for silence in that format corrupt.
    pub is_amr: bool,
    pub choice: Choice,
    pub length: Option<Duration>,
    /// The time before the first sample.
    pub lead: Duration,
}

enum Piece {
    Pcm(Vec<i16>),
    Silence(usize),
    Fault(Cause),
}

/// The way from one layout to booth's.
struct Chain {
    layout: Layout,
    centre: Option<Centre>,
    mixer: Mixer,
    resampler: Resampler,
}

impl Recording {
    /// This much silence.
    pub fn silence(length: Samples) -> Self {
        Self { length: Some(length), ready: [Piece::Silence(length.0.max(1) as usize)].into(), ..Self::default() }
    }

    /// Which of the file's sound tracks it is, from 0.
    pub fn track(&self) -> usize {
        self.track
    }

    /// What the user should know of how it has been read so far, though nothing is lost. Each is given once.
    pub fn take_remarks(&mut self) -> Vec<String> {
        self.remarks.drain(..).map(|remark| format!("{}: {remark}", self.name)).collect()
    }

    /// How long the file says that it is. That is good for showing progress, but the chunks may add up to more or less.
    pub fn length(&self) -> Option<Samples> {
        self.length
    }

    /// A file with nothing usable is refused now, before the caller loads a model for it.
    pub(crate) fn start(
        source: impl MediaSource + 'static,
        track: Option<&str>,
        converted: Option<Converted>,
    ) -> Result<Self, Cause> {
        let mut decoder = contained(|| Decoder::new(Box::new(source), track))?;
        let mut recording = Self { edits: std::mem::take(&mut decoder.edits), ..Self::default() };
        let (choice, length) = match converted {
            None => (std::mem::take(&mut decoder.choice), decoder.length()),
            Some(Converted { run, is_amr, choice, length, lead }) => {
                (recording.ffmpeg, recording.is_amr) = (Some(run), is_amr);
                recording.leave_gap(lead, false);
                (choice, length)
            }
        };
        recording.length = length.map(|length| recording.edits.length(samples(length)));
        (recording.track, recording.decoder) = (choice.index, Some(decoder));
        recording.remarks.extend(choice.remark);
        while !recording.heard {
            if !recording.advance()? && !recording.heard {
                return Err(Cause::Empty);
            }
        }
        Ok(recording)
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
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
        let shortfall = decoder.shortfall(held);
        self.decoder = Some(decoder).filter(|_| end.is_ok()).and_then(Decoder::overrun);
        if self.decoder.is_some() {
            self.remarks
                .push(format!("its header says that it ends at {}, but there is more, and all is read", clock(&held)));
            return Ok(true);
        }
        let damage = match (end, self.ffmpeg.take().map(Run::finish)) {
            (_, Some(Err(said))) if !self.heard => return Err(Cause::Ffmpeg(said)),
            (Err(Cause::Malformed(_)), _) | (_, Some(Err(_))) if self.heard => Some(Cause::EndsEarly { at: held }),
            (Err(cause), _) => return Err(cause),
            (Ok(()), said) => {
                let said = said.and_then(Result::ok).filter(|said| !said.is_empty() && !self.is_amr);
                // The length is the whole file's, or a guess, so only with a complaint does it show a loss.
                let stated = self.length.map(|length| Duration::from_millis(length.ms())).filter(|_| said.is_some());
                let shortfall = shortfall.or(stated.filter(|&stated| held + MAX_SHORTFALL < stated));
                self.remarks
                    .extend(said.map(|said| format!("ffmpeg may have passed over some of it, as it says: …{said}")));
                shortfall.map(|stated| Cause::Incomplete { held, stated })
            }
        };
        self.ready.extend(damage.map(Piece::Fault));
        Ok(false)
    }

    fn convert(&mut self, Sound { layout, samples: mut sound, gap, is_loss }: Sound) -> Result<(), Cause> {
        if !gap.is_zero() || self.chain.as_ref().is_some_and(|chain| chain.layout != layout) {
            self.flush();
        }
        if !gap.is_zero() {
            self.leave_gap(gap, is_loss);
        }
        let chain = match &mut self.chain {
            Some(chain) => chain,
            none => {
                let resampler = Resampler::new(layout.rate, SAMPLE_RATE)?;
                let centre = layout.centre.map(|centre| Centre::new(layout.rate, layout.channels, centre));
                none.insert(Chain { layout, centre, resampler, mixer: Mixer::new(layout.rate, layout.channels) })
            }
        };
        for sample in &mut sound {
            *sample = if sample.is_finite() { sample.clamp(-MAX_LEVEL, MAX_LEVEL) } else { 0.0 };
        }
        self.heard |= !sound.is_empty();
        let mono = match &mut chain.centre {
            Some(centre) => centre.push(&sound),
            None => chain.mixer.push(sound),
        };
        let mono = chain.resampler.push(&mono);
        self.emit(&mono);
        Ok(())
    }

    fn leave_gap(&mut self, gap: Duration, is_loss: bool) {
        // A sound track may well start after its picture.
        if self.heard && is_loss {
            let from = self.elapsed();
            self.ready.push_back(Piece::Fault(Cause::Gap { from, to: from.saturating_add(gap) }));
        }
        if gap <= MAX_GAP {
            self.play(samples(gap).0 as usize, |part| vec![Piece::Silence(part.len())]);
        }
    }

    fn flush(&mut self) {
        let Some(Chain { mut centre, mixer, mut resampler, .. }) = self.chain.take() else { return };
        self.emit(&resampler.push(&centre.as_mut().map_or_else(|| mixer.finish(), Centre::finish)));
        self.emit(&resampler.finish());
        if centre.is_some_and(|centre| centre.was_taken) && !std::mem::replace(&mut self.is_from_centre, true) {
            self.remarks.push("it is a surround mix, so the speech was taken from its centre channel".to_owned());
        }
    }

    fn emit(&mut self, mono: &[f32]) {
        self.play(mono.len(), |part| mono[part].chunks(BLOCK_LEN).map(pcm_from_floats).map(Piece::Pcm).collect());
    }

    /// Makes ready what the edits leave of the next `len` samples.
    fn play(&mut self, len: usize, pieces: impl Fn(Range<usize>) -> Vec<Piece>) {
        for played in self.edits.play(self.position, len) {
            match played {
                Played::Part(part) if !part.is_empty() => self.ready.extend(pieces(part)),
                Played::Silence(length) if length > Samples::ZERO && length <= MAX_EDITED_SILENCE => {
                    self.ready.push_back(Piece::Silence(length.0 as usize));
                }
                _ => {}
            }
        }
        self.position += Samples(len as u64);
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
            Piece::Fault(cause) => Err(cause.of(&self.name)),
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
