//! # The ray tracer: the scattered direction

use gpu_std::prelude::*;

use crate::rays::sky;

fn scattered(r: Vec3, s: f32, i: u32, j: u32) -> Vec3 {
    let (x, y) = (s * i as f32 / 15.0 - s / 2.0, s * j as f32 / 15.0 - s / 2.0);
    let v = if r.y.abs() > 0.9 { Vec3::new(1.0, 0.0, 0.0) } else { Vec3::new(0.0, 1.0, 0.0) };
    let across = r.cross(v).normalized();
    across * x + across.cross(r) * y + r * (1.0 - x * x - y * y).sqrt()
}

/// Given: what the check runs. Row k gets the fan of `mirrors[k]`, with (i, j) in column 16·j + i.
#[kernel]
pub fn fans(mirrors: Slice<Vec3>, directions: GridMut<Vec3>, scatter: f32) {
    let at = thread::index_2d();
    directions.store(at, scattered(mirrors.load(at.y as usize), scatter, at.x % 16, at.x / 16));
}

/// Given: adds the glossy reflections for `warplab course show scatter`.
#[kernel]
pub fn reflect(image: GridMut<Vec3>, mirrors: Grid<Vec3>, reflectivity: Grid<f32>, scatter: f32) {
    let at = thread::index_2d();
    if reflectivity.load_or(at, 0.0) > 0.0 {
        let r = mirrors.load(at);
        let sum = (0..256).fold(Vec3::ZERO, |sum, k| sum + sky(scattered(r, scatter, k % 16, k / 16)));
        image.store(at, image.load(at) + sum * (reflectivity.load(at) / 256.0));
    }
}
