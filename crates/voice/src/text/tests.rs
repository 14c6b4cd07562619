use super::*;

fn check(spoken: fn(&str) -> String, table: &[(&str, &str)]) {
    let said = table.iter().map(|&(written, right)| (written, spoken(written), right));
    let wrong: Vec<_> = said.filter(|(_, said, right)| said != right).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn english_money_is_said_after_its_amount() {
    check(
        english::spoken,
        &[
            ("$1.5 million", "1.5 million dollars"),
            ("It costs $1.", "It costs 1 dollar."),
            ("$1,250,000", "1250000 dollars"),
            ("$1984", "1984 dollars"),
            ("$3.50 or £0.05", "3 dollars and 50 cents or 5 pence"),
            ("€2bn", "2 billion euros"),
            ("$5-10 million", "5 to 10 million dollars"),
            ("US$20 more", "20 U.S dollars more"),
            ("20€", "20 euros"),
        ],
    );
}

#[test]
fn english_dates_and_times_are_said_as_people_say_them() {
    check(
        english::spoken,
        &[
            ("in 1984, 1905, 1900, 2005 and 2024", "in 19 84, 19 oh 5, 19 hundred, 2005 and 20 24"),
            ("in 1492 with 1250 men", "in 14 92 with 1250 men"),
            ("1,984 and 1984.5", "1984 and 1984.5"),
            ("the 1990s and 80s", "the 19 nineties and eighties"),
            ("2024-03-05", "March 5th, 20 24"),
            ("12/25/2026 or 25/12/2026", "December 25th, 20 26 or December 25th, 20 26"),
            ("on Jan. 22 and May 3", "on January 22nd and May 3rd"),
            ("in March. 3 came", "in March. 3 came"),
            ("at 10:05 p.m. sharp", "at 10 oh 5 P.M sharp"),
            ("9:00-17:30", "9 o'clock to 17 30"),
            ("9:00am", "9 A.M"),
            ("1939–1945", "19 39 to 19 45"),
        ],
    );
}

#[test]
fn english_signs_and_abbreviations_become_words() {
    check(
        english::spoken,
        &[
            ("up 3.5%, or 5-10%", "up 3.5 percent, or 5 to 10 percent"),
            ("-5°C", "minus 5 degrees Celsius"),
            ("1 km at 60km/h in 5 minutes", "1 kilometer at 60 kilometers per hour in 5 minutes"),
            ("2 1/2 or 3/4, won 3:2", "2 and 1 half or 3 quarters, won 3 to 2"),
            ("call 555-123-4567", "call 5 5 5, 1 2 3, 4 5 6 7"),
            ("Dr. Li of the U.S. Navy, e.g. No. 1", "Doctor Li of the U.S Navy, for example number 1"),
            ("UPS, NASA and two CEOs", "U.P.S, NASA and two C.E.O's"),
            ("WE SAW IT ON THE WAY", "we saw it on the way"),
            ("COVID-19 is “over” 😀", "COVID-19 is over"),
            ("She lives in 重庆.", "She lives in chongqing."),
        ],
    );
}

#[test]
fn chinese_numbers_are_spelt_out() {
    check(
        chinese::spoken,
        &[
            ("0、10、15、110、115", "零, 十, 十五, 一百一十, 一百一十五"),
            ("101、1010、10001", "一百零一, 一千零一十, 一万零一"),
            ("120000和100010", "十二万和十万零一十"),
            ("2222", "两千二百二十二"),
            ("1,203,000,400", "十二亿零三百万零四百"),
            ("100，200", "一百, 两百"),
            ("0.05和3.14", "零点零五和三点一四"),
            ("007", "零零七"),
            ("2个、12个、第2个、2月、2万", "两个, 十二个, 第二个, 二月, 两万"),
            ("３／４", "四分之三"),
            ("12345678901234567", "一二三四五六七八九零一二三四五六七"),
        ],
    );
}

#[test]
fn chinese_signs_dates_and_latin_letters_are_all_said() {
    check(
        chinese::spoken,
        &[
            ("UPS 的价格是 1,250 美元，上涨 3.5%", "U.P.S 的价格是一千二百五十美元, 上涨百分之三点五"),
            ("$1.5万和￥20元", "一点五万美元和二十元"),
            ("2024 年 3 月 5 日", "二零二四年三月五日"),
            ("2024-03-05", "二零二四年三月五日"),
            ("1995-1996年", "一九九五到一九九六年"),
            ("距今2000年，1000年的历史", "距今两千年, 一千年的历史"),
            ("2:05到14:30，9:00", "两点零五分到十四点三十分, 九点"),
            ("比分3:2", "比分三比二"),
            ("5-10人，3~5%", "五到十人, 百分之三到百分之五"),
            ("-5℃，增长-2%", "零下五摄氏度, 增长负百分之二"),
            ("时速120km/h", "时速一百二十公里每小时"),
            ("拨打110或13812345678", "拨打幺幺零或幺三八幺二三四五六七八"),
            ("A380和5G的iPhone 15", "A三八零和五G的iPhone 十五"),
            ("我們看著銀行", "我们看着银行"),
            ("著名的《红楼梦》", "著名的 红楼梦"),
        ],
    );
}

#[test]
fn no_text_panics_or_leaves_a_digit_in_chinese() {
    let parts: Vec<_> =
        "0 1 2 9 12 00 1984 , . : - ~ / % $ ¥ m km s 年 月 第 一 不 U May pm é ’ 。 😀".split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let text: String = (0..random.usize(1..12)).map(|_| random.choice(&parts).map_or(" ", |part| part)).collect();
        assert!(!english::spoken(&text).contains(['$', '%']), "{text}");
        assert!(!chinese::spoken(&text).contains(|c: char| c.is_ascii_digit()), "{text}");
    }
}

#[test]
fn a_dot_inside_a_word_ends_no_clause() {
    let found: Vec<_> = clauses("Well, the U.S has 3.5... Really?! Yes").collect();
    assert_eq!(found, [("Well", ","), ("the U.S has 3.5", "."), ("Really", "?"), ("Yes", "")]);
}

#[test]
fn long_text_is_cut_at_its_strongest_break_and_nothing_is_lost() {
    let cut = |text| pieces(text, 10).collect::<Vec<_>>();
    assert_eq!(cut("a. b, c d e f"), ["a.", "b,", "c d e f"]);
    assert_eq!(cut("one two three"), ["one two", "three"]);
    assert_eq!(cut("ꭧꭧꭧꭧꭧꭧꭧꭧꭧꭧꭧ"), ["ꭧꭧꭧꭧꭧꭧꭧꭧꭧꭧ", "ꭧ"]);
    assert_eq!(cut("a. b"), ["a. b"]);
    assert!(cut(" ,. ").is_empty());
}
