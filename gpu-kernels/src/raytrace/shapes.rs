//! Where a ray meets planes, spheres and triangles, and what the surface is like there.

use gpu_std::approx;

use super::World;
use super::bvh::{Hit, NONE, Probe, Slabs};
use super::instructions::do_not_unroll;
use super::records::{Storage, TRIANGLE_QUADS};
use crate::math::{Ray, Vec3};

/// A ray sees no further, so that the square of a distance is finite.
const HORIZON: f32 = 1e15;
/// A ray that leaves a surface starts this far from it, relative to the size of the numbers that located it. That
/// is 16 units in their last place: beyond their rounding errors, at any scale.
const CLEARANCE: f32 = 16.0 * f32::EPSILON;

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
    /// The nearest surface along `ray`.
    #[inline(always)]
    pub(super) fn nearest(&self, ray: Ray) -> Option<Surface> {
        let hit = self.search::<false>(ray, HORIZON);
        if hit.shape == NONE { None } else { Some(self.surface(ray, hit)) }
    }

    /// Whether anything lies along `ray` within `distance`.
    #[inline(always)]
    pub(super) fn is_blocked(&self, ray: Ray, distance: f32) -> bool {
        self.search::<true>(ray, distance).shape != NONE
    }

    #[inline(always)]
    fn search<const ANY: bool>(&self, ray: Ray, distance: f32) -> Hit {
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
        slabs.walk::<S, SphereProbe, ANY>(records, layout.spheres, ray, &mut hit);
        slabs.walk::<S, TriangleProbe, ANY>(records, layout.triangles, ray, &mut hit);
        hit
    }

    #[inline(always)]
    fn surface(&self, ray: Ray, Hit { distance, shape }: Hit) -> Surface {
        let (records, layout) = (self.records, &self.frame.layout);
        let (point, look) = (ray.at(distance), shape + layout.looks);
        let ((vector, number), (first_normal, material)) = (records.read(shape, 0), records.read(look, 0));

        // Rounding leaves the point at some `height` above the shape, whose own numbers are as large as `size`.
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
            let normals = [first_normal, records.read(look, 1).0, records.read(look, 2).0];
            let weights @ [a, b, c] = triangle.barycentric(point, outward);
            smooth = normals[2].mul_add(c, normals[1].mul_add(b, normals[0] * a)).normalized();
            let is_front = (smooth.dot(outward) < 0.0) != (outward.dot(ray.direction) < 0.0);
            bulge = triangle.bulge(point, normals, weights, if is_front { 1.0 } else { -1.0 });
        }

        let side = if outward.dot(ray.direction) < 0.0 { 1.0 } else { -1.0 };
        let clearance = CLEARANCE * (size + point.abs().largest());
        let lifted = outward.mul_add(side * clearance - height, point);
        // In a corner the point may also lie behind the next wall. The way that the ray came is known to be free.
        let point = ray.direction.mul_add(-(clearance + CLEARANCE * distance), lifted);
        let facing = outward * side;
        // Near an outline a blended normal can face away from the ray, and that of a flat triangle is NaN.
        let smooth = if smooth.dot(facing) < 0.0 { -smooth } else { smooth };
        let normal = if smooth.dot(ray.direction) < 0.0 { smooth } else { facing };
        Surface { point, bulge, normal, material: material.to_bits() }
    }
}

struct SphereProbe(Ray);

impl Probe for SphereProbe {
    const QUADS: u32 = 1;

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

struct Triangle {
    corners: [Vec3; 3],
    /// The normal over the plane's distance from the origin, so that `plane·p = 1`. Unlike a corner, this locates
    /// the plane accurately however large the triangle is.
    plane: Vec3,
}

impl Triangle {
    #[inline(always)]
    fn read(records: impl Storage, shape: u32) -> Self {
        let [(a, x), (b, y), (c, z)] = [records.read(shape, 0), records.read(shape, 1), records.read(shape, 2)];
        Self { corners: [a, b, c], plane: Vec3::new(x, y, z) }
    }

    /// Each corner's weight in a blend: the share of the area that lies between `point` and the opposite edge.
    #[inline(always)]
    fn barycentric(&self, point: Vec3, normal: Vec3) -> [f32; 3] {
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
    fn bulge(&self, point: Vec3, normals: [Vec3; 3], weights: [f32; 3], side: f32) -> f32 {
        let lift = |at: usize| (side * normals[at].dot(self.corners[at] - point)).max(0.0) * weights[at];
        lift(0) + lift(1) + lift(2)
    }
}

/// Looks along the ray, so that it is the origin of a plane and a triangle is hit if it surrounds that origin.
///
/// A corner lands on the same spot whichever triangle it belongs to, and the two triangles at an edge compute exactly
/// opposite numbers for it. So no ray slips between them.
struct TriangleProbe {
    ray: Ray,
    axes: [Vec3; 2],
    shift: [f32; 2],
}

impl TriangleProbe {
    #[inline(always)]
    fn project(&self, corner: Vec3) -> [f32; 2] {
        [corner.dot_add(self.axes[0], self.shift[0]), corner.dot_add(self.axes[1], self.shift[1])]
    }
}

impl Probe for TriangleProbe {
    const QUADS: u32 = TRIANGLE_QUADS;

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
        let turn = |from: [f32; 2], to: [f32; 2]| from[0] * to[1] - from[1] * to[0];
        let turns = Vec3::new(turn(a, b), turn(b, c), turn(c, a));
        if (turns.smallest() < 0.0) != (turns.largest() > 0.0) {
            let Ray { origin, direction } = self.ray;
            hit.offer(shape, -plane.dot_add(origin, -1.0) * approx::recip(plane.dot(direction)));
        }
    }
}
