//! What can go wrong on a device.

use std::fmt;

use gpu_sim::Fault;
use gpu_std::nested::Refusal;

/// A result whose error is the device layer's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a device could not do something.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The driver's library could not be loaded.
    #[error("no NVIDIA driver was found ({cause}); install it, or name its library in WARPLAB_CUDA_DRIVER")]
    #[non_exhaustive]
    NoDriver {
        /// The loader's message.
        cause: String,
    },
    /// The driver cannot run this program's PTX.
    #[error("the NVIDIA driver is too old ({cause}); update it")]
    #[non_exhaustive]
    OldDriver {
        /// How that showed.
        cause: String,
    },
    /// The driver sees no GPU.
    #[error("the NVIDIA driver sees no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES")]
    NoGpu,
    /// There are fewer GPUs than the number asked for.
    #[error("there is no GPU {ordinal}: the driver sees {count}, numbered from 0")]
    #[non_exhaustive]
    NoSuchGpu {
        /// The number asked for.
        ordinal: u32,
        /// How many there are.
        count: u32,
    },
    /// The card is older than the PTX's target.
    #[error("{name} has compute capability {}.{}, and the kernels need 7.5 (Turing) or later", capability.0, capability.1)]
    #[non_exhaustive]
    OldGpu {
        /// The card.
        name: String,
        /// Its compute capability.
        capability: (u32, u32),
    },
    /// The device's memory is too small.
    #[error("{} of device memory is needed{}; use a smaller size", ByteCount(*needed), free_memory(*free))]
    #[non_exhaustive]
    OutOfMemory {
        /// Bytes asked for.
        needed: u128,
        /// Bytes free, where the device can say.
        free: Option<u64>,
    },
    /// The host could not supply or pin the memory of a [`PinnedBuffer`](crate::PinnedBuffer).
    #[error("the system cannot pin {} of the host's memory; copy in smaller parts", ByteCount(*needed))]
    #[non_exhaustive]
    NoPinnedMemory {
        /// Bytes asked for.
        needed: u128,
    },
    /// The GPU has no PTX for a kernel, or PTX with other parameters.
    #[error("kernel {kernel} {problem}; open the GPU with the modules that the build script made from its crate")]
    #[non_exhaustive]
    NoPtx {
        /// The kernel's name.
        kernel: &'static str,
        /// What is the matter with it.
        problem: &'static str,
    },
    /// The PTX of a kernel's name was made from a function with other arguments.
    #[error(
        "kernel {kernel} is called with ({called}), but its PTX takes ({compiled}); give each kernel a name of its own, and \
         open the device with the modules that the build script made from its crate"
    )]
    #[non_exhaustive]
    Signature {
        /// The kernel's name.
        kernel: &'static str,
        /// The arguments of the Rust function.
        called: String,
        /// The arguments of the PTX.
        compiled: String,
    },
    /// A module is malformed, lacks a kernel, or needs what the device lacks.
    #[error("{place}: {cause}")]
    #[non_exhaustive]
    Ptx {
        /// The module's name and, where it is known, the line.
        place: String,
        /// What is the matter there.
        cause: String,
    },
    /// A kernel launches kernels, and NVIDIA's library for that is missing.
    #[error(
        "kernels that launch kernels need NVIDIA's libcudadevrt.a, and {cause}; run `conda install -c conda-forge \
         cuda-cudart-static_linux-64` or install a CUDA toolkit (12 or later), and set CUDA_PATH to it or \
         WARPLAB_CUDADEVRT to the file"
    )]
    #[non_exhaustive]
    NoDeviceRuntime {
        /// Where it was looked for.
        cause: String,
    },
    /// A kernel could not launch another, and has told the host.
    #[error("{0}; launch fewer at a time, or use a kernel that launches none")]
    Refused(#[from] Refusal),
    /// A buffer cannot pass between warplab and cust.
    #[error("the buffer cannot pass between warplab and cust, as {cause}; copy it through the host")]
    #[non_exhaustive]
    NotShared {
        /// Why not.
        cause: &'static str,
    },
    /// A call to the driver failed.
    #[error("the GPU could not {action}: {message} (CUDA error {code})")]
    #[non_exhaustive]
    Driver {
        /// What was tried.
        action: String,
        /// The driver's number for the error.
        code: i32,
        /// The driver's text, with advice where there is any.
        message: String,
    },
    /// The simulator found a mistake in a kernel, or any device refused a launch's shape.
    #[error(transparent)]
    Fault(Box<Fault>),
}

impl Error {
    pub(crate) fn no_kernel(module: &str, kernel: &str) -> Self {
        Self::Ptx { place: module.into(), cause: format!("there is no kernel called {kernel:?}") }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Fault(Box::new(fault))
    }
}

fn free_memory(free: Option<u64>) -> String {
    free.map_or_else(
        || ", and there is not that much".into(),
        |free| format!(", but {} is free", ByteCount(free.into())),
    )
}

/// Prints a number of bytes as `1.5 GiB`.
#[derive(Clone, Copy, Debug)]
pub struct ByteCount(pub u128);

impl fmt::Display for ByteCount {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const UNITS: [&str; 6] = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
        match (self.0.max(1).ilog2() as usize / 10).min(UNITS.len()) {
            0 => write!(out, "{} B", self.0),
            power => write!(out, "{:.1} {}", self.0 as f64 / (1u64 << (10 * power)) as f64, UNITS[power - 1]),
        }
    }
}
