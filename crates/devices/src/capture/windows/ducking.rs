//! Which volumes to lower, and which to put back. It knows Windows only through [`Player`], so it is tested everywhere.

use std::path::Path;

use super::notebook::{Note, Notebook};
use crate::capture::Error;
use booth_protocol::Why;

/// How many players that have ended are held on to.
const MAX_ENDED: usize = 64;
/// A volume that moves less than this has been rounded. One step of the mixer's slider is 0.01.
const ROUNDING: f32 = 0.001;

/// One slider of the volume mixer.
pub trait Player {
    /// The same each time that the program runs: Windows remembers its volume under this name.
    fn program(&self) -> &str;
    /// Different for each run.
    fn instance(&self) -> &str;
    /// From 0 to 1, or `None` if the player cannot be reached.
    fn volume(&self) -> Option<f32>;
    /// Whether it worked.
    fn set_volume(&self, volume: f32) -> bool;
}

pub struct Ducking<P> {
    notebook: Notebook,
    level: f32,
    /// Each is lowered once. If the user then moves its slider, their choice stands.
    met: Vec<P>,
}

impl<P: Player> Ducking<P> {
    /// Lowers players to `level` times their volume.
    pub fn new(state_folder: &Path, level: f32) -> Result<Self, Error> {
        let taken =
            || Error::new(Why::OtherBooth, "another booth has turned the computer's sound down. Stop that one first");
        Ok(Self { notebook: Notebook::take(state_folder)?.ok_or_else(taken)?, level, met: Vec::new() })
    }

    /// Lowers those of the players that are new, and gives the gain that brings the capture back to its full level.
    pub fn lower(&mut self, players: Vec<P>) -> Result<f32, Error> {
        let is_running = |met: &P| players.iter().any(|player| player.instance() == met.instance());
        if self.met.len() > players.len() + MAX_ENDED
            && let Some(oldest) = self.met.iter().position(|met| !is_running(met))
        {
            self.met.remove(oldest);
        }
        let mut loudest = self.level;
        for player in players {
            let is_new = !self.met.iter().any(|met| met.instance() == player.instance());
            let is_settled = is_new && self.lower_one(&player)?;
            loudest = loudest.max(self.share_left(&player).unwrap_or(0.0));
            self.met.extend(is_settled.then_some(player));
        }
        Ok(loudest.min(1.0).recip())
    }

    /// Whether there is no more to do for this player.
    fn lower_one(&mut self, player: &P) -> Result<bool, Error> {
        let Some(was) = player.volume() else { return Ok(false) };
        // A program that was ducked when it ended starts again at that level, which is not the one to go back to.
        if was == 0.0 || note_for(&self.notebook, player).is_some() {
            return Ok(true);
        }
        let note = Note { program: player.program().into(), was, ducked: was * self.level };
        if !self.notebook.notes().contains(&note) {
            self.notebook.add(note)?;
        }
        Ok(player.set_volume(was * self.level))
    }

    /// How much of its own volume the player has now. The gain must suit the loudest, or that one would clip.
    fn share_left(&self, player: &P) -> Option<f32> {
        let volume = player.volume()?;
        let latest = || self.notebook.notes().iter().rfind(|note| note.program == player.program());
        Some(volume / note_for(&self.notebook, player).or_else(latest)?.was)
    }

    /// Puts back the volumes of these players, and tries those that have ended meanwhile.
    pub fn restore(&mut self, players: &[P]) -> Result<(), Error> {
        // Windows may not remember what is done to an ended player, so its note stays until the program is seen again.
        for player in self.met.drain(..) {
            if !players.iter().any(|running| running.instance() == player.instance()) {
                put_back(&self.notebook, &player);
            }
        }
        restore(&mut self.notebook, players)
    }
}

/// Puts back what dead booths left lowered, unless a running one has the notebook.
pub fn clear_leftovers<P: Player>(
    state_folder: &Path,
    players: impl FnOnce() -> Result<Vec<P>, Error>,
) -> Result<(), Error> {
    match Notebook::take(state_folder)? {
        Some(mut notebook) if !notebook.notes().is_empty() => restore(&mut notebook, &players()?),
        _ => Ok(()),
    }
}

fn restore<P: Player>(notebook: &mut Notebook, players: &[P]) -> Result<(), Error> {
    let (done, stuck): (Vec<_>, Vec<_>) = players.iter().partition(|player| put_back(notebook, *player));
    let is_among = |players: &[&P], note: &Note| players.iter().any(|player| player.program() == note.program);
    notebook.retain(|note| is_among(&stuck, note) || !is_among(&done, note))
}

/// Whether the player is now known to be at a volume of the user's choosing.
fn put_back(notebook: &Notebook, player: &impl Player) -> bool {
    player.volume().is_some() && note_for(notebook, player).is_none_or(|note| player.set_volume(note.was))
}

/// The note that explains the player's volume, if that is still as booth left it.
fn note_for<'a>(notebook: &'a Notebook, player: &impl Player) -> Option<&'a Note> {
    let volume = player.volume()?;
    notebook.notes().iter().rfind(|note| note.program == player.program() && (note.ducked - volume).abs() < ROUNDING)
}

#[cfg(test)]
mod tests;
