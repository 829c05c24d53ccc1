//! `warplab heat`.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use warplab_device as device;
use warplab_exercises::engine::memory;
use warplab_exercises::heat::{self, Initial, Method, Simulation};
use warplab_exercises::{Engine, Error, Progress, Real, Result};

use super::init;
use super::parameters::{Parameters, Precision};
use crate::cli::choice::Choice;
use crate::cli::console;
use crate::cli::exercise::Exercise;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::files::{Sink, steps_between_frames};
use crate::cli::guard::Guard;
use crate::cli::number::decimal;
use crate::cli::options::Options;
use crate::cli::session::Session;
use crate::files::{Format, npy};
use crate::picture::HeatMap;

pub fn run(parameters: Parameters, options: Options<Method>) -> Outcome {
    match parameters.precision {
        Precision::F32 => run_in::<f32>(parameters, options),
        Precision::F64 => run_in::<f64>(parameters, options),
    }
}

fn run_in<T: Real + npy::Element>(parameters: Parameters, options: Options<Method>) -> Outcome {
    let (steps, c, file) = (parameters.steps(), parameters.constant(), parameters.file);
    let input = (!options.example).then(|| file.as_deref().unwrap_or(Path::new("init")));
    let in_place = Guard::new(input, options.report.as_deref())?.admit_named(options.output.as_deref())?;
    if let Some(in_place) = &in_place {
        in_place.refuse_loss(npy::loss_in_rewriting(in_place.path(), Some(<T as npy::Element>::CODE))?)?;
    }
    let mut sink = Sink::open(options.output.as_deref(), options.frames)?;
    let load = || match input.map(|path| init::read(path, &heat::admit::<T>)) {
        None => Ok(heat::example()),
        Some(Err(Error::Io { source, .. })) if file.is_none() && source.kind() == ErrorKind::NotFound => {
            Err(Failure::Failed("there is no file named init in this folder; name a file, or use --example".into()))
        }
        Some(read) => Ok(read?),
    };
    let (mut session, initial) = Session::start(options, || {
        let initial = load()?;
        // A sparse start may name a grid that is about to be refused.
        if let (Some(Sink::Numbers(output)), Initial::Dense(_) | Initial::DenseF32(_)) = (&mut sink, &initial)
            && matches!(Format::of(output.path()), Ok(Format::Npy))
        {
            output.reserve(initial.cells() * size_of::<T>() as u64);
        }
        Ok(initial)
    })?;
    if session.options.kernel.is_none() {
        let at_once = steps / session.options.frames.map_or(1, u64::from);
        session.kernel = Method::quicker::<T>(initial.size(), c, at_once);
        let how = if session.kernel == Method::Spectral { "skips to the last step" } else { "takes every step" };
        session.console.note(format!("kernel: {}, which {how}", session.kernel.name()));
    }
    let is_spectral = session.kernel == Method::Spectral;
    if !heat::is_stable(c) && !is_spectral {
        console::warn(format_args!("-d {c:?} is unstable; it must lie in [0, 1] for the temperatures to stay bounded"));
    }

    let wants_grid = sink.is_some() || session.options.show || session.options.check;
    let mut simulation = Simulation::<T>::new(&session.engine, session.kernel, &initial, c).map_err(offer_f32::<T>)?;
    if wants_grid {
        // Better to refuse now than after the run.
        let bytes = size_of::<T>() as u128 + if session.options.check { 16 } else { 0 };
        memory::ensure(u128::from(initial.cells()) * bytes, "keeping the result for -o, --show or --check")
            .map_err(offer_f32::<T>)?;
    }

    // The result takes the start's place in memory, unless something starts again.
    let jumps_again = is_spectral && matches!(sink, Some(Sink::Frames(..)));
    let initial = (session.options.check || session.is_timed() || jumps_again).then_some(initial);
    let initial = || initial.as_ref().expect("it is kept for whatever starts again");

    let quicker = "--device cpu gives the same grid far sooner, and -n 20 checks the same kernels";
    session.with_progress("heat", steps, quicker, |progress| match &mut sink {
        Some(Sink::Frames(animation, frames)) => steps_between_frames(steps, *frames).try_for_each(|steps| {
            simulation.advance(steps, progress)?;
            let grid = simulation.grid()?;
            animation.push(&HeatMap::fit(&grid).draw(&grid))
        }),
        _ => simulation.advance(steps, progress),
    })?;
    if jumps_again {
        // One jump costs no more than a frame, and has none of the frames' rounding.
        drop(simulation);
        simulation = Simulation::new(&session.engine, session.kernel, initial(), c)?;
        simulation.advance(steps, Progress::NONE)?;
    }
    let summary = simulation.summary()?;
    let grid = wants_grid.then(|| simulation.grid()).transpose()?;
    drop(simulation);
    if !summary.average.is_finite() {
        console::warn("the run diverged: some cells are no longer finite; use -d between 0 and 1");
    }

    let compare = if is_spectral { heat::check_spectral } else { heat::check };
    let check = |session: &mut Session<Method>| match &grid {
        Some(grid) => session.check(steps, |progress| compare(grid, initial(), c, steps, progress)),
        None => Ok(()),
    };
    if let Some(in_place) = in_place {
        in_place.admit_result(&mut session, summary.average.is_finite(), check)?;
    }
    session.write_and_close(|| match (sink, &grid) {
        (Some(Sink::Numbers(output)), Some(grid)) => output.save_numbers(grid),
        (Some(Sink::Picture(output)), Some(grid)) => output.save_picture(&HeatMap::fit(grid).draw(grid)),
        (Some(Sink::Frames(animation, _)), _) => animation.finish(),
        _ => Ok(()),
    })?;
    let [average, difference] = [summary.average, summary.average_absolute_difference].map(decimal);
    session.print(format_args!("average: {average}"))?;
    session.print(format_args!("average absolute difference: {difference}"))?;
    if let Some(grid) = grid.as_ref().filter(|_| session.options.show) {
        session.show_map(grid)?;
    }
    check(&mut session)?;
    drop(grid);
    session.finish(Parameters::NAME, |engine, kernel| timed::<T>(engine, kernel, initial(), steps, c))
}

/// Adds the smaller precision to the ways out of a lack of memory.
fn offer_f32<T>(error: Error) -> Error {
    match error {
        Error::Memory(_) | Error::Device(device::Error::OutOfMemory { .. }) if size_of::<T>() > size_of::<f32>() => {
            Error::Memory(format!("{error}, or halve the grid's memory with --precision f32"))
        }
        _ => error,
    }
}

/// Runs from the start, and gives the time of the steps and the two sums.
pub(super) fn timed<T: Real>(
    engine: &Engine,
    kernel: Method,
    initial: &Initial,
    steps: u64,
    c: f64,
) -> Result<Duration> {
    let mut simulation = Simulation::<T>::new(engine, kernel, initial, c)?;
    let run = || simulation.advance(steps, Progress::NONE).and_then(|()| simulation.summary());
    Ok(engine.time(run)?.1)
}
