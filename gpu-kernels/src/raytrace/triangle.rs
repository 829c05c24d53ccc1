//! Triangles: a watertight intersection test, and what smooth shading needs at a hit.

use gpu_std::approx;

use super::bvh::{Format, Hit, Intersector, TRIANGLE_NODES};
use super::records::{Storage, TRIANGLE_QUADS};
use crate::math::{Ray, Vec3};

pub struct Triangle {
    pub corners: [Vec3; 3],
    /// The normal divided by the plane's distance from the origin, so that `plane·p = 1`. Unlike a corner, this locates
    /// the plane accurately however large the triangle is.
    pub plane: Vec3,
}

impl Triangle {
    #[inline(always)]
    pub fn read(records: impl Storage, shape: u32) -> Self {
        let [(a, x), (b, y), (c, z)] = [records.read(shape, 0), records.read(shape, 1), records.read(shape, 2)];
        Self { corners: [a, b, c], plane: Vec3::new(x, y, z) }
    }

    /// The barycentric coordinates of `point`. Each corner's is the share of the area between it and the opposite edge.
    #[inline(always)]
    pub fn barycentric(&self, point: Vec3, normal: Vec3) -> [f32; 3] {
        let [a, b, c] = [self.corners[0] - point, self.corners[1] - point, self.corners[2] - point];
        let [a, b, c] = [normal.dot(b.cross(c)), normal.dot(c.cross(a)), normal.dot(a.cross(b))];
        let scale = approx::recip(a + b + c);
        // In a sliver, rounding can give any share, or NaN.
        let share = |area: f32| if area * scale > 0.0 { (area * scale).min(1.0) } else { 0.0 };
        [share(a), share(b), share(c)]
    }

    /// Hanika's offset ("Hacking the Shadow Terminator", 2021): a blend of how far `point` lies below each
    /// corner's tangent plane. `side` is −1 if the normals point away from the viewer's side.
    #[inline(always)]
    pub fn bulge(&self, point: Vec3, normals: [Vec3; 3], weights: [f32; 3], side: f32) -> f32 {
        let lift = |at: usize| (side * normals[at].dot(self.corners[at] - point)).max(0.0) * weights[at];
        lift(0) + lift(1) + lift(2)
    }
}

/// The watertight test, after Woop, Benthin and Wald (2013). The corners are projected along the ray, which becomes the
/// point (0, 0). The triangle is hit if the three edge functions have the same sign there.
///
/// A corner lands on the same spot whichever triangle it belongs to, and the two triangles at an edge get exactly
/// opposite values of its function. So no ray slips between them.
pub struct TriangleIntersector {
    ray: Ray,
    axes: [Vec3; 2],
    shift: [f32; 2],
}

impl TriangleIntersector {
    #[inline(always)]
    fn project(&self, corner: Vec3) -> [f32; 2] {
        [corner.dot_add(self.axes[0], self.shift[0]), corner.dot_add(self.axes[1], self.shift[1])]
    }
}

impl Intersector for TriangleIntersector {
    const QUADS: u32 = TRIANGLE_QUADS;
    const NODES: Format = TRIANGLE_NODES;
    const NODES_IN_A_ROW: Option<u32> = Some(2);

    #[inline(always)]
    fn new(ray: Ray) -> Self {
        let Vec3 { x, y, z } = ray.direction;
        let across = if x.abs() > z.abs() { Vec3::new(-y, x, 0.0) } else { Vec3::new(0.0, -z, y) };
        let axes = [across, ray.direction.cross(across)];
        Self { ray, axes, shift: [-ray.origin.dot(axes[0]), -ray.origin.dot(axes[1])] }
    }

    #[inline(always)]
    fn test(&self, records: impl Storage, shape: u32, hit: &mut Hit) {
        let Triangle { corners, plane } = Triangle::read(records, shape);
        let [a, b, c] = [self.project(corners[0]), self.project(corners[1]), self.project(corners[2])];
        // A fused multiply-add here would round the two directions of an edge differently.
        let edge = |from: [f32; 2], to: [f32; 2]| from[0] * to[1] - from[1] * to[0];
        let edges = Vec3::new(edge(a, b), edge(b, c), edge(c, a));
        if (edges.smallest() < 0.0) != (edges.largest() > 0.0) {
            let Ray { origin, direction } = self.ray;
            hit.offer(shape, -plane.dot_add(origin, -1.0) * approx::recip(plane.dot(direction)));
        }
    }
}
