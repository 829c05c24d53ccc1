//! Multiplies a matrix of `side` × `side` by another.

use std::time::Duration;

use gpu_examples::multiply::{SHARED_BYTES, THREADS, TILE, multiply};
use warplab::device::{Device, GridBuffer, Shape};

use crate::{Result, compare, median_time, small_numbers};

pub fn run(device: &Device, side: u32) -> Result<Duration> {
    let n = side as usize;
    let (a, b) = (small_numbers(n * n, 1), small_numbers(n * n, 2));
    let inputs = (GridBuffer::from_slice(device, side, side, &a)?, GridBuffer::from_slice(device, side, side, &b)?);
    let mut c = GridBuffer::<f32>::uninitialized(device, side, side)?;
    let shape = Shape::new([side.div_ceil(TILE); 2], [THREADS]).with_shared_bytes(SHARED_BYTES);
    let time = median_time(device, || device.time(|| device.launch(shape, multiply(&inputs.0, &inputs.1, &mut c))))?;

    // The reference is slow, so of a large product it takes only some rows.
    let c = c.to_vec()?;
    for row in (0..n).step_by(if n > 512 { n / 3 } else { 1 }) {
        compare(&c[row * n..][..n], (0..n).map(|column| (0..n).map(|k| a[row * n + k] * b[k * n + column]).sum()))?;
    }
    Ok(time)
}
