//! `warplab diffuse`.

use std::path::Path;
use std::time::Duration;

use warplab_exercises::diffuse::{self, Diffusivity, Model, Schedule, Simulation};
use warplab_exercises::{Check, Progress, Raster, Result, Variant};

use super::compare::Comparison;
use super::parameters::{DEFAULT_EPSILON, Parameters};
use crate::cli::console;
use crate::cli::exercise::Exercise;
use crate::cli::failure::{Outcome, usage};
use crate::cli::filter::{self, Done, Filter, Run};
use crate::cli::options::Options;
use crate::cli::session::Session;
use crate::files::image::Working;

/// A range of values is far from what ε assumes if it is this many times wider or narrower.
const FAR: f64 = 10.0;

pub fn run(parameters: Parameters, options: Options) -> Outcome {
    let (model, tau) = parameters.model()?;
    let Parameters { files, steps, epsilon, time, compare_gaussian, .. } = parameters;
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
    const NAME: &str = Parameters::NAME;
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
