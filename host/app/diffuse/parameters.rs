//! What a diffusion is given.

use std::path::PathBuf;

use warplab_exercises::diffuse::{Diffusivity, Model};
use warplab_exercises::{Result, Variant};

use super::{bench, command};
use crate::cli::bench::Bench;
use crate::cli::choice::Choice;
use crate::cli::command_line::CommandLine;
use crate::cli::exercise::Exercise;
use crate::cli::failure::Outcome;
use crate::cli::filter::Files;
use crate::cli::gallery::Gallery;
use crate::cli::options::{Options, steps};

const DEFAULT_STEPS: u64 = 100;
pub const DEFAULT_EPSILON: f64 = 0.01;

#[derive(clap::Args)]
pub struct Parameters {
    #[command(flatten)]
    pub files: Files,
    /// How the flow depends on the gradient's norm s [default: huber, or linear with --compare-gaussian]
    #[arg(long, value_parser = Diffusivity::parser(), ignore_case = true)]
    pub diffusivity: Option<Diffusivity>,
    /// How many steps to take
    #[arg(short = 'n', long, default_value_t = DEFAULT_STEPS, allow_negative_numbers = true, value_parser = steps)]
    pub steps: u64,
    /// The ε of the diffusivity, in the units of the samples
    #[arg(long, value_name = "E", default_value_t = DEFAULT_EPSILON, allow_hyphen_values = true)]
    pub epsilon: f64,
    /// The length of a step; above 0.25/g(0) it is unstable [default: 0.2/g(0)]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub tau: Option<f64>,
    /// Reach this diffusion time by fast explicit diffusion, in place of --steps and --tau
    #[arg(long, value_name = "T", allow_hyphen_values = true, conflicts_with_all = ["steps", "tau"])]
    pub time: Option<f64>,
    /// Print the difference from the Gaussian blur of the same time; FILE gets the two and their difference
    #[arg(long, value_name = "FILE", require_equals = true)]
    pub compare_gaussian: Option<Option<PathBuf>>,
}

impl Default for Parameters {
    fn default() -> Self {
        let (files, steps, epsilon) = (Files::default(), DEFAULT_STEPS, DEFAULT_EPSILON);
        Self { files, diffusivity: None, steps, epsilon, tau: None, time: None, compare_gaussian: None }
    }
}

impl Parameters {
    pub fn diffusivity(&self) -> Diffusivity {
        self.diffusivity.unwrap_or(if self.compare_gaussian.is_some() {
            Diffusivity::Linear
        } else {
            Diffusivity::Huber
        })
    }

    /// The model, and the length of a plain step.
    pub fn model(&self) -> Result<(Model, f64)> {
        let model = Model::new(self.diffusivity(), self.epsilon)?;
        Ok((model, self.tau.unwrap_or(model.default_tau())))
    }
}

impl Exercise for Parameters {
    const NAME: &str = "diffuse";
    const ABOUT: &str = "Smooth images by diffusion, which can remove noise and keep edges";
    type Kernel = Variant;

    fn command_line(&self) -> CommandLine {
        CommandLine::new(Self::NAME)
            .option("--diffusivity", self.diffusivity().name())
            .unless("--epsilon", self.epsilon, DEFAULT_EPSILON)
            .maybe("--tau", self.tau)
            .unless("--steps", self.steps, DEFAULT_STEPS)
            .maybe("--time", self.time)
            .flag("--compare-gaussian", self.compare_gaussian == Some(None))
            .path("--compare-gaussian", self.compare_gaussian.as_ref().and_then(Option::as_deref))
    }

    fn gallery(gallery: &Gallery) -> Outcome {
        let with = |diffusivity| Self { diffusivity: Some(diffusivity), ..Self::default() };
        gallery.add("diffuse-input.png", Self { steps: 0, ..Self::default() })?;
        gallery.add("diffuse.png", Self::default())?;
        gallery.add("diffuse-linear.png", with(Diffusivity::Linear))?;
        gallery.add("diffuse-exp.png", Self { epsilon: 0.02, ..with(Diffusivity::Exp) })?;
        gallery.add("diffuse-perona-malik.png", Self { epsilon: 0.04, ..with(Diffusivity::PeronaMalik) })?;
        gallery.add("diffuse-small-epsilon.png", Self { epsilon: 0.001, ..Self::default() })?;
        gallery.add("diffuse-large-epsilon.png", Self { epsilon: 0.1, ..Self::default() })?;
        gallery.add("diffuse-long.png", Self { time: Some(3.0), ..Self::default() })?;
        gallery.add("diffuse-unstable.png", Self { tau: Some(0.3), steps: 14, ..with(Diffusivity::Linear) })?;
        let file = "diffuse-comparison.png";
        let compared = Self { steps: 20, compare_gaussian: Some(Some(gallery.path(file))), ..Self::default() };
        gallery.add_with(file, compared, |options| options.output = None)
    }

    fn run(self, options: Options) -> Outcome {
        command::run(self, options)
    }

    fn bench(bench: &mut Bench) -> Outcome {
        bench::run(bench)
    }
}
