//! The coefficients of Taylor series, and Horner's rule.

use super::number;
use crate::Real;

/// More than any series here needs.
const TERMS: usize = 24;

/// `1/first!`, `1/(first + step)!` and so on.
pub const fn inverse_factorials(first: usize, step: usize) -> [f64; TERMS] {
    let (mut terms, mut term, mut n, mut factorial) = ([0.0; TERMS], 0, 1, 1.0);
    while term < TERMS {
        factorial *= n as f64;
        if n == first + term * step {
            terms[term] = 1.0 / factorial;
            term += 1;
        }
        n += 1;
    }
    terms
}

/// `1/first`, `1/(first + 2)` and so on.
pub const fn inverse_odds(first: usize) -> [f64; TERMS] {
    let (mut terms, mut term) = ([0.0; TERMS], 0);
    while term < TERMS {
        terms[term] = 1.0 / (first + 2 * term) as f64;
        term += 1;
    }
    terms
}

/// `c₀ + c₁x + c₂x² + …`, to so many `terms`. The loop unrolls into one fused multiply-add a term.
#[inline(always)]
pub fn polynomial<T: Real>(x: T, coefficients: &[f64; TERMS], terms: usize) -> T {
    let mut sum: T = number(coefficients[terms - 1]);
    for term in (0..terms - 1).rev() {
        sum = sum.fma(x, number(coefficients[term]));
    }
    sum
}
