//! `warplab diffuse`.

use std::path::Path;
use std::time::Duration;

use warplab_exercises::diffuse::{self, Simulation};
use warplab_exercises::engine::samples::Sample;
use warplab_exercises::{Check, Progress, Raster, Result, Variant};

use super::compare::Comparison;
use super::parameters::Parameters;
use super::settings::Settings;
use crate::cli::console::{self, Console};
use crate::cli::exercise::Exercise;
use crate::cli::failure::{Outcome, usage};
use crate::cli::filter::{self, Done, Filter, Run, Tuning};
use crate::cli::options::Options;
use crate::cli::session::Session;
use crate::files::image::Working;

pub fn run(mut parameters: Parameters, options: Options) -> Outcome {
    let files = std::mem::take(&mut parameters.files);
    if matches!(parameters.compare_gaussian, Some(Some(_))) && files.is_batch(&options) {
        return usage("--compare-gaussian=FILE holds one image; leave FILE out, or give one input and no folder");
    }
    if parameters.strength.is_some() && parameters.diffusivity().is_linear() {
        return usage("--strength needs a diffusivity that keeps edges; give a linear one --steps or --time");
    }
    // Mistakes show before any file is read. Only an image can tell whether an extreme ε suits it.
    let own_units = parameters.epsilon.filter(|epsilon| epsilon.is_normal() && *epsilon > 0.0).unwrap_or(1.0);
    let in_own_units =
        || parameters.settings(None, own_units.powf(1.0 / parameters.diffusivity().epsilon_power() as f64));
    let settings = parameters.settings(None, 1.0).or_else(|error| in_own_units().map_err(|_| error))?;

    let formula = match (parameters.time, settings.model.is_linear()) {
        (None, true) => "√(2τN)",
        (Some(_), true) => "√(2T)",
        (None, false) => "√(2τN·g(0)), the blur of flat regions",
        (Some(_), false) => "√(2T·g(0)), the blur of flat regions",
    };
    let comparison = parameters.compare_gaussian.clone().map(|file| Comparison::new(formula, file)).transpose()?;
    let diffusion = Diffusion { parameters, comparison };
    if !diffusion.parameters.follows_image() {
        diffusion.admit(&settings)?;
        diffusion.tell_steps(options.console, "", &settings);
    }
    filter::run(diffusion, &files, options)
}

struct Diffusion {
    parameters: Parameters,
    comparison: Option<Comparison>,
}

impl Diffusion {
    fn settings(&self, run: Run) -> Result<Settings> {
        self.parameters.settings(run.tuning, run.image.scale())
    }

    /// The settings for `tuning`, for what does not depend on one plane's scale.
    fn outline(&self, tuning: Tuning) -> Result<Settings> {
        self.parameters.settings(tuning, tuning.map_or(1.0, |survey| survey.range))
    }

    fn admit(&self, settings: &Settings) -> Outcome {
        self.comparison.as_ref().map_or(Ok(()), |_| Comparison::admit_sigma(settings.sigma()))
    }

    /// Warns of unstable steps, and says how many `--time` takes.
    fn tell_steps(&self, console: Console, prefix: &str, settings: &Settings) {
        let Settings { epsilon, stable_tau: bound, model, schedule, .. } = settings;
        if let Some(tau) = self.parameters.tau.filter(|tau| tau > bound) {
            let follows_epsilon = model.diffusivity().tau_power() > 0;
            let reason = if follows_epsilon { format!(" for --epsilon {epsilon:?}") } else { String::new() };
            console::warn(format_args!("{prefix}tau = {tau:?} is unstable; it must stay below {bound:?}{reason}"));
        }
        if let Some(time) = self.parameters.time {
            let (steps, plain) = (schedule.len(), model.plain_steps(schedule.total_time()));
            console.note(format_args!("{prefix}--time {time:?} takes {steps} steps, for {plain} plain ones"));
        }
    }
}

impl Filter for Diffusion {
    const NAME: &str = Parameters::NAME;
    const QUICKER: &str = "--device cpu is far quicker, and --example --steps 5 checks the same kernels";

