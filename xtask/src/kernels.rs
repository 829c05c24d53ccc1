//! The kernel crate, as both the build script and `cargo xtask` see it.

use std::path::Path;

/// `gpu-kernels` in the checkout at `root`.
pub fn kernels(root: &Path) -> gpu_build::Kernels {
    gpu_build::Kernels::new(root.join("gpu-kernels")).kit_in(root.join("kit"))
}
