//! Chooses among a file's sound tracks.

use crate::error::Cause;

/// The three-letter codes that files use and that do not begin with the two-letter one.
const OTHER_CODES: [(&str, &str); 5] = [("zh", "chi"), ("de", "ger"), ("ja", "jpn"), ("es", "spa"), ("pt", "por")];

pub(crate) struct SoundTrack {
    /// The container's own number for it.
    pub id: u32,
    pub language: Option<String>,
    pub is_default: bool,
}

/// The track that is read.
#[derive(Default)]
pub(crate) struct Choice {
    /// Among the sound tracks, from 0.
    pub index: usize,
    /// Names the others, if there are any.
    pub remark: Option<String>,
}

/// `wanted` is a number from 1, or a language.
pub(crate) fn choose(tracks: &[SoundTrack], wanted: Option<&str>) -> Result<Choice, Cause> {
    let list = |but: Option<usize>| {
        let others = (0..tracks.len()).filter(|&index| Some(index) != but);
        Vec::from_iter(others.map(|index| tracks[index].name(index))).join(", ")
    };
    let index = match wanted {
        _ if tracks.is_empty() => return Err(Cause::NoTrack),
        None => tracks.iter().position(|track| track.is_default).unwrap_or(0),
        Some(wanted) => (0..tracks.len())
            .find(|&index| wanted.parse() == Ok(index + 1) || tracks[index].is_in(&wanted.to_lowercase()))
            .ok_or_else(|| Cause::NoSuchTrack { wanted: wanted.to_owned(), tracks: list(None) })?,
    };
    let remark = (tracks.len() > 1).then(|| {
        format!("reading sound track {}. --track chooses another: {}", tracks[index].name(index), list(Some(index)))
    });
    Ok(Choice { index, remark })
}

impl SoundTrack {
    fn name(&self, index: usize) -> String {
        let is_code =
            |code: &&str| *code != "und" && code.chars().all(|letter| letter.is_alphanumeric() || letter == '-');
        match self.language.as_deref().filter(is_code) {
            Some(code) => format!("{} ({code})", index + 1),
            None => (index + 1).to_string(),
        }
    }

    fn is_in(&self, language: &str) -> bool {
        let code = self.language.as_deref().unwrap_or_default().to_lowercase();
        language.len() > 1 && (code.starts_with(language) || OTHER_CODES.contains(&(language, &code)))
    }
}
