//! Heat that spreads from painted spots, or from an init file.

use serde_json::json;
use warplab_exercises::Result;
use warplab_exercises::heat::Simulation;

use super::{Parameters, start};
use crate::cli::exercise::Exercise;
use crate::picture::HeatMap;
use crate::view::assets::{Assets, assets};
use crate::view::frame::Frame;
use crate::view::panel::{Kind, Order, Panel};
use crate::view::part::Part;
use crate::view::work::Work;

const SCRIPTS: Assets = assets!["heat": "panel.js", "plot.js"];

pub const PANEL: Kind = Kind {
    receive: start::receive,
    input: start::own_file,
    ..Kind::new::<Heat>(Parameters::NAME, SCRIPTS, || {
        let usual = Parameters::default();
        json!({ "steps": usual.steps().to_string(), "constant": usual.constant().to_string() })
    })
};

const MAX_STEPS: u64 = 1_000_000;
/// The averages are taken about this often on the way from step 0, after whole launches of the tuned kernel.
const READINGS: u64 = 32;
const LAUNCH: u64 = 16;
/// A longer history loses every second reading.
const MAX_HISTORY: usize = 256;

#[derive(Default)]
struct Heat {
    run: Option<Run>,
}

struct Run {
    /// The parameters that decide the start, and the constant.
    key: ([Option<String>; 4], f64),
    simulation: Simulation<f64>,
    input: Option<String>,
    degree: f64,
    part: Option<Part>,
    steps: u64,
    work: Work,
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
        let parameters = Parameters {
            steps: query.number("steps", 0..=MAX_STEPS)?,
            constant: query.number("constant", -10.0..=10.0)?,
            ..Parameters::default()
        };
        let (steps, constant) = (parameters.steps(), parameters.constant());
        let key = (["file", "blank", "strokes", "small"].map(|name| query.text(name).map(str::to_owned)), constant);
        // A run that is cut short has lost count of its steps, so it is only put back at the end.
        let mut run = match self.run.take().filter(|run| run.key == key && run.steps <= steps) {
            Some(run) => run,
            None => {
                let initial = start::initial(query, order.upload)?;
                let input = start::own_name(query, order.upload)?.or(order.file_name().map(str::to_owned));
                let simulation = Simulation::new(order.engine, order.variant, &initial, constant)?;
                let (part, history) = (start::part(query, order.upload)?, Vec::new());
                let degree = start::degree(order.upload)?;
                let mut run = Run { key, simulation, input, degree, part, steps: 0, work: Work::default(), history };
                run.read_averages().map(|()| run)?
            }
        };
        while run.steps < steps {
            let stride = steps.div_ceil(READINGS).next_multiple_of(LAUNCH).min(steps - run.steps);
            run.work += Work::measure(order.engine, || run.simulation.advance(stride, order.progress))?.1;
            run.steps += stride;
            run.read_averages()?;
            run.work += Work::untimed(order.engine);
        }
        let run = self.run.insert(run);

        let grid = run.simulation.grid()?;
        let [width, height] = [grid.width(), grid.height()];
        let command = parameters.command_line().reading(run.input.as_deref());
        let facts = json!({
            "cells": [width, height],
            "plot": HeatMap::plot(width, height),
            "history": run.history,
            "part": run.part,
            "degree": run.degree,
        });
        Ok(Frame::new(HeatMap::fit(&grid).draw(&grid), command, run.work.clone(), facts))
    }
}
