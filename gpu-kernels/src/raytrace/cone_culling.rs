//! Cone culling: one traversal, with a cone that bounds all the children of a ray, can show that they all miss.
//!
//! Most of a glossy floor reflects only the background. There, this saves all 256 rays.

use super::bvh::{self, Tree, Verdict};
use super::cone::Cone;
use super::intrinsics::do_not_unroll;
use super::records::Storage;
use super::shapes::SphereIntersector;
use super::triangle::{Triangle, TriangleIntersector};
use super::{Notable, World};
use crate::math::Vec3;

/// A box of triangles counts as touched where the cone is this many times as wide. A cone that passes a fine mesh would
/// otherwise test thousands of them.
const SMALL_BOX: f32 = 4.0;
/// Unit vectors this close differ only by rounding.
const SAME_DIRECTION: f32 = 1e-6;

impl<S: Storage> World<S> {
    /// What `notable` adds to its pixel, if it is certain that all its children see the background.
    ///
    /// Some child is always above the surface, since they lie in pairs around the mirror direction.
    #[inline(always)]
    pub fn background_only(&self, notable: &Notable) -> Option<Vec3> {
        let (records, layout) = (self.records, &self.frame.layout);
        let Notable { origin, normal, weight, .. } = *notable;
        let cone = Cone::around(notable);

        for plane in 0..layout.first_huge {
            do_not_unroll();
            let (outward, level) = records.read(plane, 0);
            let facing = if outward.dot(origin) > level { outward } else { -outward };
            // Children that point below their own surface are left out, so they miss any plane that faces as it does.
            if facing != normal && !cone.leaves(facing) {
                return None;
            }
        }

        for shape in layout.first_huge..layout.first_sphere {
            do_not_unroll();
            // From outside, a sphere lies behind the tangent plane at its nearest point.
            let sphere = self.huge_sphere(shape);
            let facing = sphere.gradient(origin).normalized();
            let is_parallel = (facing - normal).abs().largest() < SAME_DIRECTION;
            if sphere.height(origin) <= 0.0 || (!is_parallel && !cone.leaves(facing)) {
                return None;
            }
        }

        let has_spheres = |tree: Tree| if cone.touches_box(tree) { Verdict::Open } else { Verdict::Skip };
        let has_triangles = |tree: Tree| match cone.touches_box(tree) {
            false => Verdict::Skip,
            true if cone.radius_at(tree) > SMALL_BOX * tree.half.largest() => Verdict::Accept,
            true => Verdict::Open,
        };
        let sphere = |shape: u32| cone.touches_sphere(records.read(shape, 0));
        let triangle = |shape: u32| cone.touches_triangle(Triangle::read(records, shape));
        let may_hit = bvh::search::<S, SphereIntersector>(records, layout.spheres, has_spheres, sphere)
            || bvh::search::<S, TriangleIntersector>(records, layout.triangles, has_triangles, triangle);
        if may_hit { None } else { Some(layout.background * weight) }
    }
}
