//! Builds a scene from its description.

use std::collections::BTreeMap;
use std::path::Path;

use toml::Spanned;
use warplab_exercises::Result;
use warplab_exercises::raytrace::{Material, Pose, Scene, Vec3};

use super::document::{Document, suggest};
use super::schema::{self, MaterialName};
use super::{Loaded, meshes};
use crate::files::text::quote;

const DEFAULT_UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const DEFAULT_FOV: f32 = 40.0;

pub fn read(document: Document, folder: Option<&Path>) -> Result<Loaded> {
    let description = document.parse()?;
    let pose = camera(document, &description.camera)?;
    let mut scene = Scene::new(pose.rounded());
    scene.set_pose(pose);
    (scene.background, scene.ambient) = (description.background.0, description.ambient.0);

    let mut names = Names { document, indices: BTreeMap::new(), clay: None };
    let mut in_file_order: Vec<_> = description.material.iter().collect();
    in_file_order.sort_by_key(|(_, table)| table.span().start);
    for (name, table) in in_file_order {
        names.indices.insert(name, scene.materials.len() as u32);
        scene.materials.push(material(table.get_ref()));
    }
    for light in &description.light {
        scene.add_light(light.position.0, light.color.0);
    }
    for table in &description.plane {
        let schema::Plane { point, normal, material } = table.get_ref();
        let material = names.find_or_clay(material, table, &mut scene.materials)?;
        scene.add_plane(point.0, normal.0, material);
    }
    for table in &description.sphere {
        let schema::Sphere { center, radius, material } = table.get_ref();
        let material = names.find_or_clay(material, table, &mut scene.materials)?;
        scene.add_sphere(center.0, radius.0, material);
    }
    let warnings = names.clay.iter().map(|(_, warning)| warning.clone()).collect();
    let mut loaded = Loaded { scene, files: Vec::new(), warnings };
    meshes::add(document, &description.mesh, &names, folder, &mut loaded)?;

    let Scene { lights, ambient, background, materials, .. } = &loaded.scene;
    let sources = lights.iter().map(|light| light.color).chain(materials.iter().map(|material| material.emission));
    if sources.chain([*ambient, *background]).all(|color| color == Vec3::ZERO) {
        let file = document.file.display();
        loaded.warnings.push(format!("{file}: the scene is dark; add a [[light]] with a `color`, or `ambient`"));
    }
    Ok(loaded)
}

/// Where each material is in the scene's list.
pub struct Names<'a> {
    document: Document<'a>,
    indices: BTreeMap<&'a str, u32>,
    /// The material of shapes that name none, and a warning about the first of them.
    clay: Option<(u32, String)>,
}

impl Names<'_> {
    pub fn find(&self, name: &MaterialName) -> Result<Option<u32>> {
        let Some(value) = name else { return Ok(None) };
        let name = value.get_ref().as_str();
        self.indices.get(name).copied().map(Some).ok_or_else(|| {
            let known: Vec<_> = self.indices.keys().copied().collect();
            let advice = if known.is_empty() { "define it as [material.NAME]".into() } else { suggest(name, &known) };
            self.document.error(value, format!("there is no material {}; {advice}", quote(name)))
        })
    }

    fn find_or_clay<T>(&mut self, name: &MaterialName, shape: &Spanned<T>, list: &mut Vec<Material>) -> Result<u32> {
        let document = self.document;
        let add_clay = || {
            list.push(Material::CLAY);
            (list.len() as u32 - 1, document.error(shape, "a shape with no `material` is drawn as clay").to_string())
        };
        Ok(self.find(name)?.unwrap_or_else(|| self.clay.get_or_insert_with(add_clay).0))
    }
}

fn camera(document: Document, schema::Camera { position, look_at, up, fov }: &schema::Camera) -> Result<Pose> {
    let pose = Pose {
        position: position.0,
        look_at: look_at.get_ref().0,
        up: up.as_ref().map_or(DEFAULT_UP, |up| up.get_ref().0.narrow()),
        fov: fov.as_ref().map_or(DEFAULT_FOV, |fov| fov.get_ref().0 as f32),
    };
    // The error goes on the line of the key that is to blame.
    pose.validate().map_err(|error| match (fov, up) {
        (Some(fov), _) if (Pose { fov: DEFAULT_FOV, ..pose }).validate().is_ok() => document.error(fov, error),
        (_, Some(up)) if pose.position != pose.look_at => document.error(up, error),
        _ => document.error(look_at, error),
    })?;
    Ok(pose)
}

fn material(table: &schema::Material) -> Material {
    with!(
        Material::default(),
        color = table.color.0,
        emission = table.emission.0,
        specular = table.specular.0,
        shininess = table.shininess.map_or(Material::default().shininess, |amount| amount.0),
        reflectivity = table.reflectivity.0,
        scatter = table.scatter.0
    )
}
