//! The formula as it is written, in f64. It shares no code with the kernels.

use rayon::prelude::*;

use super::{Initial, is_stable};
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
        let step = |h: f64, around: f64| (1.0 - c).abs() * h + c.abs() * around / 4.0;
        envelope = Some(largest(&run(cells, width, steps, step, Progress::NONE)?));
        cells = start()?;
    }
    let expected = run(cells, width, steps, |h, around| h + c * (around / 4.0 - h), progress)?;

    // Below the smallest normal number, rounding errors stop shrinking.
    let scale = envelope.unwrap_or_else(|| largest(&expected)).max(T::MIN_POSITIVE.into());
    let rounding = (steps as f64 + 1.0) * (1.0 + 6.0 * c.abs()) * T::EPSILON.into() * scale;
    let remedy = if T::EPSILON.into() > f64::EPSILON { "use --precision f64" } else { "take fewer steps" };
    Ok(Check::compare_rounded(grid, &Raster::new(width, height, 1, expected)?, &input, |_, _| rounding, remedy))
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
