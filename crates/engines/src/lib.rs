//! The engine child: its stdin loop, speech detection and the engines.
