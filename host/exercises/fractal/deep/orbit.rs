//! The reference orbit, followed in arbitrary precision and no further than a picture needs.

use gpu_kernels::fractal::deep::{Detail, End, Point, Wide};
use warplab_device::pages;

use super::fixed::Fixed;
use crate::engine::{memory, simd};
use crate::fractal::{Complex, Decimal};
use crate::{Error, Result};

/// The most iterations of the reference orbit. It takes about 100 bytes for each.
const MAX_ORBIT: u32 = 1 << 25;
/// Guard bits below the radius: up to 23 to resolve a pixel, and the rest to absorb rounding errors.
const SPARE_BITS: f64 = 80.0;
/// A Julia set's pixels need these twice: passing near 0 squares the picture, and so doubles its depth.
const JULIA_SPARE_BITS: f64 = 64.0;
/// A cycle is written out to this many iterations, so that jumps along it can be long.
const SHORTEST_CYCLE: usize = 1 << 14;
/// An orbit that gets this long is given room for much more, in huge pages. Page faults would take a fifth of its time.
const LONG_ORBIT: usize = 1 << 15;
/// Products of limbs between two polls for cancellation: a few milliseconds.
const POLL_INTERVAL: usize = 1 << 21;
const SUBJECT: &str = "the reference orbit";

/// Which orbit it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// That of 0, with the picture's centre as `c`.
    Mandelbrot,
    /// That of 0 in a Julia set.
    Critical,
    /// That of the picture's centre in a Julia set.
    Central,
}

/// The orbit of `start` under `z² + c`.
pub struct Orbit {
    pub role: Role,
    pub start: [Decimal; 2],
    pub c: [Decimal; 2],
    pub points: Vec<Point>,
    pub details: Vec<Detail>,
    /// The square of the disc's radius.
    pub bound: f64,
    /// The index of an earlier point that equals the last, or 0.
    cycle_start: usize,
    /// See [`End::trap`].
    trap: i32,
    limbs: usize,
    fixed_bound: Fixed,
    fixed_c: [Fixed; 2],
    z: [Fixed; 2],
    /// The derivative of the last point with respect to the picture's centre.
    derivative: Wide,
    /// For periodicity checking: the last point whose index is a power of two.
    checkpoint: [Fixed; 2],
    scratch: [Fixed; 4],
}

impl Orbit {
    /// Its start, with the bits for pictures of `radius`.
    pub fn new(role: Role, start: &[Decimal; 2], c: &[Decimal; 2], radius: &Decimal) -> Self {
        let limbs = limbs_for(role, radius);
        let fixed = |number: &Decimal| Fixed::new(number, limbs);
        let (zero, fixed_c) = (fixed(&0.into()), c.each_ref().map(fixed));
        let is_wider = role != Role::Mandelbrot && c[0].times(&c[0]).plus(&c[1].times(&c[1])) > 4.into();
        let fixed_bound = if is_wider { magnitude_squared(&fixed_c) } else { fixed(&4.into()) };
        let mut orbit = Self {
            role,
            start: start.clone(),
            c: c.clone(),
            points: Vec::new(),
            details: Vec::new(),
            bound: fixed_bound.wide().narrow().re,
            cycle_start: 0,
            trap: i32::MIN,
            limbs,
            fixed_bound,
            fixed_c,
            z: start.each_ref().map(fixed),
            derivative: if role == Role::Central { Wide::real(1.0, 0) } else { Wide::ZERO },
            checkpoint: std::array::from_fn(|_| zero.clone()),
            scratch: std::array::from_fn(|_| zero.clone()),
        };
        orbit.record();
        orbit
    }

    /// Its end, in tables where its first point has the index `first`.
    pub fn end(&self, first: usize) -> End {
        let cycle_start = if self.cycle_start > 0 { first + self.cycle_start } else { 0 };
        End { last: (first + self.last()) as u32, cycle_start: cycle_start as u32, trap: self.trap }
    }

    pub fn last(&self) -> usize {
        self.points.len() - 1
    }

    /// Whether it has the bits for pictures of `radius`.
    pub fn resolves(&self, radius: &Decimal) -> bool {
        limbs_for(self.role, radius) <= self.limbs
    }

    /// Goes on until it serves a picture of `radius` to `limit` iterations, and tells `report` how far it is.
    pub fn extend(&mut self, radius: Wide, limit: u32, report: impl Fn(f64) -> Result<()>) -> Result<()> {
        let interval = (POLL_INTERVAL / (self.limbs * self.limbs + 200)).max(1);
        let expected = (limit as usize + 2).min(64 * LONG_ORBIT);
        while self.last() <= limit as usize && !self.is_complete(radius) {
            if self.last() > MAX_ORBIT as usize {
                let (whose, other) = if self.role == Role::Critical { ("0", "c") } else { ("the centre", "centre") };
                return Err(Error::Parameter(format!(
                    "the orbit of {whose} neither escapes nor repeats in {MAX_ORBIT} iterations, which is all that a \
                     deep zoom keeps; use at most that many, or another {other}"
                )));
            }
            report(self.last() as f64 / f64::from(limit.min(MAX_ORBIT)))?;
            let end = (self.last() + interval).min(limit.min(MAX_ORBIT) as usize + 1);
            // Reserving first leaves the orbit intact if memory runs out.
            self.reserve(end - self.last())?;
            if self.points.len() > LONG_ORBIT && self.points.capacity() < expected {
                self.reserve(expected - self.points.len())?;
                pages::prefer_huge(self.points.spare_capacity_mut());
                pages::prefer_huge(self.details.spare_capacity_mut());
            }
            simd::dispatch(
                #[inline(always)]
                || {
                    while self.last() < end && !self.is_complete(radius) {
                        self.iterate();
                        self.close_cycle()?;
                    }
                    Ok::<_, Error>(())
                },
            )?;
        }
        Ok(())
    }

