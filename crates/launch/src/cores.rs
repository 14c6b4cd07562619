//! Shares the cores among the recogniser, the translator and the voice.
//!
//! Live, they work at the same time, and a pool of threads that has to share a core waits for its slowest member. So
//! their threads add up to about the cores. On a recording they take turns, and each may have them all.

use std::num::NonZeroUsize;
use std::thread;

/// Beyond these, more threads only wait for memory.
const MOST_FOR_WHISPER: usize = 4;
const MOST_FOR_TRANSLATOR: usize = 8;
const MOST_FOR_VOICE: usize = 4;

/// The threads of a cascade.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Share {
    /// For Whisper, if it is the recogniser. A streaming one needs a fraction of one core.
    pub whisper: NonZeroUsize,
    pub translator: NonZeroUsize,
}

#[derive(Debug, Clone, Copy)]
pub struct Cores(pub usize);

impl Cores {
    pub fn here() -> Self {
        Self(thread::available_parallelism().map_or(1, NonZeroUsize::get))
    }

    pub fn for_cascade(self, has_whisper: bool, live: bool) -> Share {
        let Self(cores) = self;
        let (whisper, translator) = match (live, has_whisper) {
            (false, _) => (cores, cores),
            // Late speech is dropped and late text is not, so with too few cores Whisper keeps its two.
            (true, true) => ((cores / 2).max(cores.min(2)), cores / 2),
            (true, false) => (1, cores - cores / 4),
        };
        Share { whisper: within(whisper, MOST_FOR_WHISPER), translator: within(translator, MOST_FOR_TRANSLATOR) }
    }

    /// For a voice that is slower than speech on one thread. It yields to the engine, so it may overlap with it.
    pub fn for_heavy_voice(self) -> NonZeroUsize {
        within((self.0 / 2).max(self.0.min(2)), MOST_FOR_VOICE)
    }

    /// How many cores such a voice may keep busy while it speaks.
    pub fn voice_budget(self) -> f64 {
        self.0.min(2 * MOST_FOR_VOICE) as f64 / 4.0
    }
}

fn within(threads: usize, most: usize) -> NonZeroUsize {
    NonZeroUsize::new(threads.min(most)).unwrap_or(NonZeroUsize::MIN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_gets_what_it_can_use() {
        let share = |cores, has_whisper, live| {
            let Share { whisper, translator } = Cores(cores).for_cascade(has_whisper, live);
            (whisper.get(), translator.get())
        };
        assert_eq!([1, 2, 4, 8, 32].map(|cores| share(cores, true, true)), [(1, 1), (2, 1), (2, 2), (4, 4), (4, 8)]);
        assert_eq!([1, 2, 4, 8, 32].map(|cores| share(cores, false, true).1), [1, 2, 3, 6, 8]);
        assert_eq!(share(2, true, false), (2, 2));
        assert_eq!([1, 2, 4, 8, 32].map(|cores| Cores(cores).for_heavy_voice().get()), [1, 2, 2, 4, 4]);
    }
}
