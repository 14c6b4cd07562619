//! Runs the computer's sound through a session, with no client but the caller.

use booth_protocol::wire::{Event, Request, Source, Start};
use tokio::sync::mpsc;
use tokio::time::sleep;

use crate::SHUTDOWN_PATIENCE;
use crate::driver::Setup;
use crate::log::Log;
use crate::solo::{ChildFailure, Solo};

/// Interprets what the computer plays until `stop` resolves. Each event goes to `report`, and each of `interrupts`
/// silences the voice. Notices and changes of state are logged.
pub async fn dub<E: From<ChildFailure>>(
    setup: Setup,
    mut interrupts: mpsc::Receiver<()>,
    stop: impl Future<Output = ()>,
    mut report: impl FnMut(&Event) -> Result<(), E>,
) -> Result<(), E> {
    let start = Start { tts: Some(setup.config.voice), source: Some(Source::System), ..Start::default() };
    let mut solo = Solo::start(setup, start);
    let mut log = Log::default();
    let mut report = |event: &Event, _: Option<&[u8]>| {
        log.write(event);
        report(event)
    };
    let outcome = async {
        tokio::pin!(stop);
        while solo.deliver(&mut report)? {
            tokio::select! {
                () = solo.driver.wait() => {}
                Some(()) = interrupts.recv() => solo.request(Request::Interrupt),
                () = &mut stop => {
                    solo.request(Request::Stop);
                    return finish(&mut solo, &mut report).await;
                }
            }
        }
        Ok(())
    }
    .await;
    solo.driver.close().await;
    outcome
}

async fn finish<E: From<ChildFailure>>(
    solo: &mut Solo,
    report: &mut impl FnMut(&Event, Option<&[u8]>) -> Result<(), E>,
) -> Result<(), E> {
    let patience = sleep(SHUTDOWN_PATIENCE);
    tokio::pin!(patience);
    while solo.deliver(report)? {
        tokio::select! {
            () = solo.driver.wait() => {}
            () = &mut patience => {
                solo.driver.abandon();
                return solo.deliver(report).map(drop);
            }
        }
    }
    Ok(())
}
