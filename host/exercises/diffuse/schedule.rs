//! The length of each step.
//!
//! Fast explicit diffusion (Grewenig, Weickert and Bruhn, 2010) takes cycles of `n` unequal steps. Half of them are
//! unstable on their own, but the cycle is stable, and goes as far as `(n² + n)/3` of the longest stable steps.

use std::f64::consts::PI;

use super::{Diffusivity, Model};
use crate::{Error, Result};

/// More than any run could finish, and few enough to count exactly in f64.
const MAX_STEPS: f64 = 1e15;

/// A cycle of steps, repeated. Plain stepping has cycles of one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    cycle: Vec<f64>,
    cycles: u64,
}

impl Schedule {
    /// `count` steps of `tau`, which must be positive but may be unstable.
    pub fn steps(count: u64, tau: f64) -> Result<Self> {
        if !(tau > 0.0 && (tau as f32).is_normal()) {
            return Err(Error::Parameter(format!("tau = {tau:?} is out of range; it must be a positive, finite f32")));
        }
        Ok(Self { cycle: vec![tau], cycles: count })
    }

    /// Reaches the diffusion time `time` by fast explicit diffusion, or by plain steps where those are no more.
    ///
    /// `exp` and `perona-malik` always take plain steps. They would sharpen a cycle's overshoots into edges.
    pub fn time(time: f64, model: &Model) -> Result<Self> {
        if !(time >= 0.0 && time.is_finite()) {
            return Err(Error::Parameter(format!(
                "time = {time:?} is out of range; it must be finite and not negative"
            )));
        }
        let (plain, limits) = (model.plain_steps(time), cycle_limits(model.diffusivity()));
        let (fewest, longest) = limits.unwrap_or((plain, 1));
        let reach = |steps: usize| model.stable_tau() * (steps * steps + steps) as f64 / 3.0;
        let cycles = (time / reach(longest)).ceil().max(fewest);
        let steps = (1..longest).find(|&steps| cycles * reach(steps) >= time).unwrap_or(longest);
        if plain.min(cycles * steps as f64) > MAX_STEPS {
            return Err(Error::Parameter(format!("time = {time:?} takes over {MAX_STEPS:e} steps; use a shorter one")));
        }
        if plain <= cycles * steps as f64 {
            return Ok(Self { cycle: vec![time / plain.max(1.0)], cycles: plain as u64 });
        }
        let shortest = time / cycles / reach(steps) * model.stable_tau() / 2.0;
        let tau = |i: usize| shortest / (PI * (2 * i + 1) as f64 / (4 * steps + 2) as f64).cos().powi(2);
        Ok(Self { cycle: leja_order((0..steps).map(tau).collect()), cycles: cycles as u64 })
    }

    /// How many steps there are.
    pub fn len(&self) -> u64 {
        self.cycles * self.cycle.len() as u64
    }

    /// Whether there are no steps.
    pub fn is_empty(&self) -> bool {
        self.cycles == 0
    }

    /// How many cycles there are. With plain stepping, each step is one.
    #[doc(hidden)]
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// The sum of the steps.
    pub fn total_time(&self) -> f64 {
        self.cycles as f64 * self.cycle.iter().sum::<f64>()
    }

    /// `count` consecutive pieces, as equal as whole cycles allow. Some are empty if there are fewer cycles than that.
    pub fn parts(&self, count: u32) -> impl Iterator<Item = Self> + use<> {
        let Self { cycle, cycles } = self.clone();
        let end = move |part: u32| (u128::from(cycles) * u128::from(part)).div_ceil(count.into()) as u64;
        (0..count).map(move |part| Self { cycle: cycle.clone(), cycles: end(part + 1) - end(part) })
    }

    pub(super) fn taus(&self) -> impl Iterator<Item = f64> {
        (0..self.cycles).flat_map(|_| self.cycle.iter().copied())
    }

    pub(super) fn longest_tau(&self) -> f64 {
        self.cycle.iter().copied().fold(0.0, f64::max)
    }
}

/// The fewest cycles, and the most steps in one, if cycles are safe.
fn cycle_limits(diffusivity: Diffusivity) -> Option<(f64, usize)> {
    match diffusivity {
        // A cycle is a box filter, and 16 come close to a Gaussian. Rounding errors grow with the square of its length.
        Diffusivity::Linear | Diffusivity::One => Some((16.0, 48)),
        // The overshoots within a long cycle look like edges to `g`.
        Diffusivity::Huber => Some((32.0, 8)),
        // Whether a pixel joins one side of an edge or the other can hang on the least overshoot.
        Diffusivity::PeronaMalik | Diffusivity::Exp => None,
    }
}

/// Leja ordering: keeps the shortest step first, and orders the rest so that no part of a cycle amplifies errors much.
///
/// A step of τ wipes out the pattern that decays at the rate 1/τ. Each next step is the one whose pattern the steps so
/// far have left largest.
fn leja_order(mut taus: Vec<f64>) -> Vec<f64> {
    for done in 1..taus.len() {
        let left = |i: usize| taus[..done].iter().map(|tau| (1.0 - tau / taus[i]).abs()).product::<f64>();
        let next = (done..taus.len()).max_by(|&a, &b| left(a).total_cmp(&left(b))).unwrap_or(done);
        taus.swap(done, next);
    }
    taus
}
