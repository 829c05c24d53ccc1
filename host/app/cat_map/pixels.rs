//! Between samples of any type and the opaque pixels that the map moves.

use bytemuck::checked::{self, CheckedBitPattern};
use rayon::prelude::*;
use warplab_exercises::engine::memory;
use warplab_exercises::{Raster, Result};

use crate::files::npy::{Samples, with_raster};

/// `pixels` as samples of the type that `like` has, and that they came from.
pub fn samples(pixels: Raster<u8>, like: &Samples) -> Result<Samples> {
    fn typed<T: CheckedBitPattern + Send>(pixels: &Raster<u8>, like: &Raster<T>) -> Result<Raster<T>> {
        memory::ensure(pixels.samples().len() as u128, "a copy of the image")?;
        let samples = pixels.samples().par_chunks_exact(size_of::<T>()).map(checked::pod_read_unaligned).collect();
        Raster::new(pixels.width(), pixels.height(), like.channels(), samples)
    }
    match like {
        Samples::U8(_) => Ok(pixels.into()),
        _ => with_raster!(like, raster => typed(&pixels, raster).map(Samples::from)),
    }
}
