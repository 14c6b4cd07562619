use super::*;

fn check(table: &[(&str, &str)]) {
    let pinyin = |text| read(text).concat().iter().map(|s| format!("{}{}", s.sound, s.tone)).collect::<Vec<_>>();
    let said = table.iter().map(|&(text, right)| (text, pinyin(text).join(" "), right));
    let wrong: Vec<_> = said.filter(|(_, said, right)| said != right).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn polyphones_are_read_by_their_words() {
    check(&[
        ("银行", "yin2 hang2"),
        ("行走", "xing2 zou3"),
        ("长大", "zhang3 da4"),
        ("路很长", "lu4 hen3 chang2"),
        ("银行行长", "yin2 hang2 hang2 zhang3"),
        ("其中行人", "qi2 zhong1 xing2 ren2"),
        ("重新重视", "chong2 xin1 zhong4 shi4"),
        ("音乐和快乐", "yin1 yue4 he2 kuai4 le4"),
        ("还没还钱", "hai2 mei2 huan2 qian2"),
        ("觉得睡觉", "jue2 de5 shui4 jiao4"),
        ("跑得快", "pao3 de5 kuai4"),
        ("慢慢地走", "man4 man4 de5 zou3"),
        ("我得去", "wo2 dei3 qu4"),
        ("获得成功", "huo4 de2 cheng2 gong1"),
        ("部长的长时间", "bu4 zhang3 de5 chang2 shi2 jian1"),
        ("视为", "shi4 wei2"),
        ("三只猫", "san1 zhi1 mao1"),
        ("因为成为", "yin1 wei4 cheng2 wei2"),
        ("首都都是", "shou3 du1 dou1 shi4"),
        ("效率和会计", "xiao4 lü4 he2 kuai4 ji4"),
    ]);
}

#[test]
fn tones_change_in_company() {
    check(&[
        ("你好", "ni2 hao3"),
        ("小老虎", "xiao3 lao2 hu3"),
        ("不是不好", "bu2 shi4 bu4 hao3"),
        ("不一样", "bu4 yi2 yang4"),
        ("一天", "yi4 tian1"),
        ("一万一千", "yi2 wan4 yi4 qian1"),
        ("第一次", "di4 yi1 ci4"),
        ("十一万", "shi2 yi1 wan4"),
        ("一九八一年一月一日", "yi1 jiu3 ba1 yi1 nian2 yi1 yue4 yi1 ri4"),
        ("统一的", "tong3 yi1 de5"),
    ]);
}

#[test]
fn pinyin_becomes_kokoros_symbols() {
    let table = "中ꭧʊ→ŋ 国kwo↗ 是ʂɨ↘ 次ʦʰɨ↘ 学ɕɥe↗ 去ʨʰy↘ 女ny↓ 月ɥe↘ 元ɥɛ↗n 云y↗n 有jou↓ 六ljou↘ 对twei↘ 问wə↘n 我wo↓ \
                 五u↓ 七ʨʰi→ 英i→ŋ 用jʊ↘ŋ 天tʰjɛ→n 二ɚ↘ 的tɤ 波pwo→ 好xau↓ 安a→n 人ɻə↗n";
    for entry in table.split(' ') {
        let written = entry.chars().next().unwrap();
        assert_eq!(format!("{written}{}", ipa(&Syllable::usual(written).unwrap())), entry);
    }
}

#[test]
fn every_listed_phrase_has_a_syllable_for_each_character() {
    for (phrase, reading) in PHRASES.iter() {
        let len = phrase.chars().count();
        assert!((2..=MAX_PHRASE).contains(&len) && reading.split(' ').count() == len, "{phrase} {reading}");
    }
}
