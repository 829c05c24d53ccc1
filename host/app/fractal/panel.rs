//! The Mandelbrot and Julia sets.

use serde_json::json;
use warplab_exercises::Result;
use warplab_exercises::fractal::{Colouring, Complex, Decimal, Method, Precision, Probe, Problem, Render, Set};

use super::location::Location;
use super::passes::Passes;
use super::{Julia, Parameters};
use crate::cli::choice::Choice;
use crate::cli::exercise::Exercise;
use crate::picture::from_rgb;
use crate::view::assets::{Assets, assets};
use crate::view::frame::Frame;
use crate::view::panel::{Kind, Order, Panel};
use crate::view::uploads::{Dropped, Received};
use crate::view::work::Work;

const SCRIPTS: Assets = assets!["fractal": "panel.js", "decimal.js", "julia.js", "transform.js"];

pub const PANEL: Kind = Kind {
    receive,
    ..Kind::new::<Fractal>("fractal", SCRIPTS, || {
        let usual = Colouring::default();
        let [density, shift, relief] = [usual.density, usual.shift, usual.relief].map(|it| it.to_string());
        json!({ "palette": usual.palette.name(), "density": density, "shift": shift, "relief": relief })
    })
};

const MAX_ITERATIONS: u32 = 10_000_000;
const MAX_SAMPLES: u32 = 16;
/// The most launches for a picture that is watched as it emerges.
const LAUNCHES: u32 = 256;

/// A deep zoom's drafts share one reference orbit while the view moves, which may change a few of their counts. A
/// finished picture follows the orbit of its own centre, as the command line does.
#[derive(Default)]
struct Fractal {
    draft: Option<Kept>,
    finished: Option<Kept>,
    probe: Option<Probe>,
    passes: Passes,
}

struct Kept {
    render: Render,
    problem: Problem,
    method: Method,
    /// The iterations that it has counted to, and what that took.
    counted: Option<(u32, Work)>,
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
        let pass = query.number("pass", 1..=usize::MAX)?;
        let stops = if pass.is_some() { self.passes.stops(problem, order.progress)? } else { &[] };
        let (precision, until) = (problem.precision(), stops.iter().take(pass.unwrap_or(0)).next_back().copied());
        let (method, samples) = match until {
            Some(_) => (Method::Progressive { pass: problem.iterations.div_ceil(LAUNCHES) }, 1),
            None => (order.variant.into(), *samples),
        };
        let (is_draft, until) = (until.is_some() || query.text("draft").is_some(), until.unwrap_or(u32::MAX));

        let slot = if is_draft { &mut self.draft } else { &mut self.finished };
        slot.take_if(|kept| !is_draft && precision == Precision::Deep && kept.problem != *problem);
        let goes_on = |kept: &Kept| {
            let is_behind = kept.counted.as_ref().is_some_and(|&(done, _)| done < until || until == u32::MAX);
            is_behind && (&kept.problem, kept.method, samples) == (problem, method, 1)
        };
        let (render, counted) = match slot.take() {
            Some(kept) if goes_on(&kept) => (kept.render, kept.counted),
            Some(Kept { mut render, .. }) => render.restart(method, problem, precision).map(|()| (render, None))?,
            None => (Render::new(engine, method, problem, precision)?, None),
        };
        let kept = slot.insert(Kept { render, problem: problem.clone(), method, counted: None });

        let (render, (done, mut work)) = (&mut kept.render, counted.unwrap_or_default());
        render.prepare(colouring, samples)?;
        if samples > 1 {
            work = Work::measure(engine, || render.blend(colouring, samples, order.progress).map(drop))?.1;
        } else {
            work += Work::measure(engine, || render.advance(until - done, order.progress))?.1;
            kept.counted = Some((until, work.clone()));
            work += Work::measure(engine, || render.draw(colouring).map(drop))?.1;
        }
        let mut picture = render.prepare(colouring, samples)?.image().map(from_rgb)?;
        if pass.is_some() {
            // A launch, or a step of bilinear approximation, may have gone past the pass's end.
            let counts = render.counts()?;
            let late = picture.pixels_mut().zip(counts.samples()).filter(|&(_, &count)| count >= until);
            late.for_each(|(pixel, _)| pixel.0 = [0; 3]);
        }

