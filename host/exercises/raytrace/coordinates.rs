//! Camera-relative rendering: the kernels' coordinates have their origin at the eye, and a unit that fits the scene.
//!
//! The error of an f32 grows with its size. With this origin it is a fixed, small share of a pixel, wherever the scene
//! stands. The change of coordinates is made in f64.

use super::{Pose, Scene, Wide};

/// The scene reaches about this far in the kernels' units. Their horizon is then 10⁹ times further, and the square of
/// a detail 10²⁴ times smaller is still a normal f32.
const REACH: f64 = (1 << 20) as f64;
/// A lens is long if the tangent of the angle from the picture's middle to its corner is less than this.
const LONG_LENS: f64 = 0.05;
/// The eye may move from the origin by this many times the size of what it sees. That costs four bits of precision.
const SPANS: f64 = 16.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Coordinates {
    origin: Wide,
    /// The kernels' units in one of the scene's: a power of two, which rounds nothing.
    pub scale: f64,
}

impl Coordinates {
    pub fn around(origin: Wide, scene: &Scene) -> Self {
        let distance = |point: Wide| (point - origin).length();
        let lights = (0..scene.lights.len()).map(|light| distance(scene.light(light)));
        let planes = (0..scene.planes.len()).map(|plane| scene.plane(plane));
        let spheres = (0..scene.spheres.len()).map(|sphere| scene.sphere(sphere));
        let corners = scene.meshes.iter().flat_map(|mesh| (0..mesh.positions.len()).map(|at| mesh.position(at)));
        let reach = lights
            .chain(planes.map(|(point, normal)| normal.dot(point - origin).abs()))
            .chain(spheres.map(|(center, radius)| distance(center) + radius))
            .chain(corners.map(distance))
            .fold(0.0, f64::max);
        let scale = if reach > 0.0 { 2f64.powi((REACH / reach).log2().floor() as i32) } else { 1.0 };
        Self { origin, scale }
    }

    pub fn point(self, point: Wide) -> Wide {
        (point - self.origin) * self.scale
    }

    /// Whether they are accurate enough for a picture from `eye`.
    pub fn suit(self, eye: &Eye) -> bool {
        self.point(eye.point).length() <= SPANS * (eye.span * self.scale).min(REACH)
    }
}

/// Where a picture's rays start.
///
/// Through a long lens, a pixel can be smaller than the rounding error of its distance. The rays then start at a near
/// plane just short of the first thing in view.
pub struct Eye {
    pub pose: Pose,
    /// The middle of the near plane.
    pub point: Wide,
    /// Its distance from the pinhole.
    pub near: f64,
    /// Roughly the size of what is in view.
    span: f64,
}

impl Eye {
    pub fn new(pose: Pose, size: [u32; 2], scene: &Scene) -> Self {
        let [width, height] = size.map(f64::from);
        let tangent = (f64::from(pose.fov) / 2.0).to_radians().tan() * width.hypot(height) / height;
        let cone = Cone { tip: pose.position, axis: pose.forward(), tangent };
        match (tangent < LONG_LENS).then(|| cone.free_depth(scene)).filter(|depth| depth.is_finite()) {
            Some(depth) => {
                let near = depth * (1.0 - tangent);
                Self { pose, point: cone.tip + cone.axis * near, near, span: depth * tangent }
            }
            None => Self { pose, point: cone.tip, near: 0.0, span: (pose.look_at - pose.position).length() },
        }
    }
}

/// A cone around all the rays of a picture. Each method gives a depth along the axis before which none of them meets a
/// shape.
struct Cone {
    tip: Wide,
    axis: Wide,
    tangent: f64,
}

impl Cone {
    fn free_depth(&self, scene: &Scene) -> f64 {
        let planes = (0..scene.planes.len()).map(|plane| self.to_plane(scene.plane(plane)));
        let spheres = (0..scene.spheres.len()).map(|sphere| {
            let (center, radius) = scene.sphere(sphere);
            let from_inside = (radius - (center - self.tip).length()) / (1.0 + self.tangent);
            self.to_ball(center, radius).max(from_inside)
        });
        let triangles = scene.meshes.iter().flat_map(|mesh| (0..mesh.triangles.len()).map(|at| mesh.corners(at)));
        let triangles = triangles.map(|[a, b, c]| {
            let radius = (b - a).length().max((c - a).length());
            self.to_ball(a, radius).max(self.to_plane((a, (b - a).cross(c - a).unit())))
        });
        planes.chain(spheres).chain(triangles).fold(f64::INFINITY, f64::min)
    }

    fn to_plane(&self, (point, normal): (Wide, Wide)) -> f64 {
        let gap = normal.dot(point - self.tip);
        let approach = gap.signum() * normal.dot(self.axis) + self.tangent;
        if approach > 0.0 { gap.abs() / approach } else { f64::INFINITY }
    }

    fn to_ball(&self, center: Wide, radius: f64) -> f64 {
        let path = center - self.tip;
        let aside = path.cross(self.axis).length() - self.tangent * path.dot(self.axis);
        if aside > radius * self.tangent.hypot(1.0) {
            f64::INFINITY
        } else if path.length() > radius {
            self.to_plane((center - path.unit() * radius, path.unit()))
        } else {
            0.0
        }
    }
}
