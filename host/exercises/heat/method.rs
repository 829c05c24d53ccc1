//! The ways to advance a grid, and the rule that picks one.

use super::{is_stable, spectral};
use crate::{Real, Variant};

/// Which kernels advance a grid: a [`Variant`], or one more.
///
/// All but `Spectral` take every step, and give the same bits. The CPU has one implementation of those three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The fastest that takes every step.
    #[default]
    Tuned,
    /// A few steps at a time, on a tile in shared memory.
    Tiled,
    /// As a course teaches it.
    Textbook,
    /// The result of the steps without taking them. It needs a stable constant.
    Spectral,
}

impl Method {
    /// `Tuned` or `Spectral`, whichever should be quicker for `steps` steps at once on a grid of `size`.
    ///
    /// It counts operations, and does not ask which engine will run them, so that all give the same result.
    pub fn quicker<T: Real>(size: (u32, u32), c: f64, steps: u64) -> Self {
        let is_quicker = is_stable(c) && spectral::is_quicker::<T>(size, c, steps);
        if is_quicker { Self::Spectral } else { Self::Tuned }
    }
}

impl From<Variant> for Method {
    fn from(variant: Variant) -> Self {
        match variant {
            Variant::Tuned => Self::Tuned,
            Variant::Textbook => Self::Textbook,
        }
    }
}
