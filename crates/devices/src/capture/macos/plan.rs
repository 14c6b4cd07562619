//! When to build the tap again, and when it may mute. It calls nothing, so it is tested on every system.

use std::time::{Duration, Instant};

use crate::capture::{DUCKED, Original};

/// How long a tap may give only zeros while another program plays. Each rebuild that brings no sound doubles it.
const FIRST_PATIENCE: Duration = Duration::from_secs(10);
const MOST_PATIENCE: Duration = Duration::from_secs(80);

/// What has happened since the last look.
#[derive(Debug, Clone, Copy, Default)]
pub struct Seen {
    /// The tap gave a sample that is not zero.
    pub sound: bool,
    /// Another program has its output running.
    pub others_play: bool,
    /// The output, its rate or the tap's format is no longer what the tap was built for.
    pub changed: bool,
}

/// A tap that the user has refused reports success, gives zeros, and still mutes the whole machine. So a tap mutes only
/// on the evidence of sound, and stops when that evidence has gone stale.
pub struct Plan {
    /// A change holds from the next sound.
    pub original: Original,
    mutes: bool,
    /// Since when there has been reason to expect sound, and none.
    deaf_since: Option<Instant>,
    patience: Duration,
}

impl Plan {
    pub fn new(original: Original) -> Self {
        Self { original, mutes: false, deaf_since: None, patience: FIRST_PATIENCE }
    }

    /// Whether the tap is to mute what it captures.
    pub fn mutes(&self) -> bool {
        self.mutes
    }

    /// A tap cannot duck, so it mutes and we play the original quietly. Before it mutes, that would be an echo.
    pub fn replay(&self) -> Option<f32> {
        (self.mutes && self.original == Original::Duck).then_some(DUCKED)
    }

    /// Whether the tap must now be built again, as [`Self::mutes`] says. Editing a live one is reported to fail.
    pub fn must_rebuild(&mut self, seen: Seen, now: Instant) -> bool {
        let muted = self.mutes;
        if seen.sound {
            self.mutes = self.original != Original::Keep;
            self.patience = FIRST_PATIENCE;
        }
        // With nothing playing, as when a video is paused, zeros are the truth.
        self.deaf_since = (seen.others_play && !seen.sound).then(|| self.deaf_since.unwrap_or(now));
        // The tap has decayed into zeros, as taps do, or the permission has been given or taken since it was built.
        let is_deaf = self.deaf_since.take_if(|since| now - *since >= self.patience).is_some();
        if is_deaf {
            self.mutes = false;
            self.patience = MOST_PATIENCE.min(2 * self.patience);
        }
        is_deaf || seen.changed || self.mutes != muted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAUSED: Seen = Seen { sound: false, others_play: false, changed: false };
    const ZEROS: Seen = Seen { others_play: true, ..PAUSED };
    const SOUND: Seen = Seen { sound: true, ..ZEROS };
    const NEW_OUTPUT: Seen = Seen { changed: true, ..PAUSED };

    /// Looks once a second, and gives the second of each rebuild, with whether that tap mutes.
    fn rebuilds(plan: &mut Plan, story: &[(usize, Seen)]) -> Vec<(u64, bool)> {
        let start = Instant::now();
        let looks = story.iter().flat_map(|&(seconds, seen)| std::iter::repeat_n(seen, seconds));
        let rebuild = |(second, seen)| {
            plan.must_rebuild(seen, start + Duration::from_secs(second)).then_some((second, plan.mutes()))
        };
        (0..).zip(looks).filter_map(rebuild).collect()
    }

    #[test]
    fn a_refused_tap_never_mutes_and_is_tried_ever_more_seldom() {
        let rebuilt = rebuilds(&mut Plan::new(Original::Mute), &[(240, ZEROS)]);
        assert_eq!(rebuilt, [(10, false), (31, false), (72, false), (153, false), (234, false)]);
    }

    #[test]
    fn the_first_sound_mutes_and_a_long_pause_changes_nothing() {
        let story = [(3, PAUSED), (60, SOUND), (5, ZEROS), (3600, PAUSED), (5, ZEROS), (60, SOUND)];
        assert_eq!(rebuilds(&mut Plan::new(Original::Mute), &story), [(3, true)]);
    }

    #[test]
    fn a_tap_that_goes_deaf_gives_the_sound_back_until_it_hears_again() {
        let story = [(5, SOUND), (15, ZEROS), (5, SOUND), (15, ZEROS)];
        assert_eq!(rebuilds(&mut Plan::new(Original::Mute), &story), [(0, true), (15, false), (20, true), (35, false)]);
    }

    #[test]
    fn a_new_output_gets_a_tap_like_the_last() {
        let story = [(1, NEW_OUTPUT), (1, SOUND), (1, NEW_OUTPUT)];
        assert_eq!(rebuilds(&mut Plan::new(Original::Mute), &story), [(0, false), (1, true), (2, true)]);
        assert_eq!(rebuilds(&mut Plan::new(Original::Keep), &story), [(0, false), (2, false)]);
    }

    #[test]
    fn the_original_comes_back_and_goes_again_on_request() {
        let mut plan = Plan::new(Original::Mute);
        for (original, mutes) in [(Original::Mute, true), (Original::Keep, false), (Original::Duck, true)] {
            plan.original = original;
            assert_eq!(rebuilds(&mut plan, &[(3, SOUND)]), [(0, mutes)]);
        }
    }

    #[test]
    fn the_original_is_replayed_only_to_duck_it_and_only_once_it_is_muted() {
        for (original, replay) in [(Original::Mute, None), (Original::Duck, Some(DUCKED)), (Original::Keep, None)] {
            let mut plan = Plan::new(original);
            assert_eq!(plan.replay(), None);
            rebuilds(&mut plan, &[(1, SOUND)]);
            assert_eq!(plan.replay(), replay);
        }
    }
}
