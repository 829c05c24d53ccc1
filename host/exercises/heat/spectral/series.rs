//! N steps as a Chebyshev series.
//!
//! The steps are `(1 − c + c·M)ᴺ`, where M takes the neighbours' mean. M's eigenvalues fill `[−ρ, ρ]`, and the series is
//! in `M/ρ`. Fitting that interval, not `[−1, 1]`, takes the decay of the slowest mode out as a factor, so the error
//! shrinks with the result. On a thin grid that factor is tiny.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use gpu_kernels::heat::spectral::series::Term;

use super::Jump;
use crate::Real;

pub struct Series {
    /// The passes of Clenshaw's recurrence, from the highest degree down.
    pub terms: Vec<Term>,
    /// The square root of the factor on their result. The factor itself can underflow where the result does not.
    pub root: f64,
}

impl Series {
    /// The degree past which the terms cannot matter in precision `T`.
    ///
    /// Coefficient k is the chance that a random walk of N steps on a line ends k from its start, so Chernoff's bound
    /// on that walk's tail is one on the terms left out.
    pub fn degree<T: Real>(jump: Jump) -> usize {
        let variance = (jump.steps as f64 * jump.c).max(f64::EPSILON);
        // A lone spot in a corner falls by the square of the variance, and the error has to stay below it.
        let digits = 2.0 * variance.ln_1p() - T::EPSILON.into().ln();
        let tail = |k: f64| k * (k / variance).asinh() - k * k / (k.hypot(variance) + variance);
        let mut degree = (2.0 * variance * digits).sqrt().ceil().max(1.0);
        while tail(degree) < digits {
            degree = (degree * 1.01).ceil();
        }
        (degree as u64).min(jump.steps) as usize
    }

    /// Interpolates at the Chebyshev nodes.
    pub fn new(jump @ Jump { c, steps, .. }: Jump, degree: usize) -> Self {
        // All else follows from 1/ρ as it is rounded, since N steps would multiply any mismatch by N.
        let stretch = 1.0 / (1.0 - jump.gap());
        let loss = c * (stretch - 1.0) / stretch;
        // Over its largest eigenvalue, a step is `stay + go·cos θ`.
        let (stay, go) = ((1.0 - c) / (1.0 - loss), c / stretch / (1.0 - loss));
        let power = |deficit: f64| (steps as f64 * (-deficit.min(1.0)).ln_1p()).exp();
        let nodes = degree + 1;
        let angle = |multiple: usize| FRAC_PI_2 * (multiple % (4 * nodes)) as f64 / nodes as f64;
        let value = |node: usize| match 2.0 * go * (angle(node) / 2.0).sin().powi(2) {
            deficit if deficit <= 1.0 => power(deficit),
            _ => {
                let magnitude = power(2.0 * stay + 2.0 * go * (angle(2 * nodes - node) / 2.0).sin().powi(2));
                if steps % 2 == 1 { -magnitude } else { magnitude }
            }
        };
        let values: Vec<_> =
            (1..2 * nodes).step_by(2).map(|node| (node, value(node))).filter(|&(_, value)| value != 0.0).collect();

        // The recurrence's values outgrow its result, which must not overflow the largest temperatures.
        let headroom = (nodes as f64).powi(3);
        let term = |k: usize| {
            let sum: f64 = values.iter().map(|&(node, value)| value * angle(k * node).cos()).sum();
            let twice = if k == 0 { 1.0 } else { 2.0 };
            Term { weight: twice * sum / nodes as f64 / headroom, gain: twice * stretch / 4.0 }
        };
        let root = (steps as f64 / 2.0 * (-loss).ln_1p() + headroom.ln() / 2.0).exp();
        Self { terms: (0..nodes).rev().map(term).collect(), root }
    }

    /// How far a cell's heat can go.
    pub fn halo(&self) -> usize {
        self.terms.len() - 1
    }

    /// The columns and rows of a tile: `side` by `side`, but longer on a thin grid, and never mostly halo.
    pub fn tile(&self, [width, height]: [usize; 2], side: usize) -> [usize; 2] {
        let along = |length: usize, other: usize| {
            let most = (side * side / other.min(side)).max(4 * self.halo());
            length.div_ceil(length.div_ceil(most))
        };
        [along(width, height), along(height, width)]
    }
}

/// `range` with `by` more at each end, as far as `0..limit` goes.
pub fn widen(range: &Range<usize>, by: usize, limit: usize) -> Range<usize> {
    range.start.saturating_sub(by)..limit.min(range.end + by)
}
