//! Cone culling: one traversal, with a cone that bounds all the children of a ray, can show that they all miss.
//!
//! Most of a glossy floor reflects only the background. There, this saves all 256 rays.

use gpu_std::approx;

use super::bvh::{self, LEAF, Slabs, Tree};
use super::intrinsics::do_not_unroll;
use super::records::Storage;
use super::{Notable, World};
use crate::math::Vec3;

/// The sine of the cone's half angle, for each unit of scatter. A corner child needs 1/√2; the rest allows for
/// rounding.
const SINE_PER_SCATTER: f32 = 0.71;
/// The least sine, so that a narrow cone is wider than its children's rounding errors too.
const MIN_SINE: f32 = 1e-4;
/// Unit vectors this close differ only by rounding.
const SAME_DIRECTION: f32 = 1e-6;

impl<S: Storage> World<S> {
    /// What `notable` adds to its pixel, if it is certain that all its children see the background.
    ///
    /// Some child is always above the surface, since they lie in pairs around the mirror direction.
    #[inline(always)]
    pub fn background_only(&self, notable: &Notable) -> Option<Vec3> {
        let (records, layout) = (self.records, &self.frame.layout);
        let Notable { origin, mirror, normal, scatter, weight, .. } = *notable;
        let sine = SINE_PER_SCATTER * scatter + MIN_SINE;
        let secant = approx::rsqrt(1.0 - sine * sine);
        let (cosine, tangent) = (approx::recip(secant), sine * secant);

        for plane in 0..layout.first_huge {
            do_not_unroll();
            let (outward, level) = records.read(plane, 0);
            let facing = if outward.dot(origin) > level { outward } else { -outward };
            // Children that point below their own surface are left out, so they miss any plane that faces as it does.
            if facing != normal && facing.dot(mirror) <= sine {
                return None;
            }
        }

        for shape in layout.first_huge..layout.first_sphere {
            do_not_unroll();
            // From outside, a sphere lies behind the tangent plane at its nearest point.
            let sphere = self.huge_sphere(shape);
            let facing = sphere.gradient(origin).normalized();
            let is_parallel = (facing - normal).abs().largest() < SAME_DIRECTION;
            if sphere.height(origin) <= 0.0 || (!is_parallel && facing.dot(mirror) <= sine) {
                return None;
            }
        }

        // Grow each box by the cone's radius at the box's far end. If the cone touches the box, its axis hits the
        // grown one.
        let axis = Slabs::new(notable.mirror_ray());
        let touches = |tree: Tree| {
            let growth = tangent * (tree.center - origin).dot_add(mirror, tree.half.dot(mirror.abs())).max(0.0);
            axis.enter(Tree { half: tree.half + Vec3::new(growth, growth, growth), ..tree }, f32::MAX).0
        };
        let meets_sphere = |sphere: u32| {
            let (center, radius) = records.read(sphere, 0);
            let path = center - origin;
            let along = path.dot(mirror);
            let aside = mirror.mul_add(-along, path).length();
            // The cone's nearest point is its tip, or else on its side.
            let gap = if along * cosine + aside * sine < 0.0 { path.length() } else { aside * cosine - along * sine };
            gap <= radius
        };
        let has_sphere = |leaf: u32| {
            (leaf % LEAF..leaf % LEAF + leaf / LEAF).any(|sphere| {
                do_not_unroll();
                meets_sphere(sphere)
            })
        };
        let may_hit = bvh::any_leaf(records, layout.spheres, touches, has_sphere)
            || bvh::any_leaf(records, layout.triangles, touches, |_| true);
        if may_hit { None } else { Some(layout.background * weight) }
    }
}
