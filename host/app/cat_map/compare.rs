//! `--compare`: the three kernels on one image, and why their times differ.

use warplab_exercises::cat_map::Method;
use warplab_exercises::{Check, Raster};

use super::command::Job;
use crate::cli::choice::Choice;
use crate::cli::console;
use crate::cli::failure::Outcome;
use crate::cli::report::Timing;
use crate::cli::session::Session;

pub const KERNELS: [Method; 3] = [Method::PerStep, Method::Textbook, Method::Tuned];

/// Times each kernel, after a run that warms it up and must give `result`.
pub fn run(session: &mut Session<Method>, job: &Job, result: &Raster<u8>) -> Outcome {
    let (steps, runs) = (job.steps.unsigned_abs(), session.options.repeats.unwrap_or(1));
    let mut rows = vec![["kernel", "stores", "trips through memory", "steps a pixel", "ms"].map(String::from).to_vec()];
    for kernel in KERNELS {
        let (simulation, timing) =
            session.console.with_progress(&kernel.name(), steps * u64::from(runs + 1), |progress| {
                let (simulation, _) = job.timed(&session.engine, kernel, progress)?;
                Timing::measure(runs, || Ok(job.timed(&session.engine, kernel, progress)?.1))
                    .map(|timing| (simulation, timing))
            })?;
        let check = Check::compare(&simulation.image()?, result, 0.0);
        if !check.passed() {
            session.judge(false, format!("{} and {} differ: {check}", kernel.name(), session.kernel.name()));
        }
        let (stores, arithmetic) = if kernel == Method::Tuned { ("in runs", 0) } else { ("scattered", steps) };
        let figures = [simulation.launches().to_string(), arithmetic.to_string(), format!("{:.3}", timing.kernel_ms())];
        rows.push([kernel.name(), stores.into()].into_iter().chain(figures).collect());
    }
    console::tell_lines(console::table(&rows, 2));
    session.console.note(
        "per-step pays for memory at every step, and textbook for two divisions; tuned takes the matrix's power on \
         the host, and only moves the pixels",
    );
    if session.engine.is_simulator() {
        session.console.note("note: these are the simulator's times, which say nothing about a GPU's");
    }
    Ok(())
}
