//! The tuning constants of [`heat_tuned`](super::tuned::heat_tuned), which the kernel and its launch share.

use gpu_std::warp::WARP_SIZE;

/// Cells of a row that a lane holds: one vector. Two would waste less on the halo, but spill at any useful depth.
pub const COLUMNS: usize = 4;
/// Rows in one iteration of the kernel's loop, which share the cost of its counters and branches.
pub const UNROLL: usize = 2;
/// The tuning for f32.
pub const F32: Tuning = Tuning { depth: 16, warps: 12 };
/// The tuning for f64, which takes two registers a cell.
pub const F64: Tuning = Tuning { depth: 8, warps: 8 };

/// What differs between the precisions.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// Time steps in a pass, a multiple of [`COLUMNS`]. More save traffic, but widen the halo and take registers.
    pub depth: usize,
    /// Warps on a multiprocessor at once. More hide latency better, but leave each fewer registers.
    pub warps: u32,
}

impl Tuning {
    /// The tuning for cells of `T`.
    pub const fn of<T>() -> Self {
        if size_of::<T>() == 4 { F32 } else { F64 }
    }

    /// The columns that a strip stores: those of a warp, less the halo on each side.
    pub const fn strip_width(self) -> u32 {
        WARP_SIZE * COLUMNS as u32 - 2 * self.depth as u32
    }
}
