//! Diffusion of an image, beside the image itself or its Gaussian blur.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use serde_json::json;
use warplab_exercises::diffuse::{self, Model, Schedule, Simulation, Survey};
use warplab_exercises::{Raster, Result, gaussian};

use super::Parameters;
use super::parameters::{DEFAULT_EPSILON, DEFAULT_STEPS};
use super::settings::Settings;
use crate::cli::choice::{Choice, choices};
use crate::cli::exercise::Exercise;
use crate::view::assets::{Assets, assets};
use crate::view::frame::Frame;
use crate::view::images::Page;
use crate::view::panel::{Kind, Order, Panel};
use crate::view::part::{self, Part};
use crate::view::query::Query;
use crate::view::work::Work;

const SCRIPTS: Assets = assets!["diffuse": "panel.js"];

pub const PANEL: Kind = Kind {
    result,
    ..Kind::new::<Diffuse>(Parameters::NAME, SCRIPTS, || {
        let [epsilon, steps, rate] = [DEFAULT_EPSILON, DEFAULT_STEPS as f64, USUAL_RATE].map(|it| it.to_string());
        let diffusivity = Parameters::default().diffusivity().name();
        json!({ "diffusivity": diffusivity, "epsilon": epsilon, "steps": steps, "rate": rate })
    })
};

const MAX_STEPS: u64 = 10_000;
/// τ·g(0), where the command is given no τ.
const USUAL_RATE: f64 = 0.2;
/// A step reaches one pixel, so a part with this halo is exact for as many steps.
const HALO: usize = 64;
/// On the simulator, a part and its halo are no larger than the example.
const SMALL_HALO: usize = 16;

static EXAMPLE: LazyLock<Arc<Page>> = LazyLock::new(|| Page::example(diffuse::example()).into());

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Compare {
    Input,
    Gaussian,
}

choices!(Compare);

#[derive(Default)]
struct Diffuse {
    run: Option<Run>,
}

/// The upload's id, its page, the part of that, and how it is diffused.
type Key = (Option<String>, usize, Part, Model, f64);

struct Run {
    key: Key,
    simulation: Simulation,
    steps: u64,
    work: Work,
}

impl Panel for Diffuse {
    fn frame(&mut self, order @ Order { query, .. }: &Order) -> Result<Frame> {
        let page = page(order)?;
        let ((image, survey), (part, halo)) = (page.working()?, part(order, &page)?);
        let parameters = parameters(query, *survey)?;
        let settings @ Settings { model, tau, epsilon, .. } = &parameters.settings(None, image.scale())?;
        let (steps, (padded, inner)) = (settings.schedule.len(), part.with_halo(halo));

        let key = (order.file_id(), page.number.get(), part, *model, *tau);
        let input = padded.cut(&image.pixels)?;
        let start = || -> Result<Run> {
            let simulation = Simulation::new(order.engine, order.variant, &input, *model)?;
            Ok(Run { key: key.clone(), simulation, steps: 0, work: Work::default() })
        };
        let kept = self.run.take().filter(|run| run.key == key && run.steps <= steps);
        let is_continued = kept.is_some();
        let (mut run, mut result) = kept.map_or_else(start, Ok)?.reach(steps, *tau, order)?;
        let pairs = input.samples().iter().zip(result.samples());
        let diverged = pairs.fold(false, |any, (before, after)| any | (!before.is_nan() & !after.is_finite()));
        // How far a NaN spreads depends on how the steps were split into launches, and the command line runs them at once.
        if is_continued && diverged {
            (run, result) = start()?.reach(steps, *tau, order)?;
        }
        let (work, result) = (self.run.insert(run).work.clone(), inner.cut(&result)?);

        let power = parameters.diffusivity().epsilon_power();
        let mut facts = json!({
            "epsilon": epsilon,
            "epsilons": [1e-2 * (1e-2 * survey.range).powi(power), survey.range.powi(power)],
            "steps": steps,
            "noise": survey.noise / survey.range,
            "sigma": settings.sigma(),
            "diverged": diverged,
            "holes": image.has_holes(),
            "image": page.facts(part),
        });
        let other = match query.choice("compare")? {
            None => None,
            Some(Compare::Input) => Some(inner.cut(&input)?),
            Some(Compare::Gaussian) => {
                let blurred = gaussian::run(order.engine, order.variant, &input, settings.sigma(), order.progress)?;
                let blurred = inner.cut(&blurred)?.into_owned();
                let pairs = result.samples().iter().zip(blurred.samples()).filter(|(_, blurred)| !blurred.is_nan());
                let differences = pairs.map(|(&ours, &theirs)| (f64::from(ours) - f64::from(theirs)).abs());
                facts["difference"] = differences.max_by(f64::total_cmp).map(|most| most * image.scale()).into();
                Some(Cow::Owned(blurred))
            }
        };
        let draw = |pixels: &Raster<f32>| page.screen.draw_result(image, pixels);
        let command = page.read_by(parameters.command_line(), page.image.format());
        let frame = Frame::new(draw(&result), command, work, facts);
        let needs_cpu = order.needs_cpu(part);
        Ok(Frame { other: other.as_deref().map(draw), profile: page.profile(), needs_cpu, ..frame })
    }
}

