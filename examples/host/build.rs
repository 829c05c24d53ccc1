//! Provides the PTX of the kernels: the shipped copy while it matches the sources, and a fresh one after an edit.

fn main() {
    gpu_build::Kernels::new("../kernels").kit_in("../../kit").build();
}
