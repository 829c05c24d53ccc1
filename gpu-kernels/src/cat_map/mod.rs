//! Arnold's cat map: the pixel at `(x, y)` moves to `(a·x + b·y, c·x + d·y) mod n`.
//!
//! An image is a grid of bytes. The kernels move a pixel as `words` words, and never look inside.

pub mod textbook;
mod tile;
pub mod tuned;
pub mod tuning;

use bytemuck::{Pod, Zeroable};
use gpu_std::Xy;

/// The matrix `[[a, b], [c, d]]` mod `n`, whose entries are below `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Map {
    /// `a`, `b`, `c` and `d`.
    pub entries: [u32; 4],
    /// The side of the image, at most 2³¹.
    pub n: u32,
}

impl Map {
    /// Where the pixel at `from` goes.
    #[inline(always)]
    pub fn apply(self, from: Xy) -> Xy {
        let [a, b, c, d] = self.entries;
        let row = |p: u32, q: u32| {
            let sum = u64::from(p) * u64::from(from.x) + u64::from(q) * u64::from(from.y);
            sum.checked_rem(self.n.into()).unwrap_or(0) as u32
        };
        Xy::new(row(a, b), row(c, d))
    }

    /// Where it is after `steps` of those.
    #[inline(always)]
    pub fn repeat(self, from: Xy, steps: u32) -> Xy {
        let Self { entries: [a, b, c, d], n } = self;
        // Up to this side the sums fit 32 bits. The choice stands outside the loop (loop unswitching), which LLVM does
        // not arrange for a GPU.
        match n {
            1..=46_340 => {
                let modulo = remainders_by(n);
                (0..steps).fold(from, |Xy { x, y }, _| Xy::new(modulo(a * x + b * y), modulo(c * x + d * y)))
            }
            _ => (0..steps).fold(from, |place, _| self.apply(place)),
        }
    }
}

/// `|sum| sum % n`, by Barrett reduction. A GPU has no instruction to divide, so this multiplies by 2³²/n instead.
#[inline(always)]
fn remainders_by(n: u32) -> impl Fn(u32) -> u32 {
    let reciprocal = u32::MAX / n;
    move |sum| {
        // The quotient is right, or one too small.
        let quotient = ((u64::from(sum) * u64::from(reciprocal)) >> 32) as u32;
        let rest = quotient.wrapping_mul(n.wrapping_neg()).wrapping_add(sum);
        rest.min(rest.wrapping_sub(n))
    }
}
