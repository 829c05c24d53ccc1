//! What `diffuse` and `gaussian` share: images in, one at a time through a filter, and images out.

mod batch;
mod jobs;
mod pipeline;
mod stack;

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

pub use jobs::Files;
use jobs::{Job, Jobs};
use pipeline::Written;

use super::console::{self, Console};
use super::failure::Outcome;
use super::files::Sink;
use super::options::Options;
use super::session::Session;
use crate::files::image::{Contents, Image, Pixels, Stack, Working};
use crate::files::npy::Samples;
use crate::files::{Animation, Format, Output};
use warplab_exercises::engine::memory;
use warplab_exercises::engine::samples::Sample;
use warplab_exercises::{Check, Engine, Progress, Raster, Result, Variant, diffuse};

/// The bytes of a sample.
pub const SAMPLE: u128 = size_of::<f32>() as u128;

/// What a filter has learnt from an image, if it needs anything. It serves other planes of the same channel too.
pub type Tuning = Option<diffuse::Survey>;

/// An exercise that turns an image into another of the same shape.
pub trait Filter: Sized {
    const NAME: &str;
    /// How to shorten a long job on the simulator.
    const QUICKER: &str;

    /// Whether [`tune`](Self::tune) surveys every image, which its reader can then do ahead.
    fn surveys(&self) -> bool {
        false
    }

    /// Measures `image`, and refuses parameters that do not suit it.
    fn tune(&self, _image: &Working) -> Outcome<Tuning> {
        Ok(None)
    }

    /// Says what follows from `tuning`, in notes that start with `prefix`.
    fn announce(&self, _console: Console, _prefix: &str, _tuning: Tuning) {}

    /// The units of progress in [`apply`](Self::apply) with `frames`, and in [`check`](Self::check) with 1.
    fn work(&self, run: Run, frames: u32) -> u64;

    /// Calls `frame` with each of `frames` stages, from the input to the result. A lone frame is the result.
    fn apply(
        &self,
        run: Run,
        frames: u32,
        progress: Progress,
        frame: impl FnMut(Raster<f32>) -> Result<()>,
    ) -> Result<()>;

    /// The result in the type of the image's `samples`, of which `white` stands for 1, and the time of the engine's
    /// part. In integers it is the result of [`apply`](Self::apply), clipped and rounded.
    fn apply_as_stored<T: Sample>(
        &self,
        run: Run,
        samples: &Raster<T>,
        white: f32,
        progress: Progress,
    ) -> Result<(Raster<T>, Duration)>;

    fn check(&self, run: Run, result: &Raster<f32>, progress: Progress) -> Result<Check>;

    /// The memory that [`check`](Self::check) takes for each sample.
    fn check_bytes(&self, run: Run) -> u128;

    /// Runs on floats from the upload to the download, and gives the time of the engine's part.
    fn timed_on_floats(&self, run: Run) -> Result<Duration>;

    /// The same on the samples as the image holds them.
    fn timed(&self, run: Run) -> Result<Duration> {
        on_integers(self, run, Progress::NONE)?.map_or_else(|| self.timed_on_floats(run), |(_, time)| Ok(time))
    }

    /// Whether the values stay bounded. If not, even a finite result may be clipped when it is written.
    fn is_stable(&self, _tuning: Tuning) -> bool {
        true
    }

    /// Whether the filter's [review](Self::review) computes and prints a result, so that it needs no output by default.
    fn prints(&self) -> bool {
        false
    }

    /// A further file that the filter writes, and the option that names it.
    fn extra_output(&self) -> Option<(&str, &Path)> {
        None
    }

    /// Refuses now what [`review`](Self::review) could not do after the run, and gives its memory for each sample.
    fn admit_review(&self, _shape: [usize; 3]) -> Outcome<u128> {
        Ok(0)
    }

    /// Gives whatever the filter reports besides its result.
    fn review(&mut self, _session: &Session<Variant>, _done: &Done) -> Outcome {
        Ok(())
    }
}

/// [`Filter::apply_as_stored`], if the image's pixels are integers.
fn on_integers(filter: &impl Filter, run: Run, progress: Progress) -> Result<Option<(Pixels, Duration)>> {
    let (samples, white) = run.image.pixels.stored();
    let (result, time): (Samples, _) = match samples {
        Samples::U8(bytes) => filter.apply_as_stored(run, bytes, white, progress).map(|it| (it.0.into(), it.1))?,
        Samples::U16(words) => filter.apply_as_stored(run, words, white, progress).map(|it| (it.0.into(), it.1))?,
        _ => return Ok(None),
    };
    Ok(Some((Pixels::of_integers(result, white), time)))
}

/// The units of progress in one Gaussian blur of `image`.
pub fn blur_work(image: &Working) -> u64 {
    image.pixels.count() as u64 * if image.has_holes() { 4 } else { 2 }
}

