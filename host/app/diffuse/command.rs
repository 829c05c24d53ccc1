//! `warplab diffuse`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use warplab_exercises::diffuse::{self, Diffusivity, Model, Schedule, Simulation};
use warplab_exercises::{Check, Progress, Raster, Result, Variant};

use super::bench;
use super::compare::Comparison;
use crate::cli::choice::Choice;
use crate::cli::failure::{Outcome, usage};
use crate::cli::filter::{self, Done, Files, Filter, Run};
use crate::cli::options::{Options, steps};
use crate::cli::session::Session;
use crate::cli::{Exercise, console};
use crate::files::image::Working;

pub const EXERCISE: Exercise = Exercise { name: Diffusion::NAME, gallery: GALLERY, bench: bench::run };

const GALLERY: &[(&str, &str)] = &[
    ("diffuse-input.png", "--example --steps 0"),
    ("diffuse.png", "--example"),
    ("diffuse-linear.png", "--example --diffusivity linear"),
    ("diffuse-exp.png", "--example --diffusivity exp --epsilon 0.02"),
    ("diffuse-perona-malik.png", "--example --diffusivity perona-malik --epsilon 0.04"),
    ("diffuse-small-epsilon.png", "--example --epsilon 0.001"),
    ("diffuse-large-epsilon.png", "--example --epsilon 0.1"),
    ("diffuse-long.png", "--example --time 3"),
    ("diffuse-unstable.png", "--example --diffusivity linear --tau 0.3 --steps 14"),
    ("diffuse-comparison.png", "--example --steps 20 --compare-gaussian="),
];

const DEFAULT_EPSILON: f64 = 0.01;
/// A range of values is far from what ε assumes if it is this many times wider or narrower.
const FAR: f64 = 10.0;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// How the flow depends on the gradient's norm s [default: huber, or linear with --compare-gaussian]
    #[arg(long, value_parser = Diffusivity::parser(), ignore_case = true)]
    diffusivity: Option<Diffusivity>,
    /// How many steps to take
    #[arg(short = 'n', long, default_value_t = 100, allow_negative_numbers = true, value_parser = steps)]
    steps: u64,
    /// The ε of the diffusivity, in the units of the samples
    #[arg(long, value_name = "E", default_value_t = DEFAULT_EPSILON, allow_hyphen_values = true)]
    epsilon: f64,
    /// The length of a step; above 0.25/g(0) it is unstable [default: 0.2/g(0)]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    tau: Option<f64>,
    /// Reach this diffusion time by fast explicit diffusion, in place of --steps and --tau
    #[arg(long, value_name = "T", allow_hyphen_values = true, conflicts_with_all = ["steps", "tau"])]
    time: Option<f64>,
    /// Print the difference from the Gaussian blur of the same time; FILE gets the two and their difference
    #[arg(long, value_name = "FILE", require_equals = true)]
    compare_gaussian: Option<Option<PathBuf>>,
    #[command(flatten)]
    options: Options,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { files, diffusivity, steps, epsilon, tau, time, compare_gaussian, options } = arguments;
    let default = if compare_gaussian.is_some() { Diffusivity::Linear } else { Diffusivity::Huber };
    let model = Model::new(diffusivity.unwrap_or(default), epsilon)?;
    let tau = tau.unwrap_or(model.default_tau());
    let schedule = time.map_or_else(|| Schedule::steps(steps, tau), |time| Schedule::time(time, &model))?;

    if matches!(compare_gaussian, Some(Some(_))) && files.is_batch(&options) {
        return usage("--compare-gaussian=FILE holds one image; leave FILE out, or give one input and no folder");
    }
    let formula = match (time, model.is_linear()) {
        (None, true) => "√(2τN)",
        (Some(_), true) => "√(2T)",
        (None, false) => "√(2τN·g(0)), the blur of flat regions",
        (Some(_), false) => "√(2T·g(0)), the blur of flat regions",
    };
    let sigma = (2.0 * schedule.total_time() * model.at_zero()).sqrt();
    let comparison = compare_gaussian.map(|file| Comparison::new(sigma, formula, file)).transpose()?;

    let bound = model.stable_tau();
    if tau > bound {
        let follows_epsilon = matches!(model.diffusivity(), Diffusivity::Huber | Diffusivity::Exp);
        let reason = if follows_epsilon { format!(" for --epsilon {epsilon:?}") } else { String::new() };
        console::warn(format_args!("tau = {tau:?} is unstable; it must stay below {bound:?}{reason}"));
    }
    if let Some(time) = time {
        let plain = (time / model.default_tau()).ceil();
        options.console.note(format_args!("--time {time:?} takes {} steps, for {plain} plain ones", schedule.len()));
    }
    filter::run(Diffusion { model, schedule, comparison, is_stable: tau <= bound }, &files, options)
}

