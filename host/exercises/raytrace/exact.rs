//! The digits of a scene's positions that f32 has no room for.
//!
//! Half a million units from the origin, f32 counts in steps of 1/32. So a scene that comes from a file keeps its
//! positions in f64 too. A program may change the public f32 fields, so an f64 is used only while it rounds to its
//! field.

use super::{Camera, Light, Mesh, Plane, Scene, Sphere, Vec3, Wide};

/// A [`Camera`] in f64.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Where the picture is taken from.
    pub position: Wide,
    /// The point in the middle of the picture.
    pub look_at: Wide,
    /// The direction that is up in the picture.
    pub up: Vec3,
    /// As [`Camera::fov`].
    pub fov: f32,
}

impl Pose {
    /// The nearest camera in f32.
    pub fn rounded(self) -> Camera {
        Camera { position: self.position.narrow(), look_at: self.look_at.narrow(), up: self.up, fov: self.fov }
    }

    /// The direction of view, at unit length.
    pub fn forward(self) -> Wide {
        (self.look_at - self.position).unit()
    }
}

impl From<Camera> for Pose {
    fn from(Camera { position, look_at, up, fov }: Camera) -> Self {
        Self { position: position.into(), look_at: look_at.into(), up, fov }
    }
}

/// In the order of the scene's own lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exact {
    camera: Option<Pose>,
    lights: Vec<Wide>,
    spheres: Vec<(Wide, f64)>,
    planes: Vec<[Wide; 2]>,
}

impl Scene {
    #[doc(hidden)]
    pub fn set_pose(&mut self, pose: Pose) {
        (self.camera, self.exact.camera) = (pose.rounded(), Some(pose));
    }

    #[doc(hidden)]
    pub fn add_light(&mut self, position: Wide, color: Vec3) {
        self.lights.push(Light { position: position.narrow(), color });
        self.exact.lights.push(position);
    }

    #[doc(hidden)]
    pub fn add_sphere(&mut self, center: Wide, radius: f64, material: u32) {
        self.spheres.push(Sphere { center: center.narrow(), radius: radius as f32, material });
        self.exact.spheres.push((center, radius));
    }

    #[doc(hidden)]
    pub fn add_plane(&mut self, point: Wide, normal: Wide, material: u32) {
        self.planes.push(Plane { point: point.narrow(), normal: normal.narrow(), material });
        self.exact.planes.push([point, normal]);
    }

    #[doc(hidden)]
    pub fn pose(&self) -> Pose {
        self.exact.camera.filter(|pose| pose.rounded() == self.camera).unwrap_or(self.camera.into())
    }

    /// Where a light is.
    pub(super) fn light(&self, index: usize) -> Wide {
        refined(self.lights[index].position, self.exact.lights.get(index))
    }

    /// A sphere's centre and radius.
    pub(super) fn sphere(&self, index: usize) -> (Wide, f64) {
        let Sphere { center, radius, .. } = self.spheres[index];
        let exact =
            self.exact.spheres.get(index).filter(|exact| (exact.0.narrow(), exact.1 as f32) == (center, radius));
        exact.copied().unwrap_or((center.into(), radius.into()))
    }

    /// A point in a plane, and its unit normal.
    pub(super) fn plane(&self, index: usize) -> (Wide, Wide) {
        let (Plane { point, normal, .. }, exact) = (self.planes[index], self.exact.planes.get(index));
        (refined(point, exact.map(|exact| &exact[0])), refined(normal, exact.map(|exact| &exact[1])).unit())
    }
}

impl Mesh {
    pub(super) fn position(&self, index: usize) -> Wide {
        refined(self.positions[index], self.exact.get(index))
    }

    pub(super) fn corners(&self, triangle: usize) -> [Wide; 3] {
        self.triangles[triangle].corners.map(|corner| self.position(corner as usize))
    }
}

fn refined(rounded: Vec3, exact: Option<&Wide>) -> Wide {
    exact.copied().filter(|exact| exact.narrow() == rounded).unwrap_or(rounded.into())
}
