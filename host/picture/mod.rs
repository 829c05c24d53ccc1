//! Pictures of results.

mod canvas;
mod heat_map;
mod panels;
mod reduce;
mod scale;
mod scatter;
pub mod terminal;
mod ticks;

pub use heat_map::HeatMap;
pub use panels::side_by_side;
pub(crate) use panels::side_by_side_size;
pub(crate) use scale::NOT_FINITE;
pub use scatter::scatter;

/// A picture in 8-bit sRGB.
pub type Picture = image::RgbImage;
