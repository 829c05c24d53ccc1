//! The formula as it is written, or its solution by a whole sine transform, in f64. It shares no code with the kernels.

mod transform;

use rayon::prelude::*;

use super::{Initial, is_stable, require_stable};
use crate::engine::check::Extent;
use crate::engine::memory;
use crate::{Check, Error, Progress, Raster, Real, Result};

/// Compares `grid` with the reference's result of `steps` steps from `initial`. Steps are the unit of `progress`.
///
/// No cell may be off by 1/256 of the result's range, or by more than rounding can do.
///
/// That is `(steps + 1)·(1 + 6|c|)·ε·L`. One step's roundings come to at most `(1 + 6|c|)·ε/2` of the values that
/// it combines, and the reference rounds too. `L` is the largest value that the same run gives from the magnitudes
/// of the temperatures and of the step's weights. For a stable run from temperatures of one sign, that is the result's.
pub fn check<T: Real>(grid: &Raster<T>, initial: &Initial, c: f64, steps: u64, progress: Progress) -> Result<Check> {
    let rounding = (steps as f64 + 1.0) * (1.0 + 6.0 * c.abs()) * T::EPSILON.into();
    compare(grid, initial, c, rounding, progress, |cells, is_envelope, progress| match is_envelope {
        true => run(cells, grid.width(), steps, |h, around| (1.0 - c).abs() * h + c.abs() * around / 4.0, progress),
        false => take_steps(cells, grid.width(), c, steps, progress),
    })
}

/// Like [`check`], for the result of one advance by [`Method::Spectral`](super::Method::Spectral).
///
/// Neither its time nor its bound grows with the steps. The bound is `10⁻⁹·L` in f64, and `2·10⁻⁵·L` in f32.
pub fn check_spectral<T: Real>(
    grid: &Raster<T>,
    initial: &Initial,
    c: f64,
    steps: u64,
    progress: Progress,
) -> Result<Check> {
    /// So many steps take about as long as the transform.
    const FEW_STEPS: u64 = 64;
    require_stable(c)?;
    let rounding = if size_of::<T>() == 4 { 2e-5 } else { 1e-9 };
    compare(grid, initial, c, rounding, progress, |cells, _, progress| match steps <= FEW_STEPS {
        true => take_steps(cells, grid.width(), c, steps, progress),
        false => transform::run(cells, grid.width(), c, steps, progress),
    })
}

/// Compares `grid` with what `advance` makes of the start, allowing `rounding` times `L`. To find `L`, `advance` may
/// also be given the start's magnitudes, with `true`.
fn compare<T: Real>(
    grid: &Raster<T>,
    initial: &Initial,
    c: f64,
    rounding: f64,
    progress: Progress,
    advance: impl Fn(Vec<f64>, bool, Progress) -> Result<Vec<f64>>,
) -> Result<Check> {
    initial.validate::<f64>()?;
    let (width, height) = (initial.size().0 as usize, initial.size().1 as usize);
    if grid.shape() != [width, height, 1] {
        return Err(Error::Parameter(format!("the result to check is not {}", initial.subject())));
    }
    let what = format!("the reference for {}", initial.subject());
    memory::ensure(u128::from(initial.cells()) * 16, &what)?;
    let start = || -> Result<Vec<f64>> {
        let mut cells = memory::zeroed(width * height, &what)?;
        initial.write_to(&mut cells);
        Ok(cells)
    };
    let largest = |cells: &[f64]| cells.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));

    let mut cells = start()?;
    let input = Extent::of_channels(&cells, 1);
    let cancels = !is_stable(c) || cells.iter().any(|&h| h < 0.0) && cells.iter().any(|&h| h > 0.0);
    let mut envelope = None;
    if cancels {
        cells.iter_mut().for_each(|h| *h = h.abs());
        envelope = Some(largest(&advance(cells, true, Progress::NONE)?));
        cells = start()?;
    }
    let expected = advance(cells, false, progress)?;

    // Below the smallest normal number, rounding errors stop shrinking.
    let scale = envelope.unwrap_or_else(|| largest(&expected)).max(T::MIN_POSITIVE.into());
    let rounding = rounding * scale;
    let remedy = if T::EPSILON.into() > f64::EPSILON { "use --precision f64" } else { "take fewer steps" };
    Ok(Check::compare_rounded(grid, &Raster::new(width, height, 1, expected)?, &input, |_, _| rounding, remedy))
}

fn take_steps(cells: Vec<f64>, width: usize, c: f64, steps: u64, progress: Progress) -> Result<Vec<f64>> {
    run(cells, width, steps, |h, around| h + c * (around / 4.0 - h), progress)
}

/// Applies `step`, which takes a cell and the sum of its four neighbours, `steps` times.
fn run(
    mut cells: Vec<f64>,
    width: usize,
    steps: u64,
    step: impl Fn(f64, f64) -> f64 + Sync,
    progress: Progress,
) -> Result<Vec<f64>> {
    let height = cells.len() / width;
    let mut next = memory::zeroed(cells.len(), "the reference")?;
    for _ in 0..steps {
        let at = |x: usize, y: usize| if x < width && y < height { cells[y * width + x] } else { 0.0 };
        next.par_chunks_mut(width).with_min_len(1 + (1 << 16) / width).enumerate().for_each(|(y, row)| {
            for (x, cell) in row.iter_mut().enumerate() {
                *cell =
                    step(at(x, y), at(x.wrapping_sub(1), y) + at(x + 1, y) + at(x, y.wrapping_sub(1)) + at(x, y + 1));
            }
        });
        std::mem::swap(&mut cells, &mut next);
        progress.add(1)?;
    }
    Ok(cells)
}
