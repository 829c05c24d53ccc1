//! Compiles the crate in `kernels` to PTX, whenever it changes.

fn main() {
    gpu_build::Kernels::new("kernels").build();
}