struct Diffusion {
    model: Model,
    schedule: Schedule,
    comparison: Option<Comparison>,
    is_stable: bool,
}

impl Filter for Diffusion {
    const NAME: &str = "diffuse";
    const QUICKER: &str = "--device cpu is far quicker, and --example --steps 5 checks the same kernels";

    fn work(&self, _: &Raster<f32>, _: u32) -> u64 {
        self.schedule.len()
    }

    fn apply(
        &self,
        Run { engine, kernel, input }: Run,
        frames: u32,
        progress: Progress,
        mut frame: impl FnMut(Raster<f32>) -> Result<()>,
    ) -> Result<()> {
        let mut simulation = Simulation::new(engine, kernel, input, self.model)?;
        if frames > 1 {
            frame(simulation.image()?)?;
        }
        self.schedule.parts(frames.max(2) - 1).try_for_each(|part| {
            simulation.advance(&part, progress)?;
            frame(simulation.image()?)
        })
    }

    fn check(&self, result: &Raster<f32>, input: &Raster<f32>, progress: Progress) -> Result<Check> {
        diffuse::check(result, input, self.model, &self.schedule, progress)
    }

    fn check_bytes(&self) -> u128 {
        diffuse::check_bytes(self.model, &self.schedule)
    }

    fn timed(&self, Run { engine, kernel, input }: Run) -> Result<Duration> {
        let mut simulation = Simulation::new(engine, kernel, input, self.model)?;
        let ((), time) = engine.time(|| simulation.advance(&self.schedule, Progress::NONE))?;
        simulation.image().map(|_| time)
    }

    fn is_stable(&self) -> bool {
        self.is_stable
    }

    fn prints(&self) -> bool {
        self.comparison.is_some()
    }

    fn extra_output(&self) -> Option<(&str, &Path)> {
        Some(("--compare-gaussian", self.comparison.as_ref()?.file.as_deref()?))
    }

    fn admit_review(&self, input: &Raster<f32>) -> Outcome<u128> {
        self.comparison.as_ref().map_or(Ok(0), |comparison| comparison.admit(input))
    }

    fn advice(&self, input: &Working) -> Option<String> {
        // Instruments often fill only a small part of 16 bits, and the default ε would blur all their edges.
        if input.is_shallow() || self.model.is_linear() {
            return None;
        }
        // `exp` compares ε with the square of a gradient.
        let power = if self.model.diffusivity() == Diffusivity::Exp { 2 } else { 1 };
        let ((least, most), epsilon) = (input.range(), self.model.epsilon());
        let span = f64::from(most) - f64::from(least);
        let assumed = (epsilon / DEFAULT_EPSILON).powf(f64::from(power).recip());
        // On values from 0 to 1, any ε is a deliberate choice.
        let is_far = span > FAR * assumed.max(1.0) || (span > 0.0 && span < assumed.min(1.0) / FAR);
        let suggested = DEFAULT_EPSILON * span.powi(power);
        let values = if input.is_scaled() { "scaled values" } else { "values" };
        let fix = match Model::new(self.model.diffusivity(), suggested) {
            Ok(_) => format!("try --epsilon {suggested:.1e}"),
            Err(_) => "scale the image to lie nearer 0 to 1".into(),
        };
        is_far.then(|| {
            format!("the {values} range from {least:?} to {most:?}, far from what --epsilon {epsilon:?} assumes; {fix}")
        })
    }

    fn review(&mut self, session: &Session<Variant>, done: &Done) -> Outcome {
        self.comparison.as_mut().map_or(Ok(()), |comparison| comparison.report(session, done))
    }
}
