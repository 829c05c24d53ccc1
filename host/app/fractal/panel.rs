//! The Mandelbrot and Julia sets.

use std::time::Duration;

use serde_json::{Value, json};
use warplab_exercises::fractal::{Colouring, Complex, Method, Precision, Probe, Problem, Render, Set, Transform};
use warplab_exercises::{Result, Variant};

use super::location::Location;
use crate::cli::choice::Choice;
use crate::picture::from_rgb;
use crate::view::assets::{Assets, assets};
use crate::view::command::Command;
use crate::view::frame::Frame;
use crate::view::panel::{Order, Panel};

pub const SCRIPTS: Assets = assets!["fractal": "panel.js", "decimal.js", "julia.js", "transform.js"];

const MAX_ITERATIONS: u32 = 10_000_000;
const MAX_SAMPLES: u32 = 16;
/// The most launches for a picture that is watched as it emerges.
const PASSES: u32 = 256;

/// A deep zoom's drafts share one reference orbit while the view moves, which may change a few of their counts. A
/// finished picture follows the orbit of its own centre, as the command line does.
#[derive(Default)]
pub struct Fractal {
    draft: Option<Kept>,
    finished: Option<Kept>,
    probe: Option<Probe>,
}

struct Kept {
    render: Render,
    problem: Problem,
    method: Method,
    /// The iterations that it has counted to, and how long they took.
    counted: Option<(u32, Duration)>,
}

impl Panel for Fractal {
    fn frame(&mut self, order @ Order { engine, query, .. }: &Order) -> Result<Frame> {
        let (mut location, mut doubt) = (location(order)?, None);
        if !location.has_limit {
            let probe = self.probe.get_or_insert_with(|| Probe::up_to(MAX_ITERATIONS));
            let limit = probe.settle(&location.problem, order.progress)?;
            (location.problem.iterations, doubt) = (limit.iterations, limit.doubt);
        }
        let Location { problem, colouring, samples, .. } = &location;
        let (precision, until) = (problem.precision(), query.number("until", 1..=MAX_ITERATIONS)?);
        let (method, samples) = match until {
            Some(_) => (Method::Progressive { pass: problem.iterations.div_ceil(PASSES) }, 1),
            None => (order.variant.into(), *samples),
        };
        let (is_draft, until) = (until.is_some() || query.text("draft").is_some(), until.unwrap_or(u32::MAX));

        let slot = if is_draft { &mut self.draft } else { &mut self.finished };
        slot.take_if(|kept| !is_draft && precision == Precision::Deep && kept.problem != *problem);
        let goes_on = |kept: &Kept| {
            let is_behind = kept.counted.is_some_and(|(done, _)| done < until || until == u32::MAX);
            is_behind && (&kept.problem, kept.method, samples) == (problem, method, 1)
        };
        let (render, counted) = match slot.take() {
            Some(kept) if goes_on(&kept) => (kept.render, kept.counted),
            Some(Kept { mut render, .. }) => render.restart(method, problem, precision).map(|()| (render, None))?,
            None => (Render::new(engine, method, problem, precision)?, None),
        };
        let kept = slot.insert(Kept { render, problem: problem.clone(), method, counted: None });

        let (render, (done, mut time), mut is_unfinished) = (&mut kept.render, counted.unwrap_or_default(), false);
        render.prepare(colouring, samples)?;
        if samples > 1 {
            time = engine.time(|| render.blend(colouring, samples, order.progress).map(drop))?.1;
        } else {
            let counting;
            (is_unfinished, counting) = engine.time(|| render.advance(until - done, order.progress))?;
            kept.counted = Some((until, time + counting));
            time += counting + engine.time(|| render.draw(colouring).map(drop))?.1;
        }
        let picture = render.prepare(colouring, samples)?.image().map(from_rgb)?;

        let facts = json!({
            "iterations": problem.iterations,
            "precision": precision.to_string(),
            "doubt": doubt.map(|doubt| doubt.to_string()),
            "unfinished": is_unfinished,
        });
        let frame = Frame::new(picture, command(&location), time, kernels(order.variant, precision), facts);
        Ok(Frame { location: Some(location), ..frame })
    }
}

