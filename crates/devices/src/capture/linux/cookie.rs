//! The secret that a client shows the sound server. Even a server that never looks at it wants one of the right length.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use booth_protocol::Why;
use tempfile::NamedTempFile;

use crate::capture::Error;

const BYTES: usize = 256;
const MOST_KNOCKS: usize = 20;

/// Connects until the server does not refuse, or has done so too often for it to be chance.
///
/// PulseAudio lets its own user in whatever the cookie, but misses who that is when the first message comes just as
/// it takes the connection.
pub fn knock<T, E>(mut connect: impl FnMut() -> Result<T, E>, is_refusal: impl Fn(&E) -> bool) -> Result<T, E> {
    let answer = (1..MOST_KNOCKS).map(|_| connect()).find(|answer| !answer.as_ref().is_err_and(&is_refusal));
    answer.unwrap_or_else(connect)
}

/// The user's, or else a blank one.
pub fn read() -> Vec<u8> {
    pulseaudio::cookie_path_from_env().and_then(|path| fs::read(path).ok()).unwrap_or_else(|| vec![0; BYTES])
}

/// Makes the user a cookie if there is a server and they have none, as PulseAudio's own clients do. cpal takes one only
/// from a file.
pub fn provide() -> Result<(), Error> {
    let is_needed = pulseaudio::socket_path_from_env().is_some() && pulseaudio::cookie_path_from_env().is_none();
    let Some(home) = std::env::home_dir().filter(|_| is_needed) else { return Ok(()) };
    let folder = home.join(".config/pulse");
    create_in(&folder).map_err(|error| {
        Error::new(
            Why::SoundServerLocked,
            format!(
                "the sound server wants a cookie, and none can be made in {} ({error}). Set PULSE_COOKIE to a file of \
             {BYTES} bytes",
                folder.display()
            ),
        )
    })
}

/// Random and private, as a server that the user starts later will take it for its own.
fn create_in(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut cookie = NamedTempFile::new_in(folder)?;
    io::copy(&mut File::open("/dev/urandom")?.take(BYTES as u64), &mut cookie)?;
    match cookie.persist_noclobber(folder.join("cookie")) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
