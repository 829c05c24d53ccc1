//! The files of Kalles Fraktaler and Fraktaler 3.
//!
//! The Mandelbrot set is its own mirror image in the real axis. So a picture whose imaginary axis points down is
//! exactly our picture of the conjugate centre, with every angle negated.
//!
//! Below, `R(a)` turns the plane anticlockwise by `a`, and `S(a)` stretches along the direction `a`. A [`Transform`] is
//! `R(rotate)·S(stretch_angle)`, and acts on (right, up).

use std::f64::consts::LOG2_10;

use warplab_exercises::Result;
use warplab_exercises::fractal::{Decimal, MAX_ITERATIONS, Problem, Set, Transform};

use super::Location;
use super::fields::{Field, Fields};

const OTHER_FORMULA: &str = "asks for a formula that warplab lacks; it has only z² + c, from z = 0";
const OTHER_TEST: &str = "asks for a test of escape that warplab lacks; delete the line to test against a circle";
const OTHER_LAYOUT: &str =
    "asks for a layout of the picture that warplab lacks; delete the line to draw it flat and whole";

pub fn is_kfr(fields: &Fields) -> bool {
    ["Re", "Im", "Zoom"].iter().any(|key| fields.has(key))
}

pub fn kfr(fields: &Fields) -> Result<Location> {
    /// Presets of the bailout's norm and radius.
    const EUCLIDEAN: f64 = 1.0;
    const CUSTOM: f64 = 3.0;

    // `FactorAR` and `FactorAI` take no part in this formula.
    let plain_values = [
        ("FractalType", 0.0, OTHER_FORMULA),
        ("Power", 2.0, OTHER_FORMULA),
        ("SeedR", 0.0, OTHER_FORMULA),
        ("SeedI", 0.0, OTHER_FORMULA),
        ("UseHybridFormula", 0.0, OTHER_FORMULA),
        ("real", 1.0, OTHER_TEST),
        ("imag", 1.0, OTHER_TEST),
        // These are settings, which its pictures carry along with the location.
        ("ExponentialMap", 0.0, OTHER_LAYOUT),
        ("Mirror", 0.0, OTHER_LAYOUT),
    ];
    for (key, plain, cause) in plain_values {
        refuse_unless(fields, key, cause, |field| Ok(field.number()? == plain))?;
    }
    refuse_unless(fields, "BailoutNormPreset", OTHER_TEST, |field| {
        let preset = field.number()?;
        Ok(preset == EUCLIDEAN || (preset == CUSTOM && fields.or("BailoutNormCustom", 2.0, Field::number)? == 2.0))
    })?;
    if fields.or("BailoutRadiusPreset", 0.0, Field::number)? == CUSTOM {
        refuse_unless(fields, "BailoutRadiusCustom", OTHER_TEST, encloses_the_set)?;
    }

    let center = [fields.need("Re")?.decimal()?, fields.need("Im")?.decimal()?];
    let points_down = !fields.or("ImagPointsUp", false, Field::flag)?;
    let mut location = located(center, radius(fields.need("Zoom")?)?, points_down);
    let usual = location.problem.usual_iterations();
    location.problem.iterations = fields.or("Iterations", usual, |field| field.count(MAX_ITERATIONS))?;
    location.has_limit = fields.has("Iterations");
    kfr_transform(fields, &mut location.problem)?;
    Ok(location)
}

/// Kalles Fraktaler applies its matrix to (right, down), and `ImagPointsUp` mirrors the result. So that key changes only
/// the centre.
fn kfr_transform(fields: &Fields, problem: &mut Problem) -> Result<()> {
    /// The height that goes with a width of 640 when pixels are square.
    const PLAIN_RATIO: f64 = 360.0;

    let number = |key| fields.or(key, 0.0, Field::number);
    if ["RotateAngle", "StretchAngle", "StretchAmount"].iter().any(|key| fields.has(key)) {
        // Its matrix is S(along)·R(turn). Mirrored, that is S(−along)·R(−turn) = R(−turn)·S(turn − along).
        let (turn, along) = (number("RotateAngle")?, number("StretchAngle")?);
        problem.transform = transform(-turn, number("StretchAmount")?, turn - along);
        return Ok(());
    }
    // Older versions widen each pixel, keep its height, and then apply R(−Rotate), in radians.
    let mut widening = 1.0;
    if let Some(field) = fields.get("Ratio")? {
        let ratio = field.number()?;
        if !(ratio.is_normal() && ratio > 0.0) {
            return Err(field.error("must be above 0"));
        }
        // They round the height to whole pixels.
        if (ratio - PLAIN_RATIO).abs() > PLAIN_RATIO / 200.0 {
            widening = PLAIN_RATIO / ratio;
            problem.radius = problem.radius.times(&Decimal::from_f64(widening.sqrt())?).rounded(16);
        }
    }
    problem.transform = transform(number("Rotate")?.to_degrees(), widening.log2() / 2.0, 0.0);
    Ok(())
}

