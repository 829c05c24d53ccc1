//! The prefix sums of `len` numbers, a multiple of 4.

use std::time::Duration;

use gpu_examples::scan::{THREADS, TILE, scan};
use gpu_std::Quad;
use warplab::device::{Buffer, Device, Shape};

use crate::{Result, compare, median_time};

pub fn run(device: &Device, len: u32) -> Result<Duration> {
    let mut generator = fastrand::Rng::with_seed(1);
    let values: Vec<_> =
        (0..len / 4).map(|_| Quad(generator.u32(..).to_le_bytes().map(|byte| u32::from(byte % 16)))).collect();
    let blocks = values.len().div_ceil(TILE);
    let (input, mut output) = (Buffer::from_slice(device, &values)?, Buffer::uninitialized(device, values.len())?);
    let (mut tickets, mut states) = (Buffer::uninitialized(device, 1)?, Buffer::uninitialized(device, blocks)?);
    let (shape, mut sums) = (Shape::new([blocks as u32], [THREADS as u32]), Buffer::uninitialized(device, 2 * blocks)?);
    let time = median_time(device, || {
        output.copy_from(&input)?;
        tickets.zero()?;
        states.zero()?;
        device.time(|| device.launch(shape, scan(&mut output, &mut tickets, &mut states, &mut sums)))
    })?;

    let mut sum = 0;
    let mut add = |value| {
        sum += value;
        sum
    };
    compare(&output.to_vec()?, values.iter().map(|quad| Quad(quad.0.map(&mut add))))?;
    Ok(time)
}
