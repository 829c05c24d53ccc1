//! The kernels. This crate is compiled twice: to PTX for a GPU, and as plain Rust for the simulator.

#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(abi_ptx, asm_experimental_arch))]

use gpu_std::{Grid, GridMut, Xy, kernel, println, thread};

/// The side of a block of threads.
pub const TILE: u32 = 32;

/// Transposes a matrix, one thread an element.
#[kernel]
pub fn transpose(from: Grid<f32>, to: GridMut<f32>) {
    let at = thread::index_2d();
    if from.contains(at) {
        let value = from.load(at);
        to.store(Xy::new(at.y, at.x), value);
        // Every thread that comes to a `println!` prints, so pick one. Remove it before timing.
        if at == Xy::new(200, 1) {
            println!("thread ({}, {}) moves {value:.1}", at.x, at.y);
        }
    }
}
