//! MTL files, as far as the ray tracer's materials can follow them.

use warplab_exercises::engine::memory;
use warplab_exercises::raytrace::{Material, Vec3};
use warplab_exercises::{Error, Result};

use super::statements::{Statement, Statements};
use crate::files::Source;

/// The values of `illum` that ask for ray-traced reflection, and not for glass.
const MIRRORS: [f32; 3] = [3.0, 5.0, 8.0];
/// Nothing needs to be brighter, or a highlight smaller.
const MAX_VALUE: f64 = 1e6;

/// What follows one `newmtl`.
#[derive(Default)]
pub struct Entry {
    pub name: String,
    pub textured: bool,
    /// The place and the cause of its first mistake, which matters only if a face uses it.
    flaw: Option<(String, String)>,
    diffuse: Option<Vec3>,
    specular: Vec3,
    emission: Vec3,
    shininess: Option<f32>,
    illumination: Option<f32>,
}

impl Entry {
    pub fn material(&self) -> Result<Material> {
        if let Some((place, cause)) = self.flaw.clone() {
            return Err(Error::Input { place, cause });
        }
        // Some exporters write black for the colour that a texture replaces.
        let color = self.diffuse.filter(|&color| color != Vec3::ZERO || !self.textured);
        let color = color.unwrap_or(Material::CLAY.color);
        let specular = if self.illumination.is_some_and(|model| model < 2.0) { Vec3::ZERO } else { self.specular };
        let shininess = self.shininess.unwrap_or(Material::default().shininess).max(1.0);
        // With highlights and no colour of its own, it is a metal.
        let reflects = color == Vec3::ZERO || self.illumination.is_some_and(|model| MIRRORS.contains(&model));
        let reflectivity = if reflects { ((specular.x + specular.y + specular.z) / 3.0).min(1.0) } else { 0.0 };
        // The reflection is about as blurred as the highlight is wide.
        let scatter = (2.0 / shininess).sqrt().min(1.0);
        Ok(with!(Material::default(), color, emission = self.emission, specular, shininess, reflectivity, scatter))
    }

    fn apply(&mut self, statement: &Statement) -> Result<()> {
        match statement.keyword {
            _ if statement.rest.starts_with("spectral") || statement.rest.starts_with("xyz") => {}
            "kd" => self.diffuse = Some(color(statement)?),
            "ks" => self.specular = color(statement)?,
            "ke" => self.emission = color(statement)?,
            "ns" => self.shininess = Some(color(statement)?.x),
            "illum" => self.illumination = Some(color(statement)?.x),
            "map_kd" => self.textured = true,
            _ => {}
        }
        Ok(())
    }
}

pub fn read(source: Source) -> Result<Vec<Entry>> {
    let (mut statements, mut entries) = (Statements::new(source)?, Vec::new());
    while let Some(statement) = statements.read()? {
        if statement.keyword == "newmtl" {
            memory::push(&mut entries, Entry { name: statement.rest.into(), ..Entry::default() }, "the materials")?;
        }
        let Some(entry) = entries.last_mut().filter(|entry| entry.flaw.is_none()) else { continue };
        match entry.apply(&statement) {
            Err(Error::Input { place, cause }) => entry.flaw = Some((place, cause)),
            outcome => outcome?,
        }
    }
    Ok(entries)
}

/// One number stands for all three, and a fourth is alpha.
fn color(statement: &Statement) -> Result<Vec3> {
    let mut numbers = [0.0; 3];
    match statement.numbers(&mut numbers)? {
        1 => numbers = [numbers[0]; 3],
        3 | 4 => {}
        count => return Err(statement.error(format!("expected one number, or r g b, but found {count} numbers"))),
    }
    Ok(numbers.map(|number| number.clamp(0.0, MAX_VALUE) as f32).into())
}
