//! The cat map on threads: each row of the result is gathered by the inverse of the whole map.

use rayon::prelude::*;

use super::matrix::Residues;
use crate::engine::memory;
use crate::{Raster, Result};

/// The two copies of the image, which swap roles after each pass.
pub struct Images {
    pub current: Vec<u8>,
    next: Vec<u8>,
    bytes: usize,
}

impl Images {
    pub fn new(image: &Raster<u8>) -> Result<Self> {
        let copy = || memory::zeroed(image.samples().len(), "a copy of the image");
        let (mut current, next) = (copy()?, copy()?);
        memory::copy(image.samples(), &mut current);
        Ok(Self { current, next, bytes: image.channels() })
    }

    pub fn apply(&mut self, map: Residues) {
        // With a constant size, copying a pixel is a move or two and not a call.
        match self.bytes {
            1 => self.gather(map, || 1),
            2 => self.gather(map, || 2),
            3 => self.gather(map, || 3),
            4 => self.gather(map, || 4),
            6 => self.gather(map, || 6),
            8 => self.gather(map, || 8),
            bytes => self.gather(map, || bytes),
        }
        std::mem::swap(&mut self.current, &mut self.next);
    }

    fn gather(&mut self, map: Residues, bytes: impl Fn() -> usize + Sync) {
        let (n, [a, b, c, d]) = (map.n as usize, map.inverse().entries.map(|entry| entry as usize));
        let (from, wrap) = (&self.current[..], |sum: usize| sum.min(sum.wrapping_sub(n)));
        self.next.par_chunks_mut(n * bytes()).enumerate().for_each(|(row, pixels)| {
            let (mut x, mut y) = (b * row % n, d * row % n);
            for pixel in pixels.chunks_exact_mut(bytes()) {
                pixel.copy_from_slice(&from[(y * n + x) * bytes()..][..bytes()]);
                (x, y) = (wrap(x + a), wrap(y + c));
            }
        });
    }
}
