//! Takes more than one thread only while one cannot keep up, as sharing the work adds up to a fifth to it.

use std::num::NonZeroUsize;
use std::time::Duration;

/// Loads are the time spent for each second of speech, over about this many seconds of it.
const MEMORY_S: f64 = 6.0;
/// Above this load, the long steps at the ends of sentences run late.
const TOO_BUSY: f64 = 0.65;
/// A step counts for this load at most: one hard sentence says little about the machine.
const WORST_STEP: u32 = 2;
/// One thread would then have under this load, even if the others have been of full use.
const EASY: f64 = 0.5;
/// A change loads the model again, so the threads are given back only after this much easy speech.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Threads {
    most: NonZeroUsize,
    has_all: bool,
    load: f64,
    easy_for: Duration,
}

impl Threads {
    /// It begins with one.
    pub fn up_to(most: NonZeroUsize) -> Self {
        Self { most, has_all: false, load: EASY / 2.0, easy_for: Duration::ZERO }
    }

    /// Notes that this much `speech` `took` so long, and gives the number of threads if that is to change.
    pub fn after(&mut self, speech: Duration, took: Duration) -> Option<NonZeroUsize> {
        let took = took.min(WORST_STEP * speech);
        self.load += (took.as_secs_f64() - self.load * speech.as_secs_f64()) / MEMORY_S.max(speech.as_secs_f64());
        let is_easy = self.has_all && self.load * (self.most.get() as f64) < EASY;
        self.easy_for = if is_easy { self.easy_for + speech } else { Duration::ZERO };
        let changes =
            if self.has_all { self.easy_for >= PATIENCE } else { self.load > TOO_BUSY && self.most.get() > 1 };
        self.has_all ^= changes;
        changes.then_some(if self.has_all { self.most } else { NonZeroUsize::MIN })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second at which each change comes, and its threads, for steps that take so many ms for so many seconds.
    fn changes(most: usize, steps: &[(u64, usize)]) -> Vec<(usize, usize)> {
        let mut threads = Threads::up_to(NonZeroUsize::new(most).unwrap());
        let steps = steps.iter().flat_map(|&(ms, seconds)| std::iter::repeat_n(Duration::from_millis(ms), seconds));
        steps
            .enumerate()
            .filter_map(|(at, took)| Some((at, threads.after(Duration::from_secs(1), took)?.get())))
            .collect()
    }

    #[test]
    fn one_slow_step_takes_no_thread_but_a_few_do_and_an_easy_while_gives_it_back() {
        assert_eq!(changes(2, &[(350, 20), (1_500, 1), (350, 20)]), []);
        assert_eq!(changes(2, &[(350, 20), (4_000, 1), (350, 20)]), []);
        assert_eq!(changes(2, &[(4_000, 5)]), [(1, 2)]);
        assert_eq!(changes(2, &[(1_200, 5), (500, 600)]), [(2, 2)]);
        assert_eq!(changes(2, &[(1_200, 5), (150, 600)]), [(2, 2), (134, 1)]);
        assert_eq!(changes(1, &[(1_200, 60)]), []);
    }
}