    /// Whether it is long enough for any limit: it cycles, or pixels can rebase at its last point.
    ///
    /// Rebasing costs a pixel one rounding of `Z + δ`. That is harmless if `Z` is no larger than a
    /// typical `δ`, as at the period of a minibrot in view, or if `Z` is so far out that only a large `δ` is left inside.
    #[inline(always)]
    fn is_complete(&self, radius: Wide) -> bool {
        let z = self.details[self.last()].z;
        let escaped = z.narrow().magnitude_squared() > 2.0 * self.bound;
        self.cycle_start > 0 || escaped || z.is_smaller_than(self.derivative * radius)
    }

    #[inline(always)]
    fn iterate(&mut self) {
        self.derivative = self.details[self.last()].z.doubled() * self.derivative;
        if self.role == Role::Mandelbrot {
            self.derivative = self.derivative + Wide::real(1.0, 0);
            // An error here is like one in c that is smaller by the derivative, so the bits below that are not needed.
            let limbs = self.limbs.saturating_sub(self.derivative.exponent.max(0) as usize / 64).max(2);
            self.z.iter_mut().for_each(|part| part.resize(limbs));
        }
        let Self { z: [x, y], fixed_c: [a, b], scratch: [sum, difference, real, half], .. } = self;
        half.set_product(x, y);
        // x² − y² does not depend on the signs. With equal ones, the next two always take the same branch.
        y.copy_sign(x);
        sum.set_sum(x, y);
        difference.set_difference(x, y);
        real.set_product(sum, difference);
        x.set_sum(real, a);
        sum.set_sum(half, half);
        y.set_sum(sum, b);
        self.record();
    }

    /// Adds `z` to the tables.
    #[inline(always)]
    fn record(&mut self) {
        let z = complex(self.z[0].wide(), self.z[1].wide());
        let rough = z.narrow().magnitude_squared() - self.bound;
        let excess = if rough.abs() < self.bound / 4096.0 {
            self.scratch[0].set_difference(&magnitude_squared(&self.z), &self.fixed_bound);
            self.scratch[0].wide()
        } else {
            Wide::real(rough, 0)
        };
        self.points.push(Point(z.narrow()));
        self.details.push(Detail { z, excess });
    }

    /// Notices a return to the very same bits, by Brent's algorithm.
    fn close_cycle(&mut self) -> Result<()> {
        let last = self.last();
        if last > 1 && self.z == self.checkpoint {
            let start = 1 << (last - 1).ilog2();
            let repeats = SHORTEST_CYCLE / (last - start);
            self.reserve(repeats * (last - start))?;
            for _ in 0..repeats {
                self.points.extend_from_within(start + 1..=last);
                self.details.extend_from_within(start + 1..=last);
            }
            self.cycle_start = start;
            if self.role != Role::Mandelbrot {
                self.trap = trap(&self.details[start..last], 64 * (self.limbs as i32 - 1)).unwrap_or(i32::MIN);
            }
        } else if last.is_power_of_two() {
            self.checkpoint.clone_from(&self.z);
        }
        Ok(())
    }

    fn reserve(&mut self, more: usize) -> Result<()> {
        memory::reserve(&mut self.points, more, SUBJECT)?;
        memory::reserve(&mut self.details, more, SUBJECT)
    }
}

fn limbs_for(role: Role, radius: &Decimal) -> usize {
    let depth = -radius.log2().min(0.0);
    let bits = if role == Role::Mandelbrot { depth + SPARE_BITS } else { 2.0 * (depth + JULIA_SPARE_BITS) };
    1 + (bits / 64.0).ceil() as usize
}

fn magnitude_squared([x, y]: &[Fixed; 2]) -> Fixed {
    let [mut xx, mut yy, mut sum] = std::array::from_fn(|_| x.clone());
    xx.set_product(x, x);
    yy.set_product(y, y);
    sum.set_sum(&xx, &yy);
    sum
}

/// The exponent below which a Julia set's `δ` never gets away from `cycle`, if that attracts.
///
/// An iteration takes a disc of radius `r` around `Z` into one of radius `(2·|Z| + r)·r` around the next point. If a disc
/// comes round the cycle smaller than it set out, nothing in it or in those on its way escapes.
fn trap(cycle: &[Detail], bits: i32) -> Option<i32> {
    let mut tries = std::iter::successors(Some(4), |depth| Some(2 * depth)).take_while(|&depth| depth < bits);
    tries.find_map(|depth| {
        let (mut radius, mut least) = (Wide::real(1.0, -depth), -depth);
        for Detail { z, .. } in cycle {
            radius = (Wide::real(z.mantissa.magnitude(), z.exponent + 1) + radius) * radius;
            least = least.min(radius.exponent);
        }
        // A number with the exponent e is below 2^(e + 1.5).
        radius.is_smaller_than(Wide::real(0.9999, -depth)).then_some(least - 1)
    })
}

/// `re + im·i`, of two real numbers.
#[inline(always)]
pub fn complex(re: Wide, im: Wide) -> Wide {
    re + Wide::new(Complex::new(0.0, im.mantissa.re), im.exponent)
}
