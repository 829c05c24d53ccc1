//! Mathematics with one definition for the kernels and the host.

mod complex;
mod sampling;
mod vec3;

pub use complex::Complex;
pub use sampling::sample_offset;
pub use vec3::{Ray, Vec3};
