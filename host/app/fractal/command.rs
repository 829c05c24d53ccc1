//! `warplab mandelbrot` and `warplab julia`.

use std::path::PathBuf;

use super::job::{Job, Watcher};
use super::location::Location;
use super::outputs::Outputs;
use super::parameters::{Command, Julia, Kernel, Parameters};
use super::{bench, notes};
use crate::cli::bench::Bench;
use crate::cli::choice::Choice;
use crate::cli::command_line::CommandLine;
use crate::cli::console;
use crate::cli::exercise::Exercise;
use crate::cli::failure::Outcome;
use crate::cli::gallery::Gallery;
use crate::cli::guard::Guard;
use crate::cli::options::Options;
use crate::cli::session::Session;
use crate::files::Format;
use warplab_exercises::engine::memory;
use warplab_exercises::fractal::{self, Complex, Decimal, Palette, Problem, Render, Set};
use warplab_exercises::{Check, Progress, Result};

pub(super) fn example(command: Command) -> Result<Location> {
    let (set, [re, im, radius], iterations, palette) = match command {
        Command::Mandelbrot => (Set::Mandelbrot, ["-0.7436429", "0.1318266", "8e-6"], 3000, Palette::Dawn),
        Command::Julia { .. } => (Set::Julia(Complex::new(-0.79, 0.15)), ["0", "0", "1.18"], 600, Palette::Lagoon),
    };
    let mut location = Location::new(Problem::new(set));
    let Location { problem, colouring, .. } = &mut location;
    (problem.center, problem.radius, problem.iterations) = ([re.parse()?, im.parse()?], radius.parse()?, iterations);
    (colouring.palette, colouring.density) = (palette, 0.85);
    Ok(location)
}

impl Exercise for Parameters {
    const NAME: &str = "mandelbrot";
    const ABOUT: &str = "Draw the Mandelbrot set, at any depth";
    type Kernel = Kernel;

    fn command_line(&self) -> CommandLine {
        add_words(CommandLine::new(Self::NAME), self)
    }

    fn gallery(gallery: &Gallery) -> Outcome {
        gallery.add("mandelbrot.png", Self { size: Some([640, 384]), samples: Some(4), ..Self::default() })?;
        let deep = Self {
            center: Some([
                "-1.76877905181151116084824239541124428885011774724709114".parse()?,
                "0.00173896557857308451119756145957286783051538223518004".parse()?,
            ]),
            radius: Some("1.5e-46".parse()?),
            iterations: Some(20_000),
            size: Some([800, 500]),
            palette: Some(Palette::Ember),
            ..Self::default()
        };
        gallery.add_with("mandelbrot-deep.jpg", deep, |options| options.example = false)
    }

    fn run(self, options: Options<Kernel>) -> Outcome {
        run(Self::NAME, Command::Mandelbrot, &self, &options)
    }

    fn bench(bench: &mut Bench) -> Outcome {
        bench::mandelbrot(bench)
    }
}

impl Exercise for Julia {
    const NAME: &str = "julia";
    const ABOUT: &str = "Draw a Julia set";
    type Kernel = Kernel;

    fn command_line(&self) -> CommandLine {
        add_words(CommandLine::new(Self::NAME).maybe("--c", self.c.as_ref().map(point)), &self.parameters)
    }

    fn gallery(gallery: &Gallery) -> Outcome {
        let (radius, iterations, size, samples) = (Some("0.98".parse()?), Some(600), Some([800, 480]), Some(6));
        let parameters = Parameters { radius, iterations, size, samples, ..Parameters::default() };
        gallery.add("julia.png", Self { c: None, parameters })
    }

    fn run(self, options: Options<Kernel>) -> Outcome {
        run(Self::NAME, Command::Julia { c: self.c.as_ref() }, &self.parameters, &options)
    }

    fn bench(bench: &mut Bench) -> Outcome {
        bench::julia(bench)
    }
}

fn point([re, im]: &[Decimal; 2]) -> String {
    format!("{re},{im}")
}

fn add_words(line: CommandLine, parameters: &Parameters) -> CommandLine {
    let short = |number: f64| format!("{number:?}");
    line.maybe("--center", parameters.center.as_ref().map(point))
        .maybe("--radius", parameters.radius.as_ref())
        .maybe("--rotate", parameters.rotate.map(short))
        .maybe("--stretch", parameters.stretch.map(short))
        .maybe("--stretch-angle", parameters.stretch_angle.map(short))
        .maybe("--size", parameters.size.map(|[width, height]| format!("{width}x{height}")))
        .maybe("--iterations", parameters.iterations)
        .maybe("--palette", parameters.palette.map(Palette::name))
        .maybe("--density", parameters.density)
        .maybe("--shift", parameters.shift)
        .maybe("--relief", parameters.relief)
        .maybe("--samples", parameters.samples)
}

