//! `warplab mandelbrot` and `warplab julia`.

mod arguments;
mod bench;
mod bench_deep;
mod job;
mod notes;
mod outputs;
mod screen;

use std::path::PathBuf;

pub use self::arguments::{Arguments, Julia};
use self::arguments::{Command, Kernel};
use self::job::Job;
use self::outputs::Outputs;
use super::Exercise;
use super::console::{self, Console};
use super::failure::{Outcome, usage};
use super::session::{Session, same_file};
use crate::formats::Format;
use crate::formats::location::Location;
use crate::fractal::{self, Complex, Problem, Render, Set};
use crate::{Result, memory};

pub const MANDELBROT: Exercise =
    Exercise { name: "mandelbrot", gallery: &[("mandelbrot.png", "--example")], bench: bench::mandelbrot };
pub const JULIA: Exercise = Exercise { name: "julia", gallery: &[("julia.png", "--example")], bench: bench::julia };

fn example(command: Command) -> Result<Location> {
    let (set, center, radius, iterations) = match command {
        Command::Mandelbrot => (Set::Mandelbrot, ["-0.773", "0.1175"], "0.005", 1000),
        Command::Julia { .. } => (Set::Julia(Complex::new(-0.8, 0.156)), ["0", "0"], "1.2", 1000),
    };
    let mut problem = Problem::new(set);
    (problem.center, problem.radius, problem.iterations) =
        ([center[0].parse()?, center[1].parse()?], radius.parse()?, iterations);
    Ok(Location::new(problem))
}

pub fn mandelbrot(arguments: Arguments) -> Outcome {
    run(MANDELBROT.name, Command::Mandelbrot, &arguments)
}

pub fn julia(Julia { c, arguments }: Julia) -> Outcome {
    run(JULIA.name, Command::Julia { c }, &arguments)
}

fn run(name: &str, command: Command, arguments: &Arguments) -> Outcome {
    let (options, input) = (&arguments.options, arguments.location.as_deref());
    let default = PathBuf::from(name).with_extension(if options.frames.is_some() { "gif" } else { "png" });
    let path = options.output.as_deref().or((!options.show).then_some(&*default));
    let target = path.map(|path| Format::of(path).map(|format| (path, format))).transpose()?;
    if same_file(options.report.as_deref(), input) {
        return usage("--report names the --location file; give it its own");
    }
    let job = arguments.job(command, target.map(|(_, format)| format))?;
    let others = [("--location", input), ("--report", options.report.as_deref())];
    let mut outputs = Outputs::open(&job, target, options.frames, options.show, &others)?;

    let (mut session, ()) = Session::start(options.clone(), || Ok(()))?;
    if job.passes.is_some() {
        session.kernel = Kernel::Progressive;
    }
    job.location.warnings.iter().for_each(console::warn);
    notes::precision(&job, session.console);
    make(name, &job, &mut session, &mut outputs)?;
    if path.is_some() && options.output.is_none() {
        session.console.note(format_args!("wrote {}", default.display()));
    }
    session.finish(name, |engine, kernel| job.timed(engine, kernel))
}

/// Makes, writes and checks each picture in turn.
fn make(name: &str, job: &Job, session: &mut Session<Kernel>, outputs: &mut Outputs) -> Outcome {
    let (engine, kernel, check) = (&session.engine, session.kernel, session.options.check);
    // Better to refuse now than after the run.
    let first = job.frame(0).problem;
    let mut render = Some(job.prepare(None, engine, kernel, &first)?);
    let bytes = [(job.colours, 6), (job.counts, 4), (check, 4)].map(|(wanted, bytes)| u128::from(wanted) * bytes);
    memory::ensure(u128::from(first.pixels()) * bytes.iter().sum::<u128>(), &first.subject())?;
    if engine.is_simulator() {
        let quicker = "--device cpu gives the same counts far sooner, and --size 64x48 checks the same kernels";
        session.expect_on_simulator(notes::simulator_seconds(job, kernel)?, quicker);
    }

    let is_animated = outputs.is_live() && (job.passes.is_some() || job.zoom.is_some());
    let console = Console { quiet: session.console.quiet || is_animated };
    let work = u64::from(job.frames()) * u64::from(job.countings_each() + u32::from(check)) * Render::WORK;
    let mut verdict: Option<(bool, String)> = None;
    console.with_progress(name, work, |progress| {
        (0..job.frames()).try_for_each(|index| -> Result<()> {
            let location = job.frame(index);
            if index > 0 {
                render = Some(job.prepare(render.take(), engine, kernel, &location.problem)?);
            }
            let render = render.as_mut().expect("the first picture is prepared");
            let results =
                job.make(engine, render, progress, &mut |drawing, picture| outputs.emerging(drawing, picture))?;
            let frame = format!("frame {} of {}", index + 1, job.frames());
            outputs.finished(&location, &results, (index + 1 < job.frames()).then(|| frame.clone()))?;
            if let Some(counts) = results.counts.filter(|_| check && verdict.as_ref().is_none_or(|it| it.0)) {
                let found = fractal::check(&location.problem, job.precision_of(&location.problem), &counts, progress)?;
                let finding = match (job.frames(), found.passed()) {
                    (1, _) => found.to_string(),
                    (_, true) => format!("in every frame; in the last, {found}"),
                    (_, false) => format!("in {frame}, {found}"),
                };
                verdict = Some((found.passed(), finding));
            }
            Ok(())
        })
    })?;
    if let Some((passed, finding)) = verdict {
        session.judge(passed, finding);
    }
    Ok(())
}
