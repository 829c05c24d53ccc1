//! Normalised convolution, which blurs an image around its holes.
//!
//! Each channel is joined by a mask that is 0 in the holes and 1 elsewhere. Blurred, the mask is the sum of the weights
//! that fell on real samples. Dividing by it makes each result a weighted mean of those alone.

use rayon::prelude::*;

use crate::engine::memory;
use crate::{Raster, Result};

/// `image` with twice the channels: each sample is followed by its mask, and is 0 in a hole.
pub fn with_masks(image: &Raster<f32>) -> Result<Raster<f32>> {
    let [width, height, channels] = image.shape();
    let mut pairs = memory::zeroed(2 * image.samples().len(), &format!("the holes of a {width}×{height} image"))?;
    pairs.as_chunks_mut().0.par_iter_mut().zip(image.samples()).for_each(|(pair, &sample)| {
        *pair = if sample.is_nan() { [0.0, 0.0] } else { [sample, 1.0] };
    });
    Raster::new(width, height, 2 * channels, pairs)
}

/// The blur of `image`, from the blur of [`with_masks`].
pub fn normalise(blurred: &Raster<f32>, image: &Raster<f32>) -> Result<Raster<f32>> {
    let [width, height, channels] = image.shape();
    let mut means = memory::zeroed(image.samples().len(), &format!("a copy of the {width}×{height} image"))?;
    let sources = blurred.samples().as_chunks().0.par_iter().zip(image.samples());
    means.par_iter_mut().zip(sources).for_each(|(mean, (&[sum, weight], before))| {
        *mean = if before.is_nan() { f32::NAN } else { sum / weight };
    });
    Raster::new(width, height, channels, means)
}
