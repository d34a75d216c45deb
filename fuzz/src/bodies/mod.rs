//! What each target does with one input. Each panics if a promise is broken.
//!
//! `tests/tests/fuzzed.rs` includes this module, so it must not use libFuzzer or the rest of this crate.

mod dice;
pub mod documents;
pub mod files;
pub mod host;
pub mod saves;
pub mod scripts;
mod site;
pub mod updates;
