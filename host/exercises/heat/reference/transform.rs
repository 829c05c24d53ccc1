//! Any number of steps by the discrete sine transform (DST-I) of the whole grid, through a library's FFT.

use std::f64::consts::PI;

use rayon::prelude::*;
use rustfft::FftPlannerScalar;
use rustfft::num_complex::Complex64;

use crate::engine::memory;
use crate::{Progress, Result};

/// `cells` after `steps` steps with a stable `c`.
pub fn run(mut cells: Vec<f64>, width: usize, c: f64, steps: u64, progress: Progress) -> Result<Vec<f64>> {
    let height = cells.len() / width;
    let mut spare = memory::zeroed(cells.len(), "the reference")?;
    // The transforms see values of at most 1, so nothing overflows.
    let largest = cells.iter().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    cells.par_iter_mut().for_each(|cell| *cell /= largest);
    let mut transform = |cells: &mut Vec<f64>| {
        for side in [width, height] {
            transform_rows(cells, side);
            transpose(cells, side, &mut spare);
            std::mem::swap(cells, &mut spare);
            progress.add(steps / 4)?;
        }
        Ok::<_, crate::Error>(())
    };
    transform(&mut cells)?;

    // The logarithm of an eigenvalue's magnitude comes from its distance to 1 or to −1, and so keeps its digits.
    let squares = |side: usize| -> Vec<f64> {
        (1..=side).map(|k| (PI * k as f64 / (2 * side + 2) as f64).sin().powi(2)).collect()
    };
    let (across, down) = (squares(width), squares(height));
    let logarithm = |distance: f64| steps as f64 * (-distance.min(1.0)).ln_1p();
    let scale = largest.ln() + (4.0 / ((width + 1) as f64 * (height + 1) as f64)).ln();
    let slowest = logarithm(c * (across[0] + down[0])).max(-1e4);
    cells.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        for (x, amplitude) in row.iter_mut().enumerate() {
            let to_one = c * (across[x] + down[y]);
            let to_minus_one = 2.0 * (1.0 - c) + c * (across[width - 1 - x] + down[height - 1 - y]);
            let sign = if to_one > 1.0 && steps % 2 == 1 { -1.0 } else { 1.0 };
            *amplitude *= sign * (logarithm(to_one.min(to_minus_one)) - slowest).exp();
        }
    });
    transform(&mut cells)?;
    let root = ((scale + slowest) / 2.0).exp();
    cells.par_iter_mut().for_each(|cell| *cell = *cell * root * root);
    Ok(cells)
}

/// Replaces each row with its sine transform, which is the Fourier transform of its odd extension.
fn transform_rows(cells: &mut [f64], side: usize) {
    let fft = FftPlannerScalar::new().plan_fft_forward(2 * side + 2);
    let buffers = || [fft.len(), fft.get_inplace_scratch_len()].map(|len| vec![Complex64::ZERO; len]);
    let rows = cells.par_chunks_mut(side).filter(|row| row.iter().any(|&value| value != 0.0));
    rows.for_each_init(buffers, |[wave, scratch], row| {
        wave.fill(Complex64::ZERO);
        for (x, &value) in row.iter().enumerate() {
            (wave[x + 1].re, wave[2 * side + 1 - x].re) = (value, -value);
        }
        fft.process_with_scratch(wave, scratch);
        // A mirror symmetry rules out every second mode. Rounding must not bring one back that outlives the rest.
        let lacks = [-1.0, 1.0].map(|sign| row.iter().zip(row.iter().rev()).all(|(&a, &b)| a == sign * b));
        for (k, value) in row.iter_mut().enumerate() {
            *value = if lacks[k % 2] { 0.0 } else { -wave[k + 1].im / 2.0 };
        }
    });
}

fn transpose(cells: &[f64], width: usize, to: &mut [f64]) {
    let height = cells.len() / width;
    to.par_chunks_mut(height).enumerate().for_each(|(x, column)| {
        column.iter_mut().enumerate().for_each(|(y, cell)| *cell = cells[y * width + x]);
    });
}
