//! An oriented slab: two parallel planes that hold a node's triangles between them, at whatever angle those lie.
//!
//! ```text
//! ┌───────────╱─╱┐
//! │        ╱─╱   │    A small patch of a surface is nearly flat, so its box is nearly empty. A ray that leaves the
//! │     ╱─╱      │    surface, or skims it, passes through many such boxes. It is in few of their slabs.
//! └──╱─╱─────────┘
//! ```

use gpu_std::{Real, approx};

use super::Span;
use crate::math::{Ray, Vec3};

/// The part of `span` in which `ray` is in the slab `|normal·p + offset| ≤ 1`. Four zeros are a slab that holds
/// everything.
#[inline(always)]
pub fn clip(span: Span, ray: Ray, (normal, offset): (Vec3, f32)) -> Span {
    let (height, slope) = (normal.dot_add(ray.origin, offset), approx::recip(normal.dot(ray.direction)));
    // Along the slab the slope is infinite. An end is then right or NaN, which `max` and `min` ignore.
    let (near, far) = (height.fma(-slope, -slope.abs()), height.fma(-slope, slope.abs()));
    Span { near: near.max(span.near), far: far.min(span.far) }
}
