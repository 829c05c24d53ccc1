//! Vectorised loads and stores: a lane moves its four pixels of each channel as one quad.

use gpu_std::{Grid, GridMut, Quad, Xy};

use super::pipeline::Pair;

/// Where a lane's samples lie in memory.
pub struct Strip {
    pub from: Grid<Quad<f32>>,
    /// Only the rows that this strip stores.
    pub to: GridMut<Quad<f32>>,
    /// The lane's quad, and its first channel.
    pub first: Xy,
    pub channels: u32,
    /// Whether the lane's pixels are in the strip's interior, and so are stored.
    pub outside_halo: bool,
}

impl Strip {
    #[inline(always)]
    fn place(&self, y: u32, row: usize, channel: usize) -> Xy {
        self.first.offset(0, y.wrapping_add(row as u32).wrapping_mul(self.channels) as i32).offset(0, channel as i32)
    }

    /// Rows `y` and `y + 1`, with 0 outside the image.
    #[inline(always)]
    pub fn load<const CHANNELS: usize>(&self, y: u32) -> Pair<CHANNELS> {
        let mut pair = [[[0.0; 4]; CHANNELS]; 2];
        for row in 0..2 {
            for channel in 0..CHANNELS {
                pair[row][channel] = self.from.load_or(self.place(y, row, channel), Quad([0.0; 4])).0;
            }
        }
        pair
    }

    /// Stores what lies outside the halo of rows `y` and `y + 1` of the strip.
    #[inline(always)]
    pub fn store<const CHANNELS: usize>(&self, y: u32, pair: Pair<CHANNELS>) {
        for row in 0..2 {
            for channel in 0..CHANNELS {
                self.to.store_if(self.outside_halo, self.place(y, row, channel), Quad(pair[row][channel]));
            }
        }
    }
}
