//! # The ray tracer: `malloc` and the child launch

use gpu_std::heap::{self, Allocation};
use gpu_std::prelude::*;
use gpu_std::{Shape, nested};

use crate::fans::{release, trace_fans};

#[kernel]
pub fn parent(mirrors: Grid<Vec3>, reflectivity: Grid<f32>, image: GridMut<Vec3>, threshold: f32, scatter: f32) {
    let at = thread::index_2d();
    let is_notable = reflectivity.contains(at) && reflectivity.load(at) > threshold;
    let scratch = [shared_array![u32; 256], shared_array![u32; 256]];
    let (slot, count) = block::exclusive_sum(u32::from(is_notable), scratch);
    let shared_list = shared_array![Allocation<[u32; 2]>; 1];
    if count == 0 {
        return;
    }
    if block::rank() == 0 {
        shared_list.store(0, heap::malloc(count as usize).unwrap());
    }
    // The other threads must wait for the list's address.
    thread::sync_threads();
    let list = shared_list.load(0);
    // SAFETY: it is fresh from `malloc`, and only the tail launch frees it.
    let pixels = unsafe { list.view() };
    if is_notable {
        pixels.store(slot as usize, [at.x, at.y]);
    }
    // The child must see what every thread has written, not only the one that launches it.
    thread::sync_threads();
    if block::rank() == 0 {
        let child = trace_fans(pixels, mirrors, reflectivity, image, scatter);
        nested::launch(Shape::new([count], [16, 16]), child).unwrap();
        // SAFETY: a tail launch starts after the child has ended, and no other frees this list.
        nested::tail_launch(Shape::new([1], [1]), unsafe { release(list) }).unwrap();
    }
}
