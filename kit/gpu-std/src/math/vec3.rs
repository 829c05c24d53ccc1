//! Points, directions and colours in three dimensions.

use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

use crate::{Real, approx};

/// A point, a direction, or a colour in linear RGB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vec3 {
    /// To the right, or red.
    pub x: f32,
    /// Up, or green.
    pub y: f32,
    /// Towards the viewer, or blue.
    pub z: f32,
}

impl Vec3 {
    /// The origin, or black.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);

    /// The vector `(x, y, z)`.
    #[inline(always)]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// The scalar product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        self.x.fma(other.x, self.y.fma(other.y, self.z * other.z))
    }

    /// The scalar product plus `term`, in three operations.
    #[inline(always)]
    pub fn dot_add(self, other: Self, term: f32) -> f32 {
        self.x.fma(other.x, self.y.fma(other.y, self.z.fma(other.z, term)))
    }

    /// The right-handed vector product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let minor = |a: f32, b: f32, c: f32, d: f32| a.fma(b, -(c * d));
        let (Self { x, y, z }, to) = (self, other);
        Self::new(minor(y, to.z, z, to.y), minor(z, to.x, x, to.z), minor(x, to.y, y, to.x))
    }

    /// The Euclidean length.
    #[inline(always)]
    pub fn length(self) -> f32 {
        Real::sqrt(self.dot(self))
    }

    /// The same direction at unit length, by way of [`approx::rsqrt`].
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * approx::rsqrt(self.dot(self))
    }

    /// `self·factor + other`, with one rounding a component.
    #[inline(always)]
    pub fn mul_add(self, factor: f32, other: Self) -> Self {
        Self::new(self.x.fma(factor, other.x), self.y.fma(factor, other.y), self.z.fma(factor, other.z))
    }

    /// The same with a factor for each component.
    #[inline(always)]
    pub fn mul_add_each(self, factors: Self, other: Self) -> Self {
        Self::new(self.x.fma(factors.x, other.x), self.y.fma(factors.y, other.y), self.z.fma(factors.z, other.z))
    }

    /// The magnitude of each component.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    /// The smallest component.
    #[inline(always)]
    pub fn smallest(self) -> f32 {
        self.x.min(self.y).min(self.z)
    }

    /// The largest component.
    #[inline(always)]
    pub fn largest(self) -> f32 {
        self.x.max(self.y).max(self.z)
    }
}

impl From<[f32; 3]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for [f32; 3] {
    #[inline(always)]
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        [x, y, z]
    }
}

macro_rules! by_component {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Vec3 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(self.x.$method(other.x), self.y.$method(other.y), self.z.$method(other.z))
            }
        }
    )*};
}
by_component!(Add add, Sub sub, Mul mul);

impl Mul<f32> for Vec3 {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Div<f32> for Vec3 {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisor: f32) -> Self {
        Self::new(self.x / divisor, self.y / divisor, self.z / divisor)
    }
}

impl AddAssign for Vec3 {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Vec3 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}
