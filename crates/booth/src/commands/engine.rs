//! `booth engine` and `booth voice`: a child, run by hand.

use anyhow::Result;
use booth_launch::{Mode, Voices, unwatched};

use crate::cli::{Engine, Options};
use crate::setup;

pub fn engine(options: &Options, &Engine { name, framed, every_block, rescore }: &Engine) -> Result<()> {
    let mode =
        Mode { direction: options.direction, latency: options.latency.unwrap_or_default(), framed, live: !every_block };
    name.spec(&setup::request(options)?, mode, rescore)?.run()
}

pub fn voice(options: &Options) -> Result<()> {
    Voices::new(&setup::request(options)?).spec(options.direction.target, false, &mut unwatched)?.run()
}
