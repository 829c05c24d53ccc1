//! The temperatures that a run starts from.

use crate::Raster;

/// The most cells on one side of a grid. Kernels reach past the edge with signed 32-bit coordinates.
pub const MAX_SIDE: u32 = 2_000_000_000;

/// A cell that does not start at 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// The column, from 0.
    pub x: u32,
    /// The row, from 0.
    pub y: u32,
    /// The temperature.
    pub value: f64,
}

/// The grid before the first step.
#[derive(Clone, Debug, PartialEq)]
pub enum Initial {
    /// Zero but for a list of cells. Only the list goes to a GPU.
    Sparse {
        /// Cells in a row.
        width: u32,
        /// Rows.
        height: u32,
        /// Of two spots on one cell, the later wins.
        spots: Vec<Spot>,
    },
    /// A value for every cell, in one channel.
    Dense(Raster<f64>),
}
