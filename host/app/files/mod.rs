//! Files in and out.
//!
//! Every input is opened as a [`Source`], and every text goes through [`text`]. Every result goes through an
//! [`Output`], so that a failed run leaves no partial file.

mod animation;
pub mod csv;
mod format;
pub mod image;
pub mod npy;
mod output;
mod save;
mod source;
pub(crate) mod table;
pub mod text;

pub use animation::Animation;
pub use format::Format;
pub(crate) use output::follow_links;
pub use output::{Output, discard_unfinished};
pub use source::Source;

/// Property tests run the same cases every time and leave no files.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
