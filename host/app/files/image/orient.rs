//! Turning an image upright.

use rayon::prelude::*;
use warplab_exercises::engine::memory;
use warplab_exercises::{Raster, Result};

use super::stored::Image;
use crate::files::npy::{Samples, with_raster};

/// Applies an EXIF or TIFF orientation. One that is out of range changes nothing.
pub fn upright(mut image: Image, orientation: u8) -> Result<Image> {
    if (2..=8).contains(&orientation) {
        image.samples = with_raster!(&image.samples, raster => turn(raster, orientation).map(Samples::from))?;
        image.about.metadata.turned_from(orientation);
    }
    Ok(image)
}

fn turn<T: bytemuck::Zeroable + Copy + Send + Sync>(from: &Raster<T>, orientation: u8) -> Result<Raster<T>> {
    /// Rows made together, so that a column of the source is read in runs.
    const BAND: usize = 32;
    let [columns, rows, channels] = from.shape();
    let transposed = orientation >= 5;
    let (mirrored, flipped) = (matches!(orientation, 2 | 3 | 7 | 8), matches!(orientation, 3 | 4 | 6 | 7));
    let (width, height) = if transposed { (rows, columns) } else { (columns, rows) };
    let mut samples = memory::zeroed(from.samples().len(), "the turned image")?;
    samples.par_chunks_mut(BAND * width * channels).enumerate().for_each(|(index, band)| {
        let (top, count) = (index * BAND, band.len() / (width * channels));
        for x in 0..width {
            for y in 0..count {
                let (column, row) = if transposed { (top + y, x) } else { (x, top + y) };
                let column = if mirrored { columns - 1 - column } else { column };
                let row = if flipped { rows - 1 - row } else { row };
                band[(y * width + x) * channels..][..channels].copy_from_slice(from.pixel(column, row));
            }
        }
    });
    Raster::new(width, height, channels, samples)
}
