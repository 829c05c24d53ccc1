//! Adds up `len` numbers.

use std::time::Duration;

use gpu_examples::reduction::{THREADS, TILE, reduce};
use warplab::device::{Buffer, Device, Shape};

use crate::{Result, compare, median_time, small_numbers};

pub fn run(device: &Device, len: u32) -> Result<Duration> {
    let (values, blocks) = (small_numbers(len as usize, 1), len.div_ceil(TILE as u32));
    let (input, mut partials) = (Buffer::from_slice(device, &values)?, Buffer::uninitialized(device, blocks as usize)?);
    let (mut tickets, mut total) = (Buffer::uninitialized(device, 1)?, Buffer::uninitialized(device, 1)?);
    let shape = Shape::new([blocks], [THREADS as u32]);
    let time = median_time(device, || {
        tickets.zero()?;
        device.time(|| device.launch(shape, reduce(&input, &mut partials, &mut tickets, &mut total)))
    })?;
    compare(&total.to_vec()?, [values.iter().sum::<f32>()])?;
    Ok(time)
}
