//! How much sound Windows has thrown away. It says only that it has, so the packets' times have to say how much.

/// Packets are stamped in tenths of a microsecond.
const TICKS_PER_SECOND: u64 = 10_000_000;
/// A longer gap is a machine that slept, or a wrong stamp.
const LONGEST: u64 = 60 * TICKS_PER_SECOND;

pub struct Gaps {
    rate: u64,
    /// The stamp that the next packet has if it follows the last.
    due: Option<u64>,
}

impl Gaps {
    pub fn new(rate: u32) -> Self {
        Self { rate: rate.into(), due: None }
    }

    /// We were waiting and nothing came, so the gap before the next packet is silence and no loss.
    pub fn fell_quiet(&mut self) {
        self.due = None;
    }

    /// How many frames were lost before this packet.
    pub fn lost_before(&mut self, stamp: u64, frames: usize, is_discontinuous: bool) -> usize {
        let due = self.due.replace(stamp.saturating_add(frames as u64 * TICKS_PER_SECOND / self.rate));
        let gap = due.map(|due| stamp.saturating_sub(due)).filter(|&gap| is_discontinuous && gap <= LONGEST);
        (gap.unwrap_or(0) * self.rate / TICKS_PER_SECOND) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: u64 = TICKS_PER_SECOND / 1000;

    #[test]
    fn only_a_gap_that_windows_flags_in_running_sound_is_a_loss() {
        let mut gaps = Gaps::new(48_000);
        assert_eq!(gaps.lost_before(1000 * MS, 480, true), 0, "the first packet");
        assert_eq!(gaps.lost_before(1012 * MS, 480, false), 0, "jitter");
        assert_eq!(gaps.lost_before(1122 * MS, 480, true), 4800);
        gaps.fell_quiet();
        assert_eq!(gaps.lost_before(9000 * MS, 480, true), 0, "a pause");
        assert_eq!(gaps.lost_before(0, 480, true), 0, "a stamp in the past");
        assert_eq!(gaps.lost_before(u64::MAX, 480, true), 0, "a stamp far ahead");
    }
}
