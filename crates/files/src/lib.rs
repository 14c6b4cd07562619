//! Recordings and subtitles in, and their results out.
//!
//! A [`Plan`] turns the names on a command line into [`Job`]s. Each is opened as [`Work`], which a
//! [`Studio`](booth_runtime::Studio) interprets. No result replaces a file unless it is whole.

mod draft;
mod inputs;
mod job;
mod kind;
mod naming;
mod output;
mod plan;
mod reading;
mod tally;
mod work;

pub use inputs::Inputs;
pub use job::{Job, Wishes};
pub use kind::Refused;
pub use output::{Outcome, write_whole};
pub use plan::Plan;
pub use reading::Reading;
pub use tally::Tally;
pub use work::Work;
