//! Images for the eye, in 8-bit colour.

use rayon::prelude::*;
use warplab_exercises::Raster;

use super::stored::{Alpha, Image};
use super::values;
use crate::files::npy::{Element, with_raster};
use crate::picture::{NOT_FINITE, Picture};

/// The side in pixels, and the two greys, of the squares behind an image with alpha.
const SQUARE: usize = 8;
const GREYS: [f32; 2] = [0.8, 0.6];

impl Image {
    /// The ICC profile, if it fits the colours of [`picture`](Self::picture).
    pub(crate) fn picture_profile(&self) -> Option<&[u8]> {
        let is_rgb = self.channels() - self.about.alpha.channels() == 3;
        self.about.profile.as_deref().filter(|profile| is_rgb && profile.get(16..20) == Some(b"RGB "))
    }

    /// The image for the eye: alpha over a checkerboard, the first three of many bands, and NaN in green.
    pub fn picture(&self) -> Picture {
        if let Ok(Some(shown)) = self.shown(None) {
            return shown.picture();
        }
        let white = f32::from(self.maxval().unwrap_or(1));
        with_raster!(&self.samples, raster => draw(raster, white, self.about.alpha, values::levels(self, raster)))
    }
}

/// Draws samples that, divided by `unit`, have black and white at `levels`.
pub fn draw<T: Element + Sync>(raster: &Raster<T>, unit: f32, alpha: Alpha, levels: (f32, f32)) -> Picture {
    let [width, height, channels] = raster.shape();
    let bands = if channels - alpha.channels() < 3 { [0; 3] } else { [0, 1, 2] };
    let value = |sample: T| sample.to_f64() as f32 / unit;
    let mut picture = Picture::new(width as u32, height as u32);
    let rows = picture.par_chunks_mut(3 * width).zip(raster.samples().par_chunks(channels * width));
    rows.enumerate().for_each(|(y, (to, from))| {
        for (x, (to, pixel)) in to.chunks_exact_mut(3).zip(from.chunks_exact(channels)).enumerate() {
            if !pixel.iter().all(|&sample| value(sample).is_finite()) {
                to.copy_from_slice(&NOT_FINITE.0);
                continue;
            }
            let cover = if alpha == Alpha::None { 1.0 } else { value(pixel[channels - 1]).clamp(0.0, 1.0) };
            let divisor = if alpha == Alpha::Premultiplied && cover > 0.0 { cover } else { 1.0 };
            let behind = (1.0 - cover) * GREYS[(x / SQUARE + y / SQUARE) % 2];
            for (to, band) in to.iter_mut().zip(bands) {
                *to = (255.0 * (cover * values::share(value(pixel[band]) / divisor, levels) + behind) + 0.5) as u8;
            }
        }
    });
    picture
}
