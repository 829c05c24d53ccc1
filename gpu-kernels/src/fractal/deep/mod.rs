//! Deep zoom by perturbation: the host follows one *reference orbit* `Z` in arbitrary precision, and each pixel only
//! its difference `δ` from it.
//!
//! With `z = Z + δ` and `c = C + δc`, the iteration `z ← z² + c` becomes `δ ← (2Z + δ)·δ + δc`. The large terms
//! cancel in the algebra and are never computed, so 53 bits serve at any depth. The reference's point 0 is 0, and
//! pixels start at point 1, which is `C`.
//!
//! In a Julia set `δc` is 0, and the pixels differ in where they start. They begin on the orbit of the picture's centre,
//! and rebase onto the critical orbit, which is that of 0. The tables hold the critical orbit, and then the centre's.

pub mod kernels;
mod pixel;
mod series;
mod wide;

use bytemuck::{Pod, Zeroable};
use gpu_std::Xy;
pub use pixel::{F64_ITERATIONS, Pixel};
pub use series::{Entry, Jump, TERMS, Validity};
pub use wide::Wide;

use crate::math::Complex;

/// A point of the reference orbit in `f64`, aligned so that one instruction loads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Point(pub Complex<f64>);

/// A point of the reference orbit, for where `f64` would underflow or cancel.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Detail {
    /// The point, however near 0.
    pub z: Wide,
    /// `|Z|²` less [`Frame::bound`], however near the point is to the edge of the disc.
    pub excess: Wide,
}

/// The reference orbit and its jumps, in the host's memory or the device's.
pub trait Tables {
    /// Point `index` of the orbit.
    fn point(&self, index: u32) -> Complex<f64>;
    /// More about that point.
    fn detail(&self, index: u32) -> Detail;
    /// The jumps from that point. One more entry follows the last point's.
    fn entry(&self, index: u32) -> Entry;
    /// The jump with this `number`.
    fn jump(&self, number: u32) -> Jump;
    /// When that jump is valid.
    fn validity(&self, number: u32) -> Validity;
}

/// How a reference orbit ends.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct End {
    /// The index of its last point.
    pub last: u32,
    /// The index of an earlier point that equals the last, or 0 if there is none.
    pub cycle_start: u32,
    /// From `cycle_start` on, a `δ` with an exponent below this is drawn into the cycle, and never escapes.
    pub trap: i32,
}

/// Where the pixels lie around the reference, and the shape of its [`Tables`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Frame {
    /// From the reference to the middle of the picture.
    pub center: Wide,
    /// The side of a pixel.
    pub pixel: Wide,
    /// Where a step to the right and a step up lead in the plane: 1 and i, unless the picture is turned or stretched.
    pub axes: [Complex<f64>; 2],
    /// From the middle of the picture to the sample in pixel (0, 0), in pixels, right and down.
    pub corner: [f64; 2],
    /// The square of the disc's radius.
    pub bound: f64,
    /// The most iterations.
    pub limit: u32,
    /// 1 for a Julia set, 0 for the Mandelbrot set.
    pub julia: u32,
    /// The index at which pixels start.
    pub start: u32,
    /// The end of the orbit of 0.
    pub critical: End,
    /// The end of the orbit that pixels start on. In the Mandelbrot set it is the same one.
    pub central: End,
    /// The highest [`Validity::log_radius`] in the table.
    pub max_log_radius: i32,
    /// A `δ` with an exponent below this needs [`Wide`] arithmetic.
    pub wide_below: i32,
    /// 0, which fills the struct.
    pub padding: u32,
}

impl Frame {
    /// The pixel `at` before its first iteration, and its `δc`.
    #[inline(always)]
    pub fn begin(&self, at: Xy) -> (Pixel, Wide) {
        let offset = self.offset(at);
        (Pixel::new(offset, self.start), if self.julia == 1 { Wide::ZERO } else { offset })
    }

    /// The end of the orbit that has the point `index`.
    #[inline(always)]
    fn end(&self, index: u32) -> End {
        if index <= self.critical.last { self.critical } else { self.central }
    }

    /// From the reference to the pixel `at`.
    #[inline(always)]
    fn offset(&self, at: Xy) -> Wide {
        let (right, up) = (f64::from(at.x) + self.corner[0], -(f64::from(at.y) + self.corner[1]));
        Wide::new(self.axes[0] * right + self.axes[1] * up, 0) * self.pixel + self.center
    }
}
