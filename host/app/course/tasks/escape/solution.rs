//! # Fractals: the escape loop

use gpu_std::prelude::*;

#[kernel]
pub fn escape(grey: GridMut<f32>, left: f32, top: f32, step: f32, limit: u32) {
    let at = thread::index_2d();
    if grey.contains(at) {
        let c = Complex::new(left + at.x as f32 * step, top - at.y as f32 * step);
        let (mut z, mut n) = (Complex::new(0.0, 0.0), 0);
        while z.magnitude_squared() < 4.0 && n < limit {
            z = z * z + c;
            n += 1;
        }
        grey.store(at, 1.0 - n as f32 / limit as f32);
    }
}
