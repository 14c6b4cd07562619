//! Makes inputs that are nearly right, for the fuzz tests here and in `booth-engines`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

const USUAL_ROUNDS: u64 = 2_000;
const MOST_EDITS: usize = 4;

/// What parsers trip over: their own marks, the ends of ranges, and letters whose length changes with their case.
const SPLINTERS: &str =
    "\"|\\|,|;|\t|\n|\r|\r\n| |-|_|:|->|{|}|[|]|\0|\u{1}end|sep=|```|\\ud800|\u{feff}|İ|ß|ẞ|：|，|。|😀|.|auto";
/// Each may stand in for a JSON value.
const VALUES: &str =
    r#"0|-1|1|799|0.5|1e308|4294967296|18446744073709551615|18446744073709551616|null|true|""|" "|[]|{}"#;

/// Gives `check` mutants of `examples`. `BOOTH_FUZZ_ROUNDS` says how many, and `BOOTH_FUZZ_SEED` which.
pub fn fuzz(examples: &[impl AsRef<[u8]>], mut check: impl FnMut(&[u8], &mut Rng)) {
    let setting = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().expect("it is a number"));
    let seed = setting("BOOTH_FUZZ_SEED", 0);
    let mut random = Rng::with_seed(seed);
    let examples = Vec::from_iter(examples.iter().map(AsRef::as_ref));
    for round in 0..setting("BOOTH_FUZZ_ROUNDS", USUAL_ROUNDS) {
        let mut input = examples[random.usize(..examples.len())].to_vec();
        for _ in 0..random.usize(..=MOST_EDITS).min(random.usize(1..=MOST_EDITS)) {
            mutate(&mut input, &examples, &mut random);
        }
        let passed = catch_unwind(AssertUnwindSafe(|| check(&input, &mut random))).is_ok();
        assert!(passed, "seed {seed}, round {round}: {}", input.escape_ascii());
    }
}

fn mutate(input: &mut Vec<u8>, examples: &[&[u8]], random: &mut Rng) {
    let stretch = |bytes: &[u8], random: &mut Rng| {
        let start = random.usize(..=bytes.len());
        start..random.usize(start..=bytes.len().min(start + 16))
    };
    let one_of = |list: &'static str, random: &mut Rng| {
        random.choice(Vec::from_iter(list.split('|'))).unwrap_or_default().as_bytes().to_vec()
    };
    let at = stretch(input, random);
    let (old, new) = match random.u8(..10) {
        0 => (at, Vec::new()),
        1 => (at.start..input.len(), Vec::new()),
        2 => (at.start..at.end.min(at.start + 1), vec![random.u8(..)]),
        3 => (at.clone(), input[at].repeat(random.usize(2..40))),
        4 => {
            let other = examples[random.usize(..examples.len())];
            (at, other[stretch(other, random)].to_vec())
        }
        5..8 => (at.start..at.start, one_of(SPLINTERS, random)),
        _ => {
            let next = |from: usize, marks: &[u8]| (from..input.len()).find(|&index| marks.contains(&input[index]));
            let start = next(at.start, b":").map_or(at.start, |colon| colon + 1);
            (start..next(start, b",}").unwrap_or(start), one_of(VALUES, random))
        }
    };
    input.splice(old, new);
}
