//! Given to the task `child-launch`: the kernels that it launches. Checks use the course's own copy
//! of this file, so editing it changes nothing.

use gpu_std::heap::Allocation;
use gpu_std::prelude::*;

use crate::rays::sky;

/// Adds the glossy reflection to the pixels that `list` names, each as `[x, y]`. It needs one block
/// of 16×16 threads for each, since every thread traces one ray of the pixel's fan.
#[kernel]
pub fn trace_fans(
    list: Slice<[u32; 2]>,
    mirrors: Grid<Vec3>,
    reflectivity: Grid<f32>,
    image: GridMut<Vec3>,
    scatter: f32,
) {
    let [x, y] = list.load(thread::block_idx_x() as usize);
    let (pixel, sums) = (Xy::new(x, y), shared_array![Vec3; 8]);
    let r = mirrors.load(pixel);
    let across =
        r.cross(if r.y.abs() > 0.9 { Vec3::new(1.0, 0.0, 0.0) } else { Vec3::new(0.0, 1.0, 0.0) }).normalized();
    let [x, y] = [thread::thread_idx_x(), thread::thread_idx_y()].map(|k| scatter * (k as f32 / 15.0 - 0.5));
    let light = sky(across * x + across.cross(r) * y + r * (1.0 - x * x - y * y).sqrt());

    let sum = warp::reduce_each(light.into(), |a: f32, b| a + b);
    if warp::lane_id() == 0 {
        sums.store(block::rank() / 32, Vec3::from(sum));
    }
    // Every warp's sum must be written before they are added.
    thread::sync_threads();
    if block::rank() == 0 {
        let mean = (0..8).fold(Vec3::ZERO, |total, warp| total + sums.load(warp)) / 256.0;
        image.store(pixel, image.load(pixel) + mean * reflectivity.load(pixel));
    }
}

/// Frees `list`. It needs one thread.
///
/// # Safety
/// The list must be live, and nothing may use it afterwards.
#[kernel]
pub unsafe fn release(list: Allocation<[u32; 2]>) {
    // SAFETY: the caller's promise.
    unsafe { list.free() };
}
