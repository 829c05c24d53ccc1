//! What an OBJ's faces are painted with: a material that it names, its vertices' colours, or nothing.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use warplab_exercises::Result;
use warplab_exercises::raytrace::Material;

use super::mtl;
use super::statements::{Statement, error_at, uncommented};
use crate::files::text::quote;
use crate::raytrace::named;

const MAX_LIBRARIES: usize = 256;
const MAX_NAMES: usize = 1 << 20;
/// Vertex colours are rounded to this many steps a channel, so that many faces share a material.
const STEPS: f32 = 63.0;

#[derive(PartialEq, Eq, Hash)]
enum Paint {
    Named(String),
    Color([u8; 3]),
    Bare,
}

#[derive(Default)]
pub struct Paints {
    /// Each one's place in the list of materials, and the line that first used it.
    used: HashMap<Paint, (u32, u64)>,
    /// What follows each `mtllib`, and its line.
    libraries: Vec<(String, u64)>,
}

impl Paints {
    pub fn named(&mut self, statement: &Statement) -> Result<Option<u32>> {
        if self.used.len() > MAX_NAMES {
            return Err(statement.error(format!("a model may use at most {MAX_NAMES} materials")));
        }
        let is_none = matches!(statement.rest, "" | "(null)");
        Ok((!is_none).then(|| self.place(Paint::Named(statement.rest.into()), statement.line)))
    }

    /// For a face with no material, whose vertices may have a mean `color` in sRGB, from 0 to 1.
    pub fn unnamed(&mut self, color: Option<[f32; 3]>) -> u32 {
        let step = |part: f32| (part.clamp(0.0, 1.0) * STEPS).round() as u8;
        self.place(color.map_or(Paint::Bare, |color| Paint::Color(color.map(step))), 0)
    }

    fn place(&mut self, paint: Paint, line: u64) -> u32 {
        let next = self.used.len() as u32;
        self.used.entry(paint).or_insert((next, line)).0
    }

    pub fn add_library(&mut self, statement: &Statement) -> Result<()> {
        if self.libraries.iter().all(|(known, _)| known != statement.rest) {
            self.libraries.push((statement.rest.into(), statement.line));
        }
        if self.libraries.len() > MAX_LIBRARIES {
            return Err(statement.error(format!("a model may name at most {MAX_LIBRARIES} MTL files")));
        }
        Ok(())
    }

    /// The MTL files of the model `file` that can be found from `folder`, and a warning for each of the others.
    pub fn find_libraries(&self, file: &Path, folder: Option<&Path>) -> (Vec<PathBuf>, Vec<String>) {
        let (mut found, mut warnings) = (Vec::new(), Vec::new());
        let find = |name: &str| named::find(folder, name.trim_matches('"'));
        for (text, line) in &self.libraries {
            // The format has several names on a line, but people have spaces in one name.
            let (short, whole) = (uncommented(text), find(text).or_else(|_| find(uncommented(text))));
            let words = || short.split_whitespace().take(MAX_LIBRARIES);
            let outcomes = match whole.is_err() && words().any(|word| find(word).is_ok()) {
                true => words().map(|word| (word, find(word))).collect(),
                false => vec![(short, whole)],
            };
            for (name, outcome) in outcomes {
                match outcome {
                    Ok(path) => found.push(path),
                    Err(why) => {
                        let cause = format!("cannot read {}: {why}; its materials are drawn as clay", quote(name));
                        warnings.push(error_at(file, *line, cause).to_string());
                    }
                }
            }
        }
        let mut seen = HashSet::new();
        found.retain(|path| seen.insert(named::identity(path)));
        (found, warnings)
    }

    /// The materials that the faces' numbers refer to. Those that are not `drawn` stay clay, whatever their flaws.
    pub fn materials(
        &self,
        drawn: impl Iterator<Item = u32>,
        file: &Path,
        folder: Option<&Path>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Material>> {
        let mut is_drawn = vec![false; self.used.len()];
        drawn.for_each(|place| is_drawn[place as usize] = true);
        let paints = self.used.iter().filter(|(_, (place, _))| is_drawn[*place as usize]);
        let needs_libraries = paints.clone().any(|(paint, _)| matches!(paint, Paint::Named(_)));
        let (libraries, missing) = self.find_libraries(file, folder);
        let mut entries = Vec::new();
        for path in libraries.iter().filter(|_| needs_libraries) {
            entries.extend(mtl::read(named::open(path)?)?);
        }
        // Later pairs win, so a whole name counts before one whose end was taken for a comment.
        let short = entries.iter().rev().map(|entry| (uncommented(&entry.name), entry));
        let known: HashMap<_, _> = short.chain(entries.iter().rev().map(|entry| (&*entry.name, entry))).collect();

        let mut materials = vec![Material::CLAY; self.used.len()];
        let (mut unknown, mut textured) = (Vec::new(), false);
        for (paint, &(place, line)) in paints {
            let material = &mut materials[place as usize];
            match paint {
                Paint::Named(name) => match known.get(&**name).or_else(|| known.get(uncommented(name))) {
                    Some(entry) => (*material, textured) = (entry.material()?, textured || entry.textured),
                    None => unknown.push((line, name)),
                },
                Paint::Color(steps) => material.color = steps.map(|step| linear(f32::from(step) / STEPS)).into(),
                Paint::Bare => {}
            }
        }
        if let Some((line, name)) = unknown.iter().min().filter(|_| missing.is_empty()) {
            let others = if unknown.len() > 1 { format!(" and {} more", unknown.len() - 1) } else { String::new() };
            let why = if libraries.is_empty() { "no mtllib line names an MTL file" } else { "the MTL file lacks that" };
            let cause = format!("drawing clay for the material {}{others}, as {why}", quote(name));
            warnings.push(error_at(file, *line, cause).to_string());
        }
        if textured {
            warnings.push(format!("{}: textures are not drawn, only each material's Kd", file.display()));
        }
        warnings.extend(missing);
        Ok(materials)
    }
}

fn linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}
