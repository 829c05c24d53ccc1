//! Provides the PTX of `gpu-kernels`: the shipped copy while it matches the sources, and a fresh one after an edit.

#[path = "xtask/src/kernels.rs"]
mod kernels;

fn main() {
    // It runs in `host/exercises`.
    kernels::kernels("../..".as_ref()).build();
}
