//! The Mandelbrot and Julia sets, by the escape-time algorithm: how many times `z ← z² + c` runs before `z` leaves a
//! disc.

pub mod colour;
pub mod deep;
mod escape;
pub mod progressive;
pub mod textbook;
pub mod tuned;

use bytemuck::{Pod, Zeroable};
pub use escape::Escape;
use gpu_std::{Real, Xy};

use crate::math::Complex;

/// Which set is drawn, and where the pixels lie in it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct View {
    /// The point in the middle of the picture.
    pub center: Complex<f64>,
    /// The steps in the plane for one pixel to the right, and for one up.
    pub steps: [Complex<f64>; 2],
    /// From the middle of the picture to the sample in pixel (0, 0), in pixels, right and down.
    pub corner: [f64; 2],
    /// A Julia set's `c`.
    pub c: Complex<f64>,
    /// The square of the disc's radius.
    pub bound: f64,
    /// 1 for a Julia set, 0 for the Mandelbrot set.
    pub julia: u32,
    /// The most iterations.
    pub limit: u32,
}

impl View {
    /// The orbit of the pixel `at`, before its first iteration. The point is found in f64, and then rounded.
    #[inline(always)]
    pub fn orbit<T: Real>(&self, at: Xy) -> Orbit<T> {
        let (right, up) = (f64::from(at.x) + self.corner[0], -(f64::from(at.y) + self.corner[1]));
        let re = right.fma(self.steps[0].re, up.fma(self.steps[1].re, self.center.re));
        let im = right.fma(self.steps[0].im, up.fma(self.steps[1].im, self.center.im));
        let z = Complex::new(re, im).cast();
        Orbit { z, c: if self.julia == 1 { self.c.cast() } else { z }, bound: T::from_f64(self.bound), count: 0 }
    }
}

/// A pixel's orbit, so far.
#[derive(Clone, Copy, Debug)]
pub struct Orbit<T> {
    /// Where it is.
    pub z: Complex<T>,
    /// What each iteration adds.
    pub c: Complex<T>,
    /// The square of the disc's radius.
    pub bound: T,
    /// The iterations done.
    pub count: u32,
}

impl<T: Real> Orbit<T> {
    /// Whether it is in the disc. One that has overflowed is not.
    #[inline(always)]
    pub fn is_inside(&self) -> bool {
        self.z.magnitude_squared() < self.bound
    }

    /// Iterates until it leaves the disc or its count reaches `stop`.
    #[inline(always)]
    pub fn run_to(&mut self, stop: u32) {
        while self.is_inside() && self.count < stop {
            self.z = self.z.square_add(self.c);
            self.count += 1;
        }
    }

    /// The result of an orbit that has left the disc or reached `limit`.
    #[inline(always)]
    pub fn escape(&self, limit: u32) -> Escape {
        if self.count < limit { Escape::at(self.count, self.z, self.c) } else { Escape::never(limit) }
    }
}
