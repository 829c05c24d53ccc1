//! The text that warplab's own PNGs carry. Every later release must read formats 1 and 2.

use warplab_exercises::Result;
use warplab_exercises::fractal::{Colouring, MAX_ITERATIONS, MAX_SAMPLES, MAX_SIDE, Palette, Problem, Set, Transform};

use super::Location;
use super::fields::{Field, Fields};
use crate::cli::choice::Choice;

/// The latest format. Keys may be added without changing it, unless a reader that skips them draws another place.
const FORMAT: u32 = 2;

pub fn write(Location { problem, colouring, samples, .. }: &Location) -> String {
    let Problem { center: [re, im], radius, transform, size: [width, height], iterations, .. } = problem;
    let Colouring { palette, density, shift, relief, .. } = colouring;
    let set = match problem.c() {
        None => "set = \"mandelbrot\"".into(),
        Some([re, im]) => format!("set = \"julia\"\nc = [{re}, {im}]"),
    };
    // A picture that needs nothing of format 2 stays open to the releases that know only format 1.
    let Transform { rotate, stretch, stretch_angle, .. } = transform;
    let (format, transform) = match transform.is_none() {
        true => (1, String::new()),
        false => (2, format!("rotate = {rotate:?}\nstretch = {stretch:?}\nstretch_angle = {stretch_angle:?}\n")),
    };
    format!(
        "format = {format}\n{set}\ncenter = [\"{re}\", \"{im}\"]\nradius = \"{radius}\"\n{transform}\
         iterations = {iterations}\nsize = [{width}, {height}]\nsamples = {samples}\n\
         palette = \"{}\"\ndensity = {density:?}\nshift = {shift:?}\nrelief = {relief:?}\n",
        palette.name()
    )
}

pub fn is_native(fields: &Fields) -> bool {
    fields.has("format")
}

pub fn read(fields: &Fields) -> Result<Location> {
    let (format, set) = (fields.need("format")?, || fields.need("set"));
    if format.count(u32::MAX)? > FORMAT {
        return Err(format.error("is from a later warplab; upgrade this one"));
    }
    let mut problem = Problem::new(Set::Mandelbrot);
    match set()?.text() {
        "mandelbrot" => {}
        "julia" => problem.set_c([fields.need("c.0")?.decimal()?, fields.need("c.1")?.decimal()?]),
        _ => return Err(set()?.error("is a formula that warplab lacks; it has \"mandelbrot\" and \"julia\"")),
    }
    problem.center = [fields.need("center.0")?.decimal()?, fields.need("center.1")?.decimal()?];
    problem.radius = fields.need("radius")?.decimal()?;
    let transform = with!(
        Transform::NONE,
        rotate = fields.or("rotate", 0.0, Field::number)?,
        stretch = fields.or("stretch", 1.0, Field::number)?,
        stretch_angle = fields.or("stretch_angle", 0.0, Field::number)?
    );
    problem.transform = if transform.is_none() { Transform::NONE } else { transform };
    problem.iterations = fields.need("iterations")?.count(MAX_ITERATIONS)?;
    problem.size = [fields.need("size.0")?.count(MAX_SIDE)?, fields.need("size.1")?.count(MAX_SIDE)?];

    let mut location = Location::new(problem);
    location.samples = fields.or("samples", 1, |field| field.count(MAX_SAMPLES))?;
    let Colouring { palette, density, shift, relief, .. } = &mut location.colouring;
    for (key, value) in [("density", density), ("shift", shift), ("relief", relief)] {
        *value = fields.or(key, f64::from(*value), Field::number)? as f32;
    }
    if let Some(field) = fields.get("palette")? {
        match Palette::named(field.text()) {
            Some(named) => *palette = named,
            None => location.warnings.push(field.error("is unknown, so the default is used").to_string()),
        }
    }
    Ok(location)
}
