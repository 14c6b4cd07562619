//! The `booth` command.

fn main() {}
