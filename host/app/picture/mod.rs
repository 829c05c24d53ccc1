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
use warplab_exercises::Raster;

/// A picture in 8-bit sRGB.
pub type Picture = image::RgbImage;

/// The picture that an exercise drew in 8-bit RGB, with no copy.
pub fn from_rgb(image: Raster<u8>) -> Picture {
    Picture::from_raw(image.width() as u32, image.height() as u32, image.into_samples()).expect("it has three channels")
}
