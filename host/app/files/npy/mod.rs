//! NumPy's `.npy` files, for arrays shaped (height, width) or (height, width, channels).
//!
//! npyz reads and writes the header. The data moves here, in one piece: npyz would make a call for each element, and
//! would not ask whether the array fits in memory.

mod axes;
mod header;
mod samples;
mod tensor;

use std::io::{self, Read, Write};
use std::path::Path;

use bytemuck::Pod;
use half::f16;

pub use self::axes::Axes;
pub(super) use self::header::Header;
pub use self::header::MAGIC;
pub(crate) use self::samples::with_raster;
pub use self::samples::{Element, Samples};
pub use self::tensor::{Scalar, Tensor};
use super::text::quote;
use super::{Format, Source};
use warplab_exercises::engine::memory;
use warplab_exercises::{Raster, Result};

const NATIVE_BIG_ENDIAN: bool = cfg!(target_endian = "big");

/// The content of a `.npy` file, with what it takes to write the same dtype and shape back.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The values, row by row and in this machine's byte order.
    pub samples: Samples,
    /// Whether the file's dtype is big-endian.
    pub big_endian: bool,
    /// Whether the shape has a third axis, which matters when that is 1.
    pub channel_axis: bool,
}

impl Array {
    /// Writes the array in C order, with the dtype and the axes that it was read with.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        with_raster!(&self.samples, raster => write_as(out, raster, self.big_endian, self.channel_axis))
    }
}

/// Reads booleans, integers or floats, in either byte order and either memory order.
pub fn read(source: &mut Source) -> Result<Array> {
    let (header, offset) = Header::read(source)?;
    read_data(source, &header, offset)
}

/// Reads what follows a header of `offset` bytes.
pub(super) fn read_data(source: &mut Source, header: &Header, offset: u64) -> Result<Array> {
    let (height, width, channels) = match header.shape[..] {
        [height, width] => (height, width, 1),
        [height, width, channels] => (height, width, channels),
        _ => {
            let (shape, fix) = (quote(&header.shape_text()), "(height, width) or (height, width, channels)");
            return Err(source.error(format!("the array is shaped {shape}; reshape it to {fix}")));
        }
    };
    if header.shape.contains(&0) {
        return Err(source.error(format!("the array is shaped {}, so it is empty", header.shape_text())));
    }
    let mut data = Data { source, header, offset, shape: [height, width, channels] };
    let samples = match header.code.as_str() {
        bool::CODE => {
            let flags = data.read::<u8>()?.into_samples().into_iter().map(|byte| byte != 0);
            Raster::new(width, height, channels, flags.collect::<Vec<_>>())?.into()
        }
        u8::CODE => data.read::<u8>()?.into(),
        u16::CODE => data.read::<u16>()?.into(),
        u32::CODE => data.read::<u32>()?.into(),
        u64::CODE => data.read::<u64>()?.into(),
        i8::CODE => data.read::<i8>()?.into(),
        i16::CODE => data.read::<i16>()?.into(),
        i32::CODE => data.read::<i32>()?.into(),
        i64::CODE => data.read::<i64>()?.into(),
        f16::CODE => data.read::<f16>()?.into(),
        f32::CODE => data.read::<f32>()?.into(),
        f64::CODE => data.read::<f64>()?.into(),
        other => {
            let cause = "is not bool, an integer or a float of up to 64 bits; convert it with .astype(float)";
            return Err(source.error(format!("dtype {} {cause}", quote(other))));
        }
    };
    Ok(Array { samples, big_endian: header.big_endian, channel_axis: header.shape.len() == 3 })
}

