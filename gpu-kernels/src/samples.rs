//! Between an image's samples as a file stores them and the `f32` that the filters compute with.
//!
//! The bus is some fifty times slower than a GPU's memory. So an 8-bit image crosses it as bytes, a quarter of its size
//! as floats, and is converted on the other side.

use bytemuck::Pod;
use gpu_std::{Grid, GridMut, Slice, SliceMut, Xy, kernel, thread};

/// A stored sample. An integer stands for its share of `white`, and an `f32` for itself.
pub trait Sample: Pod + Send + Sync {
    /// The number that it stands for.
    fn value(self, white: f32) -> f32;
    /// The nearest sample to `value`.
    fn nearest(value: f32, white: f32) -> Self;
}

impl Sample for f32 {
    #[inline(always)]
    fn value(self, _: f32) -> f32 {
        self
    }

    #[inline(always)]
    fn nearest(value: f32, _: f32) -> Self {
        value
    }
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            #[inline(always)]
            fn value(self, white: f32) -> f32 {
                f32::from(self) / white
            }

            #[inline(always)]
            fn nearest(value: f32, white: f32) -> Self {
                (value.clamp(0.0, 1.0) * white + 0.5) as Self
            }
        }
    )*};
}
integers!(u8, u16);

/// Converts `samples` into the rows of `grid` from `first` on, giving each of `planes` channels a row of its own.
#[kernel(instances(<u8>, <u16>, <f32>))]
pub fn samples_unpack<T: Sample>(
    samples: Slice<T>,
    grid: GridMut<f32>,
    first: u32,
    rows: u32,
    planes: u32,
    white: f32,
) {
    let at = thread::index_2d();
    if at.x < grid.width() && at.y < rows {
        let sample = samples.load(stored_at(at, grid.width(), planes));
        grid.store(Xy::new(at.x, first + at.y), sample.value(white));
    }
}

/// The inverse of [`samples_unpack`].
#[kernel(instances(<u8>, <u16>, <f32>))]
pub fn samples_pack<T: Sample>(grid: Grid<f32>, samples: SliceMut<T>, first: u32, rows: u32, planes: u32, white: f32) {
    let at = thread::index_2d();
    if at.x < grid.width() && at.y < rows {
        let value = grid.load(Xy::new(at.x, first + at.y));
        samples.store(stored_at(at, grid.width(), planes), T::nearest(value, white));
    }
}

/// Where a cell's sample lies when each pixel's channels are side by side.
#[inline(always)]
fn stored_at(at: Xy, width: u32, planes: u32) -> usize {
    let planes = planes.max(1);
    let pixel = (at.y / planes) as usize * width as usize + at.x as usize;
    pixel * planes as usize + (at.y % planes) as usize
}
