//! Compares texts word by word, whatever their case and punctuation.

pub(crate) use booth_protocol::is_unspaced;

/// Whether it is part of a word that spaces set apart.
pub(crate) fn is_spaced_letter(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

/// The spaced words and the single Chinese characters, in lower case, each with the byte at which it ends.
pub(crate) fn words(text: &str) -> Vec<(String, usize)> {
    let mut words = Vec::<(String, usize)>::new();
    let mut inside = false;
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let joins = is_spaced_letter(c) || (inside && c == '\'');
        match words.last_mut() {
            Some(word) if inside && joins => {
                word.0.extend(c.to_lowercase());
                word.1 = end;
            }
            _ if c.is_alphanumeric() => words.push((c.to_lowercase().collect(), end)),
            _ => {}
        }
        inside = joins;
    }
    words
}

/// The edit distance from all of `from` to each start of `to`: to none of it, to its first word, and so on.
pub(crate) fn distances(from: &[&str], to: &[&str]) -> Vec<usize> {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for word in from {
        let mut diagonal = row[0];
        row[0] += 1;
        for (i, other) in to.iter().enumerate() {
            let least = (diagonal + usize::from(word != other)).min(row[i] + 1).min(row[i + 1] + 1);
            diagonal = std::mem::replace(&mut row[i + 1], least);
        }
    }
    row
}
