//! Bilinear approximation (BLA). While `δ²` is negligible, an iteration is linear in `δ` and `δc`, and so is any run of
//! them: `δ ← a·δ + b·δc`. The table merges such steps in pairs, level by level, each with its validity radius.

use gpu_kernels::fractal::deep::{BLA_STRIDE, Bla, Detail, Validity, Wide};
use rayon::prelude::*;

use crate::Result;
use crate::engine::{memory, simd};

/// A step is valid while `|δ| < 2^TOLERANCE·|Z|`, which bounds the relative error of leaving `δ²` out of an iteration.
/// At −32, twice as many pixels differ from plain perturbation; at −48, dense pictures take up to 2.5 times as long.
const TOLERANCE: i32 = -40;
/// Steps of the first level between two polls for cancellation.
const POLL_INTERVAL: usize = 1 << 15;
const SUBJECT: &str = "the BLA table";

/// The BLA steps along one orbit, level after level.
#[derive(Default)]
pub struct BlaTable {
    pub blas: Vec<Bla>,
    pub validities: Vec<Validity>,
    /// How many the first level has.
    pub leaves: usize,
    /// The highest of their [`Validity::log_radius`].
    pub max_log_radius: i32,
}

/// A step with its exact validity radius.
#[derive(Clone, Copy)]
struct Node {
    bla: Bla,
    radius: Wide,
    iterations: u32,
}

impl BlaTable {
    /// For an orbit of two points or more in a disc of radius `√bound`, and pixels with `|δc|` up to `extent`. If a
    /// second orbit follows the point `seam`, no step crosses over to it. `ask` may stop it.
    pub fn new(
        orbit: &[Detail],
        seam: Option<usize>,
        bound: f64,
        extent: Wide,
        ask: impl Fn() -> Result<()>,
    ) -> Result<Self> {
        let single = |point: &Detail| Node::single(point, 0.25 / bound.sqrt());
        // An orbit of two points has nothing to skip, and gets one step that is never read.
        let starts = &orbit[1..(orbit.len() - 1).max(2)];
        let leaves = starts.len().div_ceil(BLA_STRIDE as usize);
        let (mut table, mut level) = (Self { leaves, ..Self::default() }, Vec::new());
        memory::reserve(&mut level, leaves, SUBJECT)?;
        memory::reserve(&mut table.blas, 2 * leaves + 32, SUBJECT)?;
        for batch in starts.chunks(POLL_INTERVAL * BLA_STRIDE as usize) {
            ask()?;
            level.par_extend(batch.par_chunks(BLA_STRIDE as usize).map(|points| merge(points, single, extent)));
        }
        if let Some(seam) = seam {
            level[(seam - 1) / BLA_STRIDE as usize].radius = Wide::ZERO;
        }
        table.max_log_radius = level.iter().map(|node| node.validity().log_radius).max().unwrap_or(i32::MIN);
        loop {
            table.blas.extend(level.iter().map(|node| node.bla));
            table.validities.extend(level.iter().map(Node::validity));
            if level.len() == 1 {
                // A pixel at the orbit's last point may look one past the first level.
                table.validities.push(Validity { log_radius: i32::MIN, iterations: 0 });
                return Ok(table);
            }
            ask()?;
            level = level.par_chunks(2).with_min_len(1024).map(|pair| merge(pair, |node| *node, extent)).collect();
        }
    }
}

/// One step for all of `parts`, of which there is at least one.
fn merge<T>(parts: &[T], node: impl Fn(&T) -> Node, extent: Wide) -> Node {
    simd::dispatch(
        #[inline(always)]
        || {
            let mut merged = node(&parts[0]);
            for part in &parts[1..] {
                merged = merged.then(node(part), extent);
            }
            merged
        },
    )
}

impl Node {
    /// The one iteration that starts at a point. A step must not skip an escape, so `|δ|` may be only `margin` times
    /// the distance from `|Z|²` up to the bound.
    #[inline(always)]
    fn single(Detail { z, excess }: &Detail, margin: f64) -> Self {
        let linear = Wide::new(z.mantissa, z.exponent + TOLERANCE);
        let inside = positive(Wide::real(-excess.mantissa.re * margin, excess.exponent));
        let bla = Bla { a: z.doubled(), b: Wide::real(1.0, 0) };
        Self { bla, radius: smaller(magnitude(linear), inside), iterations: 1 }
    }

    /// This step and then `next`, which is valid if `|a·δ + b·δc|` is within its radius.
    #[inline(always)]
    fn then(self, next: Self, extent: Wide) -> Self {
        let (Bla { a, b }, minus) = (self.bla, Wide::real(-1.0, 0));
        let (room, gain) = (positive(next.radius + minus * magnitude(b) * extent), magnitude(a));
        // Where a is 0, so is this step's own radius.
        let radius = Wide::real(room.mantissa.re / gain.mantissa.re.max(1.0), room.exponent - gain.exponent);
        let bla = Bla { a: next.bla.a * a, b: next.bla.a * b + next.bla.b };
        Self { bla, radius: smaller(self.radius, radius), iterations: self.iterations + next.iterations }
    }

    /// The radius as an exponent, rounded down. A number with the exponent e is below `2^(e + 1.5)`.
    fn validity(&self) -> Validity {
        Validity { log_radius: self.radius.exponent - 1, iterations: self.iterations }
    }
}

#[inline(always)]
fn magnitude(z: Wide) -> Wide {
    Wide::real(z.mantissa.magnitude(), z.exponent)
}

#[inline(always)]
fn positive(real: Wide) -> Wide {
    if real.mantissa.re > 0.0 { real } else { Wide::ZERO }
}

#[inline(always)]
fn smaller(a: Wide, b: Wide) -> Wide {
    if a.is_smaller_than(b) { a } else { b }
}
