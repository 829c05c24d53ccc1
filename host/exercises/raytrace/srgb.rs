//! Linear light as a picture for a screen.

use rayon::prelude::*;

use crate::Raster;
use crate::engine::raster::NOT_FINITE;

/// A linear RGB `image` in sRGB. Values are clipped to [0, 1], and a pixel that is not finite is bright green.
///
/// With fewer than three channels the last is repeated, and any beyond three are ignored.
pub fn srgb(image: &Raster<f32>) -> Raster<u8> {
    let [width, height, channels] = image.shape();
    let mut picture = vec![0; width * height * 3];
    let pixels = picture.par_chunks_exact_mut(3).zip(image.samples().par_chunks_exact(channels));
    pixels.with_min_len(1 << 12).for_each(|(pixel, linear)| {
        let linear = [0, 1, 2].map(|channel| linear[channel.min(channels - 1)]);
        let finite = linear.iter().all(|value| value.is_finite());
        pixel.copy_from_slice(&if finite { linear.map(encode) } else { NOT_FINITE });
    });
    Raster::new(width, height, 3, picture).expect("a picture has three channels")
}

fn encode(linear: f32) -> u8 {
    let encoded = if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (255.0 * encoded + 0.5) as u8
}
