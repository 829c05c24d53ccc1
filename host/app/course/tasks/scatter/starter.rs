//! # The ray tracer: the scattered direction
//!
//! A rough surface sends a ray on in a fan of 16×16 directions around the mirror direction r, which
//! has unit length. With the scatter s, direction (i, j) is
//!
//! ```text
//! x = s·i/15 − s/2,   y = s·j/15 − s/2,   z = √(1 − x² − y²)
//! X = (r × v) / |r × v|,   Y = X × r
//! direction = x·X + y·Y + z·r
//! ```
//!
//! where v is (0, 1, 0), or (1, 0, 0) when |r.y| > 0.9. The kernels are given.
//!
//! - `Vec3::new(x, y, z)` has `+`, `cross`, `normalized`, and `*` with an `f32` on the right.

use gpu_std::prelude::*;

use crate::rays::sky;

fn scattered(r: Vec3, s: f32, i: u32, j: u32) -> Vec3 {
    // Your code here.
    r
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