/// Where a filter runs, and on what.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub engine: &'a Engine,
    pub kernel: Variant,
    pub image: &'a Working,
    pub tuning: Tuning,
}

/// An image, and what a filter made of it.
pub struct Done {
    pub image: Working,
    pub tuning: Tuning,
    pub result: Pixels,
    /// Whether the result is not finite, other than in the image's holes.
    pub diverged: bool,
    /// What a message about it starts with: in a batch, the input's name.
    pub prefix: String,
}

/// A decoded image, and what its reader had to say.
struct Loaded {
    image: Working,
    notes: Vec<String>,
}

impl Loaded {
    fn new(image: Image, job: &Job, gray: bool) -> Result<Self> {
        if let Some(in_place) = &job.in_place {
            in_place.refuse_loss(image.loss_in_rewriting(in_place.path())?)?;
            in_place.refuse_loss(image.loss_in_filtering(gray))?;
        }
        let image = image.shown_in(job.output.as_ref().map(Format::of).transpose()?)?;
        Ok(Self { notes: image.notes().to_vec(), image: image.into_working(gray)? })
    }
}

/// What a job's file turned out to hold.
enum Input {
    Image(Box<Loaded>),
    /// Its pages are yet to be read.
    Stack(Box<Stack>),
}

impl Input {
    fn read(job: &Job, files: &Files, surveys: bool) -> Result<Self> {
        let Some(path) = &job.input else {
            let pixels = Image::new(diffuse::example()).to_working(files.gray)?.pixels;
            return Ok(Self::Image(Loaded { image: Working::from_pixels(pixels), notes: Vec::new() }.into()));
        };
        Ok(match files.read.open(path, job.in_place.as_ref())? {
            Contents::Image(image) => {
                let loaded = Loaded::new(*image, job, files.gray)?;
                if surveys {
                    loaded.image.survey();
                }
                Self::Image(loaded.into())
            }
            Contents::Stack(stack) => Self::Stack(stack),
        })
    }
}

pub fn run<F: Filter>(filter: F, files: &Files, options: Options) -> Outcome {
    let needs_output = !(options.show || filter.prints());
    match files.jobs(&options, needs_output.then_some(F::NAME), filter.extra_output())? {
        Jobs::One(job) => run_one(filter, &job, files, options),
        Jobs::Batch(jobs) => batch::run(filter, &jobs, files, options),
    }
}

fn run_one<F: Filter>(mut filter: F, job: &Job, files: &Files, options: Options) -> Outcome {
    let mut sink = Sink::open(job.output.as_deref(), options.frames)?;
    let surveys = filter.surveys();
    let (mut session, input) = Session::start(options, || Ok(Input::read(job, files, surveys)?))?;
    let loaded = match input {
        Input::Image(loaded) => *loaded,
        Input::Stack(pages) => {
            let filtered = stack::run(&filter, &mut session, (job, files.gray), pages, sink, "")?;
            tell_default_output(&session, job);
            return session.finish(F::NAME, |engine, kernel| filtered.timed(&filter, engine, kernel));
        }
    };
    let tuning = filter.tune(&loaded.image)?;
    filter.announce(session.console, "", tuning);
    if let Some(in_place) = &job.in_place {
        in_place.refuse_loss((!filter.is_stable(tuning)).then_some("the steps are unstable"))?;
    }
    let done = compute_tuned(&filter, tuning, &session, loaded, Goal::of(&mut sink)?, String::new())?;
    if let Some(in_place) = &job.in_place {
        in_place.admit_result(&mut session, !done.diverged, |session| check(&filter, session, &done))?;
    }
    let save = || write(sink, &done);
    tell_losses(&done.prefix, if filter.prints() { save() } else { session.write_and_close(save) }?);
    tell_default_output(&session, job);
    present(&mut filter, &mut session, &done)?;
    session.finish(F::NAME, |engine, kernel| filter.timed(Run { engine, kernel, image: &done.image, tuning }))
}

fn tell_default_output(session: &Session<Variant>, job: &Job) {
    if let (None, Some(default)) = (&session.options.output, &job.output) {
        session.console.note(format_args!("wrote {}", default.display()));
    }
}

/// Tunes the filter to an image, and runs it.
fn compute<F: Filter>(
    filter: &F,
    session: &Session<Variant>,
    loaded: Loaded,
    sink: &mut Option<Sink>,
    prefix: String,
) -> Outcome<Done> {
    let tuning = filter.tune(&loaded.image)?;
    filter.announce(session.console, &prefix, tuning);
    compute_tuned(filter, tuning, session, loaded, Goal::of(sink)?, prefix)
}

/// What becomes of a result.
enum Goal<'a> {
    File(Format),
    Frames(&'a mut Animation, u32),
    NoFile,
}

