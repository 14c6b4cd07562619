//! A session whose one client is this program.

use booth_core::{Aloud, ClientId, Delivery, Pace};
use booth_protocol::wire::{Event, Request, Start, State, Status};
use booth_protocol::{Cause, pcm_to_bytes};

use crate::driver::{Driver, Setup};

const SELF: ClientId = ClientId(0);

/// The engine or the voice failed, so the session did not run to its end.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ChildFailure(pub Cause);

pub struct Solo {
    pub driver: Driver,
    /// What the last [`Self::deliver`] has given to the player.
    pub aloud: Vec<Aloud>,
    /// A dubbed track is nothing without its voice. Live, the captions go on.
    needs_voice: bool,
}

impl Solo {
    pub fn start(setup: Setup, start: Start) -> Self {
        let mut solo =
            Self { needs_voice: setup.config.pace == Pace::Unhurried, aloud: Vec::new(), driver: Driver::new(setup) };
        solo.request(Request::Start(start));
        solo
    }

    pub fn request(&mut self, request: Request) {
        self.driver.core.handle_request(self.driver.now(), SELF, request);
    }

    pub fn audio(&mut self, pcm: &[i16]) {
        self.driver.core.handle_audio(self.driver.now(), SELF, &pcm_to_bytes(pcm));
    }

    /// Gives `report` each event that is due, with its WAV if it is speech. False once the session is over.
    pub fn deliver<E: From<ChildFailure>>(
        &mut self,
        report: &mut impl FnMut(&Event, Option<&[u8]>) -> Result<(), E>,
    ) -> Result<bool, E> {
        self.aloud.clear();
        while let Some(delivery) = self.driver.poll_delivery() {
            let (event, wav) = match delivery {
                Delivery::Send(_, event, wav) => (event, wav),
                Delivery::Broadcast(event) => (event, None),
                Delivery::Close(_) => continue,
                Delivery::Aloud(speech) => {
                    self.aloud.push(speech);
                    continue;
                }
            };
            report(&event, wav.as_deref())?;
            match event {
                Event::Stopped { .. } => return Ok(self.check(&self.driver.core.status()).map(|()| false)?),
                Event::Status(status) => self.check(&status)?,
                Event::Error(refusal) => {
                    self.check(&self.driver.core.status()).and(Err(ChildFailure(Cause::quoted(refusal))))?
                }
                _ => {}
            }
        }
        Ok(true)
    }

    fn check(&self, status: &Status) -> Result<(), ChildFailure> {
        let voice =
            status.voice.iter().filter(|_| self.needs_voice).map(|it| ("voice", it.state, &it.message, &it.why));
        let mut children = voice.chain([("engine", status.state, &status.message, &status.why)]);
        let Some((child, _, message, why)) = children.find(|child| child.1 == State::Failed) else { return Ok(()) };
        let text = format!("the {child} failed: {}", message.as_deref().unwrap_or(""));
        Err(ChildFailure(Cause { text, why: why.clone() }))
    }
}
