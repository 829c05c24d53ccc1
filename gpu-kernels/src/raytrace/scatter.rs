//! The 16×16 directions of a scattered reflection.
//!
//! With mirror direction r and scatter s, child (i, j) points along `x·X + y·Y + z·r`, where
//!
//! ```text
//! x = s·i/15 − s/2,   y = s·j/15 − s/2,   z = √(1 − x² − y²),   X = r × v,   Y = X × r
//! ```
//!
//! and v is +y, or +x when `|r.y| > 0.9`, made perpendicular to r and of unit length.

use bytemuck::{Pod, Zeroable};
use gpu_std::{Real, approx};

use crate::math::{Ray, Vec3};

/// Children along each side of a fan.
pub const FAN_SIDE: u32 = 16;
/// The children of a notable ray.
pub const CHILDREN: u32 = FAN_SIDE * FAN_SIDE;

/// A first reflection that is strong enough to trace.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Notable {
    /// Where its children start.
    pub origin: Vec3,
    /// How much of their mean goes into the pixel.
    pub weight: f32,
    /// The mirror direction.
    pub mirror: Vec3,
    /// How far they spread about it.
    pub scatter: f32,
    /// The surface's normal, on their side.
    pub normal: Vec3,
    /// The number of its pixel, in whatever way the kernel counts them.
    pub tag: u32,
}

impl Notable {
    /// The ray that every child is when the scatter is 0.
    #[inline(always)]
    pub fn mirror_ray(&self) -> Ray {
        Ray { origin: self.origin, direction: self.mirror }
    }

    /// Its children.
    #[inline(always)]
    pub fn fan(&self) -> Fan {
        let Vec3 { x, y, z } = self.mirror;
        // This is r × v. The part of v along r adds nothing to the product, so it need not be removed first.
        let across = if y.abs() > 0.9 { Vec3::new(0.0, z, -y) } else { Vec3::new(-z, 0.0, x) }.normalized();
        Fan { parent: *self, across, up: across.cross(self.mirror) }
    }

    /// What it adds to its pixel, given the `sum` of the colours of the `count` children that were not left out.
    #[inline(always)]
    pub fn share(&self, sum: Vec3, count: f32) -> Vec3 {
        sum * (self.weight * approx::recip(count.max(1.0)))
    }
}

/// The children of a [`Notable`] ray.
#[derive(Clone, Copy, Debug)]
pub struct Fan {
    parent: Notable,
    across: Vec3,
    up: Vec3,
}

impl Fan {
    /// Child (`i`, `j`), unless it points below the surface.
    #[inline(always)]
    pub fn child(&self, i: u32, j: u32) -> Option<Ray> {
        const STEP: f32 = 1.0 / (FAN_SIDE - 1) as f32;
        let Notable { origin, mirror, scatter, normal, .. } = self.parent;
        let (x, y) = (scatter * (i as f32).fma(STEP, -0.5), scatter * (j as f32).fma(STEP, -0.5));
        let z_squared = x.fma(-x, y.fma(-y, 1.0));
        // The three axes are at right angles, so this has unit length as it is.
        let direction = self.across.mul_add(x, self.up.mul_add(y, mirror * (z_squared * approx::rsqrt(z_squared))));
        if direction.dot(normal) < 0.0 { None } else { Some(Ray { origin, direction }) }
    }
}