impl<'a> Goal<'a> {
    fn of(sink: &'a mut Option<Sink>) -> Result<Self> {
        Ok(match sink {
            Some(Sink::Frames(animation, frames)) => Self::Frames(animation, *frames),
            Some(Sink::Numbers(output) | Sink::Picture(output)) => Self::File(Format::of(output.path())?),
            None => Self::NoFile,
        })
    }
}

/// Runs the filter, and draws an animation's frames on the way.
fn compute_tuned<F: Filter>(
    filter: &F,
    tuning: Tuning,
    session: &Session<Variant>,
    Loaded { image, notes }: Loaded,
    goal: Goal,
    prefix: String,
) -> Outcome<Done> {
    let (run, options) =
        (Run { engine: &session.engine, kernel: session.kernel, image: &image, tuning }, &session.options);
    tell_losses(&prefix, notes);
    // Rounding on the engine would hide a divergence, and the digits that a check or a comparison looks at.
    let needs_floats = options.check || options.show || filter.prints() || !filter.is_stable(tuning);
    let in_integers = !needs_floats && matches!(goal, Goal::File(format) if image.keeps_integers(format));
    // Better to refuse now than after the run.
    let (frames, mut animation) = match goal {
        Goal::Frames(animation, frames) => image.can_write(Format::Gif).map(|()| (frames, Some(animation)))?,
        Goal::File(format) => image.can_write(format).map(|()| (1, None))?,
        Goal::NoFile => (1, None),
    };
    admit_memory(filter, run, in_integers, options.check)?;

    let (mut last, label) = (None, format!("{prefix}{}", F::NAME));
    session.with_progress(&label, filter.work(run, frames), F::QUICKER, |progress| {
        if in_integers {
            return on_integers(filter, run, progress).map(|done| last = done.map(|(result, _)| result));
        }
        filter.apply(run, frames, progress, |frame| {
            let frame: &Pixels = last.insert(frame.into());
            animation.as_mut().map_or(Ok(()), |animation| animation.push(&image.picture(frame)))
        })
    })?;
    let result = last.expect("--frames is at least 1");
    let diverged = !in_integers && image.has_diverged(&result);
    if diverged {
        console::warn(format_args!("{prefix}the run diverged: some samples are no longer finite"));
    }
    Ok(Done { image, tuning, result, diverged, prefix })
}

/// Refuses a run if one of its stages would not fit the host's memory.
fn admit_memory(filter: &impl Filter, run: Run, in_integers: bool, is_checked: bool) -> Outcome {
    let (pixels, count) = (&run.image.pixels, run.image.pixels.count() as u128);
    // This is the result, and any floats that the input has yet to become.
    let kept = match in_integers {
        true => pixels.bytes() as u128,
        false => SAMPLE * count * (1 + u128::from(pixels.are_integers())),
    };
    // The CPU works on two copies of its own.
    let working = if run.engine.device().is_none() { 2 * SAMPLE } else { 0 };
    let stages = [
        (working, "filtering the image and keeping the result"),
        (filter.admit_review(pixels.shape())?, "the result and its comparison"),
        (if is_checked { filter.check_bytes(run) } else { 0 }, "the result and the reference of --check"),
    ];
    let (bytes, what) = stages.into_iter().rev().max_by_key(|stage| stage.0).expect("there are stages");
    Ok(memory::ensure(kept + bytes * count, what)?)
}

fn write(sink: Option<Sink>, done: &Done) -> Written {
    let save =
        |output: Output| Format::of(output.path()).and_then(|to| done.image.ready(&done.result, to)?.write(output));
    match sink {
        Some(Sink::Numbers(output) | Sink::Picture(output)) => save(output),
        Some(Sink::Frames(animation, _)) => animation.finish().map(|()| Vec::new()),
        None => Ok(Vec::new()),
    }
}

fn tell_losses(prefix: impl Display, losses: Vec<String>) {
    losses.iter().for_each(|loss| console::warn(format_args!("{prefix}{loss}")));
}

/// The filter's own report, `--show` and `--check`.
fn present<F: Filter>(filter: &mut F, session: &mut Session<Variant>, done: &Done) -> Outcome {
    let Done { image, result, prefix, .. } = done;
    filter.review(session, done)?;
    if session.options.show {
        if !prefix.is_empty() {
            session.print(prefix.trim_end())?;
        }
        session.show(&image.picture(result))?;
    }
    check(filter, session, done)
}

fn check<F: Filter>(filter: &F, session: &mut Session<Variant>, done: &Done) -> Outcome {
    let Done { image, tuning, result, prefix, .. } = done;
    if session.options.check {
        let run = Run { engine: &session.engine, kernel: session.kernel, image, tuning: *tuning };
        let compare = |progress: Progress| filter.check(run, result, progress);
        let check = session.console.with_progress("reference", filter.work(run, 1), compare)?;
        session.judge(check.passed(), format!("{prefix}{check}"));
    }
    Ok(())
}
