//! Which equation an image follows.

use std::ops::RangeInclusive;

use crate::{Error, Result};

/// Below this range ε² underflows in f32. Above it, a gradient whose square overflows would still carry a flux that
/// matters.
pub const EPSILONS: RangeInclusive<f64> = 1e-18..=1e12;

/// How the diffusivity `g` depends on `s`, the gradient's norm over all channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Diffusivity {
    /// The five-point Laplacian, which blurs everything alike
    Linear,
    /// g = 1/max(ε, s), which keeps edges
    Huber,
    /// g = 1, which agrees with linear
    One,
    /// g = exp(−s²/ε)/ε, which sharpens edges
    Exp,
    /// g = 1/(1 + s²/ε²), which sharpens edges
    PeronaMalik,
}

#[doc(hidden)]
impl Diffusivity {
    /// Whether `g` is 1 everywhere.
    pub fn is_linear(self) -> bool {
        matches!(self, Self::Linear | Self::One)
    }

    /// The power of the samples' unit that ε is in. `exp` compares it with the square of a gradient.
    pub fn epsilon_power(self) -> i32 {
        if self == Self::Exp { 2 } else { 1 }
    }

    /// The power of ε that `1/g(0)` is, and so the length of a step.
    pub fn tau_power(self) -> i32 {
        matches!(self, Self::Huber | Self::Exp).into()
    }
}

/// A diffusivity with its ε.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model {
    diffusivity: Diffusivity,
    epsilon: f64,
}

impl Model {
    /// `epsilon` must lie between 1e-18 and 1e12.
    pub fn new(diffusivity: Diffusivity, epsilon: f64) -> Result<Self> {
        if !EPSILONS.contains(&epsilon) {
            let (least, most) = EPSILONS.into_inner();
            return Err(Error::Parameter(format!(
                "epsilon = {epsilon:?} is out of range; it must be positive, from {least:e} to {most:e}"
            )));
        }
        Ok(Self { diffusivity, epsilon })
    }

    /// The diffusivity.
    pub fn diffusivity(&self) -> Diffusivity {
        self.diffusivity
    }

    /// ε.
    pub fn epsilon(&self) -> f64 {
        self.epsilon
    }

    /// Whether `g` is 1 everywhere.
    pub fn is_linear(&self) -> bool {
        self.diffusivity.is_linear()
    }

    /// `g(0)`, the diffusivity of flat regions and the greatest anywhere.
    pub fn at_zero(&self) -> f64 {
        self.tau(1.0).recip()
    }

    /// `0.2/g(0)`.
    pub fn default_tau(&self) -> f64 {
        self.tau(0.2)
    }

    /// `0.25/g(0)`, the longest step that keeps every image within its range.
    pub fn stable_tau(&self) -> f64 {
        self.tau(0.25)
    }

    /// How many steps of the default length reach `time`. Rounding in `time` adds none.
    #[doc(hidden)]
    pub fn plain_steps(&self, time: f64) -> f64 {
        (time / self.default_tau() * (1.0 - 8.0 * f64::EPSILON)).ceil()
    }

    /// `share/g(0)`.
    fn tau(&self, share: f64) -> f64 {
        share * self.epsilon.powi(self.diffusivity.tau_power())
    }
}
