//! Samples as a file's bytes. Of those that are packed, the first has the highest bits, and a row starts a new byte.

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

/// Reverses the bytes of each sample of `size`.
pub fn swap(bytes: &mut [u8], size: usize) {
    match size {
        2 => bytes.as_chunks_mut().0.iter_mut().for_each(|it| *it = u16::from_le_bytes(*it).to_be_bytes()),
        4 => bytes.as_chunks_mut().0.iter_mut().for_each(|it| *it = u32::from_le_bytes(*it).to_be_bytes()),
        _ => bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse),
    }
}

/// Packs rows of `row` samples, which are `u8` for up to 8 `bits` and `u16` beyond.
pub fn pack(samples: &[u8], row: usize, bits: usize) -> Vec<u8> {
    let (size, mut bytes) = (bits.div_ceil(8), Vec::new());
    for row in samples.chunks(row * size) {
        let (mut held, mut count) = (0_u32, 0);
        for sample in row.chunks(size) {
            let sample = if let &[a, b] = sample { u16::from_ne_bytes([a, b]) } else { sample[0].into() };
            (held, count) = (held << bits | u32::from(sample), count + bits);
            while count >= 8 {
                count -= 8;
                bytes.push((held >> count) as u8);
            }
        }
        bytes.extend((count > 0).then(|| (held << (8 - count)) as u8));
    }
    bytes
}

/// Fills `samples`, in rows of `row`.
pub fn unpack<T>(bytes: &[u8], samples: &mut [T], row: usize, bits: usize, narrow: impl Fn(u16) -> T) {
    for (samples, bytes) in samples.chunks_mut(row).zip(bytes.chunks((row * bits).div_ceil(8))) {
        let (mut bytes, mut held, mut count) = (bytes.iter(), 0_u32, 0);
        for sample in samples {
            while count < bits {
                (held, count) = (held << 8 | bytes.next().map_or(0, |&byte| u32::from(byte)), count + 8);
            }
            count -= bits;
            *sample = narrow((held >> count & ((1 << bits) - 1)) as u16);
        }
    }
}
