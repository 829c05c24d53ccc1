//! Diffusion of an image, beside the image itself or its Gaussian blur.

use std::time::Duration;

use serde_json::json;
use warplab_exercises::diffuse::{self, Diffusivity, Model, Schedule, Simulation};
use warplab_exercises::{Raster, Result, Variant, gaussian};

use crate::cli::choice::Choice;
use crate::cli::choice::choices;
use crate::files::image::Working;
use crate::view::assets::{Assets, assets};
use crate::view::command::Command;
use crate::view::frame::Frame;
use crate::view::panel::{Order, Panel};

pub const SCRIPTS: Assets = assets!["diffuse": "panel.js"];

const MAX_STEPS: u64 = 10_000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Compare {
    Input,
    Gaussian,
}

choices!(Compare);

#[derive(Default)]
pub struct Diffuse {
    /// The upload's id, and its pixels.
    input: Option<(Option<String>, Working)>,
    run: Option<Run>,
}

struct Run {
    simulation: Simulation,
    model: Model,
    tau: f64,
    steps: u64,
    time: Duration,
}

impl Panel for Diffuse {
    fn frame(&mut self, order @ Order { query, .. }: &Order) -> Result<Frame> {
        let diffusivity = query.choice("diffusivity")?.unwrap_or(Diffusivity::Huber);
        let model = Model::new(diffusivity, query.number("epsilon", 0.0..=1e3)?.unwrap_or(0.01))?;
        let tau = query.number("tau", 0.0..=1e3)?.unwrap_or(model.default_tau());
        let (steps, compare) = (query.number("steps", 0..=MAX_STEPS)?.unwrap_or(100), query.choice("compare")?);

        let (_, input) = match self.input.take().filter(|(id, _)| *id == order.file_id()) {
            Some(kept) => self.input.insert(kept),
            None => {
                self.run = None;
                let example = || Ok(Working::from_pixels(diffuse::example()));
                let input = order.upload.map_or_else(example, |upload| upload.image()?.to_working(false))?;
                self.input.insert((order.file_id(), input))
            }
        };
        let start = || -> Result<Run> {
            let simulation = Simulation::new(order.engine, order.variant, &input.pixels, model)?;
            Ok(Run { simulation, model, tau, steps: 0, time: Duration::ZERO })
        };
        let kept = self.run.take().filter(|run| (run.model, run.tau) == (model, tau) && run.steps <= steps);
        let is_continued = kept.is_some();
        let (mut run, mut result) = kept.map_or_else(start, Ok)?.reach(steps, order)?;
        let is_finite = result.samples().iter().fold(true, |all, sample| all & sample.is_finite());
        // How far a NaN spreads depends on how the steps were split into launches, and the command line runs them at once.
        if is_continued && !is_finite {
            (run, result) = start()?.reach(steps, order)?;
        }
        let time = self.run.insert(run).time;

        let sigma = (2.0 * tau * steps as f64 * model.at_zero()).sqrt();
        let mut facts = json!({ "sigma": sigma, "diverged": !is_finite });
        let other = match compare {
            None => None,
            Some(Compare::Input) => Some(input.picture(&input.pixels)),
            Some(Compare::Gaussian) => {
                let blurred = gaussian::run(order.engine, order.variant, &input.pixels, sigma, order.progress)?;
                let differences =
                    result.samples().iter().zip(blurred.samples()).map(|(one, other)| (one - other).abs());
                facts["difference"] = differences.max_by(f32::total_cmp).into();
                Some(input.picture(&blurred))
            }
        };
        let command = Command::new("diffuse")
            .reading(order.file_name())
            .option("--diffusivity", diffusivity.name())
            .maybe("--epsilon", (!model.is_linear()).then(|| model.epsilon()))
            .option("--tau", tau)
            .option("--steps", steps);
        let command = if compare == Some(Compare::Gaussian) { command.word("--compare-gaussian") } else { command };
        let kernels = kernels(order.variant, model, result.channels());
        let frame = Frame::new(input.picture(&result), command, time, kernels, facts);
        Ok(Frame { other, profile: order.file_profile(), ..frame })
    }
}

impl Run {
    /// A run that is cut short has lost count of its steps, and is dropped.
    fn reach(mut self, steps: u64, order: &Order) -> Result<(Self, Raster<f32>)> {
        let schedule = Schedule::steps(steps - self.steps, self.tau)?;
        if !schedule.is_empty() {
            self.time += order.engine.time(|| self.simulation.advance(&schedule, order.progress))?.1;
        }
        self.steps = steps;
        self.simulation.image().map(|image| (self, image))
    }
}

fn kernels(variant: Variant, model: Model, channels: usize) -> Vec<String> {
    let g = model.diffusivity().name().replace('-', "");
    let names = match variant {
        Variant::Tuned if model.is_linear() => vec!["tuned_chain_one".into()],
        Variant::Tuned => vec![format!("tuned_chain_{g}_{channels}")],
        Variant::Textbook if model.diffusivity() == Diffusivity::Linear => vec!["laplacian".into()],
        _ => vec!["gradient".into(), format!("scale_{g}"), "divergence".into(), "update".into()],
    };
    names.iter().map(|name| format!("diffuse_{name}")).collect()
}
