//! `warplab mandelbrot` and `warplab julia`.

use std::path::PathBuf;

pub use super::arguments::{Arguments, Julia};
use super::arguments::{Command, Kernel};
use super::job::{Job, Watcher};
use super::location::Location;
use super::outputs::Outputs;
use super::{bench, notes};
use crate::cli::Exercise;
use crate::cli::console;
use crate::cli::failure::Outcome;
use crate::cli::guard::Guard;
use crate::cli::session::Session;
use crate::files::Format;
use warplab_exercises::engine::memory;
use warplab_exercises::fractal::{self, Complex, Palette, Problem, Render, Set};
use warplab_exercises::{Check, Progress, Result};

pub const MANDELBROT: Exercise = Exercise {
    name: "mandelbrot",
    gallery: &[
        ("mandelbrot.png", "--example --size 640x384 --samples 4"),
        (
            "mandelbrot-deep.jpg",
            "--center -1.76877905181151116084824239541124428885011774724709114,\
             0.00173896557857308451119756145957286783051538223518004 \
             --radius 1.5e-46 --iterations 20000 --size 800x500 --palette ember",
        ),
    ],
    bench: bench::mandelbrot,
};
pub const JULIA: Exercise = Exercise {
    name: "julia",
    gallery: &[("julia.png", "--example --radius 0.98 --iterations 600 --size 800x480 --samples 6")],
    bench: bench::julia,
};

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

pub fn mandelbrot(arguments: Arguments) -> Outcome {
    run(MANDELBROT.name, Command::Mandelbrot, &arguments)
}

pub fn julia(Julia { c, arguments }: Julia) -> Outcome {
    run(JULIA.name, Command::Julia { c: c.as_ref() }, &arguments)
}

fn run(name: &str, command: Command, arguments: &Arguments) -> Outcome {
    let (options, input) = (&arguments.options, arguments.location.as_deref());
    let default = PathBuf::from(name).with_extension(if options.frames.is_some() { "gif" } else { "png" });
    let path = options.output.as_deref().or((!options.show).then_some(&*default));
    let target = path.map(|path| Format::of(path).map(|format| (path, format))).transpose()?;
    let mut guard = Guard::new(input, options.report.as_deref())?;
    let mut job = arguments.job(command, target.map(|(_, format)| format))?;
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
