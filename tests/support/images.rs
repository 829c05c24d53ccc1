//! Small image files for the filters' commands.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use warplab::Raster;
use warplab_app::files::image::Image;
use warplab_app::files::npy::{self, Samples};
use warplab_app::files::{Format, Output};

use super::command::Folder;

/// A picture of noise, which differs for each seed.
pub fn noise(seed: u64, format: ImageFormat) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut file = Cursor::new(Vec::new());
    RgbImage::from_fn(13 + seed as u32, 9, |_, _| Rgb([0; 3].map(|_| random.u8(..))))
        .write_to(&mut file, format)
        .unwrap();
    file.into_inner()
}

/// A `.npy` file of one row.
pub fn row(values: &[f32]) -> Vec<u8> {
    let mut file = Vec::new();
    npy::write(&mut file, &Raster::new(values.len(), 1, 1, values.to_vec()).unwrap()).unwrap();
    file
}

/// The values in an image file, as a filter would get them.
#[track_caller]
pub fn values(folder: &Folder, name: &str) -> Raster<f32> {
    let working = Image::read(folder.path(name)).unwrap().to_working(false).unwrap();
    working.numbers(&working.pixels).unwrap()
}

/// The samples in an image file, unscaled.
#[track_caller]
pub fn stored(folder: &Folder, name: &str) -> Raster<f64> {
    Image::read(folder.path(name)).unwrap().samples.into_f64().unwrap()
}

/// Writes `samples` in the format that `name` ends in.
pub fn save(folder: &Folder, name: &str, samples: impl Into<Samples>) {
    let path = folder.path(name);
    Image::new(samples).write(Output::create(&path).unwrap(), Format::of(&path).unwrap()).unwrap();
}

/// The frames of a GIF.
pub fn frames(file: &[u8]) -> Vec<image::RgbaImage> {
    let frames = image::AnimationDecoder::into_frames(image::codecs::gif::GifDecoder::new(Cursor::new(file)).unwrap());
    frames.map(|frame| frame.unwrap().into_buffer()).collect()
}
