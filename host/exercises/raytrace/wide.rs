//! Vectors in f64, for positions, the reference, and what the host works out once.

use std::array;
use std::ops::{Add, Mul, Sub};

use super::Vec3;

/// A vector in f64.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wide(pub [f64; 3]);

impl Wide {
    /// Combines two vectors, axis by axis.
    pub fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        let (Self(a), Self(b)) = (self, other);
        Self([combine(a[0], b[0]), combine(a[1], b[1]), combine(a[2], b[2])])
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> f64 {
        let Self([x, y, z]) = self * other;
        x + y + z
    }

    /// The cross product.
    pub fn cross(self, other: Self) -> Self {
        let (Self([x, y, z]), Self([u, v, w])) = (self, other);
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    /// The Euclidean norm.
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The same direction at unit length. Zero stays zero.
    pub fn unit(self) -> Self {
        let length = self.length();
        if length > 0.0 { self * length.recip() } else { self }
    }

    /// The nearest vector in f32.
    pub fn narrow(self) -> Vec3 {
        array::from_fn(|axis| self.0[axis] as f32).into()
    }
}

impl From<Vec3> for Wide {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self([x.into(), y.into(), z.into()])
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, f64::add)
    }
}

impl Sub for Wide {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, f64::sub)
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.zip(other, f64::mul)
    }
}

impl Mul<f64> for Wide {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        self * Self([factor; 3])
    }
}
