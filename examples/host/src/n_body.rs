//! The accelerations of `len` bodies in a cube.

use std::time::Duration;

use gpu_examples::n_body::{SOFTENING, TILE, accelerate};
use gpu_std::{Quad, Vec3};
use warplab::device::{Buffer, Device, Shape};

use crate::{Result, median_time};

/// The error that is allowed, as a share of the sum of the pulls' magnitudes.
const TOLERANCE: f64 = 1e-5;

pub fn run(device: &Device, len: u32) -> Result<Duration> {
    let mut generator = fastrand::Rng::with_seed(1);
    let bodies: Vec<_> = (0..len).map(|_| Quad([(); 4].map(|()| generator.f32()))).collect();
    let (input, mut output) =
        (Buffer::from_slice(device, &bodies)?, Buffer::<Vec3>::uninitialized(device, bodies.len())?);
    let shape = Shape::cover([bodies.len()], [TILE as u32]);
    let time = median_time(device, || device.time(|| device.launch(shape, accelerate(&input, &mut output))))?;

    // The reference is slow, so of many bodies it takes only some.
    for (i, found) in output.to_vec()?.into_iter().enumerate().step_by(1 + bodies.len() / 256) {
        let (mut expected, mut scale) = ([0.0; 3], 0.0);
        for other in &bodies {
            let towards = [0, 1, 2].map(|axis| f64::from(other.0[axis]) - f64::from(bodies[i].0[axis]));
            let square: f64 = towards.iter().map(|part| part * part).sum();
            let pull = f64::from(other.0[3]) / (square + f64::from(SOFTENING)).powf(1.5);
            expected.iter_mut().zip(towards).for_each(|(sum, part)| *sum += pull * part);
            scale += pull * square.sqrt();
        }
        let is_close = |(found, expected): (f32, f64)| (f64::from(found) - expected).abs() <= TOLERANCE * scale;
        if ![found.x, found.y, found.z].into_iter().zip(expected).all(is_close) {
            return Err(format!("body {i} has the acceleration {found:?}, not {expected:?}").into());
        }
    }
    Ok(time)
}
