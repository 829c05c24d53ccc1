//! The table of leaps: bilinear approximation.

use gpu_kernels::fractal::deep::{Detail, Leap, STRIDE, Span, Wide};
use rayon::prelude::*;

use crate::Result;
use crate::engine::{memory, simd};

/// A leap holds while `|δ| < 2^TOLERANCE·|Z|`, which bounds the relative error of leaving `δ²` out of an iteration.
/// At −32, twice as many pixels differ from plain perturbation; at −48, dense pictures take up to 2.5 times as long.
const TOLERANCE: i32 = -40;
/// Leaps of the first level between two chances to stop.
const BATCH: usize = 1 << 15;
const SUBJECT: &str = "the table of leaps";

/// The leaps along one orbit, level after level.
#[derive(Default)]
pub struct Leaps {
    pub leaps: Vec<Leap>,
    pub spans: Vec<Span>,
    /// How many the first level has.
    pub width: usize,
    /// The highest reach among them.
    pub reach: i32,
}

/// A leap with the exact `|δ|` below which it holds.
#[derive(Clone, Copy)]
struct Node {
    leap: Leap,
    radius: Wide,
    steps: u32,
}

impl Leaps {
    /// For an orbit of two points or more in a disc of radius `√bound`, and pixels with `|δc|` up to `extent`. If a second
    /// orbit follows the point `seam`, no leap crosses over to it. `ask` may stop it.
    pub fn new(
        orbit: &[Detail],
        seam: Option<usize>,
        bound: f64,
        extent: Wide,
        ask: impl Fn() -> Result<()>,
    ) -> Result<Self> {
        let step = |point: &Detail| Node::step(point, 0.25 / bound.sqrt());
        // An orbit of two points has nowhere to leap to, and gets one leap that is never read.
        let starts = &orbit[1..(orbit.len() - 1).max(2)];
        let width = starts.len().div_ceil(STRIDE as usize);
        let (mut table, mut level) = (Self { width, ..Self::default() }, Vec::new());
        memory::reserve(&mut level, width, SUBJECT)?;
        memory::reserve(&mut table.leaps, 2 * width + 32, SUBJECT)?;
        for batch in starts.chunks(BATCH * STRIDE as usize) {
            ask()?;
            level.par_extend(batch.par_chunks(STRIDE as usize).map(|points| join(points, step, extent)));
        }
        if let Some(seam) = seam {
            level[(seam - 1) / STRIDE as usize].radius = Wide::ZERO;
        }
        table.reach = level.iter().map(|node| node.span().reach).max().unwrap_or(i32::MIN);
        loop {
            table.leaps.extend(level.iter().map(|node| node.leap));
            table.spans.extend(level.iter().map(Node::span));
            if level.len() == 1 {
                // A pixel at the orbit's last point may look one past the first level.
                table.spans.push(Span { reach: i32::MIN, steps: 0 });
                return Ok(table);
            }
            ask()?;
            level = level.par_chunks(2).with_min_len(1024).map(|pair| join(pair, |node| *node, extent)).collect();
        }
    }
}

/// One leap for all of `parts`, of which there is at least one.
fn join<T>(parts: &[T], node: impl Fn(&T) -> Node, extent: Wide) -> Node {
    simd::dispatch(
        #[inline(always)]
        || {
            let mut joined = node(&parts[0]);
            for part in &parts[1..] {
                joined = joined.then(node(part), extent);
            }
            joined
        },
    )
}

impl Node {
    /// The iteration that starts at a point. `δ` must not hide an escape, so it may be only `margin` times the room that
    /// `|Z|²` has below the bound.
    #[inline(always)]
    fn step(Detail { z, excess }: &Detail, margin: f64) -> Self {
        let linear = Wide::new(z.mantissa, z.exponent + TOLERANCE);
        let inside = positive(Wide::real(-excess.mantissa.re * margin, excess.exponent));
        let leap = Leap { a: z.doubled(), b: Wide::real(1.0, 0) };
        Self { leap, radius: smaller(magnitude(linear), inside), steps: 1 }
    }

    /// This leap and then `next`, which holds if `|a·δ + b·δc|` is within its radius.
    #[inline(always)]
    fn then(self, next: Self, extent: Wide) -> Self {
        let (Leap { a, b }, minus) = (self.leap, Wide::real(-1.0, 0));
        let (room, gain) = (positive(next.radius + minus * magnitude(b) * extent), magnitude(a));
        // Where a is 0, so is this leap's own radius.
        let radius = Wide::real(room.mantissa.re / gain.mantissa.re.max(1.0), room.exponent - gain.exponent);
        let leap = Leap { a: next.leap.a * a, b: next.leap.a * b + next.leap.b };
        Self { leap, radius: smaller(self.radius, radius), steps: self.steps + next.steps }
    }

    /// A number with the exponent e is below `2^(e + 1.5)`.
    fn span(&self) -> Span {
        Span { reach: self.radius.exponent - 1, steps: self.steps }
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
