//! The HTTP server and the child supervisor: a thin loop round the core.
