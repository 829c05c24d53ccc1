//! The exercises: data in, data out. This crate knows no file and no command line, and `warplab` re-exports it.

pub mod cat_map;
pub mod diffuse;
#[doc(hidden)]
pub mod engine;
pub mod fractal;
pub mod gaussian;
pub mod heat;
#[doc(hidden)]
pub mod lessons;
pub mod raytrace;

#[doc(inline)]
pub use engine::check::Check;
#[doc(inline)]
pub use engine::error::{Error, Result};
#[doc(inline)]
pub use engine::progress::Progress;
#[doc(inline)]
pub use engine::raster::Raster;
#[doc(inline)]
pub use engine::{Engine, PTX, Variant};
#[doc(inline)]
pub use gpu_std::Real;
