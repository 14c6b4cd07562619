//! Reading and resampling recordings.
