//! The tables and keys of a scene file. A value is checked as it is read, and `Spanned` keeps its place for later.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::values::{Amount, Color, Direction, Fraction, Number, Point, Radius, Scale};

/// The name of one of the scene's materials, if a shape gives any.
pub type MaterialName = Option<Spanned<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    #[serde(default)]
    pub background: Color,
    #[serde(default)]
    pub ambient: Color,
    pub camera: Camera,
    #[serde(default)]
    pub light: Vec<Light>,
    #[serde(default)]
    pub material: BTreeMap<String, Spanned<Material>>,
    #[serde(default)]
    pub plane: Vec<Spanned<Plane>>,
    #[serde(default)]
    pub sphere: Vec<Spanned<Sphere>>,
    #[serde(default)]
    pub mesh: Vec<Spanned<Mesh>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Camera {
    pub position: Point,
    pub look_at: Spanned<Point>,
    pub up: Option<Spanned<Direction>>,
    pub fov: Option<Spanned<Number>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Light {
    pub position: Point,
    #[serde(default)]
    pub color: Color,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Material {
    pub color: Color,
    pub emission: Color,
    pub specular: Color,
    pub shininess: Option<Amount>,
    pub reflectivity: Amount,
    pub scatter: Fraction,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Plane {
    pub point: Point,
    pub normal: Direction,
    pub material: MaterialName,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Sphere {
    pub center: Point,
    pub radius: Radius,
    pub material: MaterialName,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Mesh {
    pub file: Spanned<String>,
    pub material: MaterialName,
    pub scale: Option<Scale>,
    #[serde(default)]
    pub rotate: Point,
    #[serde(default)]
    pub translate: Point,
}
