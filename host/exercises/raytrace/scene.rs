//! What there is to see. Colours are linear RGB, and a shape names its material by its place in the scene's list.

use super::exact::Exact;
use super::{Vec3, Wide};

/// A camera, lights and shapes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// Where the picture is taken from.
    pub camera: Camera,
    /// The colour of a ray that hits nothing.
    pub background: Vec3,
    /// Light that reaches every surface.
    pub ambient: Vec3,
    /// The lights.
    pub lights: Vec<Light>,
    /// The materials.
    pub materials: Vec<Material>,
    /// The spheres.
    pub spheres: Vec<Sphere>,
    /// The planes.
    pub planes: Vec<Plane>,
    /// The meshes.
    pub meshes: Vec<Mesh>,
    pub(super) exact: Exact,
}

impl Scene {
    /// An empty, black scene.
    pub fn new(camera: Camera) -> Self {
        let (background, ambient) = (Vec3::ZERO, Vec3::ZERO);
        let (lights, materials, spheres, planes, meshes, exact) = Default::default();
        Self { camera, background, ambient, lights, materials, spheres, planes, meshes, exact }
    }
}

/// A right-handed pinhole camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The pinhole.
    pub position: Vec3,
    /// The point in the middle of the picture.
    pub look_at: Vec3,
    /// The direction that is up in the picture.
    pub up: Vec3,
    /// The vertical field of view, in degrees.
    pub fov: f32,
}

/// A point of light, with no fall-off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it is.
    pub position: Vec3,
    /// Its colour.
    pub color: Vec3,
}

/// How a surface looks, from either side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The share of ambient and direct light that it spreads evenly.
    pub color: Vec3,
    /// Its own light.
    pub emission: Vec3,
    /// The colour of its highlights.
    pub specular: Vec3,
    /// The higher, the smaller the highlights.
    pub shininess: f32,
    /// The weight of its reflection.
    pub reflectivity: f32,
    /// How blurred its reflection is, from 0 (a mirror) to 1.
    pub scatter: f32,
}

impl Default for Material {
    /// Matt black.
    fn default() -> Self {
        let black = Vec3::ZERO;
        Self { color: black, emission: black, specular: black, shininess: 32.0, reflectivity: 0.0, scatter: 0.0 }
    }
}

/// A sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its centre.
    pub center: Vec3,
    /// Its radius.
    pub radius: f32,
    /// Its material.
    pub material: u32,
}

/// An endless plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Any point in it.
    pub point: Vec3,
    /// A direction at right angles to it, of any length.
    pub normal: Vec3,
    /// Its material.
    pub material: u32,
}

/// Triangles that share their corners, in the scene's coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The corners.
    pub positions: Vec<Vec3>,
    /// Normals at corners, of any length.
    pub normals: Vec<Vec3>,
    /// The triangles.
    pub triangles: Vec<Triangle>,
    /// The positions before they were rounded, if they are known.
    #[doc(hidden)]
    pub exact: Vec<Wide>,
}

impl Mesh {
    /// A mesh of these parts. It needs no `normals` if its triangles name none.
    pub fn new(positions: Vec<Vec3>, normals: Vec<Vec3>, triangles: Vec<Triangle>) -> Self {
        Self { positions, normals, triangles, exact: Vec::new() }
    }
}

/// One triangle of a [`Mesh`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    /// Its corners, as places in the mesh's positions.
    pub corners: [u32; 3],
    /// The normals to blend across it, as places in the mesh's normals. Without them it is flat.
    pub normals: Option<[u32; 3]>,
    /// Its material.
    pub material: u32,
}
