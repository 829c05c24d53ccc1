//! Normals for a model that has none: faces that meet at a shallow angle blend, and a sharper edge stays sharp.

use std::collections::HashMap;

use warplab_exercises::raytrace::Triangle;

use super::vector::{Vector, area, dot, minus, sum, unit};

/// In degrees. A twelve-sided cylinder is round, and an icosahedron, at 41.8°, has facets.
const CREASE: f64 = 40.0;
/// Where a crease runs through a vertex, each face there is compared with each other. Past this many, none blend.
const MAX_FACES: usize = 64;
/// The cosine above which two normals count as one.
const SAME: f64 = 1.0 - 1e-10;

/// The positions that `triangles` use, each once. Patches that only touch then share their vertices.
pub fn weld(positions: &[Vector], triangles: &mut [Triangle]) -> Vec<Vector> {
    let (mut welded, mut known) = (Vec::new(), HashMap::with_capacity(positions.len()));
    let mut places = vec![None; positions.len()];
    for corner in triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
        let position = positions[*corner as usize];
        *corner = *places[*corner as usize].get_or_insert_with(|| {
            // Adding 0 turns -0 into 0.
            *known.entry(position.map(|part| (part + 0.0).to_bits())).or_insert_with(|| {
                welded.push(position);
                welded.len() as u32 - 1
            })
        });
    }
    welded
}

/// Gives normals to the triangles at the places `chosen`, but for those that come out flat.
pub fn smooth(positions: &[Vector], normals: &mut Vec<Vector>, triangles: &mut [Triangle], chosen: &[u32]) {
    let vertices = |face: usize| triangles[chosen[face] as usize].corners;
    let points = |face: usize| vertices(face).map(|vertex| positions[vertex as usize]);
    let facing: Vec<_> = (0..chosen.len()).map(|face| unit(area(points(face))).unwrap_or_default()).collect();
    // Each corner of each face, as its vertex and 3·face + corner.
    let mut corners: Vec<_> = (0..3 * chosen.len()).map(|at| (vertices(at / 3)[at % 3], at as u32)).collect();
    corners.sort_unstable();

    let (within_crease, within_half) = (CREASE.to_radians().cos(), (CREASE / 2.0).to_radians().cos());
    let (mut blended, mut around) = (vec![[0; 3]; chosen.len()], Vec::new());
    for corners in corners.chunk_by(|one, other| one.0 == other.0) {
        let corners = corners.iter().map(|&(_, at)| (at as usize / 3, at as usize % 3));
        around.clear();
        around.extend(corners.clone().map(|(face, corner)| (facing[face], angle(points(face), corner))));
        let all = mean(around.iter()).filter(|&all| around.iter().all(|&(face, _)| dot(face, all) > within_half));
        let first = normals.len();
        for (face, corner) in corners {
            let near = around.iter().filter(|(other, _)| dot(*other, facing[face]) > within_crease);
            let normal = all.or_else(|| (around.len() <= MAX_FACES).then(|| mean(near))?).unwrap_or(facing[face]);
            if normals[first..].last() != Some(&normal) {
                normals.push(normal);
            }
            blended[face][corner] = normals.len() as u32 - 1;
        }
    }
    for ((&triangle, places), facing) in chosen.iter().zip(blended).zip(facing) {
        let is_curved = places.iter().any(|&place| dot(normals[place as usize], facing) < SAME);
        triangles[triangle as usize].normals = is_curved.then_some(places);
    }
}

/// Weighting faces by their angle at the vertex makes the mean independent of how they were cut into triangles.
fn mean<'a>(faces: impl Iterator<Item = &'a (Vector, f64)>) -> Option<Vector> {
    unit(sum(faces.map(|(normal, angle)| normal.map(|part| part * angle))))
}

fn angle(points: [Vector; 3], corner: usize) -> f64 {
    let [one, other] = [1, 2].map(|step| minus(points[(corner + step) % 3], points[corner]));
    (dot(one, other) / (dot(one, one) * dot(other, other)).sqrt()).clamp(-1.0, 1.0).acos()
}
