//! The options that every exercise takes.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, value_parser};
use warplab_device as device;
use warplab_exercises::{Engine, Error, Variant};

use super::choice::Choice;
use super::console::Console;
use super::failure::{Failure, Outcome, usage};

/// An exercise's choice of kernels. The default is the tuned one, which the CPU has too.
pub trait KernelChoice: Choice + Default {}

impl<K: Choice + Default> KernelChoice for K {}

#[derive(Args, Clone)]
#[command(next_help_heading = "Options of every exercise")]
pub struct Options<K: KernelChoice = Variant> {
    #[command(flatten)]
    pub device: DeviceOption,
    /// Which kernels to run [default: tuned, or for heat the quicker of tuned and spectral]
    #[arg(long, value_parser = K::parser(), ignore_case = true)]
    pub kernel: Option<K>,
    /// Also run the CPU reference, print the largest error, and exit with 3 on a mismatch
    #[arg(long)]
    pub check: bool,
    /// Use a built-in input in place of a file
    #[arg(long)]
    pub example: bool,
    /// Write the result: a picture, or the numbers as .npy or .csv
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Animate the run in N frames, with -o FILE.gif
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub frames: Option<u32>,
    /// Draw the result in the terminal
    #[arg(long)]
    pub show: bool,
    /// Time N more runs, after the first has warmed the device up
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub repeats: Option<u32>,
    /// Write the timing as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// On the simulator, count each line's memory sectors, bank conflicts and idle lanes
    #[arg(long)]
    pub profile: bool,
    #[command(flatten)]
    pub console: Console,
}

/// Parses a number of steps.
pub fn steps(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "expected a whole number of steps, 0 or more, in plain digits")
}

#[derive(Args, Clone, Copy)]
pub struct DeviceOption {
    /// Where to run: auto, gpu, gpu:N, cpu, sim (the kernels' Rust, checked) or ptx (their compiled code, checked)
    #[arg(
        long = "device",
        value_name = "DEVICE",
        env = "WARPLAB_DEVICE",
        hide_env_values = true,
        default_value = "auto"
    )]
    pub target: Target,
    #[command(flatten)]
    pub seed: SeedOption,
}

impl DeviceOption {
    /// [`Target::open`], with the seed.
    pub fn open(self, fallback: fn() -> Engine) -> Outcome<(Engine, String)> {
        self.seed.open(self.target, fallback)
    }
}

#[derive(Args, Clone, Copy)]
pub struct SeedOption {
    /// On the simulator, shuffle the order of blocks, warps and atomics; the same N repeats exactly
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl SeedOption {
    /// Opens `target`, which with a seed must be simulated.
    pub fn open(self, target: Target, fallback: fn() -> Engine) -> Outcome<(Engine, String)> {
        let Some(seed) = self.seed else { return target.open(fallback) };
        let (engine, line) = match target {
            Target::Gpu(_) | Target::Cpu => return usage("--seed orders the simulator's threads; use --device sim"),
            Target::Auto => Target::Sim.open(fallback)?,
            _ => target.open(fallback)?,
        };
        engine.device().inspect(|device| device.set_seed(seed));
        Ok((engine, format!("{line}, with seed {seed}")))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Auto,
    Gpu(u32),
    Cpu,
    Sim,
    Ptx,
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            // An environment variable that is set to nothing counts as unset.
            "auto" | "" => Ok(Self::Auto),
            "gpu" => Ok(Self::Gpu(0)),
            "cpu" => Ok(Self::Cpu),
            "sim" => Ok(Self::Sim),
            "ptx" => Ok(Self::Ptx),
            other => (other.strip_prefix("gpu:").and_then(|ordinal| ordinal.parse().ok()).map(Self::Gpu))
                .ok_or("--device and WARPLAB_DEVICE take auto, gpu, gpu:N, cpu, sim or ptx"),
        }
    }
}

impl Target {
    /// Opens the engine, and says in one line which it is. With no usable GPU, `Auto` takes `fallback`.
    pub fn open(self, fallback: fn() -> Engine) -> Outcome<(Engine, String)> {
        let (engine, why) = match self {
            Self::Cpu => (Engine::Cpu, String::new()),
            Self::Sim => (Engine::simulator(), String::new()),
            Self::Ptx => (Engine::ptx(), String::new()),
            Self::Gpu(ordinal) => {
                let advice = |error| Failure::Failed(format!("{error}. With no GPU, use --device cpu or --device sim"));
                (Engine::gpu(ordinal).map_err(advice)?, String::new())
            }
            Self::Auto => match Engine::gpu(0) {
                Ok(engine) => (engine, String::new()),
                Err(Error::Device(device::Error::NoDriver { .. })) => {
                    (fallback(), ", as there is no NVIDIA driver".into())
                }
                Err(error) => (fallback(), format!(", as {error}")),
            },
        };
        let line = format!("device: {engine}{why}");
        Ok((engine, line))
    }

    /// What opens `engine` again.
    pub fn of(engine: &Engine) -> Self {
        match engine.device().map(|device| device.info().hardware) {
            Some(Some(gpu)) => Self::Gpu(gpu.ordinal),
            Some(None) if engine.kind() == "ptx" => Self::Ptx,
            Some(None) => Self::Sim,
            None => Self::Cpu,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto => out.write_str("auto"),
            Self::Gpu(ordinal) => write!(out, "gpu:{ordinal}"),
            Self::Cpu => out.write_str("cpu"),
            Self::Sim => out.write_str("sim"),
            Self::Ptx => out.write_str("ptx"),
        }
    }
}
