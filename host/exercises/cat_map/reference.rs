//! The map by single steps alone. It shares nothing with the kernels, and takes no power or inverse of a matrix.

use super::Matrix;
use crate::engine::check::Detail;
use crate::engine::memory;
use crate::{Check, Error, Progress, Raster, Result};

/// Work between two reports of progress.
const REPORT: u64 = 1 << 20;

/// One step, on an `n × n` image.
fn stepper(matrix: Matrix, n: u64) -> impl Fn([u64; 2]) -> [u64; 2] {
    let [a, b, c, d] = matrix.0.map(|entry| entry.rem_euclid(n as i64) as u64);
    move |[x, y]| [(a * x % n + b * y) % n, (c * x % n + d * y) % n]
}

/// Compares `result` with `initial` after `steps` steps, byte for byte. Pixels are the unit of `progress`.
///
/// A pixel goes round a cycle, so any number of steps comes to the remainder by that cycle's length.
pub fn check(
    result: &Raster<u8>,
    initial: &Raster<u8>,
    matrix: Matrix,
    steps: i64,
    progress: Progress,
) -> Result<Check> {
    let n = super::side(initial)?;
    matrix.modulo(n.into())?;
    if result.shape() != initial.shape() {
        return Err(Error::Parameter("the result does not have the shape of the image that it came from".into()));
    }
    let (step, side, bytes) = (stepper(matrix, n.into()), n as usize, initial.channels());
    let index = |[x, y]: [u64; 2]| y as usize * side + x as usize;
    let mut expected = memory::zeroed::<u8>(initial.samples().len(), "the reference")?;
    let mut seen = memory::zeroed::<u64>((side * side).div_ceil(64), "the reference")?;
    let mut unreported = 0;
    for first in 0..side * side {
        if seen[first / 64] >> (first % 64) & 1 == 1 {
            continue;
        }
        let mut from = [first % side, first / side].map(|coordinate| coordinate as u64);
        let (mut to, mut length) = (step(from), 1);
        while to != from {
            (to, length) = (step(to), length + 1);
        }
        to = (0..steps.rem_euclid(length)).fold(from, |place, _| step(place));
        for _ in 0..length {
            seen[index(from) / 64] |= 1 << (index(from) % 64);
            expected[index(to) * bytes..][..bytes].copy_from_slice(&initial.samples()[index(from) * bytes..][..bytes]);
            (from, to) = (step(from), step(to));
        }
        unreported += length as u64;
        if unreported >= REPORT {
            progress.add(std::mem::take(&mut unreported))?;
        }
    }
    progress.add(unreported)?;
    let check = Check::compare(result, &Raster::new(side, side, bytes, expected)?, 0.0);
    Ok(Check { detail: Some(Detail::Exact), ..check })
}

/// The period, by following the pixels (1, 0) and (0, 1) until both are home. Steps are the unit of `progress`.
pub fn period_by_stepping(matrix: Matrix, n: u64, progress: Progress) -> Result<u64> {
    // This refuses what would never come home.
    super::period(matrix, n)?;
    let (step, home) = (stepper(matrix, n), [[1 % n, 0], [0, 1 % n]]);
    let (mut places, mut steps) = (home.map(&step), 1u64);
    while places != home {
        (places, steps) = (places.map(&step), steps + 1);
        if steps.is_multiple_of(REPORT) {
            progress.add(REPORT)?;
        }
    }
    progress.add(steps % REPORT)?;
    Ok(steps)
}
