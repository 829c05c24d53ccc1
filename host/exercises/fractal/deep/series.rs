//! The power series of a run of iterations, with a bound on what it leaves out.
//!
//! An iteration is `δ ← 2Z·δ·(1 + δ/2Z) + δc`. Over a run, `δ` is about `a·δ₀ + b·δc` at each point, so the parts that
//! are not linear sum to at most `κ·|δ₀| + β·|δc|`, with `κ = Σ|a/2Z|` and `β = Σ|b/2Z|`. The series in `δ₀` is then
//! dominated by the geometric one of `κ·|δ₀|`. In `δc` only the linear term is kept.

use gpu_kernels::fractal::deep::{Detail, Jump, TERMS, Wide};

use crate::fractal::Complex;

/// A jump's relative error is at most about `2^TOLERANCE`, and far less inside its radius.
const TOLERANCE: i32 = -40;
/// The terms that are left out stay within that while `κ·|δ₀| < 2^REACH`.
const REACH: i32 = TOLERANCE / TERMS as i32;

type Terms = [Complex<f64>; TERMS];

/// `δ = a·δ₀·(1 + t₁·v + t₂·v² + …) + b·δc`. `v` is `δ₀` times the power of two in `κ`, which keeps the `t` within `f64`.
#[derive(Clone, Copy)]
pub struct Series {
    a: Wide,
    b: Wide,
    terms: Terms,
    kappa: Wide,
    beta: Wide,
}

impl Series {
    /// Of no iteration.
    #[inline(always)]
    pub fn identity() -> Self {
        let mut terms = [Complex::ZERO; TERMS];
        terms[0].re = 1.0;
        Self { a: Wide::real(1.0, 0), b: Wide::ZERO, terms, kappa: Wide::ZERO, beta: Wide::ZERO }
    }

    /// Adds the iteration that starts at a point, unless that is 0 or has escaped. A jump must not skip an escape, so
    /// `|δ|` may be only `margin` times the distance from `|Z|²` up to the bound.
    #[inline(always)]
    pub fn iterate(&mut self, Detail { z, excess }: &Detail, margin: f64) -> Option<()> {
        if *z == Wide::ZERO || excess.mantissa.re >= 0.0 {
            return None;
        }
        let twice = z.doubled();
        let inverse =
            Wide::new(twice.conjugate().mantissa * twice.mantissa.magnitude_squared().recip(), -twice.exponent);
        let (linear, inside) =
            (magnitude(inverse), Wide::real(-(margin * excess.mantissa.re).recip(), REACH - excess.exponent));
        let gain = self.extend_bounds(if linear.is_smaller_than(inside) { inside } else { linear }, inverse);

        let square = square(&self.terms);
        for term in 1..TERMS {
            self.terms[term] = square[term - 1].mul_add(gain, self.terms[term]);
        }
        (self.a, self.b) = (twice * self.a, twice * self.b + Wide::real(1.0, 0));
        Some(())
    }

    /// Adds the run that follows it.
    #[inline(always)]
    pub fn append(&mut self, next: &Self) {
        let gain = self.extend_bounds(next.kappa, Wide::real(1.0, next.kappa.exponent));
        let mut next_v = [Complex::ZERO; TERMS];
        for (shifted, &term) in next_v[1..].iter_mut().zip(&self.terms) {
            *shifted = term * gain;
        }
        let mut composed = [Complex::ZERO; TERMS];
        for &term in next.terms.iter().rev() {
            composed = product(&composed, &next_v);
            composed[0] = term;
        }
        self.terms = product(&self.terms, &composed);
        (self.a, self.b, self.beta) = (next.a * self.a, next.a * self.b + next.b, self.beta + next.beta);
    }

    /// Takes on the `kappa` of what follows. Gives `a·factor` in the units of the new `v`.
    #[inline(always)]
    fn extend_bounds(&mut self, kappa: Wide, factor: Wide) -> Complex<f64> {
        let before = self.kappa.exponent;
        (self.kappa, self.beta) = (self.kappa + magnitude(self.a) * kappa, self.beta + magnitude(self.b) * kappa);
        self.terms = rescaled(&self.terms, before - self.kappa.exponent);
        (self.a * factor * Wide::real(1.0, -self.kappa.exponent)).narrow()
    }

