//! A scene's `[[mesh]]` tables. A file is read once, however often it is placed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use toml::Spanned;
use warplab_exercises::Result;
use warplab_exercises::engine::memory;
use warplab_exercises::raytrace::{MAX_MAGNITUDE, MAX_SHAPES};

use super::Loaded;
use super::describe::Names;
use super::document::Document;
use super::schema::Mesh;
use super::values::ANY;
use crate::files::text::quote;
use crate::raytrace::named;
use crate::raytrace::obj::{Model, Placement};

pub fn add(
    document: Document,
    tables: &[Spanned<Mesh>],
    names: &Names,
    folder: Option<&Path>,
    loaded: &mut Loaded,
) -> Result<()> {
    let Loaded { scene, files, warnings } = loaded;
    let (mut places, mut models, mut copies) = (HashMap::new(), Vec::new(), Vec::new());
    let (mut triangles, mut bytes) = (0, 0);
    for table in tables {
        let Mesh { file, material, scale, rotate, translate } = table.get_ref();
        let (name, material) = (file.get_ref(), names.find(material)?);
        let scale = scale.map_or([1.0; 3], |scale| scale.0);
        let placement = Placement { scale, rotate: rotate.0.0, translate: translate.0.0 };
        let path = named::find(folder, name)
            .map_err(|why| document.error(file, format!("cannot read {}: {why}", quote(name))))?;
        let model = match places.entry(named::identity(&path)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let model = Model::read(named::open(&path)?, path.parent(), warnings)?;
                files.extend([path].into_iter().chain(model.libraries()));
                models.push(model);
                *new.insert(models.len() - 1)
            }
        };
        triangles += models[model].triangle_count();
        bytes += models[model].placed_bytes() as u128;
        if scene.spheres.len() + triangles > MAX_SHAPES {
            return Err(
                document.error(table, format!("this mesh takes the scene past its limit of {MAX_SHAPES} shapes"))
            );
        }
        copies.push((table, model, material, placement));
    }
    memory::ensure(bytes, &format!("a scene of {triangles} triangles"))?;

    // Where each model's own materials start in the scene's list, once a copy has needed them.
    let mut starts = vec![None; models.len()];
    for (table, model, material, placement) in copies {
        let (model, start) = (&models[model], &mut starts[model]);
        if material.is_none() && start.is_none() {
            *start = Some(scene.materials.len() as u32);
            scene.materials.extend(model.materials(warnings)?);
        }
        let mesh = model.place(placement, |own| material.unwrap_or(start.unwrap_or(0) + own));
        if mesh.positions.iter().flat_map(|&point| <[f32; 3]>::from(point)).any(|part| !ANY.contains(&part.into())) {
            return Err(
                document.error(table, format!("the mesh reaches past {MAX_MAGNITUDE:e}; give it a smaller `scale`"))
            );
        }
        scene.meshes.push(mesh);
    }
    Ok(())
}
