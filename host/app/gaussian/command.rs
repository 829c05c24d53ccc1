//! `warplab gaussian`.

use std::time::Duration;

use warplab_exercises::engine::holes;
use warplab_exercises::engine::samples::Sample;
use warplab_exercises::gaussian::{self, Blur};
use warplab_exercises::{Check, Progress, Raster, Result};

use super::Parameters;
use crate::cli::exercise::Exercise;
use crate::cli::failure::Outcome;
use crate::cli::filter::{self, Filter, Run};
use crate::cli::options::Options;

pub fn run(parameters: Parameters, options: Options) -> Outcome {
    filter::run(Gaussian { sigma: parameters.sigma() }, &parameters.files, options)
}

struct Gaussian {
    sigma: f64,
}

impl Gaussian {
    /// Each frame is a blur of the input, with σ rising evenly from 0.
    fn sigmas(&self, frames: u32) -> impl Iterator<Item = f64> {
        let share = move |frame| if frames == 1 { 1.0 } else { f64::from(frame) / f64::from(frames - 1) };
        (0..frames).map(move |frame| self.sigma * share(frame))
    }
}

impl Filter for Gaussian {
    const NAME: &str = Parameters::NAME;
    const QUICKER: &str = "--device cpu is far quicker, and --example checks the same kernels";

    fn work(&self, run: Run, frames: u32) -> u64 {
        filter::blur_work(run.image) * u64::from(frames)
    }

    fn apply(
        &self,
        Run { engine, kernel, image, .. }: Run,
        frames: u32,
        progress: Progress,
        mut frame: impl FnMut(Raster<f32>) -> Result<()>,
    ) -> Result<()> {
        self.sigmas(frames).try_for_each(|sigma| frame(gaussian::run(engine, kernel, &image.pixels, sigma, progress)?))
    }

    fn apply_as_stored<T: Sample>(
        &self,
        Run { engine, kernel, .. }: Run,
        samples: &Raster<T>,
        white: f32,
        progress: Progress,
    ) -> Result<(Raster<T>, Duration)> {
        let mut blur = Blur::of_samples(engine, kernel, samples, white, self.sigma)?;
        let ((), time) = engine.time(|| blur.run(progress))?;
        Ok((blur.into_image()?, time))
    }

    fn check(&self, run: Run, result: &Raster<f32>, progress: Progress) -> Result<Check> {
        gaussian::check(result, &run.image.pixels, self.sigma, progress)
    }

    fn check_bytes(&self, run: Run) -> u128 {
        // The holes' mask is blurred while the image's blur is kept.
        gaussian::CHECK_BYTES + if run.image.has_holes() { 8 } else { 0 }
    }

    fn timed_on_floats(&self, Run { engine, kernel, image, .. }: Run) -> Result<Duration> {
        // The search for holes is a part of `gaussian::run`, and so of its time.
        let masked = holes::any(image.pixels.samples()).then(|| gaussian::with_masks(&image.pixels)).transpose()?;
        let mut blur = Blur::new(engine, kernel, masked.as_ref().unwrap_or(&image.pixels), self.sigma)?;
        let ((), time) = engine.time(|| blur.run(Progress::NONE))?;
        blur.into_image().map(|_| time)
    }
}
