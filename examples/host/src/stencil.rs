//! The Laplacian of a volume whose sides are `side` and a little more.

use std::time::Duration;

use gpu_examples::stencil::laplacian;
use warplab::device::{Device, Shape, VolumeBuffer};

use crate::{Result, compare, median_time, small_numbers};

pub fn run(device: &Device, side: u32) -> Result<Duration> {
    let size = [side, side + 1, side + 2];
    let sides @ [width, height, depth] = size.map(|side| side as usize);
    let cells = small_numbers(width * height * depth, 1);
    let (from, mut to) = (VolumeBuffer::from_slice(device, size, &cells)?, VolumeBuffer::uninitialized(device, size)?);
    let shape = Shape::cover(sides, [32, 4, 2]);
    let time = median_time(device, || device.time(|| device.launch(shape, laplacian(&from, &mut to))))?;

    let mut expected: Vec<f32> = cells.iter().map(|cell| -6.0 * cell).collect();
    for (stride, side) in [(1, width), (width, height), (width * height, depth)] {
        for i in (0..cells.len()).filter(|i| i / stride % side > 0) {
            expected[i] += cells[i - stride];
            expected[i - stride] += cells[i];
        }
    }
    compare(&to.to_vec()?, expected)?;
    Ok(time)
}
