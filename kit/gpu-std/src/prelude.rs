//! What most kernels need: `use gpu_std::prelude::*`.
//!
//! It leaves out [`println!`](crate::println), since a glob import of that would be ambiguous beside `std`'s.

pub use crate::{
    Complex, GpuFloat, Grid, GridMut, Quad, Real, Shared, SharedGrid, Slice, SliceMut, Vec3, Volume, VolumeMut, Xy,
    Xyz, approx, block, constant_array, kernel, shared, shared_array, thread, warp,
};
