//! The built-in picture: a cat, in a few flat colours so that its animations stay small.

use rayon::prelude::*;

use crate::engine::memory;
use crate::{Raster, Result};

const SKY: [u8; 3] = [28, 52, 96];
const FUR: [u8; 3] = [242, 158, 62];
const STRIPE: [u8; 3] = [184, 96, 34];
const PINK: [u8; 3] = [238, 128, 140];
const CREAM: [u8; 3] = [252, 240, 218];
const GREEN: [u8; 3] = [132, 208, 108];
const BLACK: [u8; 3] = [24, 22, 30];

/// A cat's face in 8-bit RGB, `side` pixels each way.
pub fn example(side: u32) -> Result<Raster<u8>> {
    let side = side as usize;
    let mut samples = memory::zeroed(side.saturating_mul(3 * side), &format!("a {side}×{side} picture"))?;
    let centred = |pixel: usize| (2 * pixel + 1) as f64 / side as f64 - 1.0;
    samples.par_chunks_mut(3).enumerate().for_each(|(index, pixel)| {
        pixel.copy_from_slice(&colour(centred(index % side), centred(index / side)));
    });
    Raster::new(side, side, 3, samples)
}

/// The colour at a place in [−1, 1]², with y down. The face is symmetric but for the glints in its eyes.
fn colour(signed_x: f64, y: f64) -> [u8; 3] {
    let x = signed_x.abs();
    let oval = |[cx, cy]: [f64; 2], [rx, ry]: [f64; 2]| ((x - cx) / rx).powi(2) + ((y - cy) / ry).powi(2) < 1.0;
    let ear = |inset: f64| y > -0.88 + inset + (0.9 * (0.62 - x)).max(7.0 * (x - 0.62) + inset) && y < 0.0;
    let whisker = |slope: f64| (0.3..0.94).contains(&x) && (y - 0.37 - slope * (x - 0.1)).abs() < 0.008;
    let head = oval([0.0, 0.15], [0.76, 0.64]);
    let layers = [
        ([-0.14, 0.03, 0.2].into_iter().any(whisker), CREAM),
        ((signed_x - 0.3f64.copysign(signed_x) - 0.045).hypot(y + 0.03) < 0.028, CREAM),
        (oval([0.3, 0.02], [0.045, 0.115]), BLACK),
        (oval([0.3, 0.02], [0.15, 0.125]), GREEN),
        (oval([0.3, 0.02], [0.17, 0.145]), BLACK),
        (y > 0.24 && y < 0.35 - 1.1 * x, PINK),
        (y > 0.34 && x < 0.2 && ((x - 0.11).hypot(y - 0.36) - 0.11).abs() < 0.011, BLACK),
        (oval([0.11, 0.41], [0.2, 0.17]), CREAM),
        (head && [0.0, 0.16].into_iter().any(|at| (x - at).abs() < 0.14 * (-0.16 - 0.4 * at - y)), STRIPE),
        (head, FUR),
        (ear(0.16), PINK),
        (ear(0.0), FUR),
        (oval([0.0, 1.15], [0.62, 0.6]), STRIPE),
    ];
    layers.into_iter().find(|(inside, _)| *inside).map_or(SKY, |(_, colour)| colour)
}
