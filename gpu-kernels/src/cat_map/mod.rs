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

    /// The same, for use in a loop. Up to `n = 46,340` the sums fit 32 bits, and the compiler can then hoist most of
    /// the division by `n` out of the loop.
    #[inline(always)]
    fn step(self, from: Xy) -> Xy {
        let Self { entries: [a, b, c, d], n } = self;
        match n {
            1..=46_340 => Xy::new((a * from.x + b * from.y) % n, (c * from.x + d * from.y) % n),
            _ => self.apply(from),
        }
    }
}
