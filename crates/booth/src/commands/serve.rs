//! `booth serve`.

use std::io::{IsTerminal, stderr};

use anyhow::{Result, anyhow};
use booth_core::Pace;
use booth_protocol::Samples;
use booth_server::{Accounts, Server, Share, Uploads};

use crate::cli::Options;
use crate::config_file::is_double_clicked;
use crate::setup::{for_uploads, setup};
use crate::{places, signals, terminal};

pub fn serve(options: &Options) -> Result<()> {
    let pace = Pace::Live { max_backlog: Samples::from_ms(options.max_backlog_ms) };
    let setup = setup(options, pace, !options.no_voice)?;
    // With no home there is no data folder, and nothing else is kept either.
    let folder = places::data(options).unwrap_or_else(|_| std::env::temp_dir().join("booth")).join("uploads");
    let uploads = Uploads { setup: for_uploads(&setup, options)?, folder };
    booth_devices::clear_leftovers(&setup.sound);
    booth_runtime::block_on(async {
        let stop = signals::first_interrupt()?;
        let (server, share) = listen(options, |line| Ok(terminal::print(line)?)).await?;
        if is_double_clicked() {
            // The address has been printed, should there be no browser.
            let _ = open::that_detached(format!("http://{}", server.address()));
            terminal::note("Close this window to end booth. 关闭此窗口即可退出 booth。");
        }
        if let Some(folder) = &setup.config.dump {
            tracing::info!("what the engine hears is kept in {folder}; --no-dump turns that off");
        }
        server.run(setup, uploads, share, stop).await;
        Ok(())
    })
}

/// Opens the ports, and tells their addresses to `say`.
pub(super) async fn listen(options: &Options, say: fn(&str) -> Result<()>) -> Result<(Server, Option<Share>)> {
    let accounts = if options.allow_other_users { Accounts::All } else { Accounts::Own };
    let server = Server::bind(options.port, accounts).await.map_err(|error| {
        anyhow!("cannot listen on port {}: {error}. Stop what uses it, or choose another with --port", options.port)
    })?;
    let share = if options.share { Some(share(options).await?) } else { None };
    say(&format!("booth is at http://{}", server.address()))?;
    if let Some(share) = &share {
        say(&format!("listeners can follow at {}", share.url()))?;
        if stderr().is_terminal() {
            terminal::note(&share.qr_text());
        }
    }
    Ok((server, share))
}

async fn share(options: &Options) -> Result<Share> {
    Share::bind(options.share_host, options.share_port).await.map_err(|error| {
        let port = options.share_port;
        anyhow!(
            "cannot share on port {port}: {error}. Choose another with --share-port, or an address with --share-host"
        )
    })
}
