//! The cone around a fan, and whether it may touch a box, a sphere or a triangle. Each test errs towards "it may".

use gpu_std::approx;

use super::Notable;
use super::bvh::{Slabs, Span, Tree};
use super::triangle::Triangle;
use crate::math::Vec3;

/// The sine of the cone's half angle, for each unit of scatter. A corner child needs 1/√2; the rest allows for
/// rounding.
const SINE_PER_SCATTER: f32 = 0.71;
/// The least sine, so that a narrow cone is wider than its children's rounding errors too.
const MIN_SINE: f32 = 1e-4;
/// A separating plane leans out this much further than the cone's side, so that rounding leaves it outside.
const LEAN: f32 = 1.01;
/// The allowance for rounding in a position, relative to its size.
const MARGIN: f32 = 32.0 * f32::EPSILON;

/// A cone that holds all the children of a ray.
#[derive(Clone, Copy)]
pub struct Cone {
    tip: Vec3,
    axis: Vec3,
    /// Of its half angle, as are the next two.
    sine: f32,
    cosine: f32,
    tangent: f32,
    slabs: Slabs,
}

impl Cone {
    #[inline(always)]
    pub fn around(notable: &Notable) -> Self {
        let sine = SINE_PER_SCATTER * notable.scatter + MIN_SINE;
        let secant = approx::rsqrt(1.0 - sine * sine);
        let (cosine, tangent, slabs) = (approx::recip(secant), sine * secant, Slabs::new(notable.mirror_ray()));
        Self { tip: notable.origin, axis: notable.mirror, sine, cosine, tangent, slabs }
    }

    /// Whether all its rays move away from a plane whose unit normal is `facing`.
    #[inline(always)]
    pub fn leaves(&self, facing: Vec3) -> bool {
        facing.dot(self.axis) > self.sine
    }

    /// Its radius at the far end of the box of `tree`.
    #[inline(always)]
    pub fn radius_at(&self, tree: Tree) -> f32 {
        self.tangent * (tree.center - self.tip).dot_add(self.axis, tree.half.dot(self.axis.abs())).max(0.0)
    }

    /// The box grows by that radius. If the cone touches the box, its axis hits the grown one.
    #[inline(always)]
    pub fn touches_box(&self, tree: Tree) -> bool {
        let grown = Tree { half: tree.half + Vec3::from([self.radius_at(tree); 3]), ..tree };
        self.slabs.enter(grown, Span { near: 0.0, far: f32::MAX }).0
    }

    /// The cone's nearest point to the centre is its tip, or else on its side.
    #[inline(always)]
    pub fn touches_sphere(&self, (center, radius): (Vec3, f32)) -> bool {
        let Self { tip, axis, sine, cosine, .. } = *self;
        let path = center - tip;
        let along = path.dot(axis);
        let aside = axis.mul_add(-along, path).length();
        let gap = if along * cosine + aside * sine < 0.0 { path.length() } else { aside * cosine - along * sine };
        gap <= radius
    }

    /// It does not if a *separating plane* lies between them. Two are tried.
    #[inline(always)]
    pub fn touches_triangle(&self, Triangle { corners: [a, b, c], plane }: Triangle) -> bool {
        let Self { tip, axis, sine, cosine, .. } = *self;
        // The triangle's own plane rules out the one that the fan starts from, and its neighbours on a convex surface.
        let facing = if plane.dot_add(tip, -1.0) > 0.0 { plane } else { -plane };
        if self.leaves(facing.normalized()) {
            return false;
        }

        // The other goes through the tip, and leans against the cone on the triangle's side.
        let size = a.abs().largest().max(b.abs().largest()).max(c.abs().largest());
        let (margin, [a, b, c]) = (MARGIN * (size + tip.abs().largest()), [a - tip, b - tip, c - tip]);
        let aside = axis.cross(a + b + c).cross(axis).normalized();
        let inward = axis.mul_add(sine * LEAN, aside * -cosine).normalized();
        !(self.leaves(inward) && inward.dot(a).max(inward.dot(b)).max(inward.dot(c)) < -margin)
    }
}
