//! Series approximation along part of the reference orbit: many iterations as one polynomial in `δ`.
//!
//! With one term this is bilinear approximation (BLA), `δ ← a·δ + b·δc`, which holds only while `δ²` is negligible. Each
//! further term lets `δ` be larger for the same error, and so leaves fewer iterations to be done one by one.

use bytemuck::{Pod, Zeroable};

use super::wide::power_of_two;
use super::{Tables, Wide};
use crate::math::Complex;

/// The terms of a series.
pub const TERMS: usize = 8;

/// A *jump* over many iterations: `δ ← (a₀ + a₁·v + a₂·v² + …)·δ + b·δc`, where `v` is `δ` in units of its validity radius.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Jump {
    /// The `a`, less their common power of two.
    pub terms: [Complex<f64>; TERMS],
    /// The factor of `δc`.
    pub b: Wide,
    /// That power.
    pub exponent: i32,
    /// As in its [`Validity`].
    pub log_radius: i32,
}

/// When a [`Jump`] is valid, and how far it goes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Validity {
    /// Its validity radius: the exponent of `δ` must be below this.
    pub log_radius: i32,
    /// The iterations that it stands for.
    pub iterations: u32,
}

/// The jumps that start at one point of the orbit. They end where those of the next point begin.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Entry {
    /// The validity radius of the first, which is the shortest and has the largest. With none it is `i32::MIN`.
    pub log_radius: i32,
    /// The number of the first.
    pub first: u32,
}

impl Jump {
    /// The `δ` after it, by Horner's rule.
    #[inline(always)]
    pub fn apply(&self, delta: Wide, dc: Wide) -> Wide {
        let v = delta.mantissa * power_of_two(delta.exponent - self.log_radius);
        let mut sum = self.terms[TERMS - 1];
        for term in (0..TERMS - 1).rev() {
            sum = sum.mul_add(v, self.terms[term]);
        }
        Wide::unnormalised(sum * delta.mantissa, self.exponent + delta.exponent)
            + Wide::unnormalised(self.b.mantissa * dc.mantissa, self.b.exponent + dc.exponent)
    }
}

/// The number and the iterations of the longest jump from point `index` that is valid for a `δ` with this `exponent`,
/// and has at most `left` iterations. With none, the iterations are 0.
#[inline(always)]
pub fn longest(tables: &impl Tables, index: u32, exponent: i32, left: u32) -> (u32, u32) {
    let mut best = (0, 0);
    for number in tables.entry(index).first..tables.entry(index + 1).first {
        let Validity { log_radius, iterations } = tables.validity(number);
        if (exponent >= log_radius) | (iterations > left) {
            break;
        }
        best = (number, iterations);
    }
    best
}
