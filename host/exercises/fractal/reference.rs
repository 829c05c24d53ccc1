//! The definition, pixel by pixel and with no shortcut. It shares no code with the kernels.

use rayon::prelude::*;

use super::{Precision, Problem, Render, Set};
use crate::engine::check::Detail;
use crate::engine::{memory, simd};
use crate::{Check, Error, Progress, Raster, Real, Result};

/// Iterations between two polls for cancellation.
const POLL_INTERVAL: u32 = 1 << 22;

/// Compares `counts` with the definition in the same precision. They must be equal.
///
/// A deep zoom is compared with arbitrary precision at up to 256 pixels. One of those may differ if the definition's
/// own count changes within 2⁻²⁶ of the picture's longer side.
///
/// It makes [`Render::WORK`] units of `progress`.
pub fn check(counts: &Raster<u32>, problem: &Problem, precision: Precision, progress: Progress) -> Result<Check> {
    problem.validate()?;
    if counts.shape() != [problem.size[0] as usize, problem.size[1] as usize, 1] {
        return Err(Error::Parameter(format!("these are not the counts of {}", problem.subject())));
    }
    let expected = match precision {
        Precision::F32 => reference::<f32>(problem, progress)?,
        Precision::F64 => reference::<f64>(problem, progress)?,
        Precision::Deep => return super::deep::check(problem, counts, precision, progress),
    };
    Ok(Check { detail: Some(Detail::SameRounding), ..Check::compare(counts, &expected, 0.0) })
}

/// Does [`check`], and then asks whether `precision` was enough, by comparing up to 256 pixels with arbitrary precision.
///
/// In f32 and f64, that fails if over 1% of them are off by over 1/256 of the counts' range, though the definition's own
/// count is the same a sixteenth of a pixel away. It makes [`Render::WORK`] units of `progress`.
pub fn check_accuracy(
    counts: &Raster<u32>,
    problem: &Problem,
    precision: Precision,
    progress: Progress,
) -> Result<Check> {
    let first = check(counts, problem, precision, progress)?;
    if precision == Precision::Deep || !first.passed() {
        return Ok(first);
    }
    super::deep::check(problem, counts, precision, progress)
}

fn reference<T: Real>(problem: &Problem, progress: Progress) -> Result<Raster<u32>> {
    let [width, height] = problem.size.map(f64::from);
    let (center, pixel) =
        (problem.center.each_ref().map(|part| part.to_f64()), 2.0 * problem.radius.to_f64() / width.min(height));
    let [across, upward] = problem.transform.axes();
    let mut counts = memory::zeroed(problem.pixels() as usize, "the reference")?;
    counts.par_chunks_mut(width as usize).enumerate().try_for_each(|(j, row)| {
        for (i, count) in row.iter_mut().enumerate() {
            let (right, up) = (i as f64 + 0.5 - width / 2.0, -(j as f64 + 0.5 - height / 2.0));
            let re = right.mul_add(across.re * pixel, up.mul_add(upward.re * pixel, center[0]));
            let im = right.mul_add(across.im * pixel, up.mul_add(upward.im * pixel, center[1]));
            let c = if let Set::Julia(c) = problem.set { [c.re, c.im] } else { [re, im] };
            *count = simd::dispatch(
                #[inline(always)]
                || iterations([re, im].map(T::from_f64), c.map(T::from_f64), problem, progress),
            )?;
        }
        let work = |rows: usize| rows as u64 * Render::WORK / height as u64;
        progress.add(work(j + 1) - work(j))
    })?;
    Raster::new(width as usize, height as usize, 1, counts)
}

#[inline(always)]
fn iterations<T: Real>([mut x, mut y]: [T; 2], [a, b]: [T; 2], problem: &Problem, progress: Progress) -> Result<u32> {
    let (four, c_squared) = (T::from_f64(4.0), a.fma(a, b * b));
    let bound = if problem.set != Set::Mandelbrot && c_squared > four { c_squared } else { four };
    let mut n = 0;
    while x.fma(x, y * y) < bound && n < problem.iterations {
        (x, y) = (x.fma(x, (-y).fma(y, a)), (x + x).fma(y, b));
        n += 1;
        if n % POLL_INTERVAL == 0 {
            progress.add(0)?;
        }
    }
    Ok(n)
}
