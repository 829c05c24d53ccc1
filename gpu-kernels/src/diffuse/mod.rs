//! Image diffusion: `u ← u + τ·div(g(|∇u|)·∇u)`, with no flux through the border.
//!
//! An image is one grid in which each channel of a row is a row of its own: channel `c` of row `y` is row
//! `y·channels + c`.

pub mod fused;
pub mod holes;
mod pipeline;
mod stage;
mod strip;
pub mod textbook;
pub mod tuned;
pub mod tuning;

use core::f64::consts::LOG2_E;

use gpu_std::{Real, approx};

/// How freely a pixel's value flows to its neighbours, given the square of its gradient.
///
/// `g(s) = factor(ε)·shape(s², constant(ε))`. The host works out the two numbers, and kernels are given `constant`
/// and a `rate` of `τ·factor`. Where `s²` overflows the shape is 0, as it nearly is anyway.
pub trait Diffusivity: 'static {
    /// Whether `g` is the same everywhere, so that channels have no bearing on each other.
    const UNIFORM: bool = false;

    /// The part of `g` that does not depend on `s`.
    fn factor(_epsilon: f64) -> f64 {
        1.0
    }

    /// What [`shape`](Self::shape) needs to know of ε.
    fn constant(epsilon: f64) -> f64;

    /// The part of `g` that depends on `s`.
    fn shape(s_squared: f32, constant: f32) -> f32;
}

/// `g = 1`.
pub struct One;

impl Diffusivity for One {
    const UNIFORM: bool = true;

    fn constant(_: f64) -> f64 {
        0.0
    }

    #[inline(always)]
    fn shape(_: f32, _: f32) -> f32 {
        1.0
    }
}

/// `g = 1/max(ε, s)`.
pub struct Huber;

impl Diffusivity for Huber {
    fn constant(epsilon: f64) -> f64 {
        epsilon * epsilon
    }

    #[inline(always)]
    fn shape(s_squared: f32, constant: f32) -> f32 {
        approx::rsqrt(s_squared.max(constant))
    }
}

/// `g = exp(−s²/ε)/ε`.
pub struct Exp;

impl Diffusivity for Exp {
    fn factor(epsilon: f64) -> f64 {
        1.0 / epsilon
    }

    fn constant(epsilon: f64) -> f64 {
        -LOG2_E / epsilon
    }

    #[inline(always)]
    fn shape(s_squared: f32, constant: f32) -> f32 {
        approx::exp2(s_squared * constant)
    }
}

/// `g = 1/(1 + s²/ε²)`.
pub struct PeronaMalik;

impl Diffusivity for PeronaMalik {
    fn constant(epsilon: f64) -> f64 {
        1.0 / (epsilon * epsilon)
    }

    #[inline(always)]
    fn shape(s_squared: f32, constant: f32) -> f32 {
        approx::recip(s_squared.fma(constant, 1.0))
    }
}

/// `sum + dx² + dy²`: one more channel's part of `s²`.
#[inline(always)]
pub fn add_squares(sum: f32, dx: f32, dy: f32) -> f32 {
    dy.fma(dy, dx.fma(dx, sum))
}

/// A sample less what flows to the one above, whose `τ·g` and downward difference are given.
#[inline(always)]
pub fn carry(value: f32, g_above: f32, dy_above: f32) -> f32 {
    (-g_above).fma(dy_above, value)
}

/// A sample's next value, from its [`carry`], its own `τ·g` and differences, and those of the sample to its left.
#[inline(always)]
pub fn exchange(carry: f32, g: f32, [dx, dy]: [f32; 2], g_left: f32, dx_left: f32) -> f32 {
    (-g_left).fma(dx_left, g.fma(dy, g.fma(dx, carry)))
}
