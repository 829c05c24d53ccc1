//! The files of Kalles Fraktaler and Fraktaler 3.
//!
//! The Mandelbrot set is its own mirror image in the real axis. So a picture whose imaginary axis points down is
//! exactly our picture of the conjugate centre.

use std::f64::consts::LOG2_10;

use super::Location;
use super::fields::{Field, Fields};
use crate::Result;
use crate::fractal::{Decimal, MAX_ITERATIONS, Problem, Set};

const OTHER_FORMULA: &str = "asks for a formula that warplab lacks; it has only z² + c, from z = 0";
const ROTATED: &str = "is not applied: the picture is drawn without its rotation";
const STRETCHED: &str = "is not applied: the picture is drawn without its stretch";

pub fn is_kfr(fields: &Fields) -> bool {
    ["Re", "Im", "Zoom"].iter().any(|key| fields.has(key))
}

pub fn kfr(fields: &Fields) -> Result<Location> {
    /// Older files give a stretch as the height that goes with a width of 640.
    const PLAIN_RATIO: f64 = 360.0;

    for (key, plain) in [("FractalType", 0.0), ("Power", 2.0), ("SeedR", 0.0), ("SeedI", 0.0), ("UseHybrids", 0.0)] {
        refuse_unless(fields, key, |field| Ok(field.number()? == plain))?;
    }
    let center = [fields.need("Re")?.decimal()?, fields.need("Im")?.decimal()?];
    let points_down = !fields.or("ImagPointsUp", false, Field::flag)?;
    let mut location = located(center, radius(fields.need("Zoom")?)?, points_down);
    let usual = location.problem.usual_iterations();
    location.problem.iterations = fields.or("Iterations", usual, |field| field.count(MAX_ITERATIONS))?;
    let transforms = [
        ("Rotate", 0.0, ROTATED),
        ("RotateAngle", 0.0, ROTATED),
        ("Ratio", PLAIN_RATIO, STRETCHED),
        ("StretchAmount", 0.0, STRETCHED),
    ];
    location.warnings = left_out(fields, &transforms)?;
    Ok(location)
}

pub fn is_f3(fields: &Fields) -> bool {
    ["location.real", "location.imag", "location.zoom"].iter().any(|key| fields.has(key))
        || fields.all("program").any(|field| field.text() == "fraktaler-3")
}

/// Fraktaler 3 saves only what differs from its defaults, so those apply here.
pub fn f3(fields: &Fields) -> Result<Location> {
    const ITERATIONS: u32 = 1024;

    refuse_unless(fields, "formula.power", |field| Ok(field.number()? == 2.0))?;
    for key in ["formula.abs_x", "formula.abs_y", "formula.neg_x", "formula.neg_y"] {
        refuse_unless(fields, key, |field| Ok(!field.flag()?))?;
    }
    let squares = |steps: &[&str]| matches!(steps, [] | ["sqr", "add"] | ["store", "mul" | "sqr", "add"]);
    refuse_unless(fields, "formula.opcodes", |field| {
        Ok(squares(&field.text().split_whitespace().collect::<Vec<_>>()))
    })?;
    refuse_unless(fields, "formula.name", |field| Ok(field.text() == "Mandelbrot"))?;

    let (part, flag) = (|key| fields.or(key, 0.into(), Field::decimal), |key| fields.or(key, false, Field::flag));
    let center = [part("location.real")?, part("location.imag")?];
    let points_down = flag("transform.reflect")? != flag("transform.vertical_flip")?;
    let mut location = located(center, fields.or("location.zoom", 2.into(), radius)?, points_down);
    location.problem.iterations = fields.or("bailout.iterations", ITERATIONS, |field| field.count(MAX_ITERATIONS))?;
    location.warnings =
        left_out(fields, &[("transform.rotate", 0.0, ROTATED), ("transform.stretch_amount", 0.0, STRETCHED)])?;
    if flag("transform.exponential_map")? {
        let warning = fields.need("transform.exponential_map")?.error("is not applied: the picture is drawn flat");
        location.warnings.push(warning.to_string());
    }
    Ok(location)
}

fn located([re, im]: [Decimal; 2], radius: Decimal, points_down: bool) -> Location {
    let mut problem = Problem::new(Set::Mandelbrot);
    (problem.center, problem.radius) = ([re, if points_down { im.negated() } else { im }], radius);
    Location::new(problem)
}

/// `2 / zoom`, to the digits of an f64 at any exponent.
fn radius(field: Field) -> Result<Decimal> {
    let zoom = field.decimal()?;
    if !zoom.is_positive() {
        return Err(field.error("must be above 0"));
    }
    let tens = -(zoom.log2() / LOG2_10).round() as i64;
    let radius = || format!("{}e{tens}", 2.0 / zoom.times(&format!("1e{tens}").parse()?).to_f64()).parse();
    radius().map_err(|_| field.error(format!("passes the limit of {} in the exponent", Decimal::MAX_DIGITS)))
}

fn refuse_unless(fields: &Fields, key: &str, is_plain: impl Fn(Field) -> Result<bool>) -> Result<()> {
    fields.all(key).try_for_each(|field| if is_plain(field)? { Ok(()) } else { Err(field.error(OTHER_FORMULA)) })
}

/// A warning for each key that is further from its plain value than rounding explains.
fn left_out(fields: &Fields, transforms: &[(&str, f64, &str)]) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for &(key, plain, warning) in transforms {
        if let Some(field) = fields.get(key)?
            && (field.number()? - plain).abs() > 1e-6 + plain / 200.0
        {
            warnings.push(field.error(warning).to_string());
        }
    }
    Ok(warnings)
}
