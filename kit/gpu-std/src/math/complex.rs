//! Complex numbers.

use core::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use crate::Real;

/// `re + im·i`, in `f32` or `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

// SAFETY: zero is valid for both fields.
unsafe impl<T: Real> Zeroable for Complex<T> {}
// SAFETY: two fields of one plain type have no padding.
unsafe impl<T: Real> Pod for Complex<T> {}

impl<T: Real> Complex<T> {
    /// 0.
    pub const ZERO: Self = Self::new(T::ZERO, T::ZERO);

    /// `re + im·i`.
    #[inline(always)]
    pub const fn new(re: T, im: T) -> Self {
        Self { re, im }
    }

    /// `|self|²`, which needs no square root.
    #[inline(always)]
    pub fn magnitude_squared(self) -> T {
        self.re.fma(self.re, self.im * self.im)
    }

    /// `|self|`.
    #[inline(always)]
    pub fn magnitude(self) -> T {
        self.magnitude_squared().sqrt()
    }

    /// `self² + c` in four instructions. This order of operations is what makes every device's counts agree.
    #[inline(always)]
    pub fn square_add(self, c: Self) -> Self {
        let Self { re, im } = self;
        Self::new(re.fma(re, (-im).fma(im, c.re)), (re + re).fma(im, c.im))
    }

    /// `self·b + c`, in four fused multiply-adds.
    #[inline(always)]
    pub fn mul_add(self, b: Self, c: Self) -> Self {
        Self::new(self.re.fma(b.re, (-self.im).fma(b.im, c.re)), self.re.fma(b.im, self.im.fma(b.re, c.im)))
    }

    /// The nearest number in another precision.
    #[inline(always)]
    pub fn cast<U: Real>(self) -> Complex<U> {
        Complex::new(U::from_f64(self.re.into()), U::from_f64(self.im.into()))
    }
}

impl<T: Real> Add for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl<T: Real> Sub for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.re - other.re, self.im - other.im)
    }
}

impl<T: Real> Mul for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::new(self.re.fma(other.re, -(self.im * other.im)), self.re.fma(other.im, self.im * other.re))
    }
}

impl<T: Real> Mul<T> for Complex<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self::new(self.re * factor, self.im * factor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_follows_the_definitions() {
        let (a, b) = (Complex::new(3.0f32, -4.0), Complex::new(2.0, 5.0));
        assert_eq!([a + b, a - b, a * b], [(5.0, 1.0), (1.0, -9.0), (26.0, 7.0)].map(|(x, y)| Complex::new(x, y)));
        assert_eq!(a.magnitude(), 5.0);
        assert_eq!(a.square_add(b), a * a + b);
        assert_eq!(a.mul_add(b, a * 2.0), a * b + a + a);
    }
}