    fn surveys(&self) -> bool {
        self.parameters.is_automatic()
    }

    fn tune(&self, image: &Working) -> Outcome<Tuning> {
        let tuning = self.parameters.survey(image);
        self.admit(&self.parameters.settings(tuning, image.scale())?)?;
        Ok(tuning)
    }

    fn announce(&self, console: Console, prefix: &str, tuning: Tuning) {
        let (true, Ok(settings)) = (self.parameters.follows_image(), self.outline(tuning)) else { return };
        let (epsilon, steps) = (settings.epsilon, settings.schedule.len());
        match tuning {
            Some(survey) if self.parameters.is_automatic() => {
                let noise = 100.0 * survey.noise / survey.range;
                let options = format!("--epsilon {epsilon:?} --steps {steps}");
                console.note(format_args!("{prefix}the noise is {noise:.2}% of the range, so: {options}"));
            }
            Some(_) => console.note(format_args!("{prefix}from the range of the values: --epsilon {epsilon:?}")),
            None => {}
        }
        self.tell_steps(console, prefix, &settings);
    }

    fn work(&self, run: Run, _: u32) -> u64 {
        self.settings(run).map_or(0, |settings| settings.schedule.len())
    }

    fn apply(
        &self,
        run: Run,
        frames: u32,
        progress: Progress,
        mut frame: impl FnMut(Raster<f32>) -> Result<()>,
    ) -> Result<()> {
        let Settings { model, schedule, .. } = self.settings(run)?;
        let mut simulation = Simulation::new(run.engine, run.kernel, &run.image.pixels, model)?;
        if frames > 1 {
            frame(simulation.image()?)?;
        }
        schedule.parts(frames.max(2) - 1).try_for_each(|part| {
            simulation.advance(&part, progress)?;
            frame(simulation.image()?)
        })
    }

    fn apply_as_stored<T: Sample>(
        &self,
        run: Run,
        samples: &Raster<T>,
        white: f32,
        progress: Progress,
    ) -> Result<(Raster<T>, Duration)> {
        let Settings { model, schedule, .. } = self.settings(run)?;
        let mut simulation = Simulation::of_samples(run.engine, run.kernel, samples, white, model)?;
        let ((), time) = run.engine.time(|| simulation.advance(&schedule, progress))?;
        Ok((simulation.samples(white)?, time))
    }

    fn check(&self, run: Run, result: &Raster<f32>, progress: Progress) -> Result<Check> {
        let Settings { model, schedule, .. } = self.settings(run)?;
        diffuse::check(result, &run.image.pixels, model, &schedule, progress)
    }

    fn check_bytes(&self, run: Run) -> u128 {
        self.settings(run).map_or(0, |settings| diffuse::check_bytes(settings.model, &settings.schedule))
    }

    fn timed_on_floats(&self, run: Run) -> Result<Duration> {
        Ok(self.apply_as_stored::<f32>(run, &run.image.pixels, 1.0, Progress::NONE)?.1)
    }

    fn is_stable(&self, tuning: Tuning) -> bool {
        self.parameters.tau.is_none_or(|tau| self.outline(tuning).is_ok_and(|settings| tau <= settings.stable_tau))
    }

    fn prints(&self) -> bool {
        self.comparison.is_some()
    }

    fn extra_output(&self) -> Option<(&str, &Path)> {
        Some(("--compare-gaussian", self.comparison.as_ref()?.file.as_deref()?))
    }

    fn admit_review(&self, shape: [usize; 3]) -> Outcome<u128> {
        self.comparison.as_ref().map_or(Ok(0), |comparison| comparison.admit(shape))
    }

    fn review(&mut self, session: &Session<Variant>, done: &Done) -> Outcome {
        let sigma = self.parameters.settings(done.tuning, done.image.scale())?.sigma();
        self.comparison.as_mut().map_or(Ok(()), |comparison| comparison.report(session, done, sigma))
    }
}
