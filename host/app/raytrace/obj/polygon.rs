//! Cuts a face into triangles.

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;

use super::vector::{Vector, area, dot, sum};

/// The time that clipping ears takes grows with the cube of the corners, where a polygon crosses itself.
pub const MAX_CONCAVE: usize = 4096;

/// Keeps its buffers from one face to the next.
#[derive(Default)]
pub struct Cutter {
    earcut: Earcut<f64>,
    flat: Vec<[f64; 2]>,
    cuts: Vec<usize>,
}

impl Cutter {
    /// Triangles that cover the polygon and turn the same way, as places in `corners`. None if it is concave and has
    /// too many corners.
    pub fn cut(&mut self, corners: &[Vector]) -> Option<&[[usize; 3]]> {
        let fan = || (2..corners.len()).map(|last| [0, last - 1, last]);
        let area_of = |triangle: [usize; 3]| area(triangle.map(|corner| corners[corner]));
        let normal = sum(fan().map(area_of));
        let turns_back = |triangle: [usize; 3]| dot(area_of(triangle), normal) < 0.0;
        if fan().any(turns_back) && project3d_to_2d(corners, corners.len(), &mut self.flat) {
            if corners.len() > MAX_CONCAVE {
                return None;
            }
            self.earcut.earcut_slice(&self.flat, &[], &mut self.cuts);
            let triangles = self.cuts.as_chunks_mut().0.iter_mut();
            triangles.filter(|triangle| turns_back(**triangle)).for_each(|triangle| triangle.swap(1, 2));
        } else {
            self.cuts.clear();
            self.cuts.extend(fan().flatten());
        }
        Some(self.cuts.as_chunks().0)
    }
}
