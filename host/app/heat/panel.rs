//! Heat that spreads from painted spots, or from an init file.

use std::fmt::Write;
use std::time::Duration;

use gpu_kernels::heat::resident;
use serde_json::json;
use warplab_exercises::heat::{self, Initial, Simulation, Spot};
use warplab_exercises::{Error, Result, Variant};

use super::brush;
use crate::files::npy;
use crate::picture::HeatMap;
use crate::view::assets::{Assets, assets};
use crate::view::command::Command;
use crate::view::frame::Frame;
use crate::view::panel::{Order, Panel};
use crate::view::query::Query;
use crate::view::uploads::Upload;

pub const SCRIPTS: Assets = assets!["heat": "panel.js", "plot.js"];

const MAX_STEPS: u64 = 1_000_000;
/// The averages are taken about this often on the way from step 0, after whole launches of the tuned kernel.
const READINGS: u64 = 32;
const LAUNCH: u64 = 16;
/// A longer history loses every second reading.
const MAX_HISTORY: usize = 256;

#[derive(Default)]
pub struct Heat {
    run: Option<Run>,
}

struct Run {
    /// The parameters that decide the start, and the constant.
    key: ([Option<String>; 3], f64),
    simulation: Simulation<f64>,
    input: Option<String>,
    degree: f64,
    steps: u64,
    time: Duration,
    /// The step, the average, and the average absolute difference.
    history: Vec<(u64, f64, f64)>,
}

impl Run {
    fn read_averages(&mut self) -> Result<()> {
        let summary = self.simulation.summary()?;
        if self.history.len() == MAX_HISTORY {
            self.history = self.history.iter().copied().step_by(2).collect();
        }
        self.history.push((self.steps, summary.average, summary.average_absolute_difference));
        Ok(())
    }
}

impl Panel for Heat {
    fn frame(&mut self, order @ Order { query, .. }: &Order) -> Result<Frame> {
        let steps = query.number("steps", 0..=MAX_STEPS)?.unwrap_or(64);
        let constant = query.number("constant", -10.0..=10.0)?.unwrap_or(0.8);
        let key = (["file", "blank", "strokes"].map(|name| query.text(name).map(str::to_owned)), constant);
        // A run that is cut short has lost count of its steps, so it is only put back at the end.
        let mut run = match self.run.take().filter(|run| run.key == key && run.steps <= steps) {
            Some(run) => run,
            None => {
                let initial = initial(query, order.upload)?;
                let input = match initial {
                    _ if !is_painted(query) => order.file_name(),
                    Initial::Sparse { .. } => Some("painted.txt"),
                    _ => Some("painted.npy"),
                };
                let simulation = Simulation::new(order.engine, order.variant, &initial, constant)?;
                let (input, history) = (input.map(str::to_owned), Vec::new());
                let degree = order.upload.map(Upload::grid).transpose()?.map_or(1.0, degree);
                let mut run = Run { key, simulation, input, degree, steps: 0, time: Duration::ZERO, history };
                run.read_averages().map(|()| run)?
            }
        };
        while run.steps < steps {
            let stride = steps.div_ceil(READINGS).next_multiple_of(LAUNCH).min(steps - run.steps);
            run.time += order.engine.time(|| run.simulation.advance(stride, order.progress))?.1;
            run.steps += stride;
            run.read_averages()?;
        }
        let run = self.run.insert(run);

        let grid = run.simulation.grid()?;
        let [width, height] = [grid.width(), grid.height()];
        let is_small = width <= resident::MAX_WIDTH as usize && height <= resident::MAX_HEIGHT as usize;
        let kernel = match order.variant {
            Variant::Tuned if is_small => "heat_resident_f64",
            Variant::Tuned => "heat_tuned_f64",
            _ => "heat_textbook_f64",
        };
        let command = Command::new("heat").reading(run.input.as_deref()).option("-n", steps).option("-d", constant);
        let facts = json!({
            "cells": [width, height],
            "plot": HeatMap::plot(width, height),
            "history": run.history,
            "degree": run.degree,
        });
        let kernels = vec![kernel.into(), "heat_sums_f64".into()];
        Ok(Frame::new(HeatMap::fit(&grid).draw(&grid), command, run.time, kernels, facts))
    }
}

/// The power of ten of which the hottest cell has some hundreds, as the brush does.
fn degree(grid: &Initial) -> f64 {
    let hottest: f64 = match grid {
        Initial::Sparse { spots, .. } => spots.iter().fold(0.0, |most, spot| spot.value.abs().max(most)),
        Initial::Dense(grid) => grid.samples().iter().fold(0.0, |most, value| value.abs().max(most)),
        _ => unreachable!("the readers give no other kind of start"),
    };
    if hottest == 0.0 { 1.0 } else { 10f64.powf((hottest.log10().floor() - 2.0).clamp(-300.0, 300.0)) }
}

fn is_painted(query: &Query) -> bool {
    query.text("strokes").or(query.text("blank")).is_some()
}

fn initial(query: &Query, upload: Option<&Upload>) -> Result<Initial> {
    let mut initial = upload.map_or_else(|| Ok(heat::example()), |upload| upload.grid().cloned())?;
    let (width, height) = initial.size();
    if query.text("blank").is_some() {
        initial = Initial::Sparse { width, height, spots: Vec::new() };
    }
    let painted = brush::spots(query.text("strokes").unwrap_or(""), [width, height])?;
    match &mut initial {
        Initial::Sparse { spots, .. } => spots.extend(painted),
        Initial::Dense(grid) => {
            painted.iter().for_each(|spot| grid.samples_mut()[(spot.y * width + spot.x) as usize] = spot.value);
        }
        _ => unreachable!("the readers give no other kind of start"),
    }
    Ok(initial)
}

/// The start that the query describes, as a file for `warplab heat`, if anything was painted.
pub fn painted_file(query: &Query, upload: Option<&Upload>) -> Result<Option<Vec<u8>>> {
    if !is_painted(query) {
        return Ok(None);
    }
    Ok(Some(match initial(query, upload)? {
        Initial::Sparse { width, height, spots } => {
            let mut text = format!("{width} {height}\n");
            for Spot { x, y, value } in spots {
                // Writing to a string cannot fail.
                let _ = writeln!(text, "{x} {y} {value:?}");
            }
            text.into_bytes()
        }
        Initial::Dense(grid) => {
            let mut bytes = Vec::new();
            let failure = |source| Error::Io { action: "encode", path: "the grid".into(), source };
            npy::write(&mut bytes, &grid).map_err(failure)?;
            bytes
        }
        _ => unreachable!("the readers give no other kind of start"),
    }))
}
