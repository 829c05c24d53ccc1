//! Launches the heat kernels, on a GPU or on the simulator.

use std::collections::BTreeMap;
use std::mem::swap;

use gpu_kernels::heat::resident::{self, heat_resident};
use gpu_kernels::heat::spots::heat_spots;
use gpu_kernels::heat::sums::{TILE_HEIGHT, TILE_WIDTH, Term, heat_sums};
use gpu_kernels::heat::textbook::heat_textbook;
use gpu_kernels::heat::tiled::{self, heat_tiled};
use gpu_kernels::heat::tuned::heat_tuned;
use gpu_kernels::heat::tuning::Tuning;
use gpu_std::Xy;
use gpu_std::warp::WARP_SIZE;
use warplab_device::{Buffer, Device, GridBuffer, Shape};

use super::{Initial, Method, Spot};
use crate::engine::memory;
use crate::engine::strips::rows_per_strip;
use crate::{Progress, Real, Result};

/// The block of the textbook kernel.
const TEXTBOOK_BLOCK: [u32; 2] = [32, 8];
/// Steps in one launch of the resident kernel: a few milliseconds on a GPU, and about a second on the simulator.
const RESIDENT_STEPS: u32 = 4096;
/// Cells of a dense start that are converted and uploaded at a time.
const UPLOAD_CELLS: usize = 1 << 24;

/// Ping-pong buffers: two copies of the grid, which swap roles after each pass.
pub struct Grids<T> {
    pub device: Device,
    method: Method,
    pub current: GridBuffer<T>,
    /// Empty for the spectral method, which has working space of its own.
    next: GridBuffer<T>,
}

impl<T: Real> Grids<T> {
    pub fn new(device: &Device, method: Method, initial: &Initial) -> Result<Self> {
        let (width, height) = initial.size();
        let mut current = GridBuffer::zeroed(device, width, height)?;
        match (initial, initial.cells_in()) {
            (Initial::Sparse { spots, .. }, _) => place_spots(device, spots, &mut current)?,
            (_, Some(cells)) => current.upload(0, cells)?,
            (_, None) => upload_converted(initial, &mut current)?,
        }
        let next = GridBuffer::uninitialized(device, width, if method == Method::Spectral { 0 } else { height })?;
        Ok(Self { device: device.clone(), method, current, next })
    }

    pub fn advance(&mut self, steps: u64, quarter_c: T, progress: Progress) -> Result<()> {
        let (width, height) = (self.current.width(), self.current.height());
        match self.method {
            Method::Textbook => {
                let shape = Shape::cover([width as usize, height as usize], TEXTBOOK_BLOCK);
                self.passes((steps, 1), progress, |device, from, to, _| {
                    device.launch(shape, heat_textbook(from, to, quarter_c))
                })
            }
            Method::Tiled => {
                let tiles = [width.div_ceil(tiled::INTERIOR.x), height.div_ceil(tiled::INTERIOR.y)];
                self.passes((steps, tiled::HALO), progress, |device, from, to, steps| {
                    device.launch(Shape::new(tiles, tiled::BLOCK), heat_tiled(from, to, quarter_c, steps))
                })
            }
            _ if width <= resident::MAX_WIDTH && height <= resident::MAX_HEIGHT => {
                let shape = Shape::new([1], [WARP_SIZE, height.div_ceil(resident::BAND)]);
                self.passes((steps, RESIDENT_STEPS), progress, |device, from, to, steps| {
                    device.launch(shape, heat_resident(from, to, quarter_c, steps))
                })
            }
            _ => {
                let tuning @ Tuning { depth, warps } = Tuning::of::<T>();
                let strips = width.div_ceil(tuning.strip_width());
                let rows = rows_per_strip(&self.device, [strips, height], warps, depth as u32);
                let shape = Shape::new([strips, height.div_ceil(rows)], [WARP_SIZE]);
                self.passes((steps, depth as u32), progress, |device, from, to, steps| {
                    device.launch(shape, heat_tuned(from, to, quarter_c, steps, rows))
                })
            }
        }
    }

    fn passes(
        &mut self,
        steps: (u64, u32),
        progress: Progress,
        pass: impl Fn(&Device, &GridBuffer<T>, &mut GridBuffer<T>, u32) -> warplab_device::Result<()>,
    ) -> Result<()> {
        let Self { device, current, next, .. } = self;
        let cells = u64::from(current.width()) * u64::from(current.height());
        progress.launch_passes(device, steps, cells, |steps| {
            pass(device, current, next, steps)?;
            swap(current, next);
            Ok(())
        })
    }

    pub fn sum(&self, term: Term) -> Result<f64> {
        let mut levels = vec![tile_sums(&self.device, &self.current, term)?];
        loop {
            let sums = &levels[levels.len() - 1];
            if (sums.width(), sums.height()) == (1, 1) {
                return Ok(sums.to_vec()?[0]);
            }
            levels.push(tile_sums(&self.device, sums, Term::scaled(1.0))?);
        }
    }
}

fn tile_sums<T: Real>(device: &Device, grid: &GridBuffer<T>, term: Term) -> Result<GridBuffer<f64>> {
    let tiles = [grid.width().div_ceil(TILE_WIDTH), grid.height().div_ceil(TILE_HEIGHT)];
    let mut sums = GridBuffer::uninitialized(device, tiles[0], tiles[1])?;
    device.launch(Shape::new(tiles, [TILE_WIDTH]), heat_sums(grid, term, &mut sums))?;
    Ok(sums)
}

fn upload_converted<T: Real>(initial: &Initial, grid: &mut GridBuffer<T>) -> Result<()> {
    let (width, height) = (grid.width() as usize, grid.height() as usize);
    let rows = UPLOAD_CELLS.div_ceil(width).min(height);
    let mut band = memory::zeroed(rows * width, &format!("copying {}", initial.subject()))?;
    for first in (0..height).step_by(rows) {
        let cells = &mut band[..rows.min(height - first) * width];
        initial.convert(first * width, cells);
        grid.upload(first as u32, cells)?;
    }
    Ok(())
}

fn place_spots<T: Real>(device: &Device, spots: &[Spot], grid: &mut GridBuffer<T>) -> Result<()> {
    if spots.is_empty() {
        return Ok(());
    }
    // Two threads must not write one cell, so only the last value for each goes to the device.
    let mut last = BTreeMap::new();
    last.extend(spots.iter().map(|spot| ((spot.y, spot.x), T::from_f64(spot.value))));
    let (places, values): (Vec<_>, Vec<_>) = last.into_iter().map(|((y, x), value)| (Xy::new(x, y), value)).unzip();
    let (places, values) = (Buffer::from_slice(device, &places)?, Buffer::from_slice(device, &values)?);
    Ok(device.launch(Shape::cover([places.len()], [256]), heat_spots(&places, &values, grid))?)
}
