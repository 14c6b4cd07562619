use super::*;

/// Its sound is one sample of its own level. The best one never finishes "slow", and cannot say "odd".
struct Level(f32);

const BEST: f32 = 1.0;
const SPARE: f32 = 0.5;

impl Speaker for Level {
    fn speak(&self, text: &str, _: f32) -> Result<Option<Sound>, Error> {
        match text {
            "slow" if self.0 == BEST => loop {
                thread::park();
            },
            "odd" if self.0 == BEST => Err(Error::Synthesis),
            _ => Ok(Some(Sound { rate: 1, samples: vec![self.0] })),
        }
    }
}

fn ladder(is_too_heavy: bool) -> Ladder {
    let best = || -> Box<dyn Speaker> { Box::new(Level(BEST)) };
    let spare: Named = ("plain".to_owned(), Box::new(Level(SPARE)));
    Ladder::new("fine", (!is_too_heavy).then(best), Box::new(move || Ok(best())), spare, Duration::from_secs(1))
}

fn level(said: Result<Option<Sound>, Error>) -> f32 {
    said.unwrap().unwrap().samples[0]
}

#[test]
fn the_spare_says_what_the_best_is_late_for_or_cannot_and_after_two_misses_it_says_all() {
    let ladder = ladder(false);
    let say = |text| level(ladder.speak_live(text, 1.0));
    assert_eq!(["one", "odd", "slow", "two"].map(say), [BEST, SPARE, SPARE, BEST]);
    assert_eq!(ladder.standing(true), Some(("fine".to_owned(), None)));
    assert_eq!(["slow", "three"].map(say), [SPARE, SPARE]);
    assert_eq!(ladder.standing(true), Some(lesser("plain", "fine", LesserTrouble::Slow, None)));
}

#[test]
fn a_recording_gets_the_best_voice_however_slow() {
    let ladder = ladder(true);
    assert_eq!([level(ladder.speak_live("live", 1.0)), level(ladder.speak("file", 1.0))], [SPARE, BEST]);
    assert_eq!((level(ladder.speak_live("live", 1.0)), ladder.standing(false).unwrap().1), (SPARE, None));
}

#[test]
fn misses_far_apart_are_forgiven_and_the_next_talk_tries_the_best_again() {
    let (start, mut record) = (Instant::now(), Record::default());
    let minute = |minutes: u64| start + Duration::from_secs(60 * minutes);
    [0, 11].into_iter().for_each(|at| record.miss(minute(at)));
    assert!(record.ask(minute(12)));
    record.miss(minute(13));
    assert_eq!([14, 18, 22, 28].map(|at| record.ask(minute(at))), [false, false, false, true]);
}
