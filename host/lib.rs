//! Classic GPU exercises with every kernel written in Rust.

mod error;
pub mod formats;
pub mod heat;
mod memory;
pub mod picture;
mod raster;

pub use error::{Error, Result};
pub use raster::Raster;
