//! Mixes channels to one without losing the speech.
//!
//! A plain average leaves speech on one channel of six at a sixth of its level, and cancels a microphone that is wired
//! in opposite phase. So every channel is added, turned over if it opposes the loudest, and the sum is divided by the
//! number of channels that are really sounding.

/// The weights follow the sound in blocks of 10 ms.
const BLOCKS_PER_SECOND: u32 = 100;
/// How much of the past each block keeps: about a second's worth, so that the level does not pump with syllables.
const MEMORY: f32 = 0.99;
/// The correlation beyond which two channels carry the same sound, and not just similar ones by chance.
const SAME_SOUND: f32 = 0.5;

#[derive(Clone)]
struct Channel {
    energy: f32,
    /// Its recent product with the loudest channel, as that one is mixed.
    agreement: f32,
    sign: f32,
    /// None before the first block.
    weight: Option<f32>,
}

/// Mixes a stream's channels to one.
pub struct Mixer {
    channels: Vec<Channel>,
    block_len: usize,
    /// Less than a block, interleaved.
    waiting: Vec<f32>,
}

impl Mixer {
    /// `channels` is at least 1.
    pub fn new(rate: u32, channels: usize) -> Self {
        Self {
            channels: vec![Channel { energy: 0.0, agreement: 0.0, sign: 1.0, weight: None }; channels],
            block_len: rate.div_ceil(BLOCKS_PER_SECOND) as usize * channels,
            waiting: Vec::new(),
        }
    }

    /// Takes interleaved samples, split anywhere.
    pub fn push(&mut self, samples: Vec<f32>) -> Vec<f32> {
        if self.channels.len() == 1 {
            return samples;
        }
        self.waiting.extend(samples);
        let whole = self.waiting.len() / self.block_len * self.block_len;
        let blocks = self.waiting[..whole].chunks(self.block_len);
        let mono = blocks.flat_map(|block| mix(&mut self.channels, block)).collect();
        self.waiting.drain(..whole);
        mono
    }

    pub(crate) fn finish(mut self) -> Vec<f32> {
        mix(&mut self.channels, &self.waiting)
    }
}

fn mix(channels: &mut [Channel], block: &[f32]) -> Vec<f32> {
    let count = channels.len();
    let frames = block.len() / count;
    let samples = |channel: usize| block.chunks_exact(count).map(move |frame| frame[channel]);
    // An idle input often sits at a constant offset, which is not sound.
    let means: Vec<f32> = (0..count).map(|i| samples(i).sum::<f32>() / frames.max(1) as f32).collect();
    let product =
        |a: usize, b: usize| samples(a).zip(samples(b)).map(|(x, y)| (x - means[a]) * (y - means[b])).sum::<f32>();

    for (i, channel) in channels.iter_mut().enumerate() {
        channel.energy = channel.energy * MEMORY + product(i, i);
    }
    let loudest = (0..count).max_by(|&a, &b| channels[a].energy.total_cmp(&channels[b].energy)).unwrap_or(0);
    let (lead_level, lead_sign) = (channels[loudest].energy.sqrt(), channels[loudest].sign);
    let levels: f32 = channels.iter().map(|channel| channel.energy.sqrt()).sum();
    let sounding = if lead_level > 0.0 { levels / lead_level } else { count as f32 };

    let mut mono = vec![0.0; frames];
    for (i, channel) in channels.iter_mut().enumerate() {
        channel.agreement = channel.agreement * MEMORY + lead_sign * product(i, loudest);
        if i != loudest && channel.agreement.abs() > SAME_SOUND * lead_level * channel.energy.sqrt() {
            channel.sign = channel.agreement.signum();
        }
        // The weight slides across the block, as a step would click.
        let to = channel.sign / sounding;
        let from = channel.weight.replace(to).unwrap_or(to);
        for (n, (sum, sample)) in mono.iter_mut().zip(samples(i)).enumerate() {
            *sum += sample * (from + (to - from) * n as f32 / frames as f32);
        }
    }
    mono
}
