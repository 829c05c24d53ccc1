//! What the cat map is given.

use std::path::PathBuf;

use clap::value_parser;
use warplab_exercises::cat_map::{MAX_PERIOD_SIDE, Matrix, Method};

use super::{bench, command};
use crate::cli::bench::Bench;
use crate::cli::command_line::CommandLine;
use crate::cli::exercise::Exercise;
use crate::cli::failure::Outcome;
use crate::cli::gallery::Gallery;
use crate::cli::options::Options;
use crate::cli::stack::ReadOptions;

/// What has no meaning without an image.
const OF_AN_IMAGE: [&str; 12] = [
    "steps", "example", "crop", "compare", "kernel", "frames", "repeats", "report", "profile", "page", "axes", "strip",
];

#[derive(clap::Args)]
#[group(skip)]
pub struct Parameters {
    /// How many steps to take; a negative number undoes them [default with --example: 1]
    #[arg(value_name = "K", allow_negative_numbers = true, value_parser = steps)]
    #[arg(required_unless_present_any = ["example", "period", "plot_periods"])]
    pub steps: Option<i64>,
    /// A square image [default: stdin]. With no -o, the result goes to stdout in the same format
    #[arg(value_name = "IN", conflicts_with = "example")]
    pub file: Option<PathBuf>,
    /// The pixel at (x, y) moves to (a·x + b·y, c·x + d·y) mod N
    #[arg(long, value_name = "a,b,c,d", allow_hyphen_values = true, default_value_t = Matrix::CAT)]
    pub matrix: Matrix,
    /// Take the centre square of an image that is not square
    #[arg(long)]
    pub crop: bool,
    #[command(flatten)]
    pub read: ReadOptions,
    /// Time all three kernels, and show why they differ
    #[arg(long)]
    pub compare: bool,
    /// The side of the --example [default: 1368]
    #[arg(long, value_name = "N", requires = "example", value_parser = value_parser!(u32).range(1..=1 << 20))]
    #[arg(conflicts_with_all = ["file", "period", "plot_periods"])]
    pub size: Option<u32>,
    /// Print the least K that restores an N×N image
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_PERIOD_SIDE))]
    #[arg(allow_negative_numbers = true, conflicts_with_all = OF_AN_IMAGE, conflicts_with_all = ["output", "show"])]
    pub period: Option<u64>,
    /// Plot the period of every side up to N
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=100_000))]
    #[arg(conflicts_with_all = OF_AN_IMAGE, conflicts_with = "period")]
    pub plot_periods: Option<u64>,
}

fn steps(text: &str) -> Result<i64, &'static str> {
    text.parse().map_err(|_| "expected a whole number of steps in plain digits, from -2^63 to 2^63 - 1")
}

impl Default for Parameters {
    fn default() -> Self {
        let (matrix, period, plot_periods) = (Matrix::CAT, None, None);
        Self {
            steps: None,
            file: None,
            matrix,
            crop: false,
            read: ReadOptions::default(),
            compare: false,
            size: None,
            period,
            plot_periods,
        }
    }
}

impl Parameters {
    pub fn steps(&self) -> i64 {
        self.steps.unwrap_or(1)
    }

    pub fn example_side(&self) -> u32 {
        self.size.unwrap_or(1368)
    }
}

impl Exercise for Parameters {
    const NAME: &str = "cat-map";
    const ABOUT: &str = "Shuffle a square image by Arnold's cat map, until it returns";
    type Kernel = Method;

    fn command_line(&self) -> CommandLine {
        let line = CommandLine::new(Self::NAME);
        match self.plot_periods {
            Some(most) => line.option("--plot-periods", most),
            None => line.word(self.steps()).maybe("--size", self.size).flag("--crop", self.crop),
        }
    }

    fn gallery(gallery: &Gallery) -> Outcome {
        let period = Self { steps: Some(14), size: Some(377), ..Self::default() };
        gallery.add_with("cat-map.gif", period, |options| options.frames = Some(15))?;
        let plot = Self { plot_periods: Some(2000), ..Self::default() };
        gallery.add_with("cat-map-periods.png", plot, |options| options.example = false)
    }

    fn run(self, options: Options<Method>) -> Outcome {
        command::run(self, options)
    }

    fn bench(bench: &mut Bench) -> Outcome {
        bench::run(bench)
    }
}
