//! One operation a launch, one thread a sample.

use gpu_std::{Grid, GridMut, Real, Xy, kernel, thread};

use super::{Diffusivity, Exp, Huber, One, PeronaMalik, add_squares};

/// One step of linear diffusion. A missing neighbour equals the centre.
#[kernel]
pub fn diffuse_laplacian(from: Grid<f32>, to: GridMut<f32>, channels: u32, tau: f32) {
    let Some(cell) = to.cell(thread::index_2d()) else { return };
    let centre = from.load(cell.xy());
    let towards = |dx, dy: i32| from.load_or(cell.offset(dx, dy * channels as i32), centre) - centre;
    cell.store(tau.fma(towards(-1, 0) + towards(1, 0) + towards(0, -1) + towards(0, 1), centre));
}

/// Forward differences, which are 0 in the last column and row.
#[kernel]
pub fn diffuse_gradient(image: Grid<f32>, dx: GridMut<f32>, dy: GridMut<f32>, channels: u32) {
    let Some(cell) = dx.cell(thread::index_2d()) else { return };
    let centre = image.load(cell.xy());
    cell.store(image.load_or(cell.offset(1, 0), centre) - centre);
    dy.store(cell.xy(), image.load_or(cell.offset(0, channels as i32), centre) - centre);
}

/// Turns the gradient into the flux, scaling every channel by the pixel's diffusivity. One thread a pixel.
#[kernel(instances(<One>, <Huber>, <Exp>, <PeronaMalik>))]
pub fn diffuse_scale<G: Diffusivity>(dx: GridMut<f32>, dy: GridMut<f32>, channels: u32, constant: f32) {
    let pixel = thread::index_2d();
    if pixel.x >= dx.width() || pixel.y >= dx.height() / channels {
        return;
    }
    let samples = (0..channels).map(|channel| Xy::new(pixel.x, pixel.y * channels + channel));
    let g = G::shape(samples.clone().fold(0.0, |sum, at| add_squares(sum, dx.load(at), dy.load(at))), constant);
    for at in samples {
        dx.store(at, g * dx.load(at));
        dy.store(at, g * dy.load(at));
    }
}

/// Backward differences of the flux, none of which comes from outside.
#[kernel]
pub fn diffuse_divergence(flux_x: Grid<f32>, flux_y: Grid<f32>, divergence: GridMut<f32>, channels: u32) {
    let Some(cell) = divergence.cell(thread::index_2d()) else { return };
    let across = flux_x.load(cell.xy()) - flux_x.load_or(cell.offset(-1, 0), 0.0);
    let down = flux_y.load(cell.xy()) - flux_y.load_or(cell.offset(0, -(channels as i32)), 0.0);
    cell.store(across + down);
}

/// `image ← image + rate·divergence`.
#[kernel]
pub fn diffuse_update(image: GridMut<f32>, divergence: Grid<f32>, rate: f32) {
    let Some(cell) = image.cell(thread::index_2d()) else { return };
    cell.store(rate.fma(divergence.load(cell.xy()), cell.load()));
}
