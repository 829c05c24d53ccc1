//! What the tracer accepts, whoever made the scene.

use std::fmt::Display;

use super::wide::Wide;
use super::{Camera, Material, Mesh, Pose, Scene, Settings, Vec3};
use crate::{Error, Result};

/// The most pixels along a side. The centre of each is then exact in f32.
pub const MAX_SIDE: u32 = 1 << 23;
/// The most samples of a pixel.
pub const MAX_SAMPLES: u32 = 4096;
/// The most reflections along a path.
pub const MAX_DEPTH: u32 = 64;
/// The most lights. Each costs a shadow ray at every hit.
pub const MAX_LIGHTS: usize = 256;
/// The most planes. No box can hold one, so every ray is tested against each.
pub const MAX_PLANES: usize = 64;
/// The most spheres and triangles together, and the most materials.
pub const MAX_SHAPES: usize = 40_000_000;
/// The largest magnitude of any number in a scene.
pub const MAX_MAGNITUDE: f32 = 1e12;

/// Why a part is wrong. The caller says which part.
type Verdict = std::result::Result<(), String>;

impl Camera {
    /// Refuses a camera that has no direction, no way up, or no field of view.
    pub fn validate(&self) -> Result<()> {
        Pose::from(*self).validate()
    }
}

impl Pose {
    /// Refuses a camera that can take no picture.
    pub fn validate(&self) -> Result<()> {
        self.verdict().map_err(|cause| Error::Parameter(format!("camera: {cause}")))
    }

    fn verdict(&self) -> Verdict {
        let Self { position, look_at, up, fov } = *self;
        vectors([("position", position.narrow()), ("look_at", look_at.narrow()), ("up", up)])?;
        require(fov > 0.0 && fov < 180.0, || {
            format!("fov = {fov:?} is out of range; use above 0 and below 180 degrees")
        })?;
        require(position != look_at, || "it looks at itself; look_at must differ from position".into())?;
        let sine = self.forward().cross(Wide::from(up).unit()).length();
        require(sine > 1e-6, || {
            format!("up = {} gives no direction across the line of sight; choose another", list(up))
        })
    }
}

impl Settings {
    /// Refuses settings that are out of range.
    pub fn validate(&self) -> Result<()> {
        let Self { size: [width, height], samples, depth, scatter, threshold } = *self;
        let sides = self.size.iter().all(|side| (1..=MAX_SIDE).contains(side));
        require(sides, || format!("size = {width}x{height} is out of range; use 1 to {MAX_SIDE} pixels a side"))
            .and(within("samples", samples, 1, MAX_SAMPLES))
            .and(within("depth", depth, 0, MAX_DEPTH))
            .and(within("scatter", scatter.unwrap_or(0.0), 0.0, 1.0))
            .and(within("threshold", threshold, 0.0, MAX_MAGNITUDE))
            .map_err(Error::Parameter)
    }
}

impl Scene {
    /// Refuses a scene with a number out of range, an index that leads nowhere, or more parts than the limits allow.
    pub fn validate(&self) -> Result<()> {
        self.pose().validate()?;
        self.verdict().map_err(Error::Parameter)
    }

    /// Spheres and triangles.
    pub(super) fn shapes(&self) -> usize {
        self.spheres.len() + self.meshes.iter().map(|mesh| mesh.triangles.len()).sum::<usize>()
    }

    fn verdict(&self) -> Verdict {
        let materials = self.materials.len();
        for (what, count, most) in [
            ("lights", self.lights.len(), MAX_LIGHTS),
            ("planes", self.planes.len(), MAX_PLANES),
            ("materials", materials, MAX_SHAPES),
            ("spheres and triangles", self.shapes(), MAX_SHAPES),
        ] {
            require(count <= most, || format!("the scene has {count} {what}; the limit is {most}"))?;
        }
        vectors([("background", self.background), ("ambient", self.ambient)])?;
        each("lights", &self.lights, |light| vectors([("position", light.position), ("color", light.color)]))?;
        each("materials", &self.materials, material)?;
        each("spheres", &self.spheres, |sphere| {
            vectors([("center", sphere.center)])?;
            let radius = sphere.radius;
            let fits = radius > 0.0 && radius <= MAX_MAGNITUDE;
            require(fits, || format!("radius = {radius:?} is out of range; use above 0, up to {MAX_MAGNITUDE:e}"))?;
            index("material", sphere.material, materials)
        })?;
        each("planes", &self.planes, |plane| {
            vectors([("point", plane.point), ("normal", plane.normal)])?;
            require(plane.normal != Vec3::ZERO, || "its normal is zero; give it a direction".into())?;
            index("material", plane.material, materials)
        })?;
        each("meshes", &self.meshes, |one| mesh(one, materials))
    }
}

fn material(&Material { color, emission, specular, shininess, reflectivity, scatter }: &Material) -> Verdict {
    vectors([("color", color), ("emission", emission), ("specular", specular)])?;
    within("shininess", shininess, 0.0, MAX_MAGNITUDE)?;
    within("reflectivity", reflectivity, 0.0, MAX_MAGNITUDE)?;
    within("scatter", scatter, 0.0, 1.0)
}

fn mesh(Mesh { positions, normals, triangles, .. }: &Mesh, materials: usize) -> Verdict {
    each("positions", positions, |&position| vectors([("position", position)]))?;
    each("normals", normals, |&normal| vectors([("normal", normal)]))?;
    each("triangles", triangles, |triangle| {
        triangle.corners.iter().try_for_each(|&corner| index("position", corner, positions.len()))?;
        triangle.normals.iter().flatten().try_for_each(|&normal| index("normal", normal, normals.len()))?;
        index("material", triangle.material, materials)
    })
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(cause()) }
}

fn each<T>(name: &str, parts: &[T], verdict: impl Fn(&T) -> Verdict) -> Verdict {
    let mut parts = parts.iter().enumerate();
    parts.try_for_each(|(place, part)| verdict(part).map_err(|cause| format!("{name}[{place}]: {cause}")))
}

fn within<T: PartialOrd + Display>(name: &str, value: T, least: T, most: T) -> Verdict {
    require(value >= least && value <= most, || format!("{name} = {value} is out of range; use {least} to {most}"))
}

fn index(name: &str, index: u32, count: usize) -> Verdict {
    require((index as usize) < count, || format!("there is no {name} {index}; there are {count}, counted from 0"))
}

fn vectors<const N: usize>(named: [(&str, Vec3); N]) -> Verdict {
    named.into_iter().try_for_each(|(name, vector)| {
        let fits = [vector.x, vector.y, vector.z].iter().all(|number| number.abs() <= MAX_MAGNITUDE);
        require(fits, || format!("{name} = {} is out of range; use numbers within ±{MAX_MAGNITUDE:e}", list(vector)))
    })
}

fn list(vector: Vec3) -> String {
    format!("{:?}", <[f32; 3]>::from(vector))
}
