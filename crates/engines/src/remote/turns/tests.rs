use std::collections::VecDeque;

use super::*;

/// Gives its answers in order, then waits for ever. A whole utterance is always "a b c", "A B C.".
#[derive(Default)]
struct Script {
    answers: VecDeque<(&'static str, &'static str)>,
    /// For each request, its turns and the blocks of its last audio. A whole utterance has 0 turns.
    asked: Vec<(usize, usize)>,
}

impl Model for Script {
    fn complete(&mut self, request: &Value, _: bool) -> Result<Option<Answer>, Error> {
        let messages = request["messages"].as_array().unwrap();
        let audio = messages[messages.len() - 2]["content"].as_array().unwrap().last().unwrap();
        let blocks = audio["input_audio"]["data"].as_str().unwrap().len() * 3 / 4 / (2 * BLOCK_LEN);
        let whole = request["max_tokens"] == 256;
        self.asked.push((if whole { 0 } else { messages.len() / 2 }, blocks));
        let (src, tgt) = if whole { ("a b c", "A B C.") } else { self.answers.pop_front().unwrap_or_default() };
        let fails = tgt == "fail" || (whole && self.answers.front() == Some(&("", "no whole")));
        Ok((!fails).then(|| Answer {
            text: Text { src: src.into(), tgt: tgt.into() },
            tokens: 1,
            derailed: tgt == "loop",
        }))
    }
}

/// Runs `sound`, in which `#` is a loud block, `~` room noise, `.` a silent one, `=` two loud ones at once and `!` a flush.
fn run(sound: &str, answers: &[(&'static str, &'static str)]) -> (Text, Vec<(usize, usize)>) {
    let script = Script { answers: answers.iter().copied().collect(), asked: Vec::new() };
    let (mut turns, mut text) = (Turns::new(script, Direction::ZH_EN).unwrap(), Text::default());
    for mark in sound.chars() {
        let pcm = match mark {
            '#' => vec![3_000; BLOCK_LEN],
            '=' => vec![3_000; 2 * BLOCK_LEN],
            '~' => vec![10; BLOCK_LEN],
            '.' => vec![0; BLOCK_LEN],
            _ => Vec::new(),
        };
        for event in turns.step(&pcm, mark == '!').unwrap().events {
            let (src, tgt) = match event {
                Event::Commit(Text { src, tgt }) => (src, tgt),
                Event::Line(Line::Notice(notice)) if notice.active => (String::new(), notice.name().to_owned()),
                Event::Line(Line::Gap { start_ms, end_ms }) => (format!("gap {start_ms}-{end_ms}"), String::new()),
                _ => continue,
            };
            text = Text { src: text.src + &src, tgt: text.tgt + &tgt };
        }
    }
    (text, turns.model.asked)
}

#[test]
fn the_first_turn_is_long_so_is_one_that_catches_up_and_long_silence_is_not_sent() {
    let (text, asked) = run("...###=........", &[("a", "A"), ("", ""), (" b", " B"), (" c", " C.")]);
    assert_eq!(text.tgt, "A B C.");
    assert_eq!(asked, [(1, 2), (2, 1), (3, 2), (4, 1), (5, 1), (6, 1)]);
}

#[test]
fn speech_left_untranslated_at_a_pause_or_the_end_is_translated_whole() {
    let (text, asked) = run("###.....##", &[("x.", "X."), (" a", ""), ("", ""), ("", ""), ("", ""), ("y", "Y")]);
    assert_eq!((text.src.as_str(), text.tgt.as_str()), ("x. a b c y", "X. A B C. Y"));
    assert_eq!(asked[5..], [(0, 4), (1, 2)]);

    let (text, asked) = run("#!", &[]);
    assert_eq!((text.tgt.as_str(), asked), ("A B C.", vec![(1, 2), (0, 2)]));
}

#[test]
fn a_flush_in_mid_sentence_gives_the_model_a_pause_to_finish_on() {
    let (text, asked) = run("##!!", &[("a b", "A"), ("", " B.")]);
    assert_eq!((text.tgt.as_str(), asked), ("A B.", vec![(1, 2), (2, 1)]));
}

#[test]
fn a_derailed_answer_is_replaced_by_the_whole_translation() {
    let (text, asked) = run("####", &[("z z z", "loop"), ("y", "Y")]);
    assert_eq!((text.tgt.as_str(), asked), ("A B C. Y", vec![(1, 2), (0, 2), (1, 2)]));
}

#[test]
fn neither_the_history_nor_the_pending_audio_grows_without_bound() {
    let longest =
        |answer| run(&"#".repeat(300), &[answer; 300]).1.into_iter().fold((0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)));
    assert_eq!(longest((" a.", " A.")), (40, 2));
    assert_eq!(longest((" a", " A")), (80, 2));
    assert_eq!(longest(("", "")), (34, 35));
}

#[test]
fn a_request_that_always_fails_does_not_hold_the_session_up() {
    let (text, asked) = run("###", &[("a", "A"), ("", "fail"), ("b", "B")]);
    assert_eq!((text.tgt.as_str(), asked), ("A B", vec![(1, 2), (2, 1), (1, 2)]));

    let (text, asked) = run("##!", &[("", ""), ("", "no whole"), ("", "no whole")]);
    assert_eq!((text.tgt.as_str(), asked), ("untranslated", vec![(1, 2), (0, 2), (1, 2), (0, 2)]));
    assert_eq!(text.src, "gap 0-1600");
}

#[test]
fn room_noise_is_never_translated_whole() {
    let (text, asked) = run(&("~".repeat(80) + "!"), &[]);
    assert!(text == Text::default() && asked.iter().all(|&(turns, _)| turns > 0), "{asked:?}");
}
