//! Provides the PTX of `gpu-kernels`: the shipped copy while it matches the sources, and a fresh one after an edit.

#[cfg(feature = "exercises")]
#[path = "xtask/src/kernels.rs"]
mod kernels;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "exercises")]
    kernels::kernels("".as_ref()).build();
}
