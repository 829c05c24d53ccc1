//! What a Rust kernel calls: intrinsics on the GPU, the simulator on the host.
