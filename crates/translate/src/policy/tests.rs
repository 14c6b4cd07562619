use booth_protocol::glossary::Term;

use super::*;

fn policy(direction: &str, latency: Latency) -> Policy {
    Policy::new(direction.parse().unwrap(), latency, Glossary::default())
}

/// What each answer commits. The last is for the whole sentence.
fn commits(policy: &mut Policy, answers: &[&str]) -> Vec<String> {
    let (whole, steps) = answers.split_last().unwrap();
    let steps: Vec<String> = steps.iter().map(|answer| policy.step(answer)).collect();
    [steps, vec![policy.finish("source", Some(whole))]].concat()
}

#[test]
fn a_word_is_committed_once_two_answers_agree_on_it_and_it_is_not_the_last() {
    let answers = ["We go.", "We went home.", "We went home early.", "We went home early today."];
    assert_eq!(commits(&mut policy("zh-en", Latency::Balanced), &answers), ["", "We", " went", " home early today."]);
}

#[test]
fn chinese_is_committed_in_whole_words_and_numbers() {
    let answers = ["我们今天。", "我们今年花了3。", "我们今年花了3.5万。", "我们今年花了3.5万元。"];
    let commits = commits(&mut policy("en-zh", Latency::Balanced), &answers);
    assert_eq!(commits, ["", "我们", "今年花了", "3.5万元。"]);
}

#[test]
fn low_latency_does_not_wait_for_agreement_on_words_far_from_the_end() {
    let answer = "one two three four five";
    assert_eq!(policy("zh-en", Latency::Low).step(answer), "one two");
    assert_eq!(policy("zh-en", Latency::Balanced).step(answer), "");
}

#[test]
fn a_model_that_wavers_does_not_hold_the_translation_back_for_long() {
    let answers = ["We left.", "Off we went.", "We left the house at noon.", "We left the house at noon today."];
    let commits = commits(&mut policy("zh-en", Latency::Balanced), &answers);
    assert_eq!(commits, ["", "", "We left the", " house at noon today."]);
}

#[test]
fn nothing_is_asked_twice_or_at_sentence_latency_or_about_punctuation() {
    let mut balanced = policy("en-zh", Latency::Balanced);
    let asked = ["", " so we", " So, we.", " so we went"].map(|source| balanced.ask(source).is_some());
    assert_eq!(asked, [false, true, false, true]);
    assert!(balanced.ask_whole(" ... ").is_none());
    assert!(policy("en-zh", Latency::Sentence).ask("so we").is_none());
}

#[test]
fn a_model_that_rewords_what_is_committed_goes_on_after_it() {
    let answers = ["The big dog ran.", "The big dog ran off.", "A large dog ran off at night."];
    assert_eq!(commits(&mut policy("zh-en", Latency::Balanced), &answers).concat(), "The big dog ran off at night.");
    let answers = ["他们喜欢这本。", "他们喜欢这个。", "他们喜爱音乐。"];
    assert_eq!(commits(&mut policy("en-zh", Latency::Balanced), &answers), ["", "他们喜欢", "喜爱音乐。"]);
}

#[test]
fn a_clause_that_a_model_moves_to_the_front_is_not_lost() {
    let answers = ["我们明天去北京开会。", "我们明天去北京开会吧。", "如果不下雨，我们明天去北京开会。"];
    let translation = commits(&mut policy("en-zh", Latency::Balanced), &answers).concat();
    assert_eq!(translation, "我们明天去北京开会。（如果不下雨）");
}

#[test]
fn sentences_carry_the_spaces_between_them() {
    for (direction, sentences, joined) in
        [("zh-en", ["Hello.", "Bye."], "Hello. Bye."), ("en-zh", ["你好。", "再见"], "你好。再见")]
    {
        let mut policy = policy(direction, Latency::Balanced);
        assert_eq!(sentences.map(|sentence| policy.finish("source", Some(sentence))).concat(), joined);
        assert_eq!(policy.finish("source", Some("1")), " 1");
    }
}

