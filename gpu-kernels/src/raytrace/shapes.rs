//! Where a ray meets planes, spheres and triangles, and what the surface is like there.

use gpu_std::approx;

use super::World;
use super::bvh::{Format, Hit, Intersector, NONE, SPHERE_NODES, Slabs};
use super::intrinsics::do_not_unroll;
use super::records::Storage;
use super::triangle::{Triangle, TriangleIntersector};
use crate::math::{Ray, Vec3};

/// A ray sees no further, so that the square of a distance is finite.
const HORIZON: f32 = 1e15;
/// Against self-intersection ("shadow acne"), a ray that leaves a surface starts this far from it, relative to the size
/// of the numbers that located the hit. 16 units in their last place are more than their rounding errors, at any scale.
const RAY_OFFSET: f32 = 16.0 * f32::EPSILON;

/// A place where a ray has hit.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    /// Just clear of the surface, on the ray's side.
    pub point: Vec3,
    /// How far the curved surface that a smooth triangle stands for lies above it. It is 0 on other shapes.
    pub bulge: f32,
    /// The unit normal to shade with, on the ray's side.
    pub normal: Vec3,
    /// The material's record.
    pub material: u32,
}

impl<S: Storage> World<S> {
    /// The first surface along `ray`.
    #[inline(always)]
    pub(super) fn closest_hit(&self, ray: Ray) -> Option<Surface> {
        let hit = self.intersect::<false>(ray, HORIZON);
        if hit.shape == NONE { None } else { Some(self.surface(ray, hit)) }
    }

    /// Whether anything lies along `ray` within `distance`.
    #[inline(always)]
    pub(super) fn is_occluded(&self, ray: Ray, distance: f32) -> bool {
        self.intersect::<true>(ray, distance).shape != NONE
    }

    #[inline(always)]
    fn intersect<const ANY_HIT: bool>(&self, ray: Ray, distance: f32) -> Hit {
        let (records, layout) = (self.records, &self.frame.layout);
        let mut hit = Hit { distance, shape: NONE };
        for plane in 0..layout.first_huge {
            do_not_unroll();
            let (normal, level) = records.read(plane, 0);
            hit.offer(plane, (level - normal.dot(ray.origin)) * approx::recip(normal.dot(ray.direction)));
        }
        for sphere in layout.first_huge..layout.first_sphere {
            do_not_unroll();
            let [one, other] = self.huge_sphere(sphere).crossings(ray);
            hit.offer(sphere, one);
            hit.offer(sphere, other);
        }
        let slabs = Slabs::new(ray);
        slabs.traverse::<S, SphereIntersector, ANY_HIT>(records, layout.spheres, ray, &mut hit);
        slabs.traverse::<S, TriangleIntersector, ANY_HIT>(records, layout.triangles, ray, &mut hit);
        hit
    }

    #[inline(always)]
    fn surface(&self, ray: Ray, Hit { distance, shape }: Hit) -> Surface {
        let (records, layout) = (self.records, &self.frame.layout);
        let (point, attributes) = (ray.at(distance), shape + layout.attributes);
        let ((vector, number), (first_normal, material)) = (records.read(shape, 0), records.read(attributes, 0));

        // Rounding leaves the point at a small `height` above the shape. `size` is the magnitude of the shape's own
        // numbers, `outward` the geometric normal, and `smooth` the shading normal.
        let (outward, height, size, smooth);
        let mut bulge = 0.0;
        if shape < layout.first_huge {
            (outward, height, size) = (vector, vector.dot(point) - number, number.abs());
            smooth = outward;
        } else if shape < layout.first_sphere {
            let sphere = self.huge_sphere(shape);
            outward = sphere.gradient(point).normalized();
            (height, size, smooth) = (sphere.height(point), number.abs(), outward);
        } else if shape < layout.first_triangle {
            let spoke = point - vector;
            outward = spoke.normalized();
            (height, size, smooth) = (spoke.dot(outward) - number, number, outward);
        } else {
            let triangle = Triangle::read(records, shape);
            let level = approx::rsqrt(triangle.plane.dot(triangle.plane));
            (outward, height, size) = (triangle.plane * level, triangle.plane.dot_add(point, -1.0) * level, 0.0);
            let normals = [first_normal, records.read(attributes, 1).0, records.read(attributes, 2).0];
            let weights @ [a, b, c] = triangle.barycentric(point, outward);
            smooth = normals[2].mul_add(c, normals[1].mul_add(b, normals[0] * a)).normalized();
            let is_front = (smooth.dot(outward) < 0.0) != (outward.dot(ray.direction) < 0.0);
            bulge = triangle.bulge(point, normals, weights, if is_front { 1.0 } else { -1.0 });
        }

        let side = if outward.dot(ray.direction) < 0.0 { 1.0 } else { -1.0 };
        let offset = RAY_OFFSET * (size + point.abs().largest());
        let lifted = outward.mul_add(side * offset - height, point);
        // In a corner the point may also lie behind the next wall. The way that the ray came is known to be free.
        let point = ray.direction.mul_add(-(offset + RAY_OFFSET * distance), lifted);
        let facing = outward * side;
        // The geometric normal stands in where the shading normal faces away from the ray, as it can near a
        // silhouette, or is NaN, as it is on a flat triangle.
        let smooth = if smooth.dot(facing) < 0.0 { -smooth } else { smooth };
        let normal = if smooth.dot(ray.direction) < 0.0 { smooth } else { facing };
        Surface { point, bulge, normal, material: material.to_bits() }
    }
}

pub struct SphereIntersector(Ray);

impl Intersector for SphereIntersector {
    const QUADS: u32 = 1;
    const NODES: Format = SPHERE_NODES;
    const NODES_IN_A_ROW: Option<u32> = None;

    #[inline(always)]
    fn new(ray: Ray) -> Self {
        Self(ray)
    }

    /// Works from the ray's closest approach, which stays accurate for a small sphere far away.
    #[inline(always)]
    fn test(&self, records: impl Storage, shape: u32, hit: &mut Hit) {
        let (Ray { origin, direction }, (center, radius)) = (self.0, records.read(shape, 0));
        let closest = (center - origin).dot(direction);
        let miss = direction.mul_add(-closest, center - origin);
        let square = radius * radius - miss.dot(miss);
        if square > 0.0 {
            let half_chord = square * approx::rsqrt(square);
            hit.offer(shape, if closest > half_chord { closest - half_chord } else { closest + half_chord });
        }
    }
}
