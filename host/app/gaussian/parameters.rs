//! What a blur is given.

use warplab_exercises::Variant;
use warplab_exercises::gaussian::MAX_SIGMA;

use super::{bench, command};
use crate::cli::bench::Bench;
use crate::cli::command_line::CommandLine;
use crate::cli::exercise::Exercise;
use crate::cli::failure::Outcome;
use crate::cli::filter::Files;
use crate::cli::gallery::Gallery;
use crate::cli::options::Options;

#[derive(Default, clap::Args)]
pub struct Parameters {
    #[command(flatten)]
    pub files: Files,
    /// The standard deviation, in pixels
    #[arg(long, value_name = "S", required_unless_present = "example", allow_hyphen_values = true, value_parser = sigma)]
    pub sigma: Option<f64>,
}

fn sigma(text: &str) -> Result<f64, String> {
    let sigma = text.trim().parse().ok().filter(|sigma| (0.0..=MAX_SIGMA).contains(sigma));
    sigma.ok_or_else(|| format!("expected a number of pixels from 0 to {MAX_SIGMA}, such as 2.5"))
}

impl Parameters {
    /// The example alone has a default.
    pub fn sigma(&self) -> f64 {
        self.sigma.unwrap_or(3.0)
    }
}

impl Exercise for Parameters {
    const NAME: &str = "gaussian";
    const ABOUT: &str = "Blur images with a Gaussian";
    type Kernel = Variant;

    fn command_line(&self) -> CommandLine {
        CommandLine::new(Self::NAME).option("--sigma", self.sigma())
    }

    fn gallery(gallery: &Gallery) -> Outcome {
        gallery.add("gaussian.png", Self::default())
    }

    fn run(self, options: Options) -> Outcome {
        command::run(self, options)
    }

    fn bench(bench: &mut Bench) -> Outcome {
        bench::run(bench)
    }
}
