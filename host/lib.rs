//! Classic GPU exercises with every kernel written in Rust.
//!
//! Each exercise is a module with the same parts: a problem, a plan that launches its kernels on a GPU or on the
//! simulator, a path for the CPU, and a reference to check them against. An [`Engine`] says which of them runs.
//!
//! With `default-features = false` only [`device`] and [`inspect`] are left, which is all that kernels of your own need.

mod columns;
pub mod device;
pub mod inspect;

#[cfg(feature = "exercises")]
pub mod cat_map;
#[cfg(feature = "exercises")]
mod check;
#[cfg(feature = "exercises")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "exercises")]
pub mod diffuse;
#[cfg(feature = "exercises")]
mod engine;
#[cfg(feature = "exercises")]
mod error;
#[cfg(feature = "exercises")]
pub mod formats;
#[cfg(feature = "exercises")]
pub mod fractal;
#[cfg(feature = "exercises")]
pub mod gaussian;
#[cfg(feature = "exercises")]
pub mod heat;
#[cfg(feature = "exercises")]
pub mod lessons;
#[cfg(feature = "exercises")]
mod memory;
#[cfg(feature = "exercises")]
pub mod picture;
#[cfg(feature = "exercises")]
mod progress;
#[cfg(feature = "exercises")]
mod raster;
#[cfg(feature = "exercises")]
pub mod raytrace;
#[cfg(feature = "exercises")]
mod simd;
#[cfg(feature = "exercises")]
mod strips;
#[cfg(feature = "exercises")]
mod view;

#[cfg(feature = "exercises")]
pub use check::Check;
#[cfg(feature = "exercises")]
pub use engine::{Engine, PTX, Variant};
#[cfg(feature = "exercises")]
pub use error::{Error, Result};
#[cfg(feature = "exercises")]
pub use gpu_std::Real;
#[cfg(feature = "exercises")]
pub use progress::Progress;
#[cfg(feature = "exercises")]
pub use raster::Raster;
