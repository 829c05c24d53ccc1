//! One pixel's way along the reference orbit, on every device.

use bytemuck::{Pod, Zeroable};

use super::wide::{exponent_of, size};
use super::{Frame, Leap, STRIDE, Tables, Wide};
use crate::fractal::Escape;
use crate::math::Complex;

/// The most `f64` iterations in a turn. More spread the turn's own cost; fewer keep lanes that leap from waiting.
pub const BURST: u32 = 32;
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
    /// An earlier `delta` and `index`. An orbit that comes back to them goes round for ever.
    seen: Wide,
    seen_index: u32,
    turns: u32,
}

impl Pixel {
    /// At `delta` from the point `index`.
    #[inline(always)]
    pub fn new(delta: Wide, index: u32) -> Self {
        Self { delta, index, count: 0, seen: Wide::ZERO, seen_index: ENDED, turns: 0 }
    }

    /// Whether it has yet to give its result.
    #[inline(always)]
    pub fn is_running(&self) -> bool {
        self.index != ENDED
    }

    /// Gives the result if the orbit has ended, and otherwise does at least one iteration. Without `SHORTCUTS` this is
    /// plain perturbation.
    #[inline(always)]
    pub fn turn<const SHORTCUTS: bool>(&mut self, dc: Wide, frame: &Frame, tables: &impl Tables) -> Option<Escape> {
        let detail = tables.detail(self.index);
        let (mut reference, z) = (detail.z, detail.z + self.delta);
        let end = frame.end(self.index);
        let is_trapped = (self.index >= end.again) & (self.delta.exponent < end.trap);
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

        if z.is_smaller_than(self.delta) || (self.index == end.last && end.again == 0) {
            (self.delta, self.index, reference) = (z, 0, Wide::ZERO);
        } else if self.index == end.last {
            self.index = end.again;
        }

        if SHORTCUTS && let Some((Leap { a, b }, steps)) = self.longest_leap(frame, tables) {
            self.delta = a * self.delta + b * dc;
            (self.index, self.count) = (self.index + steps, self.count + steps);
        } else if self.delta.exponent < frame.floor {
            self.delta = (reference.doubled() + self.delta) * self.delta + dc;
            (self.index, self.count) = (self.index + 1, self.count + 1);
        } else {
            self.burst::<SHORTCUTS>(reference.narrow(), dc.narrow(), frame, tables);
        }
        None
    }

    /// Perturbation in `f64`, until something needs a closer look.
    #[inline(always)]
    fn burst<const SHORTCUTS: bool>(
        &mut self,
        reference: Complex<f64>,
        dc: Complex<f64>,
        frame: &Frame,
        tables: &impl Tables,
    ) {
        let (mut delta, stop) = (self.delta.narrow(), self.count + BURST.min(frame.limit - self.count));
        let (mut factor, surely_inside) = (reference * 2.0 + delta, frame.bound * (1.0 - DOUBT));
        loop {
            delta = factor.mul_add(delta, dc);
            (self.index, self.count) = (self.index + 1, self.count + 1);
            let (reference, exponent) = (tables.point(self.index), exponent_of(size(delta)));
            let z = reference + delta;
            let looks = SHORTCUTS && self.is_near_leap(exponent, frame);
            let may_leap = looks && exponent < tables.span(self.index / STRIDE).reach;
            let is_last = (self.index == frame.critical.last) | (self.index == frame.central.last);
            let may_end = (z.magnitude_squared() > surely_inside) | (self.count == stop) | is_last;
            if may_end | may_leap | (exponent < frame.floor) {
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

    /// Whether leaps start here, and a `δ` with this exponent is small enough to make them worth a look.
    #[inline(always)]
    fn is_near_leap(&self, exponent: i32, frame: &Frame) -> bool {
        (self.index % STRIDE == 1) & (exponent < frame.reach)
    }

    /// Climbs the levels for as long as their leaps start here, hold, and stay within the limit.
    #[inline(always)]
    fn longest_leap(&self, frame: &Frame, tables: &impl Tables) -> Option<(Leap, u32)> {
        if !self.is_near_leap(self.delta.exponent, frame) {
            return None;
        }
        let (mut level, mut width, mut place) = (0, frame.leaps, self.index / STRIDE);
        let (mut best, mut steps) = (0, 0);
        loop {
            let span = tables.span(level + place);
            if (self.delta.exponent >= span.reach) | (span.steps > frame.limit - self.count) {
                break;
            }
            (best, steps) = (level + place, span.steps);
            if (place % 2 == 1) | (width == 1) {
                break;
            }
            (level, width, place) = (level + width, width.div_ceil(2), place / 2);
        }
        if steps == 0 { None } else { Some((tables.leap(best), steps)) }
    }

    /// Brent's method: the state to compare with is renewed at ever longer intervals, to fit a cycle of any length.
    #[inline(always)]
    fn has_returned(&mut self) -> bool {
        let returned = self.index == self.seen_index && self.delta == self.seen;
        self.turns += 1;
        if self.turns & (self.turns - 1) == 0 {
            (self.seen, self.seen_index) = (self.delta, self.index);
        }
        returned
    }
}
