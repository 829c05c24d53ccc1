//! Where an exercise runs, and with which kernels.

pub mod check;
pub mod error;
pub mod holes;
pub mod memory;
pub mod progress;
pub mod raster;
pub mod samples;
pub mod simd;
pub mod strips;

use std::fmt;
use std::time::{Duration, Instant};

use warplab_device::{ByteCount, Device, Module};

use crate::{Error, Result};

/// The PTX of every exercise.
pub static PTX: &[Module] = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

/// Which kernels a device runs. The CPU has one implementation, and ignores this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variant {
    /// The fastest that we have
    #[default]
    Tuned,
    /// As a course teaches it
    Textbook,
}

/// What does the work.
#[derive(Clone)]
#[non_exhaustive]
pub enum Engine {
    /// The kernels, on a GPU or on the simulator.
    Device(Device),
    /// Threads and SIMD.
    Cpu,
}

impl Engine {
    /// GPU number `ordinal`, with the exercises' kernels. It fails if the driver rejects their PTX.
    pub fn gpu(ordinal: u32) -> Result<Self> {
        let device = Device::gpu(ordinal, PTX)?;
        // All kernels have one PTX version and target, so a tiny one speaks for the rest.
        device.compile("probe_echo_f32")?;
        Ok(Self::Device(device))
    }

    /// The simulator.
    pub fn simulator() -> Self {
        Self::Device(Device::simulator())
    }

    /// The interpreter of PTX, with the exercises' kernels.
    pub fn ptx() -> Self {
        Self::Device(Device::ptx(PTX))
    }

    /// The device, unless this is the CPU.
    pub fn device(&self) -> Option<&Device> {
        match self {
            Self::Device(device) => Some(device),
            Self::Cpu => None,
        }
    }

    /// `gpu`, `ptx`, `sim` or `cpu`.
    #[doc(hidden)]
    pub fn kind(&self) -> &'static str {
        match self.device() {
            Some(device) if device.info().hardware.is_some() => "gpu",
            Some(device) if device.info().runs_ptx => "ptx",
            Some(_) => "sim",
            None => "cpu",
        }
    }

    /// Whether this is the simulator, of Rust or of PTX.
    #[doc(hidden)]
    pub fn is_simulator(&self) -> bool {
        matches!(self.kind(), "sim" | "ptx")
    }

    /// The card's name, `simulator`, or the CPU's threads.
    #[doc(hidden)]
    pub fn name(&self) -> String {
        match self {
            Self::Device(device) => device.info().name.clone(),
            Self::Cpu => match rayon::current_num_threads() {
                1 => "1 thread".into(),
                threads => format!("{threads} threads"),
            },
        }
    }

    /// Runs `work` to its end, and says how long the engine took.
    pub fn time<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<(R, Duration)> {
        match self {
            Self::Device(device) => device.time(work),
            Self::Cpu => {
                let start = Instant::now();
                Ok((work()?, start.elapsed()))
            }
        }
    }

    /// Refuses work whose buffers of `bytes` in all would not fit. `what` is the subject of the message.
    #[doc(hidden)]
    pub fn ensure_memory(&self, bytes: u128, what: &str) -> Result<()> {
        match self.device().map(Device::free_memory).transpose()? {
            Some(Some(free)) if bytes > free.into() => Err(Error::Memory(format!(
                "{what} needs {} of the GPU's memory, but {} is free; use a smaller size",
                ByteCount(bytes),
                ByteCount(free.into())
            ))),
            Some(Some(_)) => Ok(()),
            Some(None) => {
                memory::ensure(bytes * u128::from(gpu_sim::HOST_BYTES_PER_BYTE), &format!("{what} on the simulator"))
            }
            None => memory::ensure(bytes, what),
        }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.device().and_then(|device| device.info().hardware) {
            Some(gpu) => write!(out, "gpu:{} ({})", gpu.ordinal, self.name()),
            None => write!(out, "{} ({})", self.kind(), self.name()),
        }
    }
}
