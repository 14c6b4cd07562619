use super::Part::{HySimulmt, SenseVoice, Translator, Zipformer};
use super::*;

#[derive(Default)]
struct World {
    absent: &'static [Part],
    broken: &'static [Part],
    slow: &'static [Part],
    whisper_is_slow: bool,
    asked: Vec<Part>,
}

impl Probe for World {
    fn get(&mut self, part: Part, _: Direction) -> Result<(), Cause> {
        self.asked.push(part);
        if self.absent.contains(&part) { Err(Cause::quoted("absent")) } else { Ok(()) }
    }

    fn check(&mut self, plan: Plan, _: Direction) -> Result<(), Flaw> {
        let tested = match plan {
            Plan::Cascade { recognition: Recognition::Whisper, .. } if self.whisper_is_slow => {
                return Err(Flaw::Slow(Cause::quoted("slow")));
            }
            Plan::Cascade { translated: true, .. } => Translator,
            Plan::Cascade { recognition: Recognition::Whisper, .. } => return Ok(()),
            Plan::Cascade { recognition: Recognition::SenseVoice, .. } => SenseVoice,
            Plan::Cascade { .. } => Zipformer,
            _ => HySimulmt,
        };
        match tested {
            _ if self.broken.contains(&tested) => Err(Flaw::Broken(Cause::quoted("broken"))),
            _ if self.slow.contains(&tested) => Err(Flaw::Slow(Cause::quoted("slow"))),
            _ => Ok(()),
        }
    }
}

fn cascade(recognition: Recognition, translated: bool) -> Plan {
    Plan::Cascade { recognition, translated }
}

const RESCORED: Recognition = Recognition::Zipformer { rescored: true };
const STREAMED: Recognition = Recognition::Zipformer { rescored: false };

#[test]
fn each_part_falls_back_by_itself_and_each_reason_is_kept() {
    let table: [(_, &[Part], &[Part], _); 9] = [
        ("zh-en", &[], &[], Plan::HySimulmt),
        ("zh-en", &[], &[HySimulmt], cascade(RESCORED, true)),
        ("zh-en", &[HySimulmt, SenseVoice], &[], cascade(STREAMED, true)),
        ("zh-en", &[HySimulmt], &[Zipformer], cascade(Recognition::SenseVoice, true)),
        ("en-zh", &[HySimulmt, Zipformer], &[SenseVoice], cascade(Recognition::Whisper, true)),
        ("zh-en", &[HySimulmt], &[Translator], Plan::Whisper),
        ("en-zh", &[HySimulmt, Translator], &[], cascade(STREAMED, false)),
        ("en-zh", &[HySimulmt, Translator, Zipformer, SenseVoice], &[], Plan::Whisper),
        ("zh-zh", &[HySimulmt], &[], cascade(RESCORED, false)),
    ];
    for (direction, absent, broken, plan) in table {
        let mut world = World { absent, broken, ..World::default() };
        let decision = decide(Wishes::default(), direction.parse().unwrap(), &mut world).unwrap();
        assert_eq!(
            (decision.plan, decision.passed_over.len()),
            (plan, absent.len() + broken.len()),
            "{direction} {absent:?}"
        );
    }
}

#[test]
fn no_recogniser_is_fetched_when_whisper_will_do_it_all() {
    let mut world = World { absent: &[HySimulmt, Translator], broken: &[], ..World::default() };
    assert_eq!(decide(Wishes::default(), Direction::ZH_EN, &mut world).unwrap().plan, Plan::Whisper);
    assert_eq!(world.asked, [HySimulmt, Translator]);
}

#[test]
fn a_named_part_is_not_checked_and_not_replaced() {
    let wishes = Wishes { cascade: true, recognizer: Some(RESCORED), translator: Some(true) };
    let choose = |absent| {
        decide(wishes, Direction::ZH_EN, &mut World { absent, broken: &[Zipformer, Translator], ..World::default() })
    };
    assert_eq!(choose(&[]).unwrap().plan, cascade(RESCORED, true));
    assert_eq!(choose(&[Translator]), Err((Translator, Cause::quoted("absent"))));
    assert_eq!(choose(&[Zipformer]), Err((Zipformer, Cause::quoted("absent"))));
}

#[test]
fn speed_removes_a_translator_only_where_another_takes_its_place() {
    let table: [(_, &[Part], &[Part], _); 5] = [
        ("en-zh", &[HySimulmt], &[Translator], cascade(STREAMED, true)),
        ("zh-en", &[HySimulmt], &[Translator], Plan::Whisper),
        ("en-zh", &[], &[HySimulmt, Translator], cascade(STREAMED, true)),
        ("en-zh", &[Translator], &[HySimulmt], Plan::HySimulmt),
        ("zh-en", &[Translator], &[HySimulmt], Plan::Whisper),
    ];
    for (direction, absent, slow, plan) in table {
        let mut world = World { absent, slow, ..World::default() };
        assert_eq!(decide(Wishes::default(), direction.parse().unwrap(), &mut world).unwrap().plan, plan, "{slow:?}");
    }
}

#[test]
fn a_slow_recogniser_is_not_held_against_the_translator() {
    let mut world = World { absent: &[HySimulmt, Zipformer, SenseVoice], whisper_is_slow: true, ..World::default() };
    assert_eq!(
        decide(Wishes::default(), Direction::ZH_EN, &mut world).unwrap().plan,
        cascade(Recognition::Whisper, true)
    );
}

#[test]
fn sense_voice_is_not_fetched_to_rescore_english() {
    let mut world = World { absent: &[HySimulmt], ..World::default() };
    decide(Wishes::default(), "en-zh".parse().unwrap(), &mut world).unwrap();
    assert_eq!(world.asked, [HySimulmt, Translator, Zipformer]);
    assert!(
        cascade(RESCORED, true).covers(cascade(STREAMED, true))
            && !cascade(STREAMED, true).covers(cascade(RESCORED, true))
    );
}
