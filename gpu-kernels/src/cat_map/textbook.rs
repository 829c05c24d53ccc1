//! A scatter, one thread a pixel. A warp's reads are coalesced, but its writes go all over the image.

use bytemuck::Pod;
use gpu_std::{Grid, GridMut, Xy, kernel, thread};

use super::Map;

/// One step of the cat map.
#[kernel(instances(<u8>, <u16>, <u32>, <u64>))]
pub fn cat_map_per_step<T: Pod>(from: Grid<u8>, to: GridMut<u8>, words: u32, map: Map) {
    let start = thread::index_2d();
    if start.x < map.n && start.y < map.n {
        move_pixel::<T>(from.cast(), start, to.cast(), map.apply(start), words);
    }
}

/// Many steps of the cat map: a thread follows its pixel in registers, and moves it once.
#[kernel(instances(<u8>, <u16>, <u32>, <u64>))]
pub fn cat_map_textbook<T: Pod>(from: Grid<u8>, to: GridMut<u8>, words: u32, map: Map, steps: u32) {
    let start = thread::index_2d();
    if start.x < map.n && start.y < map.n {
        let end = map.repeat(start, steps);
        move_pixel::<T>(from.cast(), start, to.cast(), end, words);
    }
}

#[inline(always)]
fn move_pixel<T: Pod>(from: Grid<T>, start: Xy, to: GridMut<T>, end: Xy, words: u32) {
    for word in 0..words {
        let value = from.load(Xy::new(start.x * words + word, start.y));
        to.store(Xy::new(end.x * words + word, end.y), value);
    }
}
