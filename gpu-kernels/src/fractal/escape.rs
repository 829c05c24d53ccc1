//! What is kept of a pixel's orbit: its smooth (normalised) iteration count.

use bytemuck::{Pod, Zeroable};
use gpu_std::Real;

use crate::math::Complex;

/// The result of one pixel, whatever the precision.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Escape {
    /// Iterations before the orbit left the disc, or the limit if it has not.
    pub count: u32,
    /// What makes `count + fraction` vary smoothly from pixel to pixel.
    pub fraction: f32,
}

impl Escape {
    /// An orbit that is still in the disc, and so counts as inside the set.
    #[inline(always)]
    pub fn never(limit: u32) -> Self {
        Self { count: limit, fraction: 0.0 }
    }

    /// An orbit that stopped at `z` after `count` iterations.
    ///
    /// Far from the disc, `log₂ log₂ |z|` grows by exactly 1 an iteration. So a few more of them tell how far between
    /// two counts the pixel lies.
    #[inline(always)]
    pub fn at<T: Real>(count: u32, z: Complex<T>, c: Complex<T>) -> Self {
        /// The `|z|²` that counts as far, and the most iterations to get there.
        const FAR: f32 = 4096.0;
        const MOST: f32 = 24.0;
        let (mut z, c, mut more) = (z.cast::<f32>(), c.cast(), 0.0);
        while z.magnitude_squared() < FAR && more < MOST {
            z = z.square_add(c);
            more += 1.0;
        }
        Self { count, fraction: more - log2(log2(z.magnitude_squared().max(FAR)) * (1.0 / log2(FAR))) }
    }
}

/// `log₂ x` to about four decimals for a positive `x`, in plain arithmetic, so that every device gives the same bits.
#[inline(always)]
pub fn log2(x: f32) -> f32 {
    let bits = x.to_bits();
    let (exponent, t) = ((bits >> 23) as i32 - 127, f32::from_bits(bits & 0x7F_FFFF | 1f32.to_bits()) - 1.0);
    // This form is exact at both ends of an octave, so the function has no jumps.
    let bend = t.fma(t.fma(0.080_308, -0.236_693), 0.438_068);
    (t * (1.0 - t)).fma(bend, t + exponent as f32)
}
