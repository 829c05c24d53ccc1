//! What a run of heat is given.

use std::path::PathBuf;

use warplab_exercises::heat::Method;

use super::{bench, command};
use crate::cli::bench::Bench;
use crate::cli::command_line::CommandLine;
use crate::cli::exercise::Exercise;
use crate::cli::failure::Outcome;
use crate::cli::gallery::Gallery;
use crate::cli::options::{Options, steps};

#[derive(Default, clap::Args)]
#[group(skip)]
pub struct Parameters {
    /// `width height`, then lines of `x y value`; or a 2-D .npy [default: init]
    #[arg(conflicts_with = "example")]
    pub file: Option<PathBuf>,
    /// How many steps to take
    #[arg(short = 'n', long, required_unless_present = "example", allow_negative_numbers = true, value_parser = steps)]
    pub steps: Option<u64>,
    /// The diffusion constant, as a number or a fraction such as 1/30; 0 to 1 is stable
    #[arg(short = 'd', long, required_unless_present = "example", allow_hyphen_values = true, value_parser = fraction)]
    pub constant: Option<f64>,
    /// The type of each cell; f32 is faster and takes half the memory, but drifts if it takes many steps
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub precision: Precision,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Precision {
    F32,
    #[default]
    F64,
}

fn fraction(text: &str) -> Result<f64, &'static str> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let value = number(above).zip(number(below)).map(|(above, below)| above / below);
    value.filter(|value| value.is_finite()).ok_or("expected a finite number such as 0.02, or a fraction such as 1/30")
}

/// The example alone has defaults. For a file, the command asks for both.
impl Parameters {
    pub fn steps(&self) -> u64 {
        self.steps.unwrap_or(64)
    }

    pub fn constant(&self) -> f64 {
        self.constant.unwrap_or(0.8)
    }
}

impl Exercise for Parameters {
    const NAME: &str = "heat";
    const ABOUT: &str = "Spread heat over a grid whose surroundings stay at 0";
    type Kernel = Method;

    fn command_line(&self) -> CommandLine {
        CommandLine::new(Self::NAME).option("-n", self.steps()).option("-d", self.constant())
    }

    fn gallery(gallery: &Gallery) -> Outcome {
        gallery.add("heat.png", Self::default())
    }

    fn run(self, options: Options<Method>) -> Outcome {
        command::run(self, options)
    }

    fn bench(bench: &mut Bench) -> Outcome {
        bench::run(bench)
    }
}
