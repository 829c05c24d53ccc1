//! Perturbation with rebasing, for one pixel on any engine.
//!
//! A *step* takes the longest [jump](super::Jump) that is valid, if any. It then tests for the orbit's end, rebases if
//! need be, and iterates: once in [`Wide`] arithmetic if `δ` is too small for `f64`, and otherwise up to
//! [`F64_ITERATIONS`] times.

use bytemuck::{Pod, Zeroable};

use super::wide::{exponent_of, size};
use super::{Frame, Tables, Wide, series};
use crate::fractal::Escape;
use crate::math::Complex;

/// The most `f64` iterations in a step. More amortise the step's tests; fewer keep lanes that jump from waiting.
pub const F64_ITERATIONS: u32 = 32;
/// Where `|z|²` is within this share of the bound, `f64` cannot be trusted to say on which side.
const DOUBT: f64 = 2.5e-10;
/// The index of a pixel that has its result.
const ENDED: u32 = u32::MAX;

/// A pixel's orbit so far: it is at point `index` of the reference, plus `delta`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Pixel {
    delta: Wide,
    index: u32,
    /// The iterations done.
    pub count: u32,
    /// An earlier `delta` and `index`, for periodicity checking.
    checkpoint: Wide,
    checkpoint_index: u32,
    steps: u32,
}

impl Pixel {
    /// At `delta` from the point `index`.
    #[inline(always)]
    pub fn new(delta: Wide, index: u32) -> Self {
        Self { delta, index, count: 0, checkpoint: Wide::ZERO, checkpoint_index: ENDED, steps: 0 }
    }

    /// Whether it has yet to give its result.
    #[inline(always)]
    pub fn is_running(&self) -> bool {
        self.index != ENDED
    }

    /// Gives the result if the orbit has ended, and otherwise does at least one iteration. Without `SHORTCUTS` there is
    /// no jump and no periodicity checking.
    #[inline(always)]
    pub fn step<const SHORTCUTS: bool>(&mut self, dc: Wide, frame: &Frame, tables: &impl Tables) -> Option<Escape> {
        if SHORTCUTS {
            let (number, iterations) =
                series::longest(tables, self.index, self.delta.exponent, frame.limit - self.count);
            if iterations > 0 {
                self.delta = tables.jump(number).apply(self.delta, dc);
                (self.index, self.count) = (self.index + iterations, self.count + iterations);
            }
        }

        let detail = tables.detail(self.index);
        let (mut reference, z) = (detail.z, detail.z + self.delta);
        let end = frame.end(self.index);
        let is_trapped = (self.index >= end.cycle_start) & (self.delta.exponent < end.trap);
        if self.count == frame.limit || (SHORTCUTS && (is_trapped || self.has_returned())) {
            self.index = ENDED;
            return Some(Escape::never(frame.limit));
        }
        let mut excess = z.narrow().magnitude_squared() - frame.bound;
        if excess.abs() < DOUBT * frame.bound {
            // |Z + δ|² = |Z|² + Re((2Z + δ)·δ̄)
            excess = ((reference + z) * self.delta.conjugate() + detail.excess).mantissa.re;
        }
        if excess >= 0.0 {
            self.index = ENDED;
            return Some(Escape::at(self.count, z.narrow(), tables.point(1) + dc.narrow()));
        }

        // Rebasing, where z is nearer to 0 than to the reference, or the reference has run out.
        if z.is_smaller_than(self.delta) || (self.index == end.last && end.cycle_start == 0) {
            (self.delta, self.index, reference) = (z, 0, Wide::ZERO);
        } else if self.index == end.last {
            self.index = end.cycle_start;
        }

        if self.delta.exponent < frame.wide_below {
            self.delta = (reference.doubled() + self.delta) * self.delta + dc;
            (self.index, self.count) = (self.index + 1, self.count + 1);
        } else {
            self.iterate_in_f64::<SHORTCUTS>(reference.narrow(), dc.narrow(), frame, tables);
        }
        None
    }

    /// Iterates in `f64` until the orbit may have ended, a jump may be valid, or `δ` gets too small.
    #[inline(always)]
    fn iterate_in_f64<const SHORTCUTS: bool>(
        &mut self,
        reference: Complex<f64>,
        dc: Complex<f64>,
        frame: &Frame,
        tables: &impl Tables,
    ) {
        let (mut delta, stop) = (self.delta.narrow(), self.count + F64_ITERATIONS.min(frame.limit - self.count));
        let (mut factor, surely_inside) = (reference * 2.0 + delta, frame.bound * (1.0 - DOUBT));
        loop {
            delta = factor.mul_add(delta, dc);
            (self.index, self.count) = (self.index + 1, self.count + 1);
            let (reference, exponent) = (tables.point(self.index), exponent_of(size(delta)));
            let z = reference + delta;
            let may_jump =
                SHORTCUTS && exponent < frame.max_log_radius && exponent < tables.entry(self.index).log_radius;
            let is_last = (self.index == frame.critical.last) | (self.index == frame.central.last);
            let may_end = (z.magnitude_squared() > surely_inside) | (self.count == stop) | is_last;
            if may_end | may_jump | (exponent < frame.wide_below) {
                break;
            }
            factor = reference + z;
            if size(z) < size(delta) {
                // Rebasing: z is nearer to 0, where the critical orbit starts, than to this point of the reference.
                (factor, delta, self.index) = (z, z, 0);
            }
        }
        self.delta = Wide::new(delta, 0);
    }

    /// Periodicity checking by Brent's algorithm, as in `tuned/periodicity.rs`. Here the state is `δ` and its index.
    #[inline(always)]
    fn has_returned(&mut self) -> bool {
        let returned = self.index == self.checkpoint_index && self.delta == self.checkpoint;
        self.steps += 1;
        if self.steps & (self.steps - 1) == 0 {
            (self.checkpoint, self.checkpoint_index) = (self.delta, self.index);
        }
        returned
    }
}
