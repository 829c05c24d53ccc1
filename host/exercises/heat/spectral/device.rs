//! Launches the spectral kernels, on a GPU or on the simulator.

use std::mem::swap;

use gpu_kernels::heat::spectral::fold::{Fold, heat_fold, heat_unfold};
use gpu_kernels::heat::spectral::modes::{Basis, Decay, heat_basis, heat_decay};
use gpu_kernels::heat::spectral::product::{self, heat_product};
use gpu_kernels::heat::spectral::series::{heat_interior, heat_term};
use gpu_std::{Quad, Xy};
use warplab_device::{Buffer, Device, GridBuffer, Shape};

use super::modes::Algebra;
use super::series::{Series, widen};
use super::{Jump, Way};
use crate::{Progress, Real, Result};

/// The side of the series' tiles. They only bound its memory, so they are large.
const TILE_SIDE: usize = 4096;
/// Terms between two waits for the device, which keep the progress real.
const TERMS_BETWEEN_WAITS: usize = 256;

pub fn advance<T: Real>(device: &Device, grid: &mut GridBuffer<T>, jump: Jump, progress: Progress) -> Result<()> {
    match jump.way::<T>().0 {
        Way::Modes(survivors) => survivors.advance::<_, T>(device, grid, progress),
        Way::Series { degree } => sum(device, &Series::new(jump, degree), grid, jump, progress),
    }
}

fn sum<T: Real>(
    device: &Device,
    series: &Series,
    grid: &mut GridBuffer<T>,
    jump: Jump,
    progress: Progress,
) -> Result<()> {
    let size @ [width, height] = [grid.width() as usize, grid.height() as usize];
    let [columns, rows] = series.tile(size, TILE_SIDE);
    let (across, batches) = (width.div_ceil(columns), series.terms.chunks(TERMS_BETWEEN_WAITS));
    let tiles = across * height.div_ceil(rows);
    let xy = |x: usize, y: usize| Xy::new(x as u32, y as u32);

    // All windows have one size, so one at the grid's edge reaches further inwards.
    let extent = xy(width.min(columns + 2 * series.halo()), height.min(rows + 2 * series.halo()));
    let window = || GridBuffer::<f64>::uninitialized(device, extent.x, extent.y);
    let (mut newer, mut older, mut result) = (window()?, window()?, device.zeros::<T>(grid.width(), grid.height())?);
    for tile in 0..tiles {
        let (left, top) = (tile % across * columns, tile / across * rows);
        let (xs, ys) = (left..width.min(left + columns), top..height.min(top + rows));
        let corner = xy(
            widen(&xs, series.halo(), width).start.min(width - extent.x as usize),
            widen(&ys, series.halo(), height).start.min(height - extent.y as usize),
        );
        newer.zero()?;
        older.zero()?;
        for (batch, terms) in batches.clone().enumerate() {
            for &term in terms {
                device.launch(each_cell(&older), heat_term(&*grid, corner, term, &newer, &mut older))?;
                swap(&mut newer, &mut older);
            }
            device.synchronize()?;
            progress.add(jump.share(tile * batches.len() + batch, tiles * batches.len()))?;
        }
        let (inset, size) = (xy(left - corner.x as usize, top - corner.y as usize), xy(xs.len(), ys.len()));
        device
            .launch(each_cell(&newer), heat_interior(&newer, inset, size, series.root, xy(left, top), &mut result))?;
    }
    *grid = result;
    Ok(())
}

/// A thread for each cell, in blocks that suit a thin matrix too.
fn each_cell<T: Real>(matrix: &GridBuffer<T>) -> Shape {
    let rows = matrix.height().next_power_of_two().min(4).max(256 / matrix.width().next_power_of_two());
    Shape::cover([matrix.width() as usize, matrix.height() as usize], [256 / rows, rows])
}

impl Algebra for Device {
    type Matrix<T: Real> = GridBuffer<T>;
    type Table = Buffer<f64>;

    fn zeros<T: Real>(&self, width: u32, height: u32) -> Result<GridBuffer<T>> {
        Ok(GridBuffer::zeroed(self, width, height)?)
    }

    fn table(&self, sines: Vec<f64>) -> Result<Buffer<f64>> {
        Ok(Buffer::from_slice(self, &sines)?)
    }

    fn fold<T: Real>(&self, grid: &GridBuffer<T>, fold: Fold, [a, b, c, d]: &mut [GridBuffer<T>; 4]) -> Result<()> {
        Ok(self.launch(each_cell(a), heat_fold(grid, fold, a, b, c, d))?)
    }

    fn unfold<T: Real>(&self, [a, b, c, d]: &[GridBuffer<T>; 4], fold: Fold, grid: &mut GridBuffer<T>) -> Result<()> {
        Ok(self.launch(each_cell(a), heat_unfold(a, b, c, d, fold, grid))?)
    }

    fn basis<T: Real>(&self, basis: Basis, sines: &Buffer<f64>, matrix: &mut GridBuffer<T>) -> Result<()> {
        Ok(self.launch(each_cell(matrix), heat_basis(basis, sines, matrix))?)
    }

    fn decay(&self, decay: Decay, [columns, rows]: [&Buffer<f64>; 2], amplitudes: &mut GridBuffer<f64>) -> Result<()> {
        Ok(self.launch(each_cell(amplitudes), heat_decay(decay, columns, rows, amplitudes))?)
    }

    fn product<T: Real, U: Real>(&self, [a, b]: [&GridBuffer<T>; 2], to: &mut GridBuffer<U>, add: bool) -> Result<()> {
        let tiles = [to.width(), to.height()].map(|side| side.div_ceil(product::tile::<T>()));
        let shape = Shape::new(tiles, [product::side::<T>().pow(2)])
            .with_shared_bytes(product::shared_quads::<T>() * size_of::<Quad<T>>());
        Ok(self.launch(shape, heat_product(a, b, to, u32::from(add)))?)
    }

    fn finish(&self) -> Result<()> {
        Ok(self.synchronize()?)
    }
}
