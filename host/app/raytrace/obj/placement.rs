//! From a model's coordinates to the scene's.

use std::array;

use warplab_exercises::raytrace::{Mesh, Triangle, Vec3, Wide};

use super::Model;
use super::vector::{Vector, dot, minus, unit};

/// Scaling, then rotation in degrees about x, y and z, then translation.
#[derive(Clone, Copy)]
pub struct Placement {
    pub scale: Vector,
    pub rotate: Vector,
    pub translate: Vector,
}

impl Model {
    /// Stands the model on y = 0 above the origin, at the size that just fits in a sphere of radius 1.
    pub fn standard_placement(&self) -> Placement {
        let ends = |pick: fn(f64, f64) -> f64| -> Vector {
            array::from_fn(|axis| self.positions.iter().map(|point| point[axis]).reduce(pick).unwrap_or(0.0))
        };
        let (low, high) = (ends(f64::min), ends(f64::max));
        let centre: Vector = array::from_fn(|axis| low[axis].midpoint(high[axis]));
        let offsets = self.positions.iter().map(|&point| minus(point, centre));
        let scale = offsets.map(|offset| dot(offset, offset)).fold(0.0, f64::max).sqrt().recip();
        let translate = [centre[0], low[1], centre[2]].map(|part| -part * scale);
        Placement { scale: [scale; 3], rotate: [0.0; 3], translate }
    }

    /// A copy in the scene's coordinates. `material` gives the scene's number for each of the model's materials.
    pub fn place(&self, Placement { scale, rotate, translate }: Placement, material: impl Fn(u32) -> u32) -> Mesh {
        let turns = rotate.map(|degrees| degrees.to_radians().sin_cos());
        let turned = |mut vector: Vector| {
            for (axis, (sin, cos)) in turns.into_iter().enumerate() {
                let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
                (vector[u], vector[v]) = (cos * vector[u] - sin * vector[v], sin * vector[u] + cos * vector[v]);
            }
            vector
        };
        let position = |point: &Vector| {
            let point = turned(array::from_fn(|axis| point[axis] * scale[axis]));
            Wide(point) + Wide(translate)
        };
        // Stretching a surface along an axis turns its normal away from that axis.
        let normal = |normal: &Vector| {
            let normal = turned(array::from_fn(|axis| normal[axis] / scale[axis]));
            Vec3::from(unit(normal).unwrap_or([0.0, 1.0, 0.0]).map(|part| part as f32))
        };
        let triangle = |triangle: &Triangle| Triangle { material: material(triangle.material), ..*triangle };
        let exact: Vec<_> = self.positions.iter().map(position).collect();
        with!(
            Mesh::default(),
            positions = exact.iter().map(|point| point.narrow()).collect(),
            exact,
            normals = self.normals.iter().map(normal).collect(),
            triangles = self.triangles.iter().map(triangle).collect()
        )
    }
}
