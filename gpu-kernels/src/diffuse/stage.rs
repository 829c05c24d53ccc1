//! Register streaming: one diffusion step as a stage that rows flow through. Lanes get neighbours by warp shuffles.
//!
//! The border needs no branch. Everything outside the image is 0 and stays 0, and a difference is
//! `neighbour + weight·centre`, with a weight of −1 where the neighbour exists and of 0 where it does not.

use gpu_std::{Real, warp};

use super::{Diffusivity, add_squares, carry, exchange};

/// A lane's four adjacent pixels of a row, channel by channel.
pub type Row<const CHANNELS: usize> = [[f32; 4]; CHANNELS];

/// The centre's weight in a difference with column or row number `neighbour`, where the image has `count` of them.
#[inline(always)]
pub fn weight(neighbour: u32, count: u32) -> f32 {
    if neighbour < count { -1.0 } else { 0.0 }
}

/// Where a lane's columns lie.
pub struct Columns {
    weights: [f32; 4],
    right_lane: u32,
}

impl Columns {
    /// The columns from `x` on, a multiple of 4, in an image of `width`.
    #[inline(always)]
    pub fn new(lane: u32, x: u32, width: u32) -> Self {
        let weight = |right| weight(x.wrapping_add(right), width);
        // The lane just left of the image reads its own zeros, so nothing flows into it.
        let right_lane = if x.wrapping_add(4) == 0 { lane } else { lane + 1 };
        Self { weights: [weight(1), weight(2), weight(3), weight(4)], right_lane }
    }
}

/// Takes rows of one time step from the top down, and gives the rows of the next, one row behind.
#[derive(Clone, Copy)]
pub struct Stage<const CHANNELS: usize> {
    /// The row that the next `feed` will advance.
    middle: Row<CHANNELS>,
    /// That row, less what flows to the one above.
    carry: Row<CHANNELS>,
}

impl<const CHANNELS: usize> Stage<CHANNELS> {
    /// A stage that has been fed only the zeros above the image.
    pub const EMPTY: Self = Self { middle: [[0.0; 4]; CHANNELS], carry: [[0.0; 4]; CHANNELS] };

    /// Takes the row below the middle one and its [`weight`], and returns the middle one a step later.
    #[inline(always)]
    pub fn feed<G: Diffusivity>(
        &mut self,
        (below, weight): (Row<CHANNELS>, f32),
        columns: &Columns,
        constant: f32,
        rate: f32,
    ) -> Row<CHANNELS> {
        let (mut dx, mut dy, mut next, mut g) = (below, below, below, [0.0; 4]);
        for c in 0..CHANNELS {
            let middle = self.middle[c];
            let from_right = warp::shuffle_idx(middle[0], columns.right_lane);
            for i in 0..4 {
                dx[c][i] = columns.weights[i].fma(middle[i], if i < 3 { middle[i + 1] } else { from_right });
                dy[c][i] = weight.fma(middle[i], below[c][i]);
            }
        }
        for i in 0..4 {
            let mut s_squared = 0.0;
            for c in 0..CHANNELS {
                s_squared = add_squares(s_squared, dx[c][i], dy[c][i]);
            }
            g[i] = rate * G::shape(s_squared, constant);
        }
        let g_before = if G::UNIFORM { rate } else { warp::shuffle_up(g[3], 1) };
        for c in 0..CHANNELS {
            let dx_before = warp::shuffle_up(dx[c][3], 1);
            for i in 0..4 {
                let (g_left, dx_left) = if i > 0 { (g[i - 1], dx[c][i - 1]) } else { (g_before, dx_before) };
                next[c][i] = exchange(self.carry[c][i], g[i], [dx[c][i], dy[c][i]], g_left, dx_left);
                self.carry[c][i] = carry(below[c][i], g[i], dy[c][i]);
            }
        }
        self.middle = below;
        next
    }
}
