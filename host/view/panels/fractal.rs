//! The Mandelbrot and Julia sets.

use serde_json::json;

use super::{Order, Panel};
use crate::formats::location::Location;
use crate::fractal::{Complex, Method, Precision, Problem, Render, Set};
use crate::view::command::{Command, name};
use crate::view::frame::Frame;
use crate::{Result, Variant};

const MAX_ITERATIONS: u32 = 10_000_000;
const MAX_SAMPLES: u32 = 16;
/// The most launches for a picture that is watched as it emerges.
const PASSES: u32 = 256;
/// The page asks for up to three sizes in turn, each with its own buffers.
const SIZES: usize = 3;

#[derive(Default)]
pub struct Fractal {
    /// The least recently used comes first.
    kept: Vec<Kept>,
}

struct Kept {
    render: Render,
    problem: Problem,
    /// How far it has come, if it stopped between two passes.
    until: Option<u32>,
}

impl Panel for Fractal {
    fn frame(&mut self, order: &Order) -> Result<Frame> {
        let location = location(order)?;
        let Location { problem, colouring, samples, .. } = &location;
        let (precision, until) = (problem.precision(), order.query.number("until", 1..=MAX_ITERATIONS)?);
        let pass = problem.iterations.div_ceil(PASSES);
        let method = if until.is_some() { Method::Progressive { pass } } else { order.variant.into() };

        let at = self.kept.iter().position(|kept| kept.problem.size == problem.size);
        let at = at.or((self.kept.len() == SIZES).then_some(0));
        let (render, done) = match at.map(|at| self.kept.remove(at)) {
            Some(Kept { render, problem: before, until: Some(done) }) if before == *problem && Some(done) < until => {
                (render, done)
            }
            Some(Kept { mut render, .. }) => render.restart(method, problem, precision).map(|()| (render, 0))?,
            None => (Render::new(order.engine, method, problem, precision)?, 0),
        };
        let kept = self.kept.push_mut(Kept { render, problem: problem.clone(), until: None });

        let (render, samples) = (&mut kept.render, if until.is_some() { 1 } else { *samples });
        render.prepare(colouring, samples)?;
        let (is_unfinished, time) = order.engine.time(|| {
            if samples > 1 {
                return render.blend(colouring, samples, order.progress).map(|_| false);
            }
            let is_unfinished = render.advance(until.map_or(u32::MAX, |until| until - done), order.progress)?;
            render.draw(colouring).map(|_| is_unfinished)
        })?;
        let picture = render.prepare(colouring, samples)?.picture()?;
        kept.until = until;

        let facts = json!({
            "iterations": problem.iterations,
            "precision": precision.to_string(),
            "resolved": problem.is_resolved_by(precision),
            "unfinished": is_unfinished,
        });
        let frame = Frame::new(picture, command(&location), time, kernels(order.variant, precision), facts);
        Ok(Frame { location: Some(location), ..frame })
    }
}

fn location(order @ Order { query, .. }: &Order) -> Result<Location> {
    let [re, im] = ["cre", "cim"].map(|name| query.number(name, -1e9..=1e9));
    let set = re?.zip(im?).map_or(Set::Mandelbrot, |(re, im)| Set::Julia(Complex::new(re, im)));
    let mut problem = Problem::new(set);
    let [re, im] = &mut problem.center;
    for (name, number) in [("re", re), ("im", im), ("radius", &mut problem.radius)] {
        if let Some(text) = query.text(name) {
            *number = text.parse()?;
        }
    }
    problem.size = order.size()?;
    problem.validate()?;
    let usual = problem.usual_iterations().min(MAX_ITERATIONS);
    problem.iterations = query.number("iterations", 1..=MAX_ITERATIONS)?.unwrap_or(usual);

    let mut location = Location::new(problem);
    location.colouring.palette = query.choice("palette")?.unwrap_or_default();
    location.samples = query.number("samples", 1..=MAX_SAMPLES)?.unwrap_or(1);
    Ok(location)
}

fn command(Location { problem, colouring, samples, .. }: &Location) -> Command {
    let Problem { set, center: [re, im], radius, size: [width, height], iterations } = problem;
    let command = match set {
        Set::Julia(c) => Command::new("julia").option("--c", format_args!("{:?},{:?}", c.re, c.im)),
        Set::Mandelbrot => Command::new("mandelbrot"),
    };
    command
        .option("--center", format_args!("{re},{im}"))
        .option("--radius", radius)
        .option("--size", format_args!("{width}x{height}"))
        .option("--iterations", iterations)
        .option("--palette", name(&colouring.palette))
        .maybe("--samples", Some(samples).filter(|&&samples| samples > 1))
}

fn kernels(variant: Variant, precision: Precision) -> Vec<String> {
    let counting = match (variant, precision) {
        (_, Precision::Deep) => vec!["deep_".into()],
        (Variant::Tuned, _) => vec![format!("fractal_tuned_{precision}"), format!("fractal_resume_{precision}")],
        (Variant::Textbook, _) => vec![format!("fractal_textbook_{precision}")],
    };
    [counting, vec!["fractal_colour".into()]].concat()
}
