//! `warplab cat-map`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::value_parser;
use warplab_exercises::cat_map::{self, MAX_PERIOD_SIDE, Matrix, Method, Simulation};
use warplab_exercises::{Engine, Progress, Raster, Result};

use super::destination::Destination;
use super::{bench, compare, periods, pixels};
use crate::cli::failure::{Failure, Outcome, despite_closed_pipe, usage};
use crate::cli::files::steps_between_frames;
use crate::cli::guard::{Guard, InPlace};
use crate::cli::options::{Options, Target};
use crate::cli::session::Session;
use crate::cli::{Exercise, console};
use crate::files::image::Image;
use crate::picture::terminal;

pub const EXERCISE: Exercise = Exercise {
    name: "cat-map",
    gallery: &[("cat-map.gif", "14 --example --size 377 --frames 15"), ("cat-map-periods.png", "--plot-periods 2000")],
    bench: bench::run,
};

const EXAMPLE_SIDE: u32 = 1368;
/// What has no meaning without an image.
const OF_AN_IMAGE: [&str; 9] =
    ["steps", "example", "crop", "compare", "kernel", "frames", "repeats", "report", "profile"];

#[derive(clap::Args)]
pub struct Arguments {
    /// How many steps to take; a negative number undoes them [default with --example: 1]
    #[arg(value_name = "K", allow_negative_numbers = true, value_parser = steps)]
    #[arg(required_unless_present_any = ["example", "period", "plot_periods"])]
    steps: Option<i64>,
    /// A square image [default: stdin]. With no -o, the result goes to stdout in the same format
    #[arg(value_name = "IN", conflicts_with = "example")]
    file: Option<PathBuf>,
    /// The pixel at (x, y) moves to (a·x + b·y, c·x + d·y) mod N
    #[arg(long, value_name = "a,b,c,d", allow_hyphen_values = true, default_value_t = Matrix::CAT)]
    matrix: Matrix,
    /// Take the centre square of an image that is not square
    #[arg(long)]
    crop: bool,
    /// Time all three kernels, and show why they differ
    #[arg(long)]
    compare: bool,
    /// The side of the --example [default: 1368]
    #[arg(long, value_name = "N", requires = "example", value_parser = value_parser!(u32).range(1..=1 << 20))]
    #[arg(conflicts_with_all = ["file", "period", "plot_periods"])]
    size: Option<u32>,
    /// Print the least K that restores an N×N image
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_PERIOD_SIDE))]
    #[arg(allow_negative_numbers = true, conflicts_with_all = OF_AN_IMAGE, conflicts_with_all = ["output", "show"])]
    period: Option<u64>,
    /// Plot the period of every side up to N
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=100_000))]
    #[arg(conflicts_with_all = OF_AN_IMAGE, conflicts_with = "period")]
    plot_periods: Option<u64>,
    #[command(flatten)]
    options: Options<Method>,
}

fn steps(text: &str) -> Result<i64, &'static str> {
    text.parse().map_err(|_| "expected a whole number of steps in plain digits, from -2^63 to 2^63 - 1")
}

/// What a run computes.
pub(super) struct Job {
    pixels: Raster<u8>,
    matrix: Matrix,
    pub steps: i64,
}

