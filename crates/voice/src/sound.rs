//! A phrase's sound, and what makes it join the next one.

use std::io::Cursor;
use std::time::Duration;

use booth_protocol::pcm_from_floats;

/// The step in which loudness is judged.
const FRAME: Duration = Duration::from_millis(10);
/// A frame 40 dB under the loudest is silence. This is the ratio of their energies.
const SILENCE: f32 = 1e-4;
/// Kept on each side of the speech, and faded, for the soft start of an "f" and the last breath of an "s".
const MARGIN: Duration = Duration::from_millis(20);

/// Mono samples from -1 to 1.
#[derive(Debug)]
pub(crate) struct Sound {
    pub rate: u32,
    pub samples: Vec<f32>,
}

impl Sound {
    pub fn ms(&self) -> u64 {
        self.samples.len() as u64 * 1000 / u64::from(self.rate)
    }

    /// Cuts the silence off both ends.
    pub fn trim(&mut self) {
        let (frame, margin) = (self.len_of(FRAME).max(1), self.len_of(MARGIN));
        let energies: Vec<f32> = self.samples.chunks(frame).map(|frame| frame.iter().map(|s| s * s).sum()).collect();
        let floor = energies.iter().copied().fold(0.0, f32::max) * SILENCE;
        let is_heard = |&energy: &f32| energy > floor;
        let (Some(first), Some(last)) = (energies.iter().position(is_heard), energies.iter().rposition(is_heard))
        else {
            return;
        };
        let (start, end) = (first * frame, (last + 1) * frame);
        self.samples.truncate(end + margin);
        for (i, sample) in self.samples.iter_mut().skip(end).enumerate() {
            *sample *= 1.0 - i as f32 / margin as f32;
        }
        self.samples.drain(..start.saturating_sub(margin));
        for (i, sample) in self.samples.iter_mut().take(start.min(margin)).enumerate() {
            *sample *= i as f32 / margin as f32;
        }
    }

    /// Adds silence at the end.
    pub fn rest(&mut self, pause: Duration) {
        self.samples.resize(self.samples.len() + self.len_of(pause), 0.0);
    }

    pub fn to_wav(&self) -> Vec<u8> {
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec { channels: 1, sample_rate: self.rate, bits_per_sample: 16, sample_format };
        let mut wav = Cursor::new(Vec::new());
        let written = hound::WavWriter::new(&mut wav, spec).and_then(|mut writer| {
            pcm_from_floats(&self.samples).into_iter().try_for_each(|sample| writer.write_sample(sample))?;
            writer.finalize()
        });
        written.expect("writing to memory cannot fail");
        wav.into_inner()
    }

    fn len_of(&self, span: Duration) -> usize {
        (span.as_secs_f64() * f64::from(self.rate)).round() as usize
    }
}
