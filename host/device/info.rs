//! What a device is.

use gpu_sim::Limits;

/// A device's name and size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Info {
    /// The card's name, `simulator` or `interpreter`.
    pub name: String,
    /// Multiprocessors, for plans that size a launch to fill the device.
    pub multiprocessors: u32,
    /// The largest launch that it takes.
    pub limits: Limits,
    /// `None` for the simulator and the interpreter.
    pub hardware: Option<Hardware>,
    /// Whether it runs a kernel's PTX, as a GPU and the interpreter do, or else its Rust.
    pub runs_ptx: bool,
}

/// What only a real GPU has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hardware {
    /// The GPU's number on this machine.
    pub ordinal: u32,
    /// The compute capability: `(9, 0)` for an H100.
    pub capability: (u32, u32),
    /// The newest CUDA version that the driver supports.
    pub cuda_version: (u32, u32),
    /// Bytes of memory.
    pub memory: u64,
    /// The most f32 instructions a second, at the boost clock, counting each lane and a fused multiply-add as one.
    pub f32_rate: f64,
    /// The same for f64.
    pub f64_rate: f64,
    /// The most bytes a second to and from memory, from its clock and the width of its bus.
    pub bandwidth: f64,
}
