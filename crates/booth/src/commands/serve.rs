//! `booth serve`.

use anyhow::{Result, anyhow};
use booth_core::{Pace, Samples};
use booth_server::Server;

use crate::cli::Options;
use crate::setup::setup;
use crate::{signals, terminal};

pub fn serve(options: &Options) -> Result<()> {
    let pace = Pace::Live { max_backlog: Samples::from_ms(options.max_backlog_ms) };
    let setup = setup(options, pace, !options.no_voice)?;
    crate::block_on(async {
        let stop = signals::first_interrupt()?;
        let server = Server::bind(options.port).await.map_err(|error| {
            anyhow!("cannot listen on port {}: {error}. Stop what uses it, or choose another with --port", options.port)
        })?;
        terminal::print(&format!("booth is at http://{}", server.address()))?;
        if let Some(folder) = &setup.config.dump {
            tracing::info!("what the engine hears is kept in {folder}; --no-dump turns that off");
        }
        server.run(setup, stop).await;
        Ok(())
    })
}
