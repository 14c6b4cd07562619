use booth_history::Error;

use crate::{Folder, sentence};

#[test]
fn words_are_found_as_people_type_them_and_nothing_is_an_operator() {
    let folder = Folder::new();
    folder.store(
        "a",
        &[
            ("我们用AI模型做同声传译。", "We interpret with an AI model."),
            ("他说增长了５０％。", "He said it’s up by \"50%\"."),
            ("咖啡馆在附近。", "The Café is NEAR the Straße, or not*"),
            ("第一行\n第二行", "C++ and snake_case"),
            ("ΟΔΟΣ 한국어", "Привет"),
        ],
    );
    let history = folder.open();
    for (query, expected) in [
        ("传译", &[0][..]),
        ("说", &[1]),
        ("。", &[2, 1, 0]),
        ("译传", &[]),
        ("ai", &[0]),
        ("Ａｉ模型", &[0]),
        ("INTERP", &[0]),
        ("terpret", &[]),
        ("model　我们 we", &[0]),
        ("model 增长", &[]),
        ("。we", &[]),
        ("it's", &[1]),
        ("%", &[1]),
        ("50%。", &[1]),
        ("\"", &[1]),
        ("cafe strasse", &[2]),
        ("NEAR", &[2]),
        ("cafe OR model", &[]),
        ("*", &[2]),
        ("mod*", &[]),
        ("_", &[3]),
        ("c++", &[3]),
        ("第二", &[3]),
        ("'); DROP TABLE passages; --", &[]),
        ("οδος 국어 ПРИВЕТ", &[4]),
        ("하", &[]),
    ] {
        let found: Vec<_> = history.search(query, 9).unwrap().hits.iter().map(|hit| hit.segment.id).collect();
        assert_eq!(found, expected, "{query}");
    }
    for query in ["", " \t", "\0", &"长".repeat(201)] {
        assert!(matches!(history.search(query, 9), Err(Error::Invalid(_))), "{query}");
    }
}

#[test]
fn a_search_gives_the_newest_of_what_a_plain_reading_would_find() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(7));
    let mut text = |most| {
        String::from_iter((0..random.usize(1..=most)).map(|_| random.choice(['天', '气', '很', '好', '吗']).unwrap()))
    };
    let (recorder, _) = folder.recorder();
    let mut stored = Vec::new();
    for session in ["a", "b"] {
        // With gaps, as when sentences were lost.
        for id in (0..350).filter(|id| id % 7 != 2 && !(100..210).contains(id)) {
            let (src, tgt) = (text(8), text(8));
            recorder.record(sentence(session, id, &src, &tgt));
            stored.push((session, id, format!("{src} {tgt}")));
        }
    }
    recorder.finish();
    let history = folder.open();
    for _ in 0..100 {
        let words = [text(4), text(2)];
        let matching = stored.iter().rev().filter(|(_, _, text)| words.iter().all(|word| text.contains(word)));
        let expected: Vec<_> = matching.map(|&(session, id, _)| (session, id)).collect();
        let found = history.search(&words.join(" "), 30).unwrap();
        let places: Vec<_> = found.hits.iter().map(|hit| (hit.session.as_str(), hit.segment.id)).collect();
        assert_eq!((&places[..], found.more), (&expected[..expected.len().min(30)], expected.len() > 30), "{words:?}");
    }
}