impl Job {
    /// Runs from the start, and gives the time of the steps.
    pub(super) fn timed(&self, engine: &Engine, kernel: Method, progress: Progress) -> Result<(Simulation, Duration)> {
        let mut simulation = Simulation::new(engine, kernel, &self.pixels, self.matrix)?;
        let ((), time) = engine.time(|| simulation.advance(self.steps, progress))?;
        Ok((simulation, time))
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    match arguments {
        Arguments { period: Some(n), matrix, options, .. } => periods::print(n, matrix, &options),
        Arguments { plot_periods: Some(n), matrix, options, .. } => periods::plot(n, matrix, &options),
        _ => shuffle(arguments),
    }
}

fn shuffle(Arguments { steps, file, matrix, crop, compare, size, mut options, .. }: Arguments) -> Outcome {
    let steps = steps.unwrap_or(1);
    let mut kernels = vec![options.kernel.unwrap_or_default()];
    if compare {
        if options.device.target == Target::Cpu {
            return usage(
                "--compare times the kernels, which the cpu device lacks; --device sim runs them with no GPU",
            );
        }
        // Naming a kernel makes `auto` fall back on the simulator.
        options.kernel.get_or_insert_default();
        kernels.extend(compare::KERNELS);
    }
    kernels.iter().try_for_each(|kernel| kernel.admit(steps))?;
    if file.is_none() && !options.example && io::stdin().is_terminal() {
        return usage("there is no image on stdin; name a file, pipe one in, or use --example");
    }
    let input = (!options.example).then(|| file.as_deref().unwrap_or(Path::new("-")));
    let in_place = Guard::new(input, options.report.as_deref())?.admit_named(options.output.as_deref())?;
    let mut destination = Destination::open(&mut options)?;
    let (mut session, (image, pixels)) = Session::start(options, || load(input, in_place.as_ref(), size, crop))?;
    image.notes().iter().for_each(console::warn);
    let restore =
        |pixels: &Raster<u8>| pixels::samples(pixels, &image.samples).map(|samples| image.with_samples(samples));
    destination.admit(&restore(&pixels)?)?;

    let job = Job { pixels, matrix, steps };
    let mut simulation = Simulation::new(&session.engine, session.kernel, &job.pixels, matrix)?;
    let frames = if let Destination::Frames(_, frames) = destination { frames } else { 1 };
    let quicker = "--device cpu is far quicker, and --example --size 100 checks the same kernels";
    session.with_progress("cat-map", steps.unsigned_abs(), quicker, |progress| match &mut destination {
        Destination::Frames(animation, _) => steps_between_frames(steps.unsigned_abs(), frames).try_for_each(|part| {
            simulation.advance((part as i64).wrapping_mul(steps.signum()), progress)?;
            animation.push(&restore(&simulation.image()?)?.picture())
        }),
        _ => simulation.advance(steps, progress),
    })?;
    let result = simulation.image()?;
    drop(simulation);

    let shuffled = restore(&result)?;
    let area = (result.width() * result.height()) as u64;
    let check = |session: &mut Session<Method>| {
        session.check(area, |progress| cat_map::check(&result, &job.pixels, matrix, steps, progress))
    };
    if let Some(in_place) = in_place {
        in_place.admit_result(&mut session, pixels::are_finite(&shuffled.samples), check)?;
    }
    despite_closed_pipe(destination.finish(&shuffled))?;
    if session.options.show {
        session.show(&terminal::render(&shuffled.picture()))?;
    }
    drop((shuffled, image));
    check(&mut session)?;
    if compare {
        compare::run(&mut session, &job, &result)?;
    }
    session.finish(EXERCISE.name, |engine, kernel| Ok(job.timed(engine, kernel, Progress::NONE)?.1))
}

/// The file at `input` or else the example, and the pixels of its square.
fn load(
    input: Option<&Path>,
    in_place: Option<&InPlace>,
    size: Option<u32>,
    crop: bool,
) -> Outcome<(Image, Raster<u8>)> {
    let image = match input {
        Some(path) => Image::read(path)?,
        None => Image::new(cat_map::example(size.unwrap_or(EXAMPLE_SIDE))?),
    };
    let (width, height) = (image.width(), image.height());
    if width != height && !crop {
        let side = width.min(height);
        return Err(Failure::Failed(format!(
            "the image is {width}×{height}, but the cat map needs a square one; --crop takes the {side}×{side} at its centre"
        )));
    }
    if let Some(in_place) = in_place {
        in_place.refuse_loss(image.loss_in_rewriting(in_place.path())?)?;
        in_place.refuse_loss((width != height).then_some("--crop cuts off its sides"))?;
    }
    let pixels = image.samples.centre_square()?;
    Ok((image, pixels))
}