        let facts = json!({
            "iterations": problem.iterations,
            "precision": precision.to_string(),
            "doubt": doubt.map(|doubt| doubt.to_string()),
            "stops": stops,
        });
        let parameters = Parameters::of(&location);
        let command = match problem.c() {
            Some(c) => Julia { c: Some(c), parameters }.command_line(),
            None => parameters.command_line(),
        };
        let frame = Frame::new(picture, command, work, facts);
        Ok(Frame { own_png: Some(Box::new(move |picture| location.encode(picture, true))), ..frame })
    }
}

/// A location fits in a request, so it need not be kept. What the page cannot take is cut down, with a warning.
fn receive(file: Dropped) -> Result<Received> {
    let location = Location::read_from(file.source()?)?;
    let Parameters { rotate, stretch, stretch_angle, .. } = Parameters::of(&location);
    let Location { problem, has_limit, colouring, samples, mut warnings } = location;
    if has_limit && problem.iterations > MAX_ITERATIONS {
        warnings.push(format!("the page stops at {MAX_ITERATIONS} iterations, not {}", problem.iterations));
    }
    let c = problem.c().map_or_else(Default::default, |c| c.map(|part| part.to_string()));
    let [rotate, stretch, stretch_angle] =
        [rotate, stretch, stretch_angle].map(|given| given.map_or_else(String::new, |number| format!("{number:?}")));
    let parameters = json!({
        "cre": c[0],
        "cim": c[1],
        "re": problem.center[0].to_string(),
        "im": problem.center[1].to_string(),
        "radius": problem.radius.to_string(),
        "rotate": rotate,
        "stretch": stretch,
        "stretch_angle": stretch_angle,
        "iterations": if has_limit { problem.iterations.min(MAX_ITERATIONS).to_string() } else { String::new() },
        "samples": MAX_SAMPLES.min(samples).to_string(),
        "palette": colouring.palette.name(),
        "density": colouring.density.to_string(),
        "shift": colouring.shift.to_string(),
        "relief": colouring.relief.to_string(),
    });
    Ok(Received { parameters, notes: warnings, upload: None })
}

fn location(order @ Order { query, .. }: &Order) -> Result<Location> {
    let c = query.text("cre").zip(query.text("cim"));
    let mut problem = Problem::new(if c.is_some() { Set::Julia(Complex::ZERO) } else { Set::Mandelbrot });
    if let Some((re, im)) = c {
        problem.set_c([re.parse()?, im.parse()?]);
    }
    let (decimal, [re, im]) = (|name| query.text(name).map(str::parse::<Decimal>).transpose(), problem.center.clone());
    let parameters = Parameters {
        center: Some([decimal("re")?.unwrap_or(re), decimal("im")?.unwrap_or(im)]),
        radius: decimal("radius")?,
        rotate: query.number("rotate", -1e9..=1e9)?,
        stretch: query.number("stretch", -1e9..=1e9)?,
        stretch_angle: query.number("stretch_angle", -1e9..=1e9)?,
        size: Some(order.size()?),
        iterations: query.number("iterations", 1..=MAX_ITERATIONS)?,
        palette: query.choice("palette")?,
        density: query.number("density", 0.0..=1e3)?,
        shift: query.number("shift", 0.0..=1.0)?,
        relief: query.number("relief", 0.0..=1.0)?,
        samples: query.number("samples", 1..=MAX_SAMPLES)?,
        ..Parameters::default()
    };
    let mut location = Location { has_limit: parameters.iterations.is_some(), ..Location::new(problem) };
    parameters.lay_over(&mut location);
    let problem = &mut location.problem;
    problem.validate()?;
    problem.iterations = parameters.iterations.unwrap_or(problem.usual_iterations().min(MAX_ITERATIONS));
    Ok(location)
}