    /// Whether it is linear enough in every `δc` up to `extent`. If not, no longer run that holds it is.
    #[inline(always)]
    pub fn serves(&self, extent: Wide) -> bool {
        (self.beta * extent).exponent < TOLERANCE
    }

    /// The same as a pixel uses it.
    pub fn jump(&self) -> Jump {
        // A number with an exponent below e is below √2·2^e.
        let radius = Wide::real(std::f64::consts::FRAC_1_SQRT_2 / self.kappa.mantissa.re, REACH - self.kappa.exponent);
        let terms = rescaled(&self.terms, radius.exponent + self.kappa.exponent).map(|term| term * self.a.mantissa);
        Jump { terms, b: self.b, exponent: self.a.exponent, log_radius: radius.exponent }
    }
}

/// The terms for a variable that is `2^exponent` times smaller. `exponent` is not above 0.
#[inline(always)]
fn rescaled(terms: &Terms, exponent: i32) -> Terms {
    let (mut terms, ratio, mut power) = (*terms, Wide::real(1.0, exponent).narrow().re, 1.0);
    for term in &mut terms[1..] {
        power *= ratio;
        *term = *term * power;
    }
    terms
}

/// The first terms of the product of two series.
#[inline(always)]
fn product(a: &Terms, b: &Terms) -> Terms {
    let mut product = [Complex::ZERO; TERMS];
    for i in 0..TERMS {
        for j in 0..TERMS - i {
            product[i + j] = a[i].mul_add(b[j], product[i + j]);
        }
    }
    product
}

/// The first terms of a series' square, in half the multiplications of a [`product`].
#[inline(always)]
fn square(a: &Terms) -> Terms {
    let mut square = [Complex::ZERO; TERMS];
    for i in 0..TERMS / 2 {
        square[2 * i] = a[i].square_add(square[2 * i]);
        for j in i + 1..TERMS - i {
            square[i + j] = (a[i] * 2.0).mul_add(a[j], square[i + j]);
        }
    }
    square
}

#[inline(always)]
fn magnitude(z: Wide) -> Wide {
    Wide::real(z.mantissa.magnitude(), z.exponent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_agrees_with_its_iterations_up_to_the_edge_of_its_radius() {
        let (mut generator, mut edges) = (fastrand::Rng::with_seed(1), 0);
        let mut draw = || Complex::new(generator.f64() * 2.0 - 1.0, generator.f64() * 2.0 - 1.0);
        for length in 2..200 {
            let orbit: Vec<_> = (0..length).map(|_| draw()).collect();
            let run = |points: &[Complex<f64>]| {
                let mut series = Series::identity();
                for &z in points {
                    let excess = Wide::real(z.magnitude_squared() - 4.0, 0);
                    series.iterate(&Detail { z: Wide::new(z, 0), excess }, 0.125).unwrap();
                }
                series
            };
            let mut joined = run(&orbit[..length / 2]);
            joined.append(&run(&orbit[length / 2..]));
            for series in [run(&orbit), joined] {
                let jump = series.jump();
                let start = Wide::new(Complex::new(1.999, -1.999), jump.log_radius - 1);
                let dc = Wide::new(draw(), TOLERANCE - 4 - series.beta.exponent.max(-jump.log_radius));
                assert!(series.serves(magnitude(dc)));
                let exact = orbit.iter().fold(start.narrow(), |delta, &z| (z * 2.0 + delta) * delta + dc.narrow());
                let error = (jump.apply(start, dc).narrow() - exact).magnitude() / exact.magnitude();
                assert!(error < 2f64.powi(TOLERANCE), "{error:e} after {length} iterations");
                edges += u32::from((series.a.narrow() * start.narrow() - exact).magnitude() > 1e-3 * exact.magnitude());
            }
        }
        assert!(edges > 100, "one term would have done in all but {edges}");
    }
}
