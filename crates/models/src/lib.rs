//! The model catalogue, its downloads and their verification.
