//! Compares a picture with the reference.
//!
//! A ray that grazes an outline, or the edge of a shadow, can fall on one side in f32 and on the other in f64. Its
//! pixel then differs by any amount, so no bound on the largest error can hold. Instead such pixels must be few, and
//! the others must be close one by one and closer still in sum.

use rayon::prelude::*;

use super::reference::Reference;
use super::{Scene, Settings};
use crate::check::{Detail, Outliers};
use crate::{Check, Error, Progress, Raster, Result};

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

/// Compares `image` with a plain ray tracer in f64.
///
/// Every pixel must be finite. A picture of up to 16,384 samples is compared whole; of a larger one, pixels are picked
/// evenly and the same on every run.
///
/// It passes if at most 0.5% of those pixels are off by over 1%, and the others by at most 0.1% in sum. It makes
/// [`Settings::work`] units of `progress`.
pub fn check(image: &Raster<f32>, scene: &Scene, settings: &Settings, progress: Progress) -> Result<Check> {
    scene.validate()?;
    settings.validate()?;
    let [width, height] = settings.size.map(|side| side as usize);
    if image.shape() != [width, height, 3] {
        let [w, h, channels] = image.shape();
        return Err(Error::Parameter(format!("{w}×{h} pixels of {channels} are not a {width}×{height} RGB picture")));
    }
    let place = |index: usize| [index / 3 % width, index / 3 / width, index % 3];
    if let Some(index) = image.samples().iter().position(|sample| !sample.is_finite()) {
        let error = image.samples()[index].abs().into();
        return Ok(Check { error, place: place(index), bound: f64::INFINITY, detail: None });
    }

    // One pixel is taken at random from each of so many runs, so that no pattern in the picture is missed.
    let (reference, pixels) = (Reference::new(scene, &scene.camera, settings)?, width * height);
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
    let mut check = Check { error: 0.0, place: [0; 3], bound: f64::INFINITY, detail: None };
    let (mut differing, mut errors, mut total) = (0, 0.0, f64::MIN_POSITIVE);
    for (pixel, color) in expected {
        let off = [0, 1, 2].map(|channel| (f64::from(image.samples()[3 * pixel + channel]) - color[channel]).abs());
        for (channel, error) in off.into_iter().enumerate() {
            if error > check.error || error.is_nan() {
                (check.error, check.place) = (error, place(3 * pixel + channel));
            }
        }
        if brightness(&off) <= TOLERANCE * brightness(&color).max(darkest) {
            (errors, total) = (errors + brightness(&off), total + brightness(&color));
        } else {
            differing += 1;
        }
    }
    let allowed = if compared < FEW_PIXELS { 0 } else { (OUTLINE_SHARE * compared as f64).ceil() as usize };
    let outliers =
        Outliers { compared, tolerance: TOLERANCE, differing, allowed, drift: errors / total, most_drift: DRIFT };
    Ok(Check { detail: Some(Detail::Outliers(outliers)), ..check })
}
