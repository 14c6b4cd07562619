//! `booth dub`.

use anyhow::Result;
use booth_core::Pace;
use booth_devices::Devices;
use booth_protocol::Samples;
use booth_protocol::wire::Event;

use crate::cli::{Options, bad_usage};
use crate::keys::Keys;
use crate::printer::Printer;
use crate::setup::setup;
use crate::{signals, terminal};

pub fn dub(options: &Options, json: bool) -> Result<()> {
    let pace = Pace::Live { max_backlog: Samples::from_ms(options.max_backlog_ms) };
    let setup = setup(options, pace, !options.no_voice)?;
    booth_devices::clear_leftovers(&setup.sound);
    check_output(&setup.sound)?;
    if let Some(folder) = &setup.config.dump {
        tracing::info!("what the engine hears is kept in {folder}; --no-dump turns that off");
    }
    let (keys, interrupts) = Keys::listen(|_| Some(()));
    let hint = keys.hint();
    let printer = Printer::start();
    booth_runtime::block_on(async {
        let report = |event: &Event| -> Result<()> {
            match event {
                _ if json => printer.print(booth_protocol::json(event))?,
                Event::Started { .. } => terminal::note(&format!("Play something. {hint}")),
                _ => terminal::caption(event, options.direction).map_or(Ok(()), |lines| printer.print(lines))?,
            }
            Ok(())
        };
        let interrupt = signals::first_interrupt()?;
        let stop = async {
            interrupt.await;
            // Now, as a second Ctrl-C leaves no time to put the terminal right.
            drop(keys);
        };
        let outcome = booth_runtime::dub(setup, interrupts, stop, report).await;
        printer.finish().await.and(outcome)
    })
}

/// A mistyped name is refused before anything is muted. An output that goes later is only a notice.
pub(super) fn check_output(sound: &booth_devices::Options) -> Result<()> {
    if let Some(wanted) = &sound.output_device
        && let Ok(devices) = Devices::default().list(sound)
        && !devices.iter().any(|device| device.answers_to(wanted))
    {
        return Err(bad_usage(format!("no output is called {wanted:?}: `booth devices` lists them")).into());
    }
    Ok(())
}