/// What the file `path` would lose if an array of its shape were written over it, in its own dtype or else in the
/// float type with the code `float`.
pub(crate) fn loss_in_rewriting(path: &Path, float: Option<&str>) -> Result<Option<String>> {
    let mut source = Source::open(path)?;
    if !source.head().starts_with(MAGIC) || !matches!(Format::of(path), Ok(Format::Npy)) {
        return Ok(Some("only a .npy can stand in for another".into()));
    }
    let (Header { code, shape, .. }, offset) = Header::read(&mut source)?;
    let size = |code: &str| code.get(1..).and_then(|bytes| bytes.parse::<u64>().ok()).unwrap_or(0);
    // A float has the digits for any integer of fewer bytes.
    if let Some(float) = float.filter(|&float| code != float && size(&code) >= size(float)) {
        return Ok(Some(format!("f{} has fewer digits than its dtype, {code}", 8 * size(float))));
    }
    let data = shape.iter().fold(size(&code), |bytes, &side| bytes.saturating_mul(side as u64));
    Ok((source.length() > Some(data.saturating_add(offset)))
        .then(|| "its data after the first array would be lost".into()))
}

/// Writes `raster` little-endian, shaped (height, width) if it has one channel.
pub fn write<T: Element>(out: &mut dyn Write, raster: &Raster<T>) -> io::Result<()> {
    write_as(out, raster, false, false)
}

fn write_as<T: Element>(
    out: &mut dyn Write,
    raster: &Raster<T>,
    big_endian: bool,
    channel_axis: bool,
) -> io::Result<()> {
    let mut shape = vec![raster.height(), raster.width()];
    if channel_axis || raster.channels() > 1 {
        shape.push(raster.channels());
    }
    Header { code: T::CODE.into(), big_endian, fortran_order: false, shape }.write(out)?;
    let bytes: &[u8] = bytemuck::cast_slice(raster.samples());
    if big_endian == NATIVE_BIG_ENDIAN {
        return out.write_all(bytes);
    }
    bytes.chunks(64 << 10).try_for_each(|chunk| {
        let mut chunk = chunk.to_vec();
        swap_bytes::<T>(&mut chunk);
        out.write_all(&chunk)
    })
}

/// The part of a file after its header, which is `offset` bytes long.
struct Data<'a> {
    source: &'a mut Source,
    header: &'a Header,
    offset: u64,
    shape: [usize; 3],
}

impl Data<'_> {
    fn read<T: Pod>(&mut self) -> Result<Raster<T>> {
        let Self { source, header, offset, shape } = self;
        let what = format!("an array shaped {}", header.shape_text());
        let Some(bytes) = shape.iter().try_fold(size_of::<T>(), |product, &side| product.checked_mul(side)) else {
            return Err(source.error(format!("the header promises {what}, which is more than any file holds")));
        };
        let promise = format!("the header promises {bytes} bytes for {what}");
        if let Some(held) = source.length().map(|length| length.saturating_sub(*offset))
            && held < bytes as u64
        {
            return Err(source.error(format!("{promise}, but the file holds {held}; it is cut off or damaged")));
        }
        let mut samples = memory::zeroed::<T>(bytes / size_of::<T>(), &what)?;
        source
            .read_exact(bytemuck::cast_slice_mut(&mut samples))
            .map_err(|error| source.cut_off_or_io_error(error, format!("{promise}, but the input ends before that")))?;
        if header.big_endian != NATIVE_BIG_ENDIAN {
            swap_bytes::<T>(bytemuck::cast_slice_mut(&mut samples));
        }
        if header.fortran_order {
            let mut rows = memory::zeroed(samples.len(), &what)?;
            columns_to_rows(&samples, &mut rows, *shape);
            samples = rows;
        }
        let [height, width, channels] = *shape;
        Raster::new(width, height, channels, samples)
    }
}

fn swap_bytes<T>(bytes: &mut [u8]) {
    bytes.chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
}

/// Turns Fortran order into C order, a strip of columns at a time so that both sides stay in the cache.
fn columns_to_rows<T: Copy>(columns: &[T], rows: &mut [T], [height, width, channels]: [usize; 3]) {
    const STRIP: usize = 32;
    for left in (0..width).step_by(STRIP) {
        for y in 0..height {
            for x in left..width.min(left + STRIP) {
                for channel in 0..channels {
                    rows[(y * width + x) * channels + channel] = columns[(channel * width + x) * height + y];
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
