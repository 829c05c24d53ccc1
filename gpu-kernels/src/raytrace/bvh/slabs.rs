//! The slab test: a ray is inside a box where it is between all three pairs of opposite faces.
//!
//! A box is stored as its centre and half its sides. A ray then crosses each pair of faces at
//! `middle ± half·|1/direction|`, which takes three multiply-adds, and the two distances come out in order.

use gpu_std::approx;

use super::Tree;
use crate::math::{Ray, Vec3};

/// The part of a ray between two distances, of which `near` is not negative.
#[derive(Clone, Copy)]
pub struct Span {
    pub near: f32,
    pub far: f32,
}

/// A ray, prepared for slab tests: it reaches the coordinate `c` at the distance `c·slope + start`.
#[derive(Clone, Copy)]
pub struct Slabs {
    slope: Vec3,
    start: Vec3,
}

impl Slabs {
    #[inline(always)]
    pub fn new(Ray { origin, direction }: Ray) -> Self {
        // This keeps the slope of a ray along an axis finite, and is lost in the rounding of any other.
        const TILT: f32 = 1e-20;
        let Vec3 { x, y, z } = direction + Vec3::new(TILT, TILT, TILT);
        let slope = Vec3::new(approx::recip(x), approx::recip(y), approx::recip(z));
        Self { slope, start: -(origin * slope) }
    }

    /// Whether the ray is in the box of `tree` within `span`, and the distance at which it enters, as bits.
    ///
    /// As integers, the bits of positive numbers keep their order and those of negative ones stay below 0. That is all
    /// that matters here, and recent GPUs find the largest of three integers in one instruction.
    #[inline(always)]
    pub fn enter(&self, Tree { center, half, .. }: Tree, span: Span) -> (bool, i32) {
        let Self { slope, start } = *self;
        let middle = center.mul_add_each(slope, start);
        let (near, far) = ((-half).mul_add_each(slope.abs(), middle), half.mul_add_each(slope.abs(), middle));
        let bits = |distance: f32| distance.to_bits() as i32;
        let entry = bits(near.x).max(bits(near.y)).max(bits(near.z)).max(bits(span.near));
        (entry <= bits(far.x).min(bits(far.y)).min(bits(far.z)).min(bits(span.far)), entry)
    }
}
