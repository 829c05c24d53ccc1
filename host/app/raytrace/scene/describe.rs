//! The TOML description of a scene.

use std::collections::BTreeMap;
use std::path::Path;

use toml::de::DeTable;
use warplab_exercises::Result;
use warplab_exercises::raytrace::{MAX_LIGHTS, MAX_PLANES, MAX_SHAPES, Material, Pose, Scene, Vec3, Wide};

use super::table::{ANY, Document, NOT_NEGATIVE, Table, Value, suggest};
use super::{Loaded, meshes};
use crate::files::text::quote;

const KEYS: [&str; 8] = ["background", "ambient", "camera", "light", "material", "plane", "sphere", "mesh"];
const DEFAULT_FOV: f64 = 40.0;

pub fn read(document: Document, folder: Option<&Path>) -> Result<Loaded> {
    let entries = DeTable::parse(document.text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let advice = match error.message() {
            message if message.contains("escape") || message.contains("unicode") => "; write a path with / for \\",
            message if message.contains("duplicate") => {
                "; give each key once, and a list's tables two brackets: [[sphere]]"
            }
            _ => "",
        };
        document.error(offset, format!("this is not valid TOML: {}{advice}", error.message()))
    })?;
    let root = Table::root(document, entries.get_ref(), &KEYS)?;
    let missing = || root.error("a scene needs a [camera], with `position` and `look_at`");
    let pose = camera(root.get("camera").ok_or_else(missing)?)?;
    let mut scene = Scene::new(pose.rounded());
    scene.set_pose(pose);
    scene.background = root.or("background", Vec3::ZERO, color)?;
    scene.ambient = root.or("ambient", Vec3::ZERO, color)?;

    let mut names = Names::default();
    for value in root.or("material", Vec::new(), Value::members)? {
        names.places.insert(value.key, scene.materials.len() as u32);
        scene.materials.push(material(value)?);
    }
    for table in root.list("light", "a light", MAX_LIGHTS, &["position", "color"])? {
        let (position, color) = (point(table.need("position")?)?, table.or("color", Vec3::ZERO, color)?);
        scene.add_light(position, color);
    }
    for table in root.list("plane", "a plane", MAX_PLANES, &["point", "normal", "material"])? {
        let (point, normal) = (point(table.need("point")?)?, direction(table.need("normal")?)?);
        let material = names.or_clay(&table, &mut scene.materials)?;
        scene.add_plane(point, normal, material);
    }
    for table in root.list("sphere", "a sphere", MAX_SHAPES, &["center", "radius", "material"])? {
        let (center, radius) = (point(table.need("center")?)?, positive(table.need("radius")?)?);
        let material = names.or_clay(&table, &mut scene.materials)?;
        scene.add_sphere(center, radius, material);
    }
    let mut loaded =
        Loaded { scene, files: Vec::new(), warnings: names.clay.iter().map(|(_, warning)| warning.clone()).collect() };
    meshes::add(&root, &names, folder, &mut loaded)?;

    let Scene { lights, ambient, background, materials, .. } = &loaded.scene;
    let sources = lights.iter().map(|light| light.color).chain(materials.iter().map(|material| material.emission));
    if sources.chain([*ambient, *background]).all(|color| color == Vec3::ZERO) {
        let file = document.file.display();
        loaded.warnings.push(format!("{file}: the scene is dark; add a [[light]] with a `color`, or `ambient`"));
    }
    Ok(loaded)
}

/// Where each material is in the scene's list.
#[derive(Default)]
pub struct Names<'a> {
    places: BTreeMap<&'a str, u32>,
    /// The material of shapes that name none, and a warning about the first of them.
    clay: Option<(u32, String)>,
}

impl Names<'_> {
    /// The material that `shape` names, if any.
    pub fn of(&self, shape: &Table) -> Result<Option<u32>> {
        let Some(value) = shape.get("material") else { return Ok(None) };
        let name = value.text()?;
        self.places.get(name).copied().map(Some).ok_or_else(|| {
            let known: Vec<_> = self.places.keys().copied().collect();
            let advice = if known.is_empty() { "define it as [material.NAME]".into() } else { suggest(name, &known) };
            value.error(format!("there is no material {}; {advice}", quote(name)))
        })
    }

    fn or_clay(&mut self, shape: &Table, materials: &mut Vec<Material>) -> Result<u32> {
        Ok(self.of(shape)?.unwrap_or_else(|| {
            let add = || {
                materials.push(Material::CLAY);
                (materials.len() as u32 - 1, shape.error("a shape with no `material` is drawn as clay").to_string())
            };
            self.clay.get_or_insert_with(add).0
        }))
    }
}

fn camera(value: Value) -> Result<Pose> {
    let table = value.table("the camera", &["position", "look_at", "up", "fov"])?;
    let camera = Pose {
        position: point(table.need("position")?)?,
        look_at: point(table.need("look_at")?)?,
        up: table.or("up", Wide([0.0, 1.0, 0.0]), direction)?.narrow(),
        fov: table.or("fov", DEFAULT_FOV, |fov| fov.number(ANY))? as f32,
    };
    // Mending one key at a time shows which is to blame.
    let blamed = match (Pose { fov: DEFAULT_FOV as f32, ..camera }).validate() {
        Ok(()) => "fov",
        Err(_) if camera.position != camera.look_at && table.get("up").is_some() => "up",
        Err(_) => "look_at",
    };
    camera.validate().map_err(|error| table.get(blamed).unwrap_or(value).error(error))?;
    Ok(camera)
}

fn material(value: Value) -> Result<Material> {
    let keys = ["color", "emission", "specular", "shininess", "reflectivity", "scatter"];
    let (table, default) = (value.table("a material", &keys)?, Material::default());
    let amount = |value: Value| Ok(value.number(NOT_NEGATIVE)? as f32);
    Ok(with!(
        Material::default(),
        color = table.or("color", default.color, color)?,
        emission = table.or("emission", default.emission, color)?,
        specular = table.or("specular", default.specular, color)?,
        shininess = table.or("shininess", default.shininess, amount)?,
        reflectivity = table.or("reflectivity", default.reflectivity, amount)?,
        scatter = table.or("scatter", default.scatter, |value| Ok(value.number(0.0..=1.0)? as f32))?
    ))
}

fn point(value: Value) -> Result<Wide> {
    value.triple(ANY).map(Wide)
}

fn color(value: Value) -> Result<Vec3> {
    Ok(value.triple(NOT_NEGATIVE)?.map(|part| part as f32).into())
}

fn direction(value: Value) -> Result<Wide> {
    let direction = Some(point(value)?).filter(|direction| direction.narrow() != Vec3::ZERO);
    direction.ok_or_else(|| value.error(format!("{} has no length; give a direction such as [0, 1, 0]", value.key)))
}

fn positive(value: Value) -> Result<f64> {
    let number = Some(value.number(ANY)?).filter(|&number| number as f32 > 0.0);
    number.ok_or_else(|| value.error(format!("{} must be more than 0", value.key)))
}
