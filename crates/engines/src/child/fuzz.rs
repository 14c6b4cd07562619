//! Mutated frames through the child's loop.

#[path = "../../../core/tests/simulated/mutator.rs"]
mod mutator;

use std::io::Cursor;

use booth_protocol::child::{KIND_JSON, KIND_PCM, KIND_PREVIEW, frame};
use booth_protocol::{Direction, Latency};

use super::*;

struct Deaf;

impl Engine for Deaf {
    fn step(&mut self, _: &[i16], _: bool) -> Result<Step, Error> {
        Ok(Step { events: Vec::new(), speech: false, tokens: 0 })
    }

    fn reset(&mut self, _: Option<(Direction, Latency)>) -> Result<(), Error> {
        Ok(())
    }
}

#[test]
fn fuzzed_frames_end_in_done_or_an_error_and_no_audio_is_made_up() {
    let control = |json: &str| frame(KIND_JSON, json.as_bytes());
    let examples = [
        [frame(KIND_PCM, &[1; 33]), control(r#"{"type":"flush"}"#), frame(KIND_PCM, &[2; 64])],
        [frame(KIND_PREVIEW, &[1; 31]), frame(KIND_PCM, &[]), control(r#"{"type":"reset"}"#)],
        [
            control(r#"{"type":"direction","direction":"de-en","latency":"low"}"#),
            frame(KIND_PCM, &[3; 40]),
            control(r#"{"type":"glossary","terms":[{"term":"a","translation":"甲"}]}"#),
        ],
    ];
    mutator::fuzz(&examples.map(|frames| frames.concat()), |input, random| {
        let (mode, mut output) = (Mode { framed: true, catch_up: random.bool() }, Vec::new());
        let outcome = run(|| Ok(Deaf), mode, Cursor::new(input.to_vec()), &mut output);
        let lines =
            serde_json::Deserializer::from_slice(&output).into_iter().collect::<Result<Vec<Line>, _>>().unwrap();
        let answered = lines.iter().map(|line| if let Line::Turn(turn) = line { turn.ms } else { 0 });
        assert!(answered.sum::<u64>() <= Samples::of(&pcm_from_bytes(input)).ms());
        assert!(
            matches!(
                (&outcome, lines.last()),
                (Ok(()), Some(Line::Done { .. })) | (Err(Error::Input(_)), Some(Line::Error { .. }))
            ),
            "{outcome:?} after {lines:?}"
        );
    });
}