#[test]
fn a_request_has_the_committed_words_the_last_sentences_and_only_the_terms_that_occur() {
    let mut policy = policy("en-zh", Latency::Balanced);
    let terms = [("booth", "同传间"), ("cascade", "级联"), ("Rust", "")];
    *policy.glossary() = terms.map(|(term, translation)| Term::new(term, translation)).to_vec().try_into().unwrap();
    for (source, translation) in
        [("One.", Some("一。")), ("Two.", Some("二。")), ("Lost.", None), ("Six.", Some("六。"))]
    {
        policy.finish(source, translation);
    }
    policy.step("我们喜欢");
    policy.step("我们需要");
    let request = policy.ask(" We need a Booth in Rust").unwrap();
    let pair = |source: &str, translation: &str| (source.to_owned(), translation.to_owned());
    assert_eq!(request.committed, "我们");
    assert_eq!(request.context, [pair("Two.", "二。"), pair("Six.", "六。")]);
    assert_eq!(request.terms, [pair("booth", "同传间")]);
}

#[test]
fn whatever_a_model_writes_the_commits_join_to_what_it_is_told_is_committed() {
    let pieces = ["a", "bc", " de", " F", ".", ", ", "我们", "今", "天", "。", "“", "3", "é", "İ", "-", "😀"];
    let mut random = fastrand::Rng::with_seed(5);
    for direction in ["zh-en", "en-zh"].repeat(100) {
        let mut policy = policy(direction, random.choice([Latency::Low, Latency::Balanced]).unwrap());
        let (mut answer, mut shown) = (Vec::new(), String::new());
        for _ in 0..8 {
            answer.truncate(random.usize(answer.len().saturating_sub(6)..=answer.len()));
            answer.extend((0..5).map(|_| random.choice(pieces).unwrap()));
            shown += &policy.step(answer.concat().trim());
            assert_eq!(policy.ask_whole("source").unwrap().committed, shown);
        }
        policy.finish("source", Some(answer.concat().trim()));
        assert!(!policy.has_begun());
    }
}

fn by_clauses(direction: &str) -> Policy {
    let mut policy = Policy::new(direction.parse().unwrap(), Latency::Balanced, Glossary::default());
    policy.adapt(Latency::Balanced, Cadence::Clauses);
    policy
}

#[test]
fn each_clause_is_asked_about_once_with_those_before_it_as_context() {
    let mut policy = by_clauses("zh-en");
    let mut settled = "今天的天气非常好，".to_owned();
    assert!(policy.ask(&settled).is_none());
    let first = policy.ask_clause(&settled, "").unwrap();
    assert_eq!(policy.clause(&first.source, "It is fine today."), "It is fine today,");
    settled += "我们去";
    assert!(policy.ask_clause(&settled, "").is_none());
    assert_eq!(policy.ask_ahead(&settled).unwrap().source, "我们去");
    assert!(policy.ask_ahead(&settled).is_none());

    let sentence = "今天天气非常好，我们去公园。";
    let last = policy.ask_whole(sentence).unwrap();
    assert_eq!((&*last.source, &*last.committed), ("我们去公园。", ""));
    assert_eq!(last.context, [(first.source, "It is fine today.".to_owned())]);
    policy.adapt(Latency::Balanced, Cadence::Retranslate);
    assert_eq!(policy.finish(sentence, Some("We go to the park.")), " we go to the park.");
    assert_eq!(policy.cadence(), Cadence::Clauses, "a sentence is finished as it was begun");
}

#[test]
fn the_context_of_clauses_mostly_only_grows_and_stays_bounded() {
    let (mut policy, mut before, mut cuts) = (by_clauses("en-zh"), Vec::new(), 0);
    for n in 0..100 {
        let sentence = format!("This is the sentence number {n}.");
        let Request { context, .. } = policy.ask_whole(&sentence).unwrap();
        cuts += usize::from(!context.starts_with(&before));
        assert!(context.len() <= 12);
        policy.finish(&sentence, Some("一句话。"));
        before = context;
    }
    assert!((5..=12).contains(&cuts), "{cuts}");
}
