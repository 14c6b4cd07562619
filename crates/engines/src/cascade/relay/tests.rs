use std::sync::mpsc::{Receiver, Sender, channel};

use booth_protocol::BLOCK_LEN;
use booth_protocol::glossary::Term;
use booth_translate::{Failure, Request};

use super::*;

/// Says the next line at each step: `committed|unsettled`, with `#corrected#` where a sentence ends, `#?#` for a gap,
/// `#=#` for the settled time, and `#@de#` for a language.
struct Recognizer(std::vec::IntoIter<&'static str>);

impl Engine for Recognizer {
    fn step(&mut self, _: &[i16], _: bool) -> Result<Step, Error> {
        let line = self.0.next().unwrap_or_default();
        let (committed, unsettled) = line.split_once('|').unwrap_or((line, ""));
        let text = |src: &str| Text { src: src.to_owned(), tgt: String::new() };
        let event = |(i, part): (usize, &str)| match i % 2 {
            0 => Event::Commit(text(part)),
            _ if part.starts_with('@') => {
                Event::Line(Line::Language { language: Language::from_code(&part[1..]).unwrap() })
            }
            _ if part == "?" => Event::Line(Line::Gap { start_ms: 0, end_ms: 1 }),
            _ if part == "=" => Event::Line(Line::Settled { ms: 1 }),
            _ => Event::Line(Line::Segment(Segment { src: Some(part.to_owned()), ..Segment::default() })),
        };
        let events = committed.split('#').enumerate().map(event).chain([Event::Partial(text(unsettled))]).collect();
        Ok(Step { events, ..Step::default() })
    }

    fn reset(&mut self, _: Option<(Direction, Latency)>) -> Result<(), Error> {
        Ok(())
    }
}

/// Translates into capitals. It answers as `gate` allows, and at once when that is closed.
struct Translator {
    gate: Receiver<()>,
    asked: Sender<Request>,
}

impl Model for Translator {
    fn write(&mut self, request: &Request) -> Result<String, Failure> {
        self.asked.send(request.clone()).unwrap();
        let _ = self.gate.recv();
        match request.source.as_str() {
            "down" => Err(Failure {
                cause: booth_protocol::Cause::quoted("refused"),
                retry: Some(Duration::ZERO),
                status: None,
            }),
            "forbidden" => {
                Err(Failure { cause: booth_protocol::Cause::quoted("wrong key"), retry: None, status: Some(401) })
            }
            "this clause is beyond it," | "foreign" => Ok("外语".to_owned()),
            source => Ok(source.to_uppercase()),
        }
    }
}

struct Rig {
    /// First, so that it is closed before the relay waits for its translator.
    gate: Option<Sender<()>>,
    relay: Relay<Recognizer>,
    asked: Receiver<Request>,
}

impl Rig {
    fn new(lines: &[&'static str], live: bool) -> Self {
        Self::at(None, lines, live)
    }

    fn at(cadence: Option<Cadence>, lines: &[&'static str], live: bool) -> Self {
        let ((open, gate), (ask, asked)) = (channel(), channel());
        let (recognizer, model) = (Recognizer(Vec::from(lines).into_iter()), Box::new(Translator { gate, asked: ask }));
        let manner = Manner { direction: "de-en".parse().unwrap(), latency: Latency::Balanced, cadence, live };
        let relay = Relay::new(recognizer, Some(model), manner);
        Self { gate: live.then_some(open), relay, asked }
    }

    fn step(&mut self, flush: bool) -> String {
        spell(self.relay.step(&[0; BLOCK_LEN], flush).unwrap())
    }

    /// Lets the translator give one answer, and collects what comes of it.
    fn answer(&mut self) -> String {
        self.answer_after(Duration::ZERO)
    }

    fn answer_after(&mut self, took: Duration) -> String {
        self.gate.as_ref().unwrap().send(()).unwrap();
        let answer = self.relay.worker.as_mut().unwrap().answer(Duration::MAX).unwrap().unwrap();
        let mut step = Step::default();
        self.relay.take(Answer { took, ..answer }, &mut step).unwrap();
        step.events.extend(self.relay.collect().unwrap().events);
        spell(step)
    }

    fn asked(&self) -> Vec<String> {
        self.asked.try_iter().map(|request| request.source).collect()
    }
}

/// Commits as they are, `#` for a segment, `!#` for an untranslated one, a notice in brackets, and the partial after `|`.
fn spell(step: Step) -> String {
    let spell = |event| match event {
        Event::Commit(Text { src, tgt }) => src + &tgt,
        Event::Line(Line::Notice(notice)) => {
            format!("[{} {}{}]", notice.name(), notice.active, notice.message.rsplit_once(':').unwrap().1)
        }
        Event::Line(Line::Policy { policy: None | Some(Cadence::Retranslate) }) => String::new(),
        Event::Line(Line::Policy { policy: Some(cadence) }) => format!("<{cadence}>"),
        Event::Line(Line::Gap { .. }) => "?".to_owned(),
        Event::Line(Line::Settled { .. }) => "=".to_owned(),
        Event::Line(Line::Segment(Segment { untranslated: true, .. })) => "!#".to_owned(),
        Event::Line(_) => "#".to_owned(),
        Event::Partial(Text { src, tgt }) => format!("|{src}{tgt}"),
    };
    step.events.into_iter().map(spell).collect()
}

#[test]
fn a_sentence_is_translated_as_it_grows_and_finished_from_its_corrected_source_before_its_segment() {
    let mut rig = Rig::new(&["a| b", " b| c", " c#a b x# d", ""], false);
    let steps = [false, false, false, true].map(|flush| rig.step(flush));
    assert_eq!(steps, ["a| bA B", " bA B| c C", " c X# d| D", " D#|"]);
}

#[test]
fn a_slow_translator_skips_steps_and_no_sentence_and_the_source_goes_on() {
    let mut rig = Rig::new(&["a", " b", " c#a b c# d", " e#d e# f| g"], true);
    assert_eq!([(); 4].map(|()| rig.step(false)), ["a|", " b|", " c| d", "| d e f g"]);
    assert_eq!([(); 3].map(|()| rig.answer()), ["| d e f g", "A B C# d e| f g", " D E# f| g"]);
    rig.gate = None;
    assert_eq!(rig.step(true), " F#|");
    assert_eq!(rig.asked(), ["a", "a b c", "d e", "f g", "f"]);
}

#[test]
fn nothing_is_settled_and_no_gap_is_told_before_the_sentences_in_front_are_translated() {
    let mut rig = Rig::new(&["#=#a#a##?#", " b#b##=#", "#=#"], true);
    assert_eq!([(); 3].map(|()| rig.step(false)), ["=a|", "| b", "| b"]);
    assert_eq!([(); 2].map(|()| rig.answer()), ["A#? b|", " B#=|"]);
}

#[test]
fn an_outage_is_reported_with_what_it_cost_and_the_source_goes_on() {
    let mut rig = Rig::new(&["down#down#", " down#down#", " up#up#"], false);
    assert_eq!(rig.step(false), "down[translator_down true 0.][translator_down true 1.]!#|");
    assert_eq!(rig.step(false), " down[translator_down true 2.]!#|");
    assert_eq!(rig.step(false), " up[translator_down false 2.]UP#|");
}

#[test]
fn in_an_outage_a_sentence_does_not_wait_for_a_translator_that_hangs() {
    let mut rig = Rig::new(&["down", "#a# b"], true);
    assert_eq!([rig.step(false), rig.answer(), rig.step(false)], ["down|", "[translator_down true 0.]|", "| b"]);
    rig.relay.waiting[0].since -= OUTAGE_PATIENCE;
    assert_eq!(rig.step(false), "[translator_down true 1.]!# b|");
    assert_eq!(rig.answer(), "[translator_down false 1.]|");
}

#[test]
fn a_sentence_that_the_guards_refuse_is_reported() {
    let mut rig = Rig::new(&["x#foreign#", " y#y#"], false);
    assert_eq!([(); 2].map(|()| rig.step(false)), ["x[untranslated true 1.]!#|", " y[untranslated false 1.]Y#|"]);
}

#[test]
fn a_recording_fails_at_once_with_a_translator_that_can_never_answer() {
    let error = Rig::new(&["forbidden"], false).relay.step(&[0; BLOCK_LEN], false).unwrap_err();
    assert_eq!(error.to_string(), "wrong key");
}

#[test]
fn a_translation_of_words_that_the_recogniser_withdraws_does_not_run_into_the_next_sentence() {
    let mut rig = Rig::new(&["|a b", "|a b c", "", "d#d#"], false);
    assert_eq!([(); 4].map(|()| rig.step(false))[2..], ["#|", "d D#|"]);
    let mut rig = Rig::new(&["|a b", ""], false);
    assert_eq!([(); 2].map(|()| rig.step(false)), ["|a bA B", "|"]);
}

#[test]
fn captions_ask_nothing_and_the_glossary_outlasts_a_change_of_direction() {
    let mut rig = Rig::new(&["a#a#", "term#term#"], false);
    rig.relay.set_glossary(&vec![Term::new("term", "word")].try_into().unwrap()).unwrap();
    for (direction, said) in [("de-de", "a#|"), ("de-en", "termTERM#|")] {
        rig.relay.reset(Some((direction.parse().unwrap(), Latency::Low))).unwrap();
        assert_eq!(rig.step(false), said);
    }
    let terms: Vec<_> = rig.asked.try_iter().map(|request| request.terms).collect();
    assert_eq!(terms, [[("term".to_owned(), "word".to_owned())]]);
}

#[test]
fn each_settled_clause_is_translated_once_even_if_its_sentence_ends_meanwhile() {
    let lines = ["when the bridge was opened|,", ",| nobody", " nobody came#when the bridge was opened, nobody came#"];
    let mut rig = Rig::at(Some(Cadence::Clauses), &lines, true);
    assert_eq!(
        [(); 3].map(|()| rig.step(false)),
        ["when the bridge was opened<clauses>|,", ",| nobody", " nobody came|"]
    );
    assert_eq!([(); 2].map(|()| rig.answer()), ["WHEN THE BRIDGE WAS OPENED,|", " NOBODY CAME#|"]);
    assert_eq!(rig.asked(), ["when the bridge was opened,", "nobody came"]);
}

#[test]
fn a_clause_that_fails_goes_with_the_rest_and_a_sentence_that_its_clauses_cover_asks_no_more() {
    let mut rig = Rig::at(Some(Cadence::Clauses), &["this clause is beyond it,", " alas##"], false);
    assert_eq!([(); 2].map(|()| rig.step(false))[1], " alasTHIS CLAUSE IS BEYOND IT, ALAS#|");
    let mut rig = Rig::at(Some(Cadence::Clauses), &["that is all there is to say.", "##"], false);
    assert_eq!([(); 2].map(|()| rig.step(false))[1], "#|");
    assert_eq!(rig.asked().len(), 1);
}

#[test]
fn slow_answers_turn_it_to_clauses_between_two_sentences_and_it_says_so() {
    let mut rig = Rig::new(&["a b", " c", " d", " e", " f", "##", " g h"], true);
    for _ in 0..5 {
        rig.step(false);
        assert!(!rig.answer_after(Duration::from_secs(2)).contains('<'));
    }
    rig.step(false);
    assert!(rig.answer().ends_with("F#<clauses>|"));
    assert_eq!((rig.step(false).as_str(), rig.relay.is_working()), (" g h|", false));
}

#[test]
fn each_sentence_is_translated_its_own_way_or_passes_through() {
    for (direction, ways, text) in [("de+en", &["de-en", "en-de"][..], "JA. YES."), ("de-en", &["de-en"], "JA. Yes.")] {
        let mut rig = Rig::new(&["#@de#Ja.#Ja.##@en# Yes.#Yes.#"], false);
        rig.relay.reset(Some((direction.parse().unwrap(), Latency::Sentence))).unwrap();
        let (mut translation, mut languages) = (String::new(), Vec::new());
        for event in rig.relay.step(&[0; BLOCK_LEN], true).unwrap().events {
            match event {
                Event::Commit(Text { tgt, .. }) => translation += &tgt,
                Event::Line(Line::Language { language }) => languages.push((language.code(), translation.len())),
                Event::Line(Line::Segment(segment)) => assert!(!segment.untranslated),
                _ => {}
            }
        }
        assert_eq!(Vec::from_iter(rig.asked.try_iter().map(|request| request.direction.to_string())), ways);
        assert_eq!((translation.as_str(), languages), (text, vec![("de", 0), ("en", 3)]));
    }
}
