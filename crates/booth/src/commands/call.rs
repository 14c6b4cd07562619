//! `booth call`.

use anyhow::Result;
use booth_core::Pace;
use booth_devices::VIRTUAL_MICROPHONE;
use booth_protocol::wire::{Event, Segment, Side, Source};
use booth_protocol::{Direction, Route, Samples};
use booth_runtime::Call;
use serde_json::json;

use super::{dub, serve};
use crate::cli::{Options, bad_usage};
use crate::keys::Keys;
use crate::printer::Printer;
use crate::{setup, signals, terminal};

const KEYS: &str = "M mutes you, V sends your own voice, and Ctrl-C ends.";

pub fn call(options: &Options, json: bool) -> Result<()> {
    let Direction { source, target, .. } = options.direction;
    let both_ways = source.and_then(|source| Direction::between(source, target));
    let direction =
        both_ways.ok_or_else(|| bad_usage("a call needs your language and then theirs, such as --direction zh-en"))?;
    let pace = Pace::Live { max_backlog: Samples::from_ms(options.max_backlog_ms) };
    let side = |direction| setup::setup(&Options { direction, ..options.clone() }, pace, !options.no_voice);
    let (mut yours, theirs) = (side(direction.forth())?, side(direction.way_for(Some(target)))?);
    yours.config.speaks_all = true;
    (yours.config.captures, yours.sound.mouthpiece) = (Source::Mic, Some(setup::mouthpiece(options)));
    booth_devices::clear_leftovers(&theirs.sound);
    dub::check_output(&theirs.sound)?;

    let printer = Printer::start();
    let report = |side: Side, event: &Event| match event {
        _ if json => printer.print(with_side(side, event)),
        Event::Started { .. } if side == Side::Them => {
            let name = options.virtual_mic.as_deref().unwrap_or(VIRTUAL_MICROPHONE);
            terminal::note(&format!("Wear headphones, and choose “{name}” in your calling program. {KEYS}"));
            Ok(())
        }
        Event::Segment(segment) => {
            let marked = Event::Segment(Segment { side: Some(side), ..segment.clone() });
            terminal::caption(&marked, direction).map_or(Ok(()), |lines| printer.print(lines))
        }
        _ => terminal::caption(event, direction).map_or(Ok(()), |lines| printer.print(format!("{side}: {lines}"))),
    };
    let outcome = booth_runtime::block_on(async {
        let interrupt = signals::first_interrupt()?;
        // Stdout is for the captions.
        let (server, share) = serve::listen(options, |line| {
            terminal::note(line);
            Ok(())
        })
        .await?;
        let (keys, routes) = Keys::listen(switchboard());
        let stop = async {
            interrupt.await;
            drop(keys);
        };
        server.run_call(Call::start(direction, yours, theirs), share, routes, stop, report).await
    });
    booth_runtime::block_on(printer.finish()).and(outcome)
}

fn with_side(side: Side, event: &Event) -> String {
    let mut object = json!(event);
    object["side"] = json!(side);
    object.to_string()
}

/// What each key does with the microphone. The two are switches, and muting outweighs the other.
fn switchboard() -> impl FnMut(u8) -> Option<Route> {
    let (mut is_muted, mut is_direct) = (false, false);
    move |key| {
        match key.to_ascii_lowercase() {
            b'm' => is_muted = !is_muted,
            b'v' => is_direct = !is_direct,
            _ => return None,
        }
        let (route, told) = match (is_muted, is_direct) {
            (true, _) => (Route::Muted, "You are muted. M ends that."),
            (false, true) => (Route::Direct, "They hear your own voice. V goes back to the translation."),
            (false, false) => (Route::Interpreted, "They hear your translation."),
        };
        terminal::note(told);
        Some(route)
    }
}
