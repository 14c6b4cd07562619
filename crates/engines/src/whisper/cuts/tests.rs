use super::*;
use crate::whisper::speech::tests::stretch;
use crate::whisper::timing::tests::heard;

/// Each cut's frame and how many words lie before it, and whether it has yet to be checked.
fn cuts(sound: &[usize], tokens: &[(&str, usize)], committed: usize, over: bool) -> Vec<(usize, usize, bool)> {
    let transcript = Transcript { words: &heard(tokens), committed, ended: true };
    let cuts = find(&stretch(sound), &transcript, over);
    cuts.into_iter().map(|cut| (cut.frame, cut.words, cut.unheard.is_some())).collect()
}

#[test]
fn a_stop_cuts_in_the_silence_after_it_unless_the_next_word_is_committed() {
    let tokens = [(" Good", 0), (" day", 15), (".", 40), (" Come", 46), (" in", 62)];
    assert_eq!(cuts(&[40, 4, 36], &tokens, 2, false), [(42, 2, false)]);
    assert_eq!(cuts(&[40, 4, 36], &tokens, 3, false), []);
}

#[test]
fn a_comma_or_an_abbreviation_does_not() {
    assert_eq!(cuts(&[40, 4, 36], &[(" Good", 0), (" day", 15), (",", 40), (" come", 46), (" in", 62)], 0, true), []);
    assert_eq!(cuts(&[40, 4, 36], &[(" Ask", 0), (" Dr", 15), (".", 40), (" Li", 46), (" now", 62)], 0, true), []);
}

#[test]
fn a_speaker_who_was_skipped_is_cut_off_to_be_heard_alone() {
    let second_alone = [(" If", 0), (" you", 226), (" like", 240)];
    assert_eq!(cuts(&[200, 4, 56], &second_alone, 0, true), [(202, 0, false)]);
    let first_alone = [(" Good", 0), (" day", 15), (".", 40)];
    assert_eq!(cuts(&[40, 4, 100], &first_alone, 2, false), [(42, 2, false)]);
}

#[test]
fn a_short_hole_in_a_sentence_has_to_be_checked_and_a_long_number_is_none() {
    let tokens = |middle| [(" It", 0), (" was", 10), (middle, 20), (" then", 125), (" too", 140)];
    assert_eq!(cuts(&[119, 4, 37], &tokens(" cold"), 0, true), [(121, 3, true)]);
    assert_eq!(cuts(&[119, 4, 37], &tokens(" 1963"), 0, true), []);
}

#[test]
fn endless_speech_is_cut_between_two_words_and_with_no_words_all_the_same() {
    let tokens: Vec<_> = (0..52).map(|i| (" on", 20 * i)).collect();
    let [(frame, words, _)] = cuts(&[1_040], &tokens, 50, false)[..] else { panic!("not one cut") };
    assert!(words == 50 && (995..=1_000).contains(&frame), "{frame}");
    assert_eq!((forced(&stretch(&[1_100])), forced(&stretch(&[1_170, 4, 26]))), (None, Some(Samples::from_ms(23_440))));
}

#[test]
fn a_sentence_that_is_too_long_is_cut_at_its_last_clause_and_not_its_first() {
    let words = (0..31).map(|i| (" on", 20 * i + 4));
    let tokens = Vec::from_iter(
        words.flat_map(|word| [Some(word), [84, 404].contains(&word.1).then_some((",", word.1 + 16))]).flatten(),
    );
    assert_eq!(cuts(&[100, 4, 316, 4, 196], &tokens, 0, false), [(422, 21, false)]);
}
