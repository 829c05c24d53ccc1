//! One thread a pixel, from its first iteration to its last.

use gpu_std::{GridMut, Real, kernel, thread};

use super::{Escape, Orbit, View};

/// Counts the iterations of the pixels from row `top` on.
#[kernel(instances(<f32>, <f64>))]
pub fn fractal_textbook<T: Real>(escapes: GridMut<Escape>, view: View, top: u32) {
    let Some(cell) = escapes.cell(thread::index_2d().offset(0, top as i32)) else { return };
    let Orbit { mut z, c, bound, mut count } = view.orbit::<T>(cell.xy());
    while z.magnitude_squared() < bound && count < view.limit {
        z = z.square_add(c);
        count += 1;
    }
    cell.store(Orbit { z, c, bound, count }.escape(view.limit));
}