impl Run {
    /// A run that is cut short has lost count of its steps, and is dropped.
    fn reach(mut self, steps: u64, tau: f64, order: &Order) -> Result<(Self, Raster<f32>)> {
        let schedule = Schedule::steps(steps - self.steps, tau)?;
        if !schedule.is_empty() {
            self.work += Work::measure(order.engine, || self.simulation.advance(&schedule, order.progress))?.1;
        }
        self.steps = steps;
        self.simulation.image().map(|image| (self, image))
    }
}

fn result(order: &Order) -> Result<Vec<u8>> {
    let page = order.page()?;
    let ((image, survey), (part, _)) = (page.working()?, part(order, &page)?);
    let Settings { model, schedule, .. } = parameters(order.query, *survey)?.settings(None, image.scale())?;
    let result = order.on_whole(part, |engine| {
        let mut simulation = Simulation::new(engine, order.variant, &image.pixels, model)?;
        simulation.advance(&schedule, order.progress)?;
        simulation.image()
    })?;
    Ok(image.ready(&result.into(), page.image.format())?.into_bytes()?.0)
}

fn page(order: &Order) -> Result<Arc<Page>> {
    if order.upload.is_some() { order.page() } else { Ok(Arc::clone(&EXAMPLE)) }
}

/// The part that is shown, and its halo.
fn part(order: &Order, page: &Page) -> Result<(Part, usize)> {
    let (fits, shown, halo) = match order.engine.is_simulator() {
        true => (EXAMPLE.size(), EXAMPLE.size().map(|side| side - 2 * SMALL_HALO), SMALL_HALO),
        false => (part::FITS, part::SHOWN, HALO),
    };
    Ok((Part::asked(order.query, page.size(), fits, shown)?, halo))
}

/// An ε or a number of steps that is `auto` comes from the noise, as in the command with no options.
fn parameters(query: &Query, survey: Survey) -> Result<Parameters> {
    let diffusivity = query.choice("diffusivity")?.unwrap_or(Parameters::default().diffusivity());
    let (is_auto, auto) = (|name| query.text(name) == Some("auto"), survey.denoising(diffusivity, 1.0));
    let epsilon = match is_auto("epsilon") {
        true => auto.0,
        false => query.number("epsilon", 0.0..=f64::INFINITY)?.unwrap_or(DEFAULT_EPSILON),
    };
    let steps = if is_auto("steps") { auto.1 } else { query.number("steps", 0..=MAX_STEPS)?.unwrap_or(DEFAULT_STEPS) };
    let rate = query.number("rate", 0.0..=1e3)?.filter(|&rate| rate != USUAL_RATE);
    // Twelve digits drop the rounding of the product from the command line.
    let tau = rate.and_then(|rate| format!("{:.11e}", rate * epsilon.powi(diffusivity.tau_power())).parse().ok());
    let compare_gaussian = (query.choice("compare")? == Some(Compare::Gaussian)).then_some(None);
    let (diffusivity, epsilon, steps) = (Some(diffusivity), Some(epsilon), Some(steps));
    Ok(Parameters { diffusivity, epsilon, steps, tau, compare_gaussian, ..Parameters::default() })
}