/// The parameters that ask for `location`, at any size. What the page cannot take is cut down, with a warning.
pub fn parameters(Location { problem, has_limit, colouring, samples, warnings }: &mut Location) -> Value {
    if *has_limit && problem.iterations > MAX_ITERATIONS {
        warnings.push(format!("the page stops at {MAX_ITERATIONS} iterations, not {}", problem.iterations));
    }
    let c = problem.c().map_or_else(Default::default, |c| c.map(|part| part.to_string()));
    let [rotate, stretch, stretch_angle] = unusual(problem.transform).map(Option::unwrap_or_default);
    json!({
        "cre": c[0],
        "cim": c[1],
        "re": problem.center[0].to_string(),
        "im": problem.center[1].to_string(),
        "radius": problem.radius.to_string(),
        "rotate": rotate,
        "stretch": stretch,
        "stretch_angle": stretch_angle,
        "iterations": if *has_limit { problem.iterations.min(MAX_ITERATIONS).to_string() } else { String::new() },
        "samples": MAX_SAMPLES.min(*samples).to_string(),
        "palette": colouring.palette.name(),
        "density": colouring.density.to_string(),
        "shift": colouring.shift.to_string(),
        "relief": colouring.relief.to_string(),
    })
}

/// The rotation, the stretch and its angle, each unless it has its default.
fn unusual(Transform { rotate, stretch, stretch_angle, .. }: Transform) -> [Option<String>; 3] {
    [(rotate, 0.0), (stretch, 1.0), (stretch_angle, 0.0)]
        .map(|(value, usual)| (value != usual).then(|| format!("{value:?}")))
}

fn location(order @ Order { query, .. }: &Order) -> Result<Location> {
    let c = query.text("cre").zip(query.text("cim"));
    let mut problem = Problem::new(if c.is_some() { Set::Julia(Complex::ZERO) } else { Set::Mandelbrot });
    if let Some((re, im)) = c {
        problem.set_c([re.parse()?, im.parse()?]);
    }
    let [re, im] = &mut problem.center;
    for (name, number) in [("re", re), ("im", im), ("radius", &mut problem.radius)] {
        if let Some(text) = query.text(name) {
            *number = text.parse()?;
        }
    }
    let Transform { rotate, stretch, stretch_angle, .. } = &mut problem.transform;
    for (name, number) in [("rotate", rotate), ("stretch", stretch), ("stretch_angle", stretch_angle)] {
        *number = query.number(name, -1e9..=1e9)?.unwrap_or(*number);
    }
    problem.size = order.size()?;
    problem.validate()?;
    let usual = problem.usual_iterations().min(MAX_ITERATIONS);
    let given = query.number("iterations", 1..=MAX_ITERATIONS)?;
    problem.iterations = given.unwrap_or(usual);

    let mut location = Location::new(problem);
    location.has_limit = given.is_some();
    let Colouring { palette, density, shift, relief, .. } = &mut location.colouring;
    *palette = query.choice("palette")?.unwrap_or_default();
    for (name, number, most) in [("density", density, 1e3), ("shift", shift, 1.0), ("relief", relief, 1.0)] {
        *number = query.number(name, 0.0..=most)?.unwrap_or(*number);
    }
    location.samples = query.number("samples", 1..=MAX_SAMPLES)?.unwrap_or(1);
    Ok(location)
}

fn command(Location { problem, colouring, samples, .. }: &Location) -> Command {
    let Problem { center: [re, im], radius, size: [width, height], iterations, .. } = problem;
    let command = match problem.c() {
        Some([re, im]) => Command::new("julia").option("--c", format_args!("{re},{im}")),
        None => Command::new("mandelbrot"),
    };
    let (usual, unless) = (Colouring::default(), |value: f32, usual| (value != usual).then_some(value));
    let [rotate, stretch, stretch_angle] = unusual(problem.transform);
    command
        .option("--center", format_args!("{re},{im}"))
        .option("--radius", radius)
        .maybe("--rotate", rotate)
        .maybe("--stretch", stretch)
        .maybe("--stretch-angle", stretch_angle)
        .option("--size", format_args!("{width}x{height}"))
        .option("--iterations", iterations)
        .option("--palette", colouring.palette.name())
        .maybe("--density", unless(colouring.density, usual.density))
        .maybe("--shift", unless(colouring.shift, usual.shift))
        .maybe("--relief", unless(colouring.relief, usual.relief))
        .maybe("--samples", Some(samples).filter(|&&samples| samples > 1))
}

fn kernels(variant: Variant, precision: Precision) -> Vec<String> {
    let counting = match (variant, precision) {
        (_, Precision::Deep) => vec![format!("fractal_deep_{}", u8::from(variant == Variant::Tuned))],
        (Variant::Tuned, _) => vec![format!("fractal_tuned_{precision}"), format!("fractal_resume_{precision}")],
        _ => vec![format!("fractal_textbook_{precision}")],
    };
    [counting, vec!["fractal_colour".into()]].concat()
}
