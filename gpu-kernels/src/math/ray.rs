//! Rays.

use bytemuck::{Pod, Zeroable};
use gpu_std::Vec3;

/// A half-line.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it points, at unit length.
    pub direction: Vec3,
}

impl Ray {
    /// The point `distance` along it.
    #[inline(always)]
    pub fn at(self, distance: f32) -> Vec3 {
        self.direction.mul_add(distance, self.origin)
    }
}
