use super::*;

const END: Token = 19;

fn search(draft: &[Token], followed: usize, tolerance: Option<f32>) -> Search {
    let allowed = (0..=END).map(|token| token != 13).collect();
    Search { draft: draft.into(), followed, tolerance, ..Search::new(vec![90, 91], allowed, 200) }
}

/// Decodes with a model that wants these tokens and frames, by a logit of 5. Gives the tokens and the passes taken.
fn run(search: &Search, wanted: &[(Token, usize)]) -> (Vec<Token>, usize) {
    resume(Progress::new(search, None), wanted)
}

fn resume(mut progress: Progress, wanted: &[(Token, usize)]) -> (Vec<Token>, usize) {
    let (search, mut passes) = (progress.search, 0);
    while let Some(feed) = progress.next_feed(0) {
        let predict = |row: usize| {
            let index = (feed.position + row + 1).saturating_sub(search.header.len());
            let (token, frame) = wanted.get(index).copied().unwrap_or((END, 199));
            let logits = (0..=END).map(|other| if other == token { 5.0 } else { 0.0 });
            let attention = (0..300).map(|other| f32::from(other == frame)).collect();
            Prediction { logits: logits.filter(|_| row >= feed.unscored).collect(), attention }
        };
        progress.accept(&(0..feed.tokens.len()).map(predict).collect::<Vec<_>>());
        passes += 1;
    }
    (progress.pieces.iter().map(|piece| piece.token).collect(), passes)
}

fn spoken(tokens: &[Token]) -> Vec<(Token, usize)> {
    tokens.iter().copied().zip((0..).step_by(10)).collect()
}

#[test]
fn a_draft_saves_passes_and_never_changes_the_result() {
    let text = vec![1, 2, 3, 4, 5, 6];
    for (draft, passes) in [(&[][..], 7), (&text, 1), (&[1, 2, 9, 4, 5, 6], 3), (&[1, 2, 3, 4, 5, 6, 7, 8], 1)] {
        assert_eq!(run(&search(draft, 0, None), &spoken(&text)), (text.clone(), passes), "{draft:?}");
    }
}

#[test]
fn followed_tokens_are_left_only_beyond_the_tolerance() {
    for (tolerance, expected) in [(None, [7, 8, 3]), (Some(6.0), [7, 8, 3]), (Some(4.0), [1, 2, 3])] {
        assert_eq!(run(&search(&[7, 8, 9], 2, tolerance), &spoken(&[1, 2, 3])).0, expected);
    }
}

#[test]
fn recalled_tokens_are_neither_read_nor_checked_again() {
    let search = search(&[7, 8, 9], 3, Some(4.0));
    let recalled = || Progress::new(&search, Some(vec![Piece { token: 7, frame: 0, log_probability: 0.0 }]));
    let Feed { position, tokens, .. } = recalled().next_feed(0).unwrap();
    assert_eq!((position, tokens), (2, vec![7, 8, 9]));
    assert_eq!(resume(recalled(), &spoken(&[1, 2, 3])).0, [7, 2, 3]);
}

#[test]
fn a_token_that_is_not_allowed_is_never_chosen() {
    assert_eq!(run(&search(&[1, 13], 0, None), &spoken(&[1, 13, 2])).0, [1, 0, 2]);
}

#[test]
fn unfinished_audio_is_decoded_only_a_little_past_the_horizon() {
    let open = Search { horizon: Some((30, 2)), ..search(&[], 0, None) };
    assert_eq!(run(&open, &spoken(&[1, 2, 3, 4, 5, 6, 7, 8])).0, [1, 2, 3, 4, 5]);
    let open = Search { horizon: Some((150, 9)), ..open };
    assert_eq!(run(&open, &[(1, 0), (2, 198), (3, 199), (4, 199)]).0, [1, 2, 3]);
}

#[test]
fn a_phrase_is_repeated_only_if_the_speaker_repeated_it() {
    let phrase = [1, 2, 3, 4, 5, 6, 7];
    let twice = [phrase, phrase].concat();
    assert_eq!(run(&search(&[], 0, None), &spoken(&twice)).0, twice);
    assert_eq!(run(&search(&[], 0, None), &[spoken(&phrase), spoken(&phrase)].concat()).0, phrase);
    assert_eq!(run(&search(&[], 0, None), &[(4, 50); 100]).0, [4]);
}

#[test]
fn a_favoured_term_is_begun_only_where_it_was_said_and_is_written_once() {
    let favouring =
        |frames| Search { favoured: vec![Favoured { spellings: vec![vec![8, 9]], frames }], ..search(&[], 0, None) };
    assert_eq!(run(&favouring(10..100), &spoken(&[1, 2, 3, 4, 5])).0, [1, 8, 9, 4, 5]);
    assert_eq!(run(&favouring(100..150), &spoken(&[1, 2, 3])).0, [1, 2, 3]);
}
