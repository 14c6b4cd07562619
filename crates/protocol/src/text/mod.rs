//! Words and sentences, in text of any language.

mod joint;
mod punctuation;
mod words;

pub use joint::Joint;
pub use punctuation::{ended_in_number, is_aside, sentence_end};
pub use words::{is_han, is_unspaced, words};
