//! A seven-point stencil in three dimensions.

use gpu_std::prelude::*;

/// The discrete Laplacian of `from`, which is taken to be 0 outside.
#[kernel]
pub fn laplacian(from: Volume<f32>, to: VolumeMut<f32>) {
    let at = thread::index_3d();
    if to.contains(at) {
        let pair =
            |x: i32, y: i32, z: i32| from.load_or(at.offset(x, y, z), 0.0) + from.load_or(at.offset(-x, -y, -z), 0.0);
        to.store(at, pair(1, 0, 0) + pair(0, 1, 0) + pair(0, 0, 1) - 6.0 * from.load(at));
    }
}
