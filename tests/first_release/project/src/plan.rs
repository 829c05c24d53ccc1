//! The host's side of the kernel. It is the same for a GPU and the simulator.

use std::time::Duration;

use kernels::TILE;
use warplab::device::{Device, GridBuffer, Result, Shape};

use crate::reference::Matrix;

/// The transpose of `matrix`, and how long the kernel took.
pub fn transpose(device: &Device, matrix: &Matrix) -> Result<(Matrix, Duration)> {
    let (width, height) = (matrix.width, matrix.height);
    let from = GridBuffer::from_slice(device, width, height, &matrix.values)?;
    let mut to = GridBuffer::uninitialized(device, height, width)?;

    let shape = Shape::cover([width as usize, height as usize], [TILE, TILE]);
    let ((), time) = device.time(|| device.launch(shape, kernels::transpose(&from, &mut to)))?;

    let result = Matrix {
        width: to.width(),
        height: to.height(),
        values: to.to_vec()?,
    };
    Ok((result, time))
}
