//! A step of an image with holes, which are samples that are NaN.
//!
//! A difference with a hole is 0, so nothing flows across it. Outside the image, everything is a hole.

use gpu_std::{Grid, GridMut, Xy, kernel, thread};

use super::{Diffusivity, Exp, Huber, One, PeronaMalik, add_squares, carry, exchange};

/// One step of an image with holes, one thread a pixel.
#[kernel(instances(<One>, <Huber>, <Exp>, <PeronaMalik>))]
pub fn diffuse_holes<G: Diffusivity>(from: Grid<f32>, to: GridMut<f32>, channels: u32, constant: f32, rate: f32) {
    let Xy { x, y } = thread::index_2d();
    let first = Xy::new(x, y * channels);
    if from.contains(first) {
        let load = |dx, dy, channel| from.load_or(first.offset(dx, dy * channels as i32 + channel as i32), f32::NAN);
        step_pixel::<G>(load, channels, constant, rate, |channel, next| {
            to.store_if(true, first.offset(0, channel as i32), next);
        });
    }
}

/// Advances one pixel. `load` takes an offset from it and a channel, and `store` a channel and its next value.
#[inline(always)]
pub fn step_pixel<G: Diffusivity>(
    load: impl Fn(i32, i32, u32) -> f32,
    channels: u32,
    constant: f32,
    rate: f32,
    mut store: impl FnMut(u32, f32),
) {
    let gradient = |x, y, channel| {
        let here = load(x, y, channel);
        [difference(here, load(x + 1, y, channel)), difference(here, load(x, y + 1, channel))]
    };
    let g = |x, y| {
        let mut squares = 0.0;
        for channel in 0..channels {
            let [dx, dy] = gradient(x, y, channel);
            squares = add_squares(squares, dx, dy);
        }
        rate * G::shape(squares, constant)
    };
    let (g, g_left, g_above) = (g(0, 0), g(-1, 0), g(0, -1));
    for channel in 0..channels {
        let centre = load(0, 0, channel);
        let carried = carry(centre, g_above, difference(load(0, -1, channel), centre));
        let dx_left = difference(load(-1, 0, channel), centre);
        store(channel, exchange(carried, g, gradient(0, 0, channel), g_left, dx_left));
    }
}

#[inline(always)]
fn difference(from: f32, to: f32) -> f32 {
    let difference = to - from;
    if difference.is_nan() { 0.0 } else { difference }
}
