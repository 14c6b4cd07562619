//! Joins turns into phrases. A word or two alone sounds chopped, and waiting for a sentence sounds dead.

use std::time::Duration;

use booth_protocol::wire::Turn;
use booth_protocol::{Direction, Time, is_aside, sentence_end};
use unicode_linebreak::linebreaks;
use unicode_width::UnicodeWidthStr;

// Lengths are in columns, where a Chinese character takes two: 15 of them are about a second of English.
/// A clause this long is worth saying alone.
const SHORTEST_CLAUSE: usize = 8;
/// Without punctuation, this much is said when the voice would otherwise fall silent.
const SHORTEST_RUN: usize = 18;
/// Longer text is split, so that its start is ready well within the deadline.
const LONGEST: usize = 120;
/// Turns come every 800 ms, so this waits for exactly one more.
const WAIT_FOR_MORE: Duration = Duration::from_millis(1_100);
const LONGEST_WAIT: Duration = Duration::from_millis(2_000);
const CLAUSE_MARKS: &[char] = &[',', ';', ':', '.', '!', '?', '…', '，', '、', '；', '：', '。', '！', '？'];

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Phrase {
    pub turns: Vec<u64>,
    pub text: String,
    pub direction: Direction,
    /// Where its source begins.
    pub start_ms: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Phraser(Option<Open>);

#[derive(Debug)]
struct Open {
    text: String,
    /// Each turn's number, and where its text ends.
    turns: Vec<(u64, usize)>,
    direction: Direction,
    start_ms: u64,
    since: Time,
    due: Time,
}

impl Phraser {
    /// `voice_busy` says that there is enough to say until the next turn.
    pub fn push(&mut self, now: Time, turn: &Turn, voice_busy: bool) {
        if turn.tgt.is_empty() || is_aside(&turn.tgt) {
            return;
        }
        let (text, turns, start_ms) = (String::new(), Vec::new(), turn.start_ms);
        let open =
            self.0.get_or_insert(Open { text, turns, direction: turn.direction, start_ms, since: now, due: now });
        open.text.push_str(&turn.tgt);
        open.turns.push((turn.i, open.text.len()));
        let wait_until = (now + WAIT_FOR_MORE).min(open.since + LONGEST_WAIT);
        open.due = if can_stand_alone(open.text.trim(), voice_busy) { now } else { wait_until };
    }

    /// The direction of the open phrase.
    pub fn direction(&self) -> Option<Direction> {
        self.0.as_ref().map(|open| open.direction)
    }

    /// When [`Self::take`] should be called, if no sentence ends before.
    pub fn deadline(&self) -> Option<Time> {
        self.0.as_ref().map(|open| open.due)
    }

    /// All that there is to say. Given the times of its sentence, the phrases share them by their length.
    pub fn take(&mut self, sentence_ms: Option<(u64, u64)>) -> Vec<Phrase> {
        let Some(Open { text, turns, direction, start_ms, .. }) = self.0.take() else { return Vec::new() };
        let (first_ms, last_ms) = sentence_ms.unwrap_or((start_ms, start_ms));
        let (mut phrases, mut start) = (Vec::new(), 0);
        while start < text.len() {
            let end = start + first_phrase_len(&text[start..]);
            let words = text[start..end].trim();
            if words.contains(char::is_alphanumeric) {
                let first_turn = turns.partition_point(|&(_, turn_end)| turn_end <= start);
                let last_turn = turns.partition_point(|&(_, turn_end)| turn_end < end);
                phrases.push(Phrase {
                    turns: turns[first_turn..=last_turn].iter().map(|&(i, _)| i).collect(),
                    text: words.to_owned(),
                    direction,
                    start_ms: first_ms + (last_ms - first_ms) * start as u64 / text.len() as u64,
                });
            }
            start = end;
        }
        phrases
    }
}

fn can_stand_alone(text: &str, voice_busy: bool) -> bool {
    let last_word = text.rsplit(|c: char| c.is_whitespace() || !c.is_ascii()).next().unwrap_or_default();
    // "3." may go on as "3.5%", and "$2" as "$2 million".
    let open_number = last_word.contains(|c: char| c.is_ascii_digit())
        && !last_word.contains(|c: char| c.is_ascii_alphabetic() || c == '%');
    let width = text.width();
    let ends_sentence = sentence_end(text, text.len().saturating_sub(1)).is_some();
    let ends_clause = text.ends_with(CLAUSE_MARKS) && width >= SHORTEST_CLAUSE;
    width > LONGEST || !open_number && (ends_sentence || ends_clause || (width >= SHORTEST_RUN && !voice_busy))
}

/// All of `text` if it is short enough; else up to its last clause that fits, or failing that its last word.
fn first_phrase_len(text: &str) -> usize {
    let mut width = 0;
    let Some((limit, _)) = text.char_indices().find(|&(at, c)| {
        width += text[at..at + c.len_utf8()].width().max(1);
        width > LONGEST
    }) else {
        return text.len();
    };
    let breaks = || linebreaks(&text[..limit]).map(|(at, _)| at).filter(|&at| at > limit / 4 && at < limit);
    let clause = breaks().filter(|&at| text[..at].trim_end().ends_with(CLAUSE_MARKS)).last();
    clause.or(breaks().last()).unwrap_or(limit)
}
