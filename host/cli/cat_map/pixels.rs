//! Between samples of any type and the opaque pixels that the map moves.

use bytemuck::checked::{self, CheckedBitPattern};

use crate::formats::npy::{Samples, with_raster};
use crate::{Raster, Result, memory};

/// The bytes of the centre square of `samples`.
pub fn centre_square(samples: &Samples) -> Result<Raster<u8>> {
    let [height, width, _] = samples.shape();
    let all: &[u8] = with_raster!(samples, raster => bytemuck::cast_slice(raster.samples()));
    let (side, bytes) = (width.min(height), all.len() / (width * height));
    let mut square = memory::zeroed(side * side * bytes, "a copy of the image")?;
    let rows = all.chunks(width * bytes).skip((height - side) / 2);
    for (to, from) in square.chunks_mut(side * bytes).zip(rows) {
        to.copy_from_slice(&from[(width - side) / 2 * bytes..][..side * bytes]);
    }
    Raster::new(side, side, bytes, square)
}

/// `pixels` as samples of the type that `like` has, and that they came from.
pub fn samples(pixels: &Raster<u8>, like: &Samples) -> Result<Samples> {
    fn typed<T: CheckedBitPattern>(pixels: &Raster<u8>, like: &Raster<T>) -> Result<Raster<T>> {
        memory::ensure(pixels.samples().len() as u128, "a copy of the image")?;
        let samples = pixels.samples().chunks_exact(size_of::<T>()).map(checked::pod_read_unaligned).collect();
        Raster::new(pixels.width(), pixels.height(), like.channels(), samples)
    }
    with_raster!(like, raster => typed(pixels, raster).map(Samples::from))
}
