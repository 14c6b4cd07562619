use super::*;

fn read(text: &str) -> Result<Vec<String>, String> {
    let glossary = Glossary::from_table(text).map_err(|error| error.to_string())?;
    Ok(glossary.terms().iter().map(|term| term.sides().collect::<Vec<_>>().join("=")).collect())
}

#[test]
fn a_table_is_read_however_it_was_saved() {
    for text in [
        "C#,C井\nSmith Ltd,史密斯\n:)",
        "\u{feff}Term;Translation\r\nC#;C井\r\n;\r\n\r\n Smith  Ltd ; 史密斯 \r\n:);\r\n",
        "术语表，第二版\n\n术语\t译文\t备注\nC#\tC井\tone, two; three\nSmith Ltd\t史密斯\n:)\n",
        "Our terms,,\n,,\nNo.,译文,Source_Term (EN)\n1,C井,C#\n2,史密斯,\"Smith\nLtd\"\n3,,:)",
        "sep=;\nENGLISH;中文\nC#;C井\nENGLISH;中文\nSmith Ltd; \"史密斯\"\n:)\nC#;C井",
        "Terms, v2\nterm,translation\nC#,C井\nSmith Ltd,史密斯\n:)",
        "```csv\nC#,,C井\nSmith Ltd,,史密斯\n:),,\n```\n",
        "C#,C井,\"a note, and\nmore\"\nSmith Ltd,史密斯,\n:),,",
        "序号,英文名称,中文名称\n1,C#,C井\n2,Smith Ltd,史密斯\n3,:),",
        "1,C#,C井\n2,Smith Ltd,史密斯\n3,:)",
        "英文术语,中文译名\nC#,C井\nSmith Ltd,史密斯\n:)",
        "English term\tChinese name\nC#\tC井\nSmith Ltd\t史密斯\n:)",
        "C#，C井\nSmith Ltd；史密斯\n:)",
        "C#,C井\nSmith Ltd，史密斯\n:)",
        ",,\r,C#,C井,\r,Smith Ltd,史密斯,\r,:),,",
    ] {
        assert_eq!(read(text).unwrap(), ["C#=C井", "Smith Ltd=史密斯", ":)"], "{text}");
    }
}

#[test]
fn terms_that_look_like_structure_are_kept() {
    assert_eq!(read("a/b\t1,000\nSmith, John\t约翰").unwrap(), ["a/b=1,000", "Smith, John=约翰"]);
    assert_eq!(read("\"Smith, John\"\nEnglish").unwrap(), ["Smith, John", "English"]);
    assert_eq!(read("sink,汇\nsource,target").unwrap(), ["sink=汇", "source=target"]);
    assert_eq!(read("Docker\nEnglish,英语\nChinese,中文").unwrap(), ["Docker", "English=英语", "Chinese=中文"]);
    assert_eq!(read("Hotwords\nKubernetes").unwrap(), ["Kubernetes"]);
    assert_eq!(read(" \n").unwrap(), [""; 0]);
}

#[test]
fn what_is_ambiguous_is_refused_with_its_line() {
    let many: String = (0..=MAX_TERMS).map(|n| format!("term{n}\n")).collect();
    for (text, words) in [
        ("a,b\n\nSmith, John,约翰", "line 3: it has too many columns"),
        ("a,b\nc,d\ne;f", "line 3: is this one term or a pair?"),
        ("学而时习之，不亦说乎", "line 1: is this one term or a pair?"),
        ("a,b\ntariff,??", "line 2: the Chinese was lost"),
        ("a,b\n\n\na,c", r#"line 4: "a" is translated both as "b" and as "c""#),
        ("a,b\n,c", "line 2: the translation"),
        ("a,b\nc,\"d\ne,f\n", "line 2: a quote is not closed"),
        ("\"a, b,c\nd,e\n", "line 1: a quote is not closed"),
        ("d,e\n\"a, b,c\n", "line 2: a quote is not closed"),
        (&"x".repeat(101), "line 1: \"xxxx"),
        (&many, "a glossary may have at most 5,000"),
    ] {
        let message = read(text).unwrap_err();
        assert!(message.starts_with(words), "{message}");
    }
}

#[test]
fn a_table_of_too_many_cells_is_refused_before_its_terms_are_read() {
    let wide = format!("a{}\n", ",".repeat(999));
    assert_eq!(Glossary::from_table(&wide.repeat(100)).unwrap().terms().len(), 1);
    assert!(Glossary::from_table(&wide.repeat(201)).unwrap_err().to_string().contains("at most 5,000"));
}

#[test]
fn no_text_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = ["\n", "\r", ",", ";", "\t", "\"", " ", "，", "术语", "译文", "a", "sep=", "\u{feff}", "\0"];
    let accepted = (0..3_000).filter(|_| {
        let text: String = (0..random.usize(..14)).filter_map(|_| random.choice(pieces)).collect();
        Glossary::from_table(&text).is_ok_and(|glossary| glossary.terms().iter().all(|entry| !entry.term.is_empty()))
    });
    assert!(accepted.count() > 300);
}

#[test]
fn added_terms_win_and_the_rest_are_kept() {
    let [file, typed, both] =
        ["a,甲\nb,乙", "b,丙\nc", "b,丙\nc\na,甲"].map(|text| Glossary::from_table(text).unwrap());
    assert_eq!(file.extended(typed), Ok(both));
}

#[test]
fn json_terms_may_be_written_three_ways() {
    let json = r#"["a", ["b", "乙"], {"term": " c\n", "translation": "丙"}, {"src": "d", "tgt": ""}, ["e"], ""]"#;
    assert_eq!(serde_json::from_str(json).ok(), Glossary::from_table("a\nb,乙\nc,丙\nd\ne").ok());
}

#[test]
fn only_whole_terms_count_and_a_pair_serves_both_directions() {
    let glossary = Glossary::from_table("AI,人工智能\nC#,C井\n卷积,convolution\nbooth").unwrap();
    assert_eq!(glossary.pairs_in("He said the air was fine."), []);
    assert_eq!(glossary.pairs_in("Convolutions in c#."), [("C#", "C井"), ("convolution", "卷积")]);
    assert_eq!(glossary.pairs_in("用AI做卷积"), [("AI", "人工智能"), ("卷积", "convolution")]);
    assert_eq!(glossary.words_in("Booth's 人工智能"), ["人工智能", "booth"]);
}
