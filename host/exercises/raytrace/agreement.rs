//! Compares a picture with the reference.
//!
//! A ray that grazes an outline, or the edge of a shadow, can fall on one side in f32 and on the other in f64. Its
//! pixel then differs by any amount, so no bound on the largest error can hold. Instead such pixels must be few, the
//! reference must show an edge at them, and the others must be close one by one and closer still in sum.

use std::f64::consts::FRAC_PI_4;

use rayon::prelude::*;

use super::reference::Reference;
use super::{Scene, Settings, Wide};
use crate::engine::check::{Detail, Outliers};
use crate::{Check, Error, Progress, Raster, Result};

/// A pixel differs if a channel is off by more than this share of the pixel's brightness. That leaves room for one or
/// two of its 256 children to graze an outline.
const TOLERANCE: f64 = 0.01;
/// A pixel counts as at least this bright, relative to the picture's mean.
const DARKEST: f64 = 0.1;
/// In a picture of low contrast, errors are measured against the range of its values instead, but never against less
/// than this share of the pixel's brightness.
const FLATTEST: f64 = 0.02;
/// Nor against less than this share for each sample, since rounding errors grow with their number.
const ROUNDING: f64 = 1e-4;
/// A pixel that is off by this share must lie at an edge.
const SMOOTH_TOLERANCE: f64 = TOLERANCE / 2.0;
/// A pixel lies at an edge if nudging its ray changes the reference by this share of its error.
const EDGE: f64 = 0.25;
/// A nudge is this share of the picture's height, and at least this share of a pixel.
const NUDGE: [f64; 2] = [1.0 / 2000.0, 1.0 / 32.0];
/// The most pixels that are nudged. They stand for the rest.
const MAX_NUDGED: usize = 256;
/// One pixel in so many may be off with no edge in sight, as where two surfaces all but coincide.
const STRAY_PIXELS: usize = 5000;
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
/// It passes if at most 0.5% of those pixels are off by over 1%, at most 0.02% by over 0.5% away from an edge, and the
/// others by at most 0.1% in sum. It makes [`Settings::work`] units of `progress`.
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

    // Stratified sampling: one pixel is taken at random from each of `compared` runs,
    // so that no pattern in the picture is missed.
    let (reference, pixels) = (Reference::new(scene, settings)?, width * height);
    let compared = pixels.min((SAMPLES / u64::from(settings.samples)).max(FEW_PIXELS as u64) as usize);
    let runs = (0..compared).into_par_iter().with_max_len(16).map(|run| {
        let run = run * pixels / compared..(run + 1) * pixels / compared;
        let pixel = fastrand::Rng::with_seed(run.start as u64).usize(run.clone());
        let expected = reference.pixel((pixel % width) as f64, (pixel / width) as f64);
        progress.add(run.len() as u64 * u64::from(settings.samples)).map(|()| (pixel, expected))
    });
    let expected = runs.collect::<Result<Vec<_>>>()?;

    let darkest = DARKEST * expected.iter().map(|&(_, color)| brightness(color)).sum::<f64>() / compared as f64;
    let values = || expected.iter().flat_map(|(_, color)| color.0);
    let range = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
    let flattest = if compared < FEW_PIXELS { 1.0 } else { FLATTEST.max(ROUNDING * f64::from(settings.samples)) };
    let measure = |brightness: f64| brightness.min(range.max(flattest * brightness));
    let mut check = Check { error: 0.0, place: [0; 3], bound: f64::INFINITY, detail: None };
    let (mut differing, mut errors, mut total) = (0, 0.0, f64::MIN_POSITIVE);
    let mut suspects = Vec::new();
    for &(pixel, color) in &expected {
        let off = [0, 1, 2].map(|channel| (f64::from(image.samples()[3 * pixel + channel]) - color.0[channel]).abs());
        for (channel, error) in off.into_iter().enumerate() {
            if error > check.error || error.is_nan() {
                (check.error, check.place) = (error, place(3 * pixel + channel));
            }
        }
        let (error, scale) = (brightness(Wide(off)), measure(brightness(color).max(darkest)));
        if error > SMOOTH_TOLERANCE * scale {
            suspects.push((pixel, color, error));
        }
        if error <= TOLERANCE * scale {
            (errors, total) = (errors + error, total + measure(brightness(color)));
        } else {
            differing += 1;
        }
    }
    let allowed = if compared < FEW_PIXELS { 0 } else { (OUTLINE_SHARE * compared as f64).ceil() as usize };
    let nudge = (NUDGE[0] * height as f64).max(NUDGE[1]);
    let is_stray = |&&(pixel, color, error): &&(usize, Wide, f64)| {
        let (x, y) = ((pixel % width) as f64, (pixel / width) as f64);
        let mut around = (0..8).map(|eighth| (f64::from(eighth) * FRAC_PI_4).sin_cos());
        around.all(|(sin, cos)| brightness(reference.pixel(x + nudge * cos, y + nudge * sin) - color) < EDGE * error)
    };
    let step = suspects.len().div_ceil(MAX_NUDGED).max(1);
    let stray = (step * suspects.par_iter().step_by(step).filter(is_stray).count()).min(suspects.len());
    let outliers = Outliers {
        compared,
        tolerance: TOLERANCE,
        differing,
        allowed,
        stray,
        most_stray: compared / STRAY_PIXELS,
        drift: errors / total,
        most_drift: DRIFT,
    };
    Ok(Check { detail: Some(Detail::Outliers(outliers)), ..check })
}

fn brightness(color: Wide) -> f64 {
    color.0.iter().fold(0.0, |most, channel| most.max(channel.abs()))
}
