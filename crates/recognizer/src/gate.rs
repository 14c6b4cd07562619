//! Halves the audio that the model is given in silence, and remembers where, so that its times can be made true.

use booth_protocol::Samples;

const BLOCK: Samples = Samples::from_ms(100);
const BLOCK_LEN: usize = BLOCK.0 as usize;

/// One for each stream.
pub(crate) struct Gate {
    /// When the stream began.
    origin: Samples,
    held: Vec<f32>,
    passed: Samples,
    /// Where each block was left out, counted in the audio that passed.
    skips: Vec<Samples>,
}

impl Gate {
    pub fn new(origin: Samples) -> Self {
        Self { origin, held: Vec::new(), passed: Samples::ZERO, skips: Vec::new() }
    }

    /// The audio to feed now. The last block of silence is held back, as it may prove to be a word's soft start.
    pub fn pass(&mut self, audio: &[f32], silent: bool) -> Vec<f32> {
        self.held.extend(audio);
        let passing = if !silent {
            self.held.len()
        } else if self.held.len() >= 3 * BLOCK_LEN {
            self.held.drain(..BLOCK_LEN);
            self.skips.push(self.passed);
            BLOCK_LEN
        } else {
            0
        };
        self.passed += Samples(passing as u64);
        self.held.drain(..passing).collect()
    }

    /// When the audio at this place in the stream was heard.
    pub fn true_time(&self, place: Samples) -> Samples {
        let skipped = self.skips.partition_point(|&skip| skip <= place) as u64;
        self.origin + place + Samples(skipped * BLOCK.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_the_silence_passes_with_all_the_speech_and_its_lead_in_at_true_times() {
        let (mut gate, mut fed) = (Gate::new(Samples(7)), Vec::new());
        // Each sample is its own time.
        let audio: Vec<f32> = (7..176_007).map(|time| time as f32).collect();
        let (silence, speech) = audio.split_at(160_000);
        silence.chunks(320).for_each(|frame| fed.extend(gate.pass(frame, true)));
        assert!((76_000..=80_000).contains(&fed.len()), "{}", fed.len());
        speech.chunks(320).for_each(|frame| fed.extend(gate.pass(frame, false)));
        assert!(fed.ends_with(&audio[160_000 - BLOCK_LEN..]));
        assert!(fed.iter().zip(0..).all(|(&time, place)| gate.true_time(Samples(place)) == Samples(time as u64)));
    }
}
