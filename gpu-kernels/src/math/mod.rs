//! Mathematics with one definition for the kernels and the host.

mod ray;
mod sampling;

pub use gpu_std::{Complex, Vec3};
pub use ray::Ray;
pub use sampling::sample_offset;
