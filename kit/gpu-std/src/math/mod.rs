//! Mathematics with one definition for a GPU and the host.
//!
//! Each elementary function reduces its argument to a small interval, sums a Taylor series there, and undoes the
//! reduction. All of it is IEEE arithmetic in the argument's own precision, so every device gives the same bits.

mod complex;
mod double_word;
mod exponential;
mod float;
pub(crate) mod format;
mod hyperbolic;
mod logarithm;
mod power;
mod reduction;
mod series;
mod trigonometric;
mod vec3;

pub use complex::Complex;
pub use float::GpuFloat;
pub use vec3::Vec3;

/// The nearest `T` to a constant.
#[inline(always)]
fn number<T: crate::Real>(value: f64) -> T {
    T::from_f64(value)
}