fn run(name: &str, command: Command, parameters: &Parameters, options: &Options<Kernel>) -> Outcome {
    let input = parameters.location.as_deref();
    let default = PathBuf::from(name).with_extension(if options.frames.is_some() { "gif" } else { "png" });
    let path = options.output.as_deref().or((!options.show).then_some(&*default));
    let target = path.map(|path| Format::of(path).map(|format| (path, format))).transpose()?;
    let mut guard = Guard::new(input, options.report.as_deref())?;
    let mut job = parameters.job(command, options, target.map(|(_, format)| format))?;
    let mut outputs = Outputs::open(&job, target, options.frames, options.show, &mut guard)?;

    let (mut session, ()) = Session::start(options.clone(), || Ok(()))?;
    if job.passes.is_some() {
        session.kernel = Kernel::Progressive;
    }
    job.location.warnings.iter().for_each(console::warn);
    look_ahead(&job, &session)?;
    if job.settles {
        let frames = job.frames().into();
        session.console.with_progress("the search for a limit", frames, |progress| job.settle(progress))?;
        outputs.plan_drawings(&job, options.frames);
    }
    notes::precision(&job, session.console);
    notes::doubt(&job);
    make(name, &job, &mut session, outputs)?;
    if path.is_some() && options.output.is_none() {
        session.console.note(format_args!("wrote {}", default.display()));
    }
    session.finish(name, |engine, kernel| job.timed(engine, kernel))
}

/// Refuses now what would fail after a long run.
fn look_ahead(job: &Job, session: &Session<Kernel>) -> Result<()> {
    let problem = job.frame(job.frames() - 1).problem;
    if job.zoom.is_some() {
        for end in [&job.frame(0).problem, &problem] {
            job.prepare(None, &session.engine, session.kernel, end)?;
        }
    }
    // Each is held twice at some point: beside its download, its file or its reference.
    let bytes = 2 * (3 * u128::from(job.colours) + 4 * u128::from(job.counts));
    memory::ensure(u128::from(problem.pixels()) * bytes, &problem.subject())
}

/// Makes, writes and checks each picture in turn.
fn make(name: &str, job: &Job, session: &mut Session<Kernel>, mut outputs: Outputs) -> Result<()> {
    let (engine, check, frames) = (&session.engine, session.options.check, job.frames());
    let is_animated = outputs.is_live() && (job.passes.is_some() || job.zoom.is_some());
    let work = u64::from(frames) * u64::from(job.countings_each() + u32::from(check)) * Render::WORK;
    let (mut render, mut last, mut checked) = (None, None, None::<(Check, String)>);
    let mut make_all = |progress: Progress| {
        (0..frames).try_for_each(|index| -> Result<()> {
            let (location, frame) = (job.frame(index), format!("frame {} of {frames}", index + 1));
            let prepared = job.prepare(render.take(), engine, session.kernel, &location.problem)?;
            let watch: Watcher = &mut |drawing, picture| outputs.emerging(drawing, picture);
            let results = job.make(engine, render.insert(prepared), progress, watch)?;
            outputs.finished(&location, &results, (index + 1 < frames).then_some(&frame))?;
            if let Some(counts) = results.counts.filter(|_| check && checked.as_ref().is_none_or(|it| it.0.passed())) {
                let precision = job.precision_of(&location.problem);
                checked = Some((fractal::check_accuracy(&counts, &location.problem, precision, progress)?, frame));
            }
            last = results.picture;
            Ok(())
        })
    };
    let quicker = "--device cpu gives the same counts far sooner, and --size 64x48 checks the same kernels";
    if is_animated { make_all(Progress::NONE) } else { session.with_progress(name, work, quicker, make_all) }?;
    outputs.close(last)?;
    match checked {
        Some((found, _)) if frames == 1 => session.judge(found.passed(), found.to_string()),
        Some((found, _)) if found.passed() => session.judge(true, format!("in every frame; in the last, {found}")),
        Some((found, frame)) => session.judge(false, format!("in {frame}, {found}")),
        None => {}
    }
    Ok(())
}
