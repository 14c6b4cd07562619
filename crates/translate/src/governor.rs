//! Chooses the cadence that this machine can keep up, by how long things take. It reads no clock itself.

use std::time::Duration;

use booth_protocol::Cadence;

/// Retranslating needs two answers that agree for each word. With slower ones than this, clauses come sooner.
const SLOW_ANSWER: Duration = Duration::from_millis(1_200);
const FAST_ANSWER: Duration = Duration::from_millis(600);
/// The share of the time that a stage works for, at which it is falling behind, and at which it has room for more.
const SATURATED: f64 = 0.95;
const ROOMY: f64 = 0.45;
/// Nothing is judged on fewer answers, nor a share of the time on less speech.
const LEAST_ANSWERS: u32 = 3;
const LEAST_SPEECH: Duration = Duration::from_secs(20);
/// After a step down there is none up for this much speech. It doubles each time, so that the cadence settles.
const FIRST_HOLD: Duration = Duration::from_secs(30);
const LONGEST_HOLD: Duration = Duration::from_secs(600);

/// Is told what each stage has cost, and says how often to translate.
#[derive(Debug)]
pub struct Governor {
    cadence: Cadence,
    is_fixed: bool,
    window: Window,
    hold: Duration,
    next_hold: Duration,
}

/// What has happened since the last judgement.
#[derive(Debug, Default)]
struct Window {
    speech: Duration,
    hearing: Duration,
    translating: Duration,
    answers: u32,
}

impl Governor {
    /// It keeps to `fixed`, or else begins by retranslating.
    pub fn new(fixed: Option<Cadence>) -> Self {
        let cadence = fixed.unwrap_or(Cadence::Retranslate);
        Self {
            cadence,
            is_fixed: fixed.is_some(),
            window: Window::default(),
            hold: Duration::ZERO,
            next_hold: FIRST_HOLD,
        }
    }

    /// The choice as of now.
    pub fn cadence(&self) -> Cadence {
        self.cadence
    }

    /// A short sentence took this long before the talk, which spares a slow machine its first sentence.
    pub fn tried(&mut self, took: Duration) {
        if !self.is_fixed && self.cadence == Cadence::Retranslate && took > FAST_ANSWER {
            self.cadence = Cadence::Clauses;
        }
    }

    /// The recogniser `took` so long over this much `speech`. Time with nothing to translate must be left out.
    pub fn heard(&mut self, speech: Duration, took: Duration) {
        self.window.speech += speech;
        self.window.hearing += took;
        self.hold = self.hold.saturating_sub(speech);
    }

    /// The translator took so long to get ready for the next request.
    pub fn prepared(&mut self, took: Duration) {
        self.window.translating += took;
    }

    /// The translator took so long over an answer.
    pub fn answered(&mut self, took: Duration) {
        self.window.translating += took;
        self.window.answers += 1;
        let Some(cadence) = self.judge().filter(|_| !self.is_fixed) else { return };
        let is_down = matches!(
            (self.cadence, cadence),
            (Cadence::Retranslate, Cadence::Clauses) | (Cadence::Clauses, Cadence::Sentences)
        );
        if is_down {
            (self.hold, self.next_hold) = (self.next_hold, LONGEST_HOLD.min(2 * self.next_hold));
        }
        (self.cadence, self.window) = (cadence, Window::default());
    }

    /// `None` while there is too little to go by.
    fn judge(&self) -> Option<Cadence> {
        let Window { speech, hearing, translating, answers } = self.window;
        let answer = translating / answers.max(1);
        if answers >= LEAST_ANSWERS && self.cadence == Cadence::Retranslate && answer > SLOW_ANSWER {
            return Some(Cadence::Clauses);
        }
        if answers < LEAST_ANSWERS || speech < LEAST_SPEECH {
            return None;
        }
        let [hearing, translating] = [hearing, translating].map(|work| work.div_duration_f64(speech));
        let may_rise = self.hold.is_zero() && hearing < SATURATED * 0.75;
        Some(match self.cadence {
            // The translator takes the cores that the recogniser needs.
            Cadence::Retranslate if hearing > SATURATED => Cadence::Clauses,
            Cadence::Clauses if translating.max(hearing) > SATURATED => Cadence::Sentences,
            Cadence::Clauses if may_rise && answer < FAST_ANSWER => Cadence::Retranslate,
            Cadence::Sentences if may_rise && translating < ROOMY => Cadence::Clauses,
            same => same,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Cadence::{Clauses, Retranslate, Sentences};
    use super::*;

    /// A machine, by the seconds that an answer takes at each cadence, and the recogniser's share of the time.
    type Machine = ([f64; 3], f64);
    const FAST: Machine = ([0.3, 0.4, 0.8], 0.1);
    const MODEST: Machine = ([2.0, 1.8, 3.0], 0.1);
    const SLOW: Machine = ([5.0, 4.5, 7.0], 0.2);

    /// Each cadence that is taken up in so many seconds of speech.
    fn talk(governor: &mut Governor, (costs, hearing): Machine, seconds: f64) -> Vec<Cadence> {
        let (mut taken, mut clock) = (vec![governor.cadence()], 0.0);
        while clock < seconds {
            let at = governor.cadence() as usize;
            let speech = costs[at].max([0.8, 3.5, 9.0][at]);
            governor.heard(Duration::from_secs_f64(speech), Duration::from_secs_f64(speech * hearing));
            governor.answered(Duration::from_secs_f64(costs[at]));
            taken.push(governor.cadence());
            clock += speech;
        }
        taken.dedup();
        taken
    }

    #[test]
    fn each_machine_finds_its_cadence_and_keeps_it() {
        let hour = |machine| talk(&mut Governor::new(None), machine, 3_600.0);
        assert_eq!(hour(FAST), [Retranslate]);
        assert_eq!(hour(MODEST), [Retranslate, Clauses]);
        assert_eq!(hour(SLOW), [Retranslate, Clauses, Sentences]);
        assert_eq!(hour((FAST.0, 1.0)), [Retranslate, Clauses, Sentences]);
    }

    #[test]
    fn it_steps_down_while_the_machine_is_busy_and_up_again_afterwards() {
        let mut governor = Governor::new(None);
        talk(&mut governor, FAST, 300.0);
        assert_eq!(talk(&mut governor, SLOW, 90.0), [Retranslate, Clauses, Sentences]);
        assert_eq!(talk(&mut governor, FAST, 180.0), [Sentences, Clauses, Retranslate]);
    }

    #[test]
    fn a_cadence_that_looks_possible_and_is_not_is_tried_ever_more_seldom() {
        let mut governor = Governor::new(None);
        let fickle = ([2.0, 0.5, 1.0], 0.1);
        talk(&mut governor, fickle, 1_200.0);
        assert!(talk(&mut governor, fickle, 1_200.0).len() <= 5);
    }

    #[test]
    fn a_slow_trial_begins_with_clauses_and_a_fixed_cadence_never_moves() {
        for (fixed, taken) in [(None, Clauses), (Some(Retranslate), Retranslate), (Some(Sentences), Sentences)] {
            let mut governor = Governor::new(fixed);
            governor.tried(Duration::from_secs(1));
            assert_eq!(talk(&mut governor, MODEST, 600.0), [taken]);
        }
    }
}
