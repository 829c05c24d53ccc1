//! Diffusion of an image, beside the image itself or its Gaussian blur.

use serde_json::json;
use warplab_exercises::diffuse::{self, Model, Schedule, Simulation};
use warplab_exercises::{Raster, Result, gaussian};

use super::Parameters;
use super::compare::differences;
use super::parameters::{DEFAULT_EPSILON, DEFAULT_STEPS};
use super::settings::Settings;
use crate::cli::choice::Choice;
use crate::cli::choice::choices;
use crate::cli::exercise::Exercise;
use crate::files::image::Working;
use crate::view::assets::{Assets, assets};
use crate::view::frame::Frame;
use crate::view::panel::{Kind, Order, Panel};
use crate::view::work::Work;

const SCRIPTS: Assets = assets!["diffuse": "panel.js"];

pub const PANEL: Kind = Kind::new::<Diffuse>(Parameters::NAME, SCRIPTS, || {
    let usual = Parameters::default();
    let (epsilon, steps) = (DEFAULT_EPSILON.to_string(), DEFAULT_STEPS.to_string());
    json!({ "diffusivity": usual.diffusivity().name(), "epsilon": epsilon, "steps": steps })
});

const MAX_STEPS: u64 = 10_000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Compare {
    Input,
    Gaussian,
}

choices!(Compare);

#[derive(Default)]
struct Diffuse {
    /// The upload's id, and its pixels.
    input: Option<(Option<String>, Working)>,
    run: Option<Run>,
}

struct Run {
    simulation: Simulation,
    model: Model,
    tau: f64,
    steps: u64,
    work: Work,
}

impl Panel for Diffuse {
    fn frame(&mut self, order @ Order { query, .. }: &Order) -> Result<Frame> {
        let (usual, compare) = (Parameters::default(), query.choice("compare")?);
        let steps = query.number("steps", 0..=MAX_STEPS)?.unwrap_or(DEFAULT_STEPS);
        let parameters = Parameters {
            diffusivity: query.choice("diffusivity")?,
            epsilon: Some(query.number("epsilon", 0.0..=1e3)?.unwrap_or(DEFAULT_EPSILON)),
            tau: query.number("tau", 0.0..=1e3)?,
            steps: Some(steps),
            compare_gaussian: (compare == Some(Compare::Gaussian)).then_some(None),
            ..usual
        };

        let (_, input) = match self.input.take().filter(|(id, _)| *id == order.file_id()) {
            Some(kept) => self.input.insert(kept),
            None => {
                self.run = None;
                let example = || Ok(Working::from_pixels(diffuse::example()));
                let input = order.upload.map_or_else(example, |upload| upload.image()?.to_working(false))?;
                self.input.insert((order.file_id(), input))
            }
        };
        let Settings { model, tau, .. } = parameters.settings(None, input.scale())?;
        let start = || -> Result<Run> {
            let simulation = Simulation::new(order.engine, order.variant, &input.pixels, model)?;
            Ok(Run { simulation, model, tau, steps: 0, work: Work::default() })
        };
        let kept = self.run.take().filter(|run| (run.model, run.tau) == (model, tau) && run.steps <= steps);
        let is_continued = kept.is_some();
        let (mut run, mut result) = kept.map_or_else(start, Ok)?.reach(steps, order)?;
        let is_finite = !input.has_diverged(&result);
        // How far a NaN spreads depends on how the steps were split into launches, and the command line runs them at once.
        if is_continued && !is_finite {
            (run, result) = start()?.reach(steps, order)?;
        }
        let work = self.run.insert(run).work.clone();

        let sigma = (2.0 * tau * steps as f64 * model.at_zero()).sqrt();
        let mut facts = json!({ "sigma": sigma, "diverged": !is_finite });
        let other = match compare {
            None => None,
            Some(Compare::Input) => Some(input.picture(&input.pixels)),
            Some(Compare::Gaussian) => {
                let blurred = gaussian::run(order.engine, order.variant, &input.pixels, sigma, order.progress)?;
                facts["difference"] = differences(input, &result, &blurred).max_by(f64::total_cmp).into();
                Some(input.picture(&blurred))
            }
        };
        let command = parameters.command_line().reading(order.file_name());
        let frame = Frame::new(input.picture(&result), command, work, facts);
        Ok(Frame { other, profile: order.file_profile(), ..frame })
    }
}

impl Run {
    /// A run that is cut short has lost count of its steps, and is dropped.
    fn reach(mut self, steps: u64, order: &Order) -> Result<(Self, Raster<f32>)> {
        let schedule = Schedule::steps(steps - self.steps, self.tau)?;
        if !schedule.is_empty() {
            self.work += Work::measure(order.engine, || self.simulation.advance(&schedule, order.progress))?.1;
        }
        self.steps = steps;
        self.simulation.image().map(|image| (self, image))
    }
}
