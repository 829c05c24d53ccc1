//! What a diffusion is given.

use std::path::PathBuf;

use warplab_exercises::Variant;
use warplab_exercises::diffuse::Diffusivity;

use super::{bench, command};
use crate::cli::bench::Bench;
use crate::cli::choice::Choice;
use crate::cli::command_line::CommandLine;
use crate::cli::exercise::Exercise;
use crate::cli::failure::Outcome;
use crate::cli::filter::Files;
use crate::cli::gallery::Gallery;
use crate::cli::options::{Options, steps};

/// The steps where the noise does not choose them, and the ε of an 8-bit image then.
pub const DEFAULT_STEPS: u64 = 100;
pub const DEFAULT_EPSILON: f64 = 0.01;
const MAX_STRENGTH: f64 = 100.0;

#[derive(Default, clap::Args)]
pub struct Parameters {
    #[command(flatten)]
    pub files: Files,
    /// How the flow depends on the gradient's norm s [default: huber, or linear with --compare-gaussian]
    #[arg(long, value_parser = Diffusivity::parser(), ignore_case = true)]
    pub diffusivity: Option<Diffusivity>,
    /// Remove this many times the noise that each image is found to have [default: 1]
    #[arg(long, value_name = "S", allow_hyphen_values = true, value_parser = strength)]
    #[arg(conflicts_with_all = ["steps", "epsilon", "tau", "time"])]
    pub strength: Option<f64>,
    /// How many steps to take [default: from the noise, or 100 with --epsilon, --tau or a linear diffusivity]
    #[arg(short = 'n', long, allow_negative_numbers = true, value_parser = steps)]
    pub steps: Option<u64>,
    /// The ε of the diffusivity, in the units of the samples [default: from the noise, or from the range with --steps,
    /// --tau or --time]
    #[arg(long, value_name = "E", allow_hyphen_values = true)]
    pub epsilon: Option<f64>,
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

fn strength(text: &str) -> Result<f64, String> {
    let strength = text.trim().parse().ok().filter(|strength| (0.0..=MAX_STRENGTH).contains(strength));
    strength.ok_or_else(|| format!("expected a factor from 0 to {MAX_STRENGTH}, such as 1.5"))
}

impl Parameters {
    pub fn diffusivity(&self) -> Diffusivity {
        self.diffusivity.unwrap_or(if self.compare_gaussian.is_some() {
            Diffusivity::Linear
        } else {
            Diffusivity::Huber
        })
    }
}

impl Exercise for Parameters {
    const NAME: &str = "diffuse";
    const ABOUT: &str = "Smooth images by diffusion, which can remove noise and keep edges";
    type Kernel = Variant;

    fn command_line(&self) -> CommandLine {
        CommandLine::new(Self::NAME)
            .option("--diffusivity", self.diffusivity().name())
            .maybe("--strength", self.strength)
            .maybe("--epsilon", self.epsilon)
            .maybe("--tau", self.tau)
            .maybe("--steps", self.steps)
            .maybe("--time", self.time)
            .flag("--compare-gaussian", self.compare_gaussian == Some(None))
            .path("--compare-gaussian", self.compare_gaussian.as_ref().and_then(Option::as_deref))
    }

    fn gallery(gallery: &Gallery) -> Outcome {
        let with = |diffusivity| Self { diffusivity: Some(diffusivity), ..Self::default() };
        gallery.add("diffuse-input.png", Self { steps: Some(0), ..Self::default() })?;
        gallery.add("diffuse.png", Self { steps: Some(DEFAULT_STEPS), ..Self::default() })?;
        gallery.add("diffuse-linear.png", with(Diffusivity::Linear))?;
        gallery.add("diffuse-exp.png", Self { epsilon: Some(0.02), ..with(Diffusivity::Exp) })?;
        gallery.add("diffuse-perona-malik.png", Self { epsilon: Some(0.04), ..with(Diffusivity::PeronaMalik) })?;
        gallery.add("diffuse-small-epsilon.png", Self { epsilon: Some(0.001), ..Self::default() })?;
        gallery.add("diffuse-large-epsilon.png", Self { epsilon: Some(0.1), ..Self::default() })?;
        gallery.add("diffuse-long.png", Self { time: Some(3.0), ..Self::default() })?;
        gallery.add("diffuse-unstable.png", Self { tau: Some(0.3), steps: Some(14), ..with(Diffusivity::Linear) })?;
        let file = "diffuse-comparison.png";
        let compared = Self { steps: Some(20), compare_gaussian: Some(Some(gallery.path(file))), ..Self::default() };
        gallery.add_with(file, compared, |options| options.output = None)
    }

    fn run(self, options: Options) -> Outcome {
        command::run(self, options)
    }

    fn bench(bench: &mut Bench) -> Outcome {
        bench::run(bench)
    }
}
