//! # Fractals: a progressive pass

use gpu_std::prelude::*;

#[kernel]
pub fn pass(
    old_z: Grid<Complex<f32>>,
    old_n: Grid<u32>,
    new_z: GridMut<Complex<f32>>,
    new_n: GridMut<u32>,
    left: f32,
    top: f32,
    step: f32,
    iterations: u32,
) {
    let at = thread::index_2d();
    if new_n.contains(at) {
        let c = Complex::new(left + at.x as f32 * step, top - at.y as f32 * step);
        let (mut z, mut n) = (old_z.load(at), old_n.load(at));
        let stop = n + iterations;
        while z.magnitude_squared() < 4.0 && n < stop {
            z = z * z + c;
            n += 1;
        }
        // A pixel that has escaped is copied too, since the next pass reads these buffers.
        new_z.store(at, z);
        new_n.store(at, n);
    }
}
