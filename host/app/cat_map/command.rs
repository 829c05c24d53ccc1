//! `warplab cat-map`.

use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use warplab_exercises::cat_map::{self, Matrix, Method, Simulation};
use warplab_exercises::{Engine, Progress, Raster, Result};

use super::destination::Destination;
use super::{Parameters, compare, periods, pixels, stack};
use crate::cli::console;
use crate::cli::exercise::Exercise;
use crate::cli::failure::{Failure, Outcome, despite_closed_pipe, usage};
use crate::cli::files::steps_between_frames;
use crate::cli::guard::{Guard, InPlace};
use crate::cli::options::{Options, Target};
use crate::cli::session::Session;
use crate::files::image::{Contents, Image};

/// What a run computes.
pub(super) struct Job<'a> {
    pub pixels: Cow<'a, Raster<u8>>,
    pub matrix: Matrix,
    pub steps: i64,
}

impl<'a> Job<'a> {
    pub(super) fn new(image: &'a Image, matrix: Matrix, steps: i64) -> Result<Self> {
        Ok(Self { pixels: image.samples.centre_square()?, matrix, steps })
    }

    /// Runs from the start, and gives the time of the steps.
    pub(super) fn timed(&self, engine: &Engine, kernel: Method, progress: Progress) -> Result<(Simulation, Duration)> {
        let mut simulation = Simulation::new(engine, kernel, &self.pixels, self.matrix)?;
        let ((), time) = engine.time(|| simulation.advance(self.steps, progress))?;
        Ok((simulation, time))
    }
}

pub fn run(parameters: Parameters, options: Options<Method>) -> Outcome {
    match parameters {
        Parameters { period: Some(n), matrix, .. } => periods::print(n, matrix, &options),
        Parameters { plot_periods: Some(n), matrix, .. } => periods::plot(n, matrix, &options),
        _ => shuffle(parameters, options),
    }
}

fn shuffle(parameters: Parameters, mut options: Options<Method>) -> Outcome {
    let (steps, size) = (parameters.steps(), parameters.example_side());
    let Parameters { file, matrix, crop, read, compare, .. } = parameters;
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
    let (mut session, contents) = Session::start(options, || match input {
        Some(path) => Ok(read.open(path, in_place.as_ref())?),
        None => Ok(Contents::Image(Image::new(cat_map::example(size)?).into())),
    })?;
    let image = match contents {
        Contents::Image(image) => *image,
        Contents::Stack(pages) if compare => return Err(pages.refusal("--compare takes one").into()),
        Contents::Stack(pages) => {
            return stack::shuffle(&pages, (matrix, steps, crop), destination, in_place.as_ref(), session);
        }
    };
    admit(&image, in_place.as_ref(), crop)?;
    let job = Job::new(&image, matrix, steps)?;
    image.notes().iter().for_each(console::warn);
    let restore =
        |pixels: Raster<u8>| pixels::samples(pixels, &image.samples).map(|samples| image.with_samples(samples));
    match image.width() == image.height() {
        true => destination.admit(&image)?,
        false => destination.admit(&restore(Raster::clone(&job.pixels))?)?,
    }

    let mut simulation = Simulation::new(&session.engine, session.kernel, &job.pixels, matrix)?;
    let frames = if let Destination::Frames(_, frames) = destination { frames } else { 1 };
    let quicker = "--device cpu is far quicker, and --example --size 100 checks the same kernels";
    session.with_progress("cat-map", steps.unsigned_abs(), quicker, |progress| match &mut destination {
        Destination::Frames(animation, _) => steps_between_frames(steps.unsigned_abs(), frames).try_for_each(|part| {
            simulation.advance((part as i64).wrapping_mul(steps.signum()), progress)?;
            animation.push(&restore(simulation.image()?)?.picture())
        }),
        _ => simulation.advance(steps, progress),
    })?;
    let shuffled = restore(simulation.image()?)?;
    drop(simulation);

    let (area, result) = ((shuffled.width() * shuffled.height()) as u64, || shuffled.samples.centre_square());
    let check = |session: &mut Session<Method>| {
        session.check(area, |progress| cat_map::check(&*result()?, &job.pixels, matrix, steps, progress))
    };
    if let Some(in_place) = in_place {
        in_place.admit_result(&mut session, true, check)?;
    }
    let save = || destination.finish(&shuffled);
    despite_closed_pipe(if compare { save() } else { session.write_and_close(save) })?;
    if session.options.show {
        session.show(&shuffled.picture())?;
    }
    check(&mut session)?;
    if compare {
        compare::run(&mut session, &job, &*result()?)?;
    }
    session.finish(Parameters::NAME, |engine, kernel| Ok(job.timed(engine, kernel, Progress::NONE)?.1))
}

/// Refuses an image that is not square, or whose file would lose something in place.
pub(super) fn admit(image: &Image, in_place: Option<&InPlace>, crop: bool) -> Outcome {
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
    Ok(())
}
