//! Filters an image of `side` × `side`.

use std::time::Duration;

use gpu_examples::convolution::{SIDE, WEIGHTS, convolve};
use warplab::device::{Device, GridBuffer, Shape};

use crate::{Result, compare, median_time, small_numbers};

pub fn run(device: &Device, side: u32) -> Result<Duration> {
    let n = side as usize;
    let (image, weights) = (small_numbers(n * n, 1), small_numbers(SIDE * SIDE, 2));
    let (from, mut to) =
        (GridBuffer::from_slice(device, side, side, &image)?, GridBuffer::uninitialized(device, side, side)?);
    device.set_constant(WEIGHTS, &weights);
    let shape = Shape::cover([n, n], [32, 8]);
    let time = median_time(device, || device.time(|| device.launch(shape, convolve(&from, &mut to))))?;

    // Each pixel spreads a copy of the filter around itself.
    let mut expected = vec![0.0; n * n];
    for (i, pixel) in image.iter().enumerate() {
        for (j, weight) in weights.iter().enumerate() {
            let (x, y) = ((i % n + j % SIDE).wrapping_sub(SIDE / 2), (i / n + j / SIDE).wrapping_sub(SIDE / 2));
            if x < n && y < n {
                expected[y * n + x] += weight * pixel;
            }
        }
    }
    compare(&to.to_vec()?, expected)?;
    Ok(time)
}
