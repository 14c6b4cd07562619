//! What differs between Unix and Windows, under one set of names. The two folders have the same modules.
//!
//! Child processes differ too, in `booth-process`, and so do sound devices and the system's voices.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;

pub use os::account::is_own_account;
pub use os::files::{Identity, new_private_file, private_folders};
pub use os::process::{give_way, processor_time, release_memory, share_one_heap, take_stdout};
pub use os::terminal::{Interrupts, Keyboard, join_command, split_command};

#[cfg(test)]
mod tests;
