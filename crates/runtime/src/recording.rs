//! Runs a recording through a session, as fast as the engine goes.

use booth_protocol::Ledger;
use booth_protocol::wire::{Event, Request, Start};
use tokio::sync::mpsc;

use crate::driver::Setup;
use crate::solo::{ChildFailure, Solo};

/// Interprets `audio` until it ends or `stop` resolves. Each event goes to `report`, with its WAV if it is speech, and
/// after each step the ledger goes to `progress`.
pub async fn interpret<E: From<ChildFailure>>(
    setup: Setup,
    mut audio: mpsc::Receiver<Vec<i16>>,
    stop: impl Future<Output = ()>,
    mut report: impl FnMut(&Event, Option<&[u8]>) -> Result<(), E>,
    mut progress: impl FnMut(Ledger),
) -> Result<(), E> {
    let start = Start { tts: Some(setup.config.voice), ..Start::default() };
    let mut solo = Solo::start(setup, start);
    let outcome = async {
        tokio::pin!(stop);
        let mut stopping = false;
        while solo.deliver(&mut report)? {
            progress(solo.driver.core.ledger());
            let hungry = solo.driver.core.wants_audio();
            let pcm = tokio::select! {
                () = solo.driver.wait() => continue,
                pcm = audio.recv(), if hungry => pcm,
                () = &mut stop, if !stopping => None,
            };
            match pcm {
                Some(pcm) => solo.audio(&pcm),
                None => {
                    stopping = true;
                    solo.request(Request::Stop);
                }
            }
        }
        Ok(())
    }
    .await;
    solo.driver.close().await;
    outcome
}
