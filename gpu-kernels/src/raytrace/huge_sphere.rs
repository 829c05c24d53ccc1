//! A sphere so large that it serves as the ground or a wall, written as a plane that bends.
//!
//! In f32, a centre and a radius of 6,000,000 locate a surface to within half a unit. Multiplied out,
//! `(|p − centre|² − radius²) / (2·radius)` is
//!
//! ```text
//! height(p) = curvature·|p|²/2 + normal·p − level,   curvature = 1/radius,   normal = −centre/radius
//! ```
//!
//! The large numbers cancel in `level`, which the host works out in f64. With no curvature this is a plane.

use gpu_std::approx;

use super::World;
use super::records::Storage;
use crate::math::{Ray, Vec3};

/// The terms of `height`.
#[derive(Clone, Copy)]
pub struct HugeSphere {
    normal: Vec3,
    level: f32,
    curvature: f32,
}

impl<S: Storage> World<S> {
    #[inline(always)]
    pub(super) fn huge_sphere(&self, shape: u32) -> HugeSphere {
        let (normal, level) = self.records.read(shape, 0);
        HugeSphere { normal, level, curvature: self.records.read(shape + self.frame.layout.attributes, 0).0.x }
    }
}

impl HugeSphere {
    /// Positive outside. Near the surface it is the distance from it.
    #[inline(always)]
    pub(super) fn height(self, point: Vec3) -> f32 {
        point.mul_add(0.5 * self.curvature, self.normal).dot_add(point, -self.level)
    }

    /// The gradient of the height, which points away from the centre.
    #[inline(always)]
    pub(super) fn gradient(self, point: Vec3) -> Vec3 {
        point.mul_add(self.curvature, self.normal)
    }

    /// The two distances along `ray` at which the height is 0, or NaN. This form of the quadratic formula has no
    /// cancellation.
    #[inline(always)]
    pub(super) fn crossings(self, ray: Ray) -> [f32; 2] {
        let (height, slope) = (self.height(ray.origin), self.gradient(ray.origin).dot(ray.direction));
        let discriminant = slope * slope - 2.0 * self.curvature * height;
        let root = discriminant * approx::rsqrt(discriminant);
        let sum = if slope < 0.0 { root - slope } else { -root - slope };
        [2.0 * height * approx::recip(sum), sum * approx::recip(self.curvature)]
    }
}
