//! Scenes for the ray tracer: a TOML description, or a bare OBJ model, which is given a stage.
//!
//! ```
//! use warplab_app::files::Source;
//! use warplab_app::raytrace::scene;
//!
//! let text = "camera = { position = [0, 0, 5], look_at = [0, 0, 0] }
//!             sphere = [{ center = [0, 0, 0], radius = 1 }]";
//! let loaded = scene::read_from(Source::from_bytes("ball.toml", text)?, None)?;
//! assert_eq!(loaded.scene.spheres[0].radius, 1.0);
//! # Ok::<(), warplab_exercises::Error>(())
//! ```

mod describe;
mod document;
mod meshes;
mod schema;
mod values;

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use warplab_exercises::Result;
use warplab_exercises::engine::memory;
use warplab_exercises::raytrace::Scene;

use self::document::Document;
use super::obj::Model;
use crate::files::Source;
use crate::files::text::Reader;

/// The longest TOML text, in bytes: room for some 200,000 spheres.
const MAX_TEXT: usize = 16 << 20;
/// About the most memory that the TOML parser takes for each byte.
const PARSER_BYTES: u128 = 100;

/// A scene, and what reading it turned up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The scene.
    pub scene: Scene,
    /// The OBJ and MTL files that the input names.
    pub files: Vec<PathBuf>,
    /// What is drawn otherwise than the input asks, each with its place.
    pub warnings: Vec<String>,
}

/// Reads a TOML scene or an OBJ model; `-` is stdin. The extension tells them apart, or else the content.
pub fn read(path: &Path) -> Result<Loaded> {
    read_from(Source::open(path)?, path.parent())
}

/// Like [`read`], for an input that is already open. The files that it names are relative to `folder`. With no folder,
/// no file is opened: a mesh is an error, and an MTL file counts as missing.
pub fn read_from(mut source: Source, folder: Option<&Path>) -> Result<Loaded> {
    let (file, mut start) = (source.name().to_owned(), Vec::new());
    source.by_ref().take(MAX_TEXT as u64 + 1).read_to_end(&mut start).map_err(|error| source.io_error(error))?;
    let is_toml = match file.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "toml" || extension == "obj" => extension == "toml",
        _ => looks_like_toml(Source::new(&file, Cursor::new(start.clone()), None)?)?,
    };
    if is_toml && start.len() > MAX_TEXT {
        return Err(source.error(format!("a scene may be {} MiB long; put large shapes in a [[mesh]]", MAX_TEXT >> 20)));
    }
    let source = Source::new(&file, Cursor::new(start).chain(source), None)?;
    if is_toml {
        let text = Reader::new(source)?.into_string()?;
        memory::ensure(text.len() as u128 * PARSER_BYTES, "reading the scene")?;
        return describe::read(Document { file: &file, text: &text }, folder);
    }
    let mut warnings = Vec::new();
    let model = Model::read(source, folder, &mut warnings)?;
    memory::ensure(model.placed_bytes() as u128, "the model")?;
    let mesh = model.place(model.standard_placement(), |material| material);
    let scene = Scene::staged(mesh, model.materials(&mut warnings)?);
    Ok(Loaded { scene, files: model.libraries(), warnings })
}

/// Whether the first line that says something starts a table, or gives a key its value.
fn looks_like_toml(source: Source) -> Result<bool> {
    let is_pair = |text: &str| text.split_once('=').is_some_and(|(key, _)| !key.trim().contains(' '));
    Ok(Reader::new(source)?.next_line()?.is_some_and(|line| line.text.starts_with('[') || is_pair(line.text)))
}
