//! Wavefront OBJ models, with their MTL files.

mod mtl;
mod paint;
mod parse;
mod placement;
mod polygon;
mod smooth;
mod statements;
mod vector;

use std::array;
use std::path::{Path, PathBuf};

pub use self::placement::Placement;

use self::paint::Paints;
use self::parse::{Corner, Lists};
use self::polygon::{Cutter, MAX_CONCAVE};
use self::statements::error_at;
use self::vector::{Vector, area, unit};
use crate::files::Source;
use warplab_exercises::engine::memory;
use warplab_exercises::raytrace::{MAX_SHAPES, Material, Triangle};
use warplab_exercises::{Error, Result};

/// About what a triangle takes at the peak of loading, beyond the lists that were read.
const BYTES_PER_TRIANGLE: u128 = 200;

/// Triangles in the file's own coordinates.
pub struct Model {
    file: PathBuf,
    /// Where its MTL files are looked for, if it may name any.
    folder: Option<PathBuf>,
    positions: Vec<Vector>,
    normals: Vec<Vector>,
    triangles: Vec<Triangle>,
    paints: Paints,
}

impl Model {
    pub fn read(source: Source, folder: Option<&Path>, warnings: &mut Vec<String>) -> Result<Self> {
        let file = source.name().to_owned();
        let mut lists = Lists::read(source)?;
        let (mut triangles, to_smooth) = triangulate(&mut lists, &file)?;
        let Lists { positions, mut normals, paints, skipped, faces, .. } = lists;
        if triangles.is_empty() {
            let cause = match (faces.len(), positions.len()) {
                (0, 0) => "this is neither a TOML scene nor an OBJ model with faces; export the model as OBJ",
                (0, _) => "the model has vertices but no faces; export it as a mesh of polygons",
                _ => "none of the model's faces has any area",
            };
            return Err(Error::Input { place: file.display().to_string(), cause: cause.into() });
        }
        warnings.extend(skipped.map(|(first, count)| format!("{first}; lines left out: {count}")));
        let positions = smooth::weld(&positions, &mut triangles);
        smooth::smooth(&positions, &mut normals, &mut triangles, &to_smooth);
        Ok(Self { file, folder: folder.map(Path::to_owned), positions, normals, triangles, paints })
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// The memory that one placed copy takes.
    pub fn placed_bytes(&self) -> usize {
        let rounded = size_of::<[f32; 3]>() * (self.positions.len() + self.normals.len());
        rounded + size_of_val(&self.positions[..]) + size_of_val(&self.triangles[..])
    }

    /// The MTL files that it names, as far as they exist.
    pub fn libraries(&self) -> Vec<PathBuf> {
        self.paints.find_libraries(&self.file, self.folder.as_deref()).0
    }

    /// Reads its MTL files.
    pub fn materials(&self, warnings: &mut Vec<String>) -> Result<Vec<Material>> {
        let drawn = self.triangles.iter().map(|triangle| triangle.material);
        self.paints.materials(drawn, &self.file, self.folder.as_deref(), warnings)
    }
}

/// The triangles that have an area, and the places of those among them that want normals made.
fn triangulate(lists: &mut Lists, file: &Path) -> Result<(Vec<Triangle>, Vec<u32>)> {
    let Lists { positions, colors, normals, corners, faces, paints, flaws, .. } = lists;
    let count = corners.len() - 2 * faces.len();
    if count > MAX_SHAPES {
        let cause = format!("the model has {count} triangles; the limit is {MAX_SHAPES}");
        return Err(Error::Input { place: file.display().to_string(), cause });
    }
    memory::ensure(count as u128 * BYTES_PER_TRIANGLE, &format!("a model of {count} triangles"))?;
    let used_colors = corners.iter().filter_map(|corner| *colors.get(corner.position as usize)?);
    let white = if used_colors.flatten().any(|part| part > 2.0) { 255.0 } else { 1.0 };
    let mean_color = |corners: [Corner; 3]| {
        let [a, b, c] = corners.map(|corner| *colors.get(corner.position as usize)?);
        let (a, b, c) = (a?, b?, c?);
        Some(array::from_fn(|channel| (a[channel] + b[channel] + c[channel]) / (3.0 * white)))
    };

    let (mut triangles, mut to_smooth) = (Vec::with_capacity(count), Vec::new());
    let (mut cutter, mut points) = (Cutter::default(), Vec::new());
    for face in faces {
        let corners = &corners[face.corners.clone()];
        points.clear();
        for corner in corners {
            let (index, count) = (u64::from(corner.position) + 1, positions.len());
            let error = |cause: String| error_at(file, face.line, format!("vertex {index} {cause}"));
            match positions.get(corner.position as usize) {
                None => return Err(error(format!("is out of range; the file has {count}"))),
                Some(point) if point[0].is_nan() => {
                    let flaw = flaws.remove(&(corner.position as usize));
                    return Err(flaw.unwrap_or_else(|| error("is malformed; write it as v x y z".into())));
                }
                Some(&point) => points.push(point),
            }
        }
        let Some(cuts) = cutter.cut(&points) else {
            let cause = format!("a concave face may have {MAX_CONCAVE} corners; export the model as triangles");
            return Err(error_at(file, face.line, cause));
        };
        for cut in cuts.iter().filter(|cut| unit(area(cut.map(|corner| points[corner]))).is_some()) {
            let corners = cut.map(|corner| corners[corner]);
            let is_given = |&place: &u32| normals.get(place as usize).is_some_and(|&normal| normal != [0.0; 3]);
            let [a, b, c] = corners.map(|corner| corner.normal.filter(is_given));
            let normals = a.zip(b).zip(c).map(|((a, b), c)| [a, b, c]);
            if normals.is_none() && !face.flat {
                to_smooth.push(triangles.len() as u32);
            }
            let material = face.paint.unwrap_or_else(|| paints.unnamed(mean_color(corners)));
            triangles.push(Triangle { corners: corners.map(|corner| corner.position), normals, material });
        }
    }
    Ok((triangles, to_smooth))
}