pub fn is_f3(fields: &Fields) -> bool {
    ["location.real", "location.imag", "location.zoom"].iter().any(|key| fields.has(key))
        || fields.all("program").any(|field| field.text() == "fraktaler-3")
}

/// Fraktaler 3 saves only what differs from its defaults, so those apply here.
pub fn f3(fields: &Fields) -> Result<Location> {
    const ITERATIONS: u32 = 1024;

    refuse_unless(fields, "formula.power", OTHER_FORMULA, |field| Ok(field.number()? == 2.0))?;
    for key in ["formula.abs_x", "formula.abs_y", "formula.neg_x", "formula.neg_y"] {
        refuse_unless(fields, key, OTHER_FORMULA, |field| Ok(!field.flag()?))?;
    }
    let squares = |steps: &[&str]| matches!(steps, [] | ["sqr", "add"] | ["store", "mul" | "sqr", "add"]);
    refuse_unless(fields, "formula.opcodes", OTHER_FORMULA, |field| {
        Ok(squares(&field.text().split_whitespace().collect::<Vec<_>>()))
    })?;
    refuse_unless(fields, "formula.name", OTHER_FORMULA, |field| Ok(field.text() == "Mandelbrot"))?;
    refuse_unless(fields, "bailout.escape_radius", OTHER_TEST, encloses_the_set)?;
    refuse_unless(fields, "transform.exponential_map", OTHER_LAYOUT, |field| Ok(!field.flag()?))?;

    let (part, flag) = (|key| fields.or(key, 0.into(), Field::decimal), |key| fields.or(key, false, Field::flag));
    let center = [part("location.real")?, part("location.imag")?];
    let reflects = flag("transform.reflect")?;
    let points_down = reflects != flag("transform.vertical_flip")?;
    let mut location = located(center, fields.or("location.zoom", 2.into(), radius)?, points_down);
    location.problem.iterations = fields.or("bailout.iterations", ITERATIONS, |field| field.count(MAX_ITERATIONS))?;
    location.has_limit = fields.has("bailout.iterations");

    // It mirrors the picture first, and then applies R(rotate)·S(stretch_angle), with `reflect` negating `rotate`.
    let (number, sign) = (|key| fields.or(key, 0.0, Field::number), |negates| if negates { -1.0 } else { 1.0 });
    location.problem.transform = transform(
        sign(reflects != points_down) * number("transform.rotate")?,
        number("transform.stretch_amount")? / 100.0,
        sign(points_down) * number("transform.stretch_angle")?,
    );
    Ok(location)
}

/// A stretch by `2^octaves`, and a rotation. Both programs work these out from a matrix, whose rounding is dropped here.
fn transform(rotate: f64, octaves: f64, stretch_angle: f64) -> Transform {
    const NOISE: f64 = 1e-7;

    let cleaned = |number: f64| if number.abs() < NOISE { 0.0 } else { number };
    let stretch_angle = if cleaned(octaves) == 0.0 { 0.0 } else { cleaned(stretch_angle) };
    with!(Transform::NONE, rotate = cleaned(rotate % 360.0), stretch = cleaned(octaves).exp2(), stretch_angle)
}

/// Any circle of radius 2 or more leaves the same set, and only shifts the colours.
fn encloses_the_set(radius: Field) -> Result<bool> {
    Ok(radius.number()? >= 2.0)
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

fn refuse_unless(fields: &Fields, key: &str, cause: &str, is_plain: impl Fn(Field) -> Result<bool>) -> Result<()> {
    fields.all(key).try_for_each(|field| if is_plain(field)? { Ok(()) } else { Err(field.error(cause)) })
}
