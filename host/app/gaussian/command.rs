//! `warplab gaussian`.

use std::time::Duration;

use warplab_exercises::gaussian::{self, Blur, MAX_SIGMA};
use warplab_exercises::{Check, Progress, Raster, Result};

use super::bench;
use crate::cli::Exercise;
use crate::cli::failure::Outcome;
use crate::cli::filter::{self, Files, Filter, Run};
use crate::cli::options::Options;

pub const EXERCISE: Exercise =
    Exercise { name: Gaussian::NAME, gallery: &[("gaussian.png", "--example")], bench: bench::run };

const EXAMPLE_SIGMA: f64 = 3.0;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// The standard deviation, in pixels
    #[arg(long, value_name = "S", required_unless_present = "example", allow_hyphen_values = true, value_parser = sigma)]
    sigma: Option<f64>,
    #[command(flatten)]
    options: Options,
}

fn sigma(text: &str) -> Result<f64, String> {
    let sigma = text.trim().parse().ok().filter(|sigma| (0.0..=MAX_SIGMA).contains(sigma));
    sigma.ok_or_else(|| format!("expected a number of pixels from 0 to {MAX_SIGMA}, such as 2.5"))
}

pub fn run(Arguments { files, sigma, options }: Arguments) -> Outcome {
    filter::run(Gaussian { sigma: sigma.unwrap_or(EXAMPLE_SIGMA) }, &files, options)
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
    const NAME: &str = "gaussian";
    const QUICKER: &str = "--device cpu is far quicker, and --example checks the same kernels";

    fn work(&self, input: &Raster<f32>, frames: u32) -> u64 {
        2 * input.samples().len() as u64 * u64::from(frames)
    }

    fn apply(
        &self,
        Run { engine, kernel, input }: Run,
        frames: u32,
        progress: Progress,
        mut frame: impl FnMut(Raster<f32>) -> Result<()>,
    ) -> Result<()> {
        self.sigmas(frames).try_for_each(|sigma| frame(gaussian::run(engine, kernel, input, sigma, progress)?))
    }

    fn check(&self, result: &Raster<f32>, input: &Raster<f32>, progress: Progress) -> Result<Check> {
        gaussian::check(result, input, self.sigma, progress)
    }

    fn check_bytes(&self) -> u128 {
        gaussian::CHECK_BYTES
    }

    fn timed(&self, Run { engine, kernel, input }: Run) -> Result<Duration> {
        let mut blur = Blur::new(engine, kernel, input, self.sigma)?;
        let ((), time) = engine.time(|| blur.run(Progress::NONE))?;
        blur.image().map(|_| time)
    }
}
