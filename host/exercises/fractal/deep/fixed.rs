//! Fixed-point numbers for the reference orbit. Unlike general ones they need not allocate, and a product leaves out the
//! half of its terms that rounding would drop.

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use gpu_kernels::fractal::deep::Wide;

use crate::fractal::Decimal;

/// From this many limbs on, a whole product by Toom–Cook or a transform is quicker than half of one by long multiplication.
const LONG: usize = 300;

/// A sign and limbs of 64 bits, lowest first. The last limb is the whole part. A result has as many limbs as its
/// first operand, and the second has no fewer.
#[derive(Clone, PartialEq)]
pub struct Fixed {
    limbs: Vec<u64>,
    negative: bool,
}

impl Fixed {
    /// `value`, which is below 2⁶⁴, in `limbs` limbs.
    pub fn new(value: &Decimal, limbs: usize) -> Self {
        let scaled = value.fixed(64 * (limbs - 1));
        let negative = scaled < IBig::ZERO;
        let mut bytes = scaled.unsigned_abs().to_le_bytes().into_vec();
        bytes.resize(8 * limbs, 0);
        Self { limbs: bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect(), negative }
    }

    /// Drops its lowest limbs, or adds zeros there, until it has `limbs`.
    pub fn resize(&mut self, limbs: usize) {
        let now = self.limbs.len();
        if limbs != now {
            self.limbs.splice(..now.saturating_sub(limbs), std::iter::repeat_n(0, limbs.saturating_sub(now)));
        }
    }

    /// Takes the sign of `other`.
    pub fn copy_sign(&mut self, other: &Self) {
        self.negative = other.negative;
    }

    pub fn set_sum(&mut self, a: &Self, b: &Self) {
        self.combine(a, b, b.negative);
    }

    pub fn set_difference(&mut self, a: &Self, b: &Self) {
        self.combine(a, b, !b.negative);
    }

    /// `a ± |b|`.
    fn combine(&mut self, a: &Self, b: &Self, minus: bool) {
        let (is_negative, mut carry) = (a.negative, false);
        let (a, b) = self.operands(a, b);
        if is_negative == minus {
            self.negative = minus;
            for (limb, (a, b)) in self.limbs.iter_mut().zip(a.iter().zip(b)) {
                (*limb, carry) = a.carrying_add(*b, carry);
            }
        } else {
            let flips = a.iter().rev().lt(b.iter().rev());
            let (larger, smaller) = if flips { (b, a) } else { (a, b) };
            self.negative = is_negative != flips;
            for (limb, (a, b)) in self.limbs.iter_mut().zip(larger.iter().zip(smaller)) {
                (*limb, carry) = a.borrowing_sub(*b, carry);
            }
        }
    }

    /// Takes the length of `a`, and gives that many leading limbs of both.
    #[inline(always)]
    fn operands<'a>(&mut self, a: &'a Self, b: &'a Self) -> (&'a [u64], &'a [u64]) {
        self.limbs.resize(a.limbs.len(), 0);
        (&a.limbs, &b.limbs[b.limbs.len() - a.limbs.len()..])
    }

    /// `a·b`, too near 0 by at most as many units of the lowest limb as there are limbs.
    pub fn set_product(&mut self, a: &Self, b: &Self) {
        self.negative = a.negative != b.negative;
        let (a, b) = self.operands(a, b);
        let (limbs, top) = (&mut self.limbs[..a.len()], a.len() - 1);
        if top >= LONG {
            let product = UBig::from_words(a) * UBig::from_words(b);
            let mut high = product.as_words().iter().skip(top);
            return limbs.fill_with(|| high.next().copied().unwrap_or(0));
        }
        // Each limb sums the terms of one weight, and what the weight below carries.
        let mut carried = column(&a[..top], &b[..top], 0).1;
        for (first, limb) in limbs.iter_mut().enumerate() {
            (*limb, carried) = column(&a[first..], &b[first..], carried);
        }
    }

    /// Its leading 53 bits.
    #[inline(always)]
    pub fn wide(&self) -> Wide {
        let Some(top) = self.limbs.iter().rposition(|&limb| limb != 0) else { return Wide::ZERO };
        let below = top.checked_sub(1).map_or(0, |next| self.limbs[next]);
        let value = self.limbs[top] as f64 + below as f64 / (1u128 << 64) as f64;
        Wide::real(if self.negative { -value } else { value }, -64 * (self.limbs.len() - 1 - top) as i32)
    }
}

/// `carried` plus the products of `a` with `b` reversed: the lowest limb of that, and the rest.
#[inline(always)]
fn column(a: &[u64], b: &[u64], carried: u128) -> (u64, u128) {
    let (mut sum, mut overflows) = (carried, 0u64);
    for (&a, &b) in a.iter().zip(b.iter().rev()) {
        let (next, overflowed) = sum.overflowing_add(u128::from(a).wrapping_mul(b.into()));
        (sum, overflows) = (next, overflows.wrapping_add(overflowed.into()));
    }
    (sum as u64, sum >> 64 | u128::from(overflows) << 64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_agrees_with_exact_decimals_to_the_last_limb() {
        let mut generator = fastrand::Rng::with_seed(1);
        for limbs in (2..40).chain([LONG + 1]).flat_map(|limbs| [limbs; 8]) {
            let mut number = || -> Decimal {
                let digits: String = (0..20 * limbs).map(|_| generator.digit(10)).collect();
                format!("{}.{digits}e-{}", generator.i8(-3..=3), generator.u8(0..2) * 25).parse().unwrap()
            };
            let (a, b) = (number(), number());
            let operations = [
                (Fixed::set_sum as fn(&mut Fixed, &Fixed, &Fixed), a.plus(&b)),
                (Fixed::set_difference, a.plus(&b.negated())),
                (Fixed::set_product, a.times(&b)),
            ];
            for (operation, exact) in operations {
                let [a, b, exact] = [&a, &b, &exact].map(|it| Fixed::new(it, limbs));
                let (mut result, mut error) = (a.clone(), a.clone());
                operation(&mut result, &a, &b);
                error.set_difference(&result, &exact);
                assert!(error.wide().exponent < 6 - 64 * (limbs as i32 - 1), "{limbs} limbs");
            }
        }
    }
}
