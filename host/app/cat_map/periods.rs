//! `--period` and `--plot-periods`, which need no image and no device.

use std::ops::RangeInclusive;
use std::path::Path;

use rayon::prelude::*;
use warplab_exercises::cat_map::{self, Matrix, Method};
use warplab_exercises::{Raster, Result};

use crate::cli::console;
use crate::cli::failure::{Failure, Outcome, usage};
use crate::cli::files::Sink;
use crate::cli::options::Options;
use crate::picture::scatter;

/// The most steps that `--check` takes: some minutes' worth.
const MOST_STEPS: u64 = 20_000_000_000;

pub fn print(n: u64, matrix: Matrix, options: &Options<Method>) -> Outcome {
    let period = cat_map::period(matrix, n)?;
    check(n..=n, &[period], matrix, options)?;
    Ok(console::print(period)?)
}

pub fn plot(largest: u64, matrix: Matrix, options: &Options<Method>) -> Outcome {
    let default = (!options.show).then_some(Path::new("cat-map-periods.png"));
    let sink = Sink::open(options.output.as_deref().or(default), None)?;
    // A side at which the matrix has no inverse has no period, and gets 0.
    let periods: Vec<_> = (1..=largest).into_par_iter().map(|n| cat_map::period(matrix, n).unwrap_or(0)).collect();
    check(1..=largest, &periods, matrix, options)?;
    let picture = scatter(&periods, &format!("Steps until an N × N image returns, against N; matrix {matrix}"));
    match sink {
        Some(Sink::Numbers(output)) => output.save_numbers(&Raster::new(1, periods.len(), 1, periods)?)?,
        Some(Sink::Picture(output)) => output.save_picture(&picture)?,
        _ => {}
    }
    if options.show {
        console::draw(&picture)?;
    } else if options.output.is_none() {
        options.console.note("wrote cat-map-periods.png");
    }
    Ok(())
}

/// With `--check`, finds each period again by stepping.
fn check(sides: RangeInclusive<u64>, periods: &[u64], matrix: Matrix, options: &Options<Method>) -> Outcome {
    if !options.check {
        return Ok(());
    }
    let steps = periods.iter().fold(0u64, |sum, &period| sum.saturating_add(period));
    if steps > MOST_STEPS {
        return usage(format!("--check would take {steps} steps, and takes at most {MOST_STEPS}; use a smaller N"));
    }
    let claims: Vec<_> = sides.zip(periods.iter().copied()).filter(|&(_, period)| period > 0).collect();
    let stepped: Vec<_> = options.console.with_progress("reference", steps, |progress| {
        claims.par_iter().map(|&(n, _)| cat_map::period_by_stepping(matrix, n, progress)).collect::<Result<_>>()
    })?;
    if let Some(((n, period), steps)) = claims.into_iter().zip(stepped).find(|((_, period), steps)| period != steps) {
        return Err(Failure::Check(format!("a side of {n} returns after {steps} steps, not {period}")));
    }
    console::tell("check passed: stepping gives the same");
    Ok(())
}
