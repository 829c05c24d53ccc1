//! Moves an image between its samples as they are stored and the rows of `f32` that a filter computes on.

use std::any::TypeId;

pub use gpu_kernels::samples::Sample;
use gpu_kernels::samples::{samples_pack, samples_unpack};
use rayon::prelude::*;
use warplab_device::{Buffer, Device, GridBuffer, Shape};

use crate::Result;

/// Up to so many samples are converted on the host, in less time than loading a kernel takes.
const SMALL: usize = 1 << 21;
/// The samples that wait on a device to be converted, unless one row of pixels has more.
const BAND: usize = 1 << 26;
const BLOCK: [u32; 2] = [64, 4];

/// How stored samples correspond to rows of `f32`.
#[derive(Clone, Copy)]
pub struct Packing {
    /// Cells in a row of `f32`.
    pub width: usize,
    /// The rows that a row of pixels becomes: one for each channel, or 1 to leave the channels side by side.
    pub planes: usize,
    /// The integer that stands for 1.
    pub white: f32,
}

/// `samples` themselves, if they are `f32`.
#[inline(always)]
pub fn as_floats<T: Sample>(samples: &[T]) -> Option<&[f32]> {
    (TypeId::of::<T>() == TypeId::of::<f32>()).then(|| bytemuck::cast_slice(samples))
}

impl Packing {
    /// The device memory that a copy of `len` samples takes besides the grid.
    pub fn spare_bytes<T: Sample>(self, len: usize) -> u128 {
        let is_converted = len > SMALL && !self.changes_nothing::<T>();
        if is_converted { (self.band(BAND).min(len) * size_of::<T>()) as u128 } else { 0 }
    }

    /// Converts whole rows of `samples` on the host.
    pub fn unpack<T: Sample>(self, samples: &[T], cells: &mut [f32]) {
        self.for_each_row(samples, cells, |samples, cells| {
            for (channel, plane) in cells.chunks_mut(self.width).enumerate() {
                let pixels = samples.chunks_exact(self.planes);
                plane.iter_mut().zip(pixels).for_each(|(cell, pixel)| *cell = pixel[channel].value(self.white));
            }
        });
    }

    /// The inverse of [`unpack`](Self::unpack).
    pub fn pack<T: Sample>(self, cells: &[f32], samples: &mut [T]) {
        self.for_each_row(cells, samples, |cells, samples| {
            for (channel, plane) in cells.chunks(self.width).enumerate() {
                let pixels = samples.chunks_exact_mut(self.planes);
                pixels.zip(plane).for_each(|(pixel, &cell)| pixel[channel] = T::nearest(cell, self.white));
            }
        });
    }

    /// Fills `grid` from `samples`.
    pub fn upload<T: Sample>(self, device: &Device, samples: &[T], grid: &mut GridBuffer<f32>) -> Result<()> {
        if self.changes_nothing::<T>() {
            Ok(grid.upload(0, bytemuck::cast_slice(samples))?)
        } else if samples.len() <= SMALL {
            let mut cells = vec![0.0; samples.len()];
            self.unpack(samples, &mut cells);
            Ok(grid.upload(0, &cells)?)
        } else {
            self.upload_in_bands(device, samples, grid, self.band(BAND))
        }
    }

    /// Fills `samples` from `grid`.
    pub fn download<T: Sample>(self, device: &Device, grid: &GridBuffer<f32>, samples: &mut [T]) -> Result<()> {
        if self.changes_nothing::<T>() {
            Ok(grid.download(0, bytemuck::cast_slice_mut(samples))?)
        } else if samples.len() <= SMALL {
            self.pack(&grid.to_vec()?, samples);
            Ok(())
        } else {
            self.download_in_bands(device, grid, samples, self.band(BAND))
        }
    }

    fn upload_in_bands<T: Sample>(
        self,
        device: &Device,
        samples: &[T],
        grid: &mut GridBuffer<f32>,
        band: usize,
    ) -> Result<()> {
        let mut stored = Buffer::uninitialized(device, band.min(samples.len()))?;
        for (first, samples) in (0..).step_by(band / self.width).zip(samples.chunks(band)) {
            let rows = samples.len() / self.width;
            stored.upload(samples)?;
            let call = samples_unpack::<T>(&stored, &mut *grid, first, rows as u32, self.planes as u32, self.white);
            device.launch(Shape::cover([self.width, rows], BLOCK), call)?;
        }
        Ok(())
    }

    fn download_in_bands<T: Sample>(
        self,
        device: &Device,
        grid: &GridBuffer<f32>,
        samples: &mut [T],
        band: usize,
    ) -> Result<()> {
        let mut stored = Buffer::uninitialized(device, band.min(samples.len()))?;
        for (first, samples) in (0..).step_by(band / self.width).zip(samples.chunks_mut(band)) {
            let rows = samples.len() / self.width;
            let call = samples_pack::<T>(grid, &mut stored, first, rows as u32, self.planes as u32, self.white);
            device.launch(Shape::cover([self.width, rows], BLOCK), call)?;
            stored.download(samples)?;
        }
        Ok(())
    }

    fn changes_nothing<T: Sample>(self) -> bool {
        self.planes == 1 && as_floats::<T>(&[]).is_some()
    }

    /// The samples of as many rows of pixels as `most` samples hold, and of one at least.
    fn band(self, most: usize) -> usize {
        let row = self.width * self.planes;
        (most / row).max(1) * row
    }

    fn for_each_row<A: Sync, B: Send>(self, from: &[A], to: &mut [B], work: impl Fn(&[A], &mut [B]) + Sync) {
        let row = self.width * self.planes;
        let rows = from.par_chunks(row).zip(to.par_chunks_mut(row));
        rows.with_min_len(1 + (1 << 16) / row).for_each(|(from, to)| work(from, to));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn channels_become_rows_and_values_are_rounded_and_clipped() {
        let packing = Packing { width: 2, planes: 2, white: 4.0 };
        let (mut cells, mut samples) = ([0.0; 4], [0u8; 4]);
        packing.unpack(&[0u8, 1, 2, 4], &mut cells);
        assert_eq!(cells, [0.0, 0.5, 0.25, 1.0]);
        packing.pack(&[-1.0, 0.37, 0.38, 9.0], &mut samples);
        assert_eq!(samples, [0, 2, 1, 4]);
    }

    #[test]
    fn the_kernels_convert_as_the_host_does_in_bands_of_any_size() {
        let (device, samples) = (Device::simulator(), Vec::from_iter((0..5 * 3 * 7).map(|index| 9 * index as u16)));
        for (planes, most) in [(1, 1), (3, 1), (3, 40), (3, 1000)] {
            let packing = Packing { width: 15 / planes, planes, white: 1000.0 };
            let mut grid = GridBuffer::uninitialized(&device, packing.width as u32, 7 * planes as u32).unwrap();
            packing.upload_in_bands(&device, &samples, &mut grid, packing.band(most)).unwrap();
            let (mut cells, mut back) = (vec![0.0; samples.len()], vec![0; samples.len()]);
            packing.unpack(&samples, &mut cells);
            assert_eq!(grid.to_vec().unwrap(), cells);
            packing.download_in_bands(&device, &grid, &mut back, packing.band(most)).unwrap();
            assert_eq!(back, samples);
        }
    }
}
