//! The reference orbit, followed in arbitrary precision and no further than a picture needs.

use gpu_kernels::fractal::deep::{Detail, Point, Wide};

use super::fixed::Fixed;
use crate::fractal::{Complex, Decimal};
use crate::{Error, Result, memory};

/// The most iterations of the reference orbit. It takes about 100 bytes for each.
const MAX_ORBIT: u32 = 1 << 25;
/// Bits below the radius: up to 23 down to a pixel, and the rest for the rounding errors to grow into.
const SPARE_BITS: f64 = 80.0;
/// A cycle is written out to this many iterations, so that leaps along it can be long.
const SHORTEST_CYCLE: usize = 1 << 14;
/// Products of limbs between two chances to stop: a few milliseconds.
const STRETCH: usize = 1 << 21;
const SUBJECT: &str = "the reference orbit";

/// The orbit of 0 under `z² + center`.
pub struct Orbit {
    pub center: [Decimal; 2],
    pub points: Vec<Point>,
    pub details: Vec<Detail>,
    /// The index of an earlier point that equals the last, or 0.
    pub again: usize,
    limbs: usize,
    c: [Fixed; 2],
    z: [Fixed; 2],
    /// `dZ/dc` at the last point.
    slope: Wide,
    /// The last point whose index is a power of two.
    seen: [Fixed; 2],
    scratch: [Fixed; 4],
}

impl Orbit {
    /// Its start, with the bits for pictures of `radius`.
    pub fn new(center: &[Decimal; 2], radius: &Decimal) -> Self {
        let limbs = limbs_for(radius);
        let zero = Fixed::new(&0.into(), limbs);
        Self {
            center: center.clone(),
            points: vec![Point(Complex::ZERO)],
            details: vec![Detail { z: Wide::ZERO, excess: Wide::real(-4.0, 0) }],
            again: 0,
            limbs,
            c: center.each_ref().map(|part| Fixed::new(part, limbs)),
            z: std::array::from_fn(|_| zero.clone()),
            slope: Wide::ZERO,
            seen: std::array::from_fn(|_| zero.clone()),
            scratch: std::array::from_fn(|_| zero.clone()),
        }
    }

    pub fn last(&self) -> usize {
        self.points.len() - 1
    }

    /// Whether it has the bits for pictures of `radius`.
    pub fn resolves(&self, radius: &Decimal) -> bool {
        limbs_for(radius) <= self.limbs
    }

    /// Goes on until it serves a picture of `radius` to `limit` iterations, and tells `report` how far it is.
    pub fn extend(&mut self, radius: Wide, limit: u32, report: impl Fn(f64) -> Result<()>) -> Result<()> {
        let stretch = (STRETCH / (self.limbs * self.limbs + 200)).max(1);
        while self.last() <= limit as usize && !self.is_complete(radius) {
            if self.last() > MAX_ORBIT as usize {
                return Err(Error::Parameter(format!(
                    "the centre's orbit neither escapes nor repeats in {MAX_ORBIT} iterations, which is all that a \
                     deep zoom keeps; use at most that many, or move the centre"
                )));
            }
            if self.last().is_multiple_of(stretch) {
                report(self.last() as f64 / f64::from(limit.min(MAX_ORBIT)))?;
            }
            // Room comes first, so that a refusal leaves the orbit whole.
            self.reserve(1)?;
            self.step();
            self.close_cycle()?;
        }
        Ok(())
    }

    /// Whether pixels can go on from its last point for ever.
    ///
    /// Going back to the start costs a pixel one rounding of `Z + δ`. That is harmless if `Z` is no larger than a
    /// typical `δ`, as at the period of a minibrot in view, or if `Z` is so far out that only a large `δ` is left inside.
    fn is_complete(&self, radius: Wide) -> bool {
        let (z, escaped) = (self.details[self.last()].z, self.points[self.last()].0.magnitude_squared() > 8.0);
        self.again > 0 || escaped || z.is_smaller_than(self.slope * radius)
    }

    fn step(&mut self) {
        self.slope = self.details[self.last()].z.doubled() * self.slope + Wide::real(1.0, 0);
        let Self { z: [x, y], c: [a, b], scratch: [sum, difference, real, half], .. } = self;
        sum.set_sum(x, y);
        difference.set_difference(x, y);
        real.set_product(sum, difference);
        half.set_product(x, y);
        x.set_sum(real, a);
        sum.set_sum(half, half);
        y.set_sum(sum, b);

        let z = complex(x.wide(), y.wide());
        let mut excess = Wide::real(z.narrow().magnitude_squared() - 4.0, 0);
        if excess.exponent < -10 {
            real.set_product(x, x);
            half.set_product(y, y);
            sum.set_sum(real, half);
            difference.set_difference(sum, &Fixed::new(&4.into(), self.limbs));
            excess = difference.wide();
        }
        self.points.push(Point(z.narrow()));
        self.details.push(Detail { z, excess });
    }

    /// Notices a return to the very same bits, by Brent's method.
    fn close_cycle(&mut self) -> Result<()> {
        let last = self.last();
        if last > 1 && self.z == self.seen {
            let start = 1 << (last - 1).ilog2();
            let repeats = SHORTEST_CYCLE / (last - start);
            self.reserve(repeats * (last - start))?;
            for _ in 0..repeats {
                self.points.extend_from_within(start + 1..=last);
                self.details.extend_from_within(start + 1..=last);
            }
            self.again = start;
        } else if last.is_power_of_two() {
            self.seen.clone_from(&self.z);
        }
        Ok(())
    }

    fn reserve(&mut self, more: usize) -> Result<()> {
        memory::reserve(&mut self.points, more, SUBJECT)?;
        memory::reserve(&mut self.details, more, SUBJECT)
    }
}

fn limbs_for(radius: &Decimal) -> usize {
    1 + ((SPARE_BITS - radius.log2().min(0.0)) / 64.0).ceil() as usize
}

/// `re + im·i`, of two real numbers.
pub fn complex(re: Wide, im: Wide) -> Wide {
    re + Wide::new(Complex::new(0.0, im.mantissa.re), im.exponent)
}
