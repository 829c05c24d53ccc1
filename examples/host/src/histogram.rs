//! Counts `len` random bytes.

use std::time::Duration;

use gpu_examples::histogram::{BINS, histogram};
use warplab::device::{Buffer, Device, Shape};

use crate::{Result, compare, median_time};

pub fn run(device: &Device, len: u32) -> Result<Duration> {
    let mut bytes = vec![0; len as usize];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    let (input, mut counts) = (Buffer::from_slice(device, &bytes)?, Buffer::uninitialized(device, BINS)?);
    // Just enough blocks to fill the device, since each ends with 256 global atomics.
    let shape = Shape::new([8 * device.info().multiprocessors], [BINS as u32]);
    let time = median_time(device, || {
        counts.zero()?;
        device.time(|| device.launch(shape, histogram(&input, &mut counts)))
    })?;

    let mut expected = [0u32; BINS];
    bytes.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
    compare(&counts.to_vec()?, expected)?;
    Ok(time)
}
