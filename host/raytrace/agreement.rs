//! Compares a picture with the reference.
//!
//! A ray that grazes an outline, or the edge of a shadow, can fall on one side in f32 and on the other in f64. Its
//! pixel then differs by any amount, so no bound on the largest error can hold. Instead such pixels must be few, and
//! the others must be close one by one and closer still in sum.

use std::fmt;

use rayon::prelude::*;

use super::reference::Reference;
use super::{Camera, Scene, Settings};
use crate::{Error, Progress, Raster, Result};

/// A pixel differs if a channel is off by more than this share of the pixel's brightness. That leaves room for one or
/// two of its 256 children to graze an outline.
const TOLERANCE: f64 = 0.01;
/// A pixel counts as at least this bright, relative to the picture's mean.
const DARKEST: f64 = 0.1;
/// The share of the pixels that may differ.
const OUTLINE_SHARE: f64 = 0.005;
/// With fewer pixels than this, none may differ. Otherwise one always may.
const FEW_PIXELS: usize = 32;
/// The errors of the other pixels may sum to this share of their brightness.
const DRIFT: f64 = 0.001;
/// The reference traces about this many samples, spread over the picture. Each may have 256 children.
const SAMPLES: u64 = 1 << 14;

/// How closely a picture follows the reference.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agreement {
    /// The largest difference. It is NaN or infinite if any pixel of the picture is, compared or not.
    pub error: f64,
    /// Where it is: column, row and channel.
    pub place: [usize; 3],
    /// How many pixels were compared.
    pub compared: usize,
    /// How many of them are off by more than 1%.
    pub differing: usize,
    /// The errors of the others, summed, as a share of their brightness.
    pub drift: f64,
}

impl Agreement {
    /// Whether the picture is finite, at most 0.5% of the compared pixels differ, and the others drift by at most 0.1%.
    pub fn passed(&self) -> bool {
        self.error.is_finite() && self.differing <= self.allowed() && self.drift <= DRIFT
    }

    fn allowed(&self) -> usize {
        if self.compared < FEW_PIXELS { 0 } else { (OUTLINE_SHARE * self.compared as f64).ceil() as usize }
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { error, place: [x, y, channel], compared, differing, drift } = *self;
        if !error.is_finite() {
            return write!(out, "the result or the reference diverged: it is not finite at ({x}, {y})");
        }
        write!(
            out,
            "largest error {error:.3e} at ({x}, {y}), channel {channel}; {differing} of {compared} pixels compared \
             ({:.2}%) are off by over {}%, and {} may be, at silhouettes; the rest by {:.4}% on average, and the bound is {}%",
            100.0 * differing as f64 / compared as f64,
            100.0 * TOLERANCE,
            self.allowed(),
            100.0 * drift,
            100.0 * DRIFT,
        )
    }
}

/// Compares `image` with a plain ray tracer in f64.
///
/// Every pixel must be finite. A picture of up to 16,384 samples is compared whole; of a larger one, pixels are picked
/// evenly and the same on every run.
pub fn check(
    scene: &Scene,
    camera: &Camera,
    settings: &Settings,
    image: &Raster<f32>,
    progress: Progress,
) -> Result<Agreement> {
    scene.validate()?;
    camera.validate()?;
    settings.validate()?;
    let [width, height] = settings.size.map(|side| side as usize);
    if image.shape() != [width, height, 3] {
        let [w, h, channels] = image.shape();
        return Err(Error::Parameter(format!("{w}×{h} pixels of {channels} are not a {width}×{height} RGB picture")));
    }
    let place = |index: usize| [index / 3 % width, index / 3 / width, index % 3];
    if let Some(index) = image.samples().iter().position(|sample| !sample.is_finite()) {
        let error = image.samples()[index].abs().into();
        return Ok(Agreement { error, place: place(index), compared: 0, differing: 0, drift: 0.0 });
    }

    // One pixel is taken at random from each of so many runs, so that no pattern in the picture is missed.
    let (reference, pixels) = (Reference::new(scene, camera, settings)?, width * height);
    let compared = pixels.min((SAMPLES / u64::from(settings.samples)).max(FEW_PIXELS as u64) as usize);
    let runs = (0..compared).into_par_iter().with_max_len(16).map(|run| {
        let run = run * pixels / compared..(run + 1) * pixels / compared;
        let pixel = fastrand::Rng::with_seed(run.start as u64).usize(run.clone());
        let expected = reference.pixel(pixel % width, pixel / width).0;
        progress.add(run.len() as u64 * u64::from(settings.samples)).map(|()| (pixel, expected))
    });
    let expected = runs.collect::<Result<Vec<_>>>()?;

    let brightness = |color: &[f64; 3]| color.iter().fold(0.0, |most: f64, channel| most.max(channel.abs()));
    let darkest = DARKEST * expected.iter().map(|(_, color)| brightness(color)).sum::<f64>() / compared as f64;
    let mut agreement = Agreement { error: 0.0, place: [0; 3], compared, differing: 0, drift: 0.0 };
    let (mut errors, mut total) = (0.0, f64::MIN_POSITIVE);
    for (pixel, color) in expected {
        let off = [0, 1, 2].map(|channel| (f64::from(image.samples()[3 * pixel + channel]) - color[channel]).abs());
        for (channel, error) in off.into_iter().enumerate() {
            if error > agreement.error || error.is_nan() {
                (agreement.error, agreement.place) = (error, place(3 * pixel + channel));
            }
        }
        if brightness(&off) <= TOLERANCE * brightness(&color).max(darkest) {
            (errors, total) = (errors + brightness(&off), total + brightness(&color));
        } else {
            agreement.differing += 1;
        }
    }
    Ok(Agreement { drift: errors / total, ..agreement })
}
