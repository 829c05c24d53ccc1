//! Samples as a file's bytes. Of those narrower than a byte, the first has the highest bits, and a row starts a new byte.

use std::borrow::Cow;

use crate::files::npy::{Samples, with_raster};

/// The bytes of the samples, with 16-bit ones big-endian.
pub fn big_endian(samples: &Samples) -> Cow<'_, [u8]> {
    match samples {
        Samples::U16(raster) => raster.samples().iter().flat_map(|sample| sample.to_be_bytes()).collect(),
        _ => with_raster!(samples, raster => bytemuck::cast_slice(raster.samples())).into(),
    }
}

/// The width of a sample whose white is `maxval`, if that is 1, 2 or 4 bits.
pub fn depth(maxval: u16) -> Option<usize> {
    matches!(maxval, 1 | 3 | 15).then(|| maxval.count_ones() as usize)
}

/// Packs rows of `row` samples.
pub fn pack(samples: &[u8], row: usize, bits: usize) -> Vec<u8> {
    let byte =
        |group: &[u8]| group.iter().zip(1..).fold(0, |byte, (&sample, place)| byte | sample << (8 - bits * place));
    samples.chunks(row).flat_map(|row| row.chunks(8 / bits).map(byte)).collect()
}

/// Fills `samples`, in rows of `row`.
pub fn unpack(bytes: &[u8], samples: &mut [u8], row: usize, bits: usize) {
    for (samples, bytes) in samples.chunks_mut(row).zip(bytes.chunks((row * bits).div_ceil(8))) {
        for (x, sample) in samples.iter_mut().enumerate() {
            *sample = bytes[x * bits / 8] << (x * bits % 8) >> (8 - bits);
        }
    }
}
