//! The tuning constants of [`diffuse_tuned_temporal`](super::tuned::diffuse_tuned_temporal), which the kernel and its
//! launch share.

use gpu_std::warp::WARP_SIZE;

use super::Diffusivity;

/// The tuning for linear diffusion, where a warp takes one channel.
pub const LINEAR: Tuning = Tuning { depth: 12, warps: 12 };
/// The tunings for nonlinear diffusion of one to four channels. A stage takes eight registers for each channel.
pub const NONLINEAR: [Tuning; 4] = [
    Tuning { depth: 8, warps: 12 },
    Tuning { depth: 8, warps: 8 },
    Tuning { depth: 6, warps: 8 },
    Tuning { depth: 4, warps: 8 },
];
/// The most steps in any pass.
pub const MAX_DEPTH: usize = LINEAR.depth;

/// What differs between the kernel's instances.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// Time steps in a pass. More save memory traffic, but widen the halo and take registers.
    pub depth: usize,
    /// Warps on a multiprocessor at once. More hide latency better, but leave each fewer registers.
    pub warps: u32,
}

impl Tuning {
    /// The tuning for a warp that holds `channels`.
    pub const fn of<G: Diffusivity>(channels: usize) -> Self {
        if G::UNIFORM { LINEAR } else { NONLINEAR[channels - 1] }
    }

    /// The lanes at each end of a warp whose four columns lie in the halo.
    pub const fn halo_lanes(self) -> u32 {
        self.depth.div_ceil(4) as u32
    }

    /// The columns that a strip stores: those of a warp, less the halo on each side.
    pub const fn strip_width(self) -> u32 {
        4 * (WARP_SIZE - 2 * self.halo_lanes())
    }
}
