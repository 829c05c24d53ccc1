//! A scatter: puts a short list of values into a grid, so that a sparse start needs no dense copy on the host.

use gpu_std::{GridMut, Real, Slice, Xy, kernel, thread};

/// Writes each of `values` at its place. No place may be listed twice.
#[kernel(instances(<f32>, <f64>))]
pub fn heat_spots<T: Real>(places: Slice<Xy>, values: Slice<T>, grid: GridMut<T>) {
    let spot = thread::index_1d();
    if spot < places.len() {
        grid.store(places.load(spot), values.load(spot));
    }
}
