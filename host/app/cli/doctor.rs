//! `warplab doctor`: what this machine has, whether it works, and how to get the rest.

use std::fmt::Display;

use gpu_kernels::probes::nested;
use gpu_std::nested::Refusal;
use warplab_device::inspect::Tool;
use warplab_device::{self as device, Buffer, ByteCount, Shape};
use warplab_exercises::heat::{self, Initial, Spot};
use warplab_exercises::{Check, Engine, Error, Progress, Raster, Result, Variant};

use super::console;
use super::failure::{Failure, Outcome};

/// Runs kernels on an engine, and compares their result with a reference.
type Trial = fn(&Engine) -> Result<Check>;

/// What every GPU and the simulator must pass.
const TRIALS: &[(&str, Trial)] = &[("test launch", heat_run), ("device-side launch", nested_run)];

/// Each optional tool, and what it is needed for.
const TOOLS: [(Tool, &str); 4] = [
    (Tool::Ptxas, "`warplab ptx --stats` and `--sass`"),
    (Tool::Nvdisasm, "`warplab ptx --sass`"),
    (Tool::ComputeSanitizer, "checking kernels on a GPU"),
    (Tool::Ncu, "profiling kernels on a GPU"),
];

const WITHOUT_GPU: &str = "everything still runs with --device cpu or --device sim";

pub fn run() -> Outcome {
    let mut report = Report::default();
    report.gpus()?;
    report.trials("sim", &Engine::simulator())?;
    report.trials("ptx", &Engine::ptx())?;
    report.tools()?;
    match report.failures {
        0 => Ok(()),
        1 => Err(Failure::Failed("1 check failed".into())),
        failures => Err(Failure::Failed(format!("{failures} checks failed"))),
    }
}

/// Prints each finding as it is made, so that a driver that hangs shows where.
#[derive(Default)]
struct Report {
    failures: usize,
}

impl Report {
    fn gpus(&mut self) -> Result<()> {
        // The refusal of a number that no GPU has says how many there are.
        let count = match device::Device::gpu(u32::MAX, &[]) {
            Err(device::Error::NoSuchGpu { count, .. }) => count,
            Err(error @ device::Error::NoDriver { .. }) => return missing("driver", error, WITHOUT_GPU),
            Err(error @ device::Error::NoGpu) => return missing("gpu", error, WITHOUT_GPU),
            Err(error) => return self.failed("driver", error),
            Ok(_) => return self.failed("driver", "it opens a GPU that cannot exist; reinstall it"),
        };
        let mut driver_shown = false;
        for ordinal in 0..count {
            let subject = format!("gpu:{ordinal}");
            match Engine::gpu(ordinal) {
                Ok(engine) => {
                    if let Some(gpu) = engine.device().and_then(|device| device.info().hardware) {
                        if !std::mem::replace(&mut driver_shown, true) {
                            ok("driver", format_args!("CUDA {}.{}", gpu.cuda_version.0, gpu.cuda_version.1))?;
                        }
                        let (name, (major, minor), memory) =
                            (engine.name(), gpu.capability, ByteCount(gpu.memory.into()));
                        ok(&subject, format_args!("{name}, compute capability {major}.{minor}, {memory}"))?;
                    }
                    self.trials(&subject, &engine)?;
                }
                Err(error) => self.failed(&subject, error)?,
            }
        }
        Ok(())
    }

    fn trials(&mut self, subject: &str, engine: &Engine) -> Result<()> {
        TRIALS.iter().try_for_each(|(name, trial)| match trial(engine) {
            Ok(check) if check.passed() => ok(subject, format_args!("{name} agrees with the reference")),
            Ok(check) => self.failed(subject, format_args!("{name} gave a wrong result: {check}")),
            Err(Error::Device(error @ device::Error::NoDeviceRuntime { .. })) => missing(
                subject,
                format_args!("{name}, needed only for `raytrace --kernel textbook`"),
                &error.to_string(),
            ),
            Err(error) => self.failed(subject, format_args!("{name}: {error}")),
        })
    }

    fn tools(&self) -> Result<()> {
        for (tool, purpose) in TOOLS {
            match tool.find() {
                Ok(path) => ok(tool.name(), path.display())?,
                Err(_) => missing(tool.name(), format_args!("needed only for {purpose}"), &tool.remedy())?,
            }
        }
        let remedy = match gpu_build::rust_src() {
            Ok(path) => return ok("rust-src", path.display()),
            Err(gpu_build::Error::NoRustSrc { .. }) => "run `rustup component add rust-src`, or set RUST_SRC_PATH",
            Err(_) => "install Rust with rustup, then run `rustup component add rust-src`",
        };
        missing("rust-src", "needed only for editing kernels", remedy)
    }

    fn failed(&mut self, subject: &str, cause: impl Display) -> Result<()> {
        self.failures += 1;
        line("FAILED", subject, cause)
    }
}

fn ok(subject: &str, detail: impl Display) -> Result<()> {
    line("ok", subject, detail)
}

fn missing(subject: &str, detail: impl Display, remedy: &str) -> Result<()> {
    line("missing", subject, detail)?;
    line("", "", remedy)
}

fn line(state: &str, subject: &str, detail: impl Display) -> Result<()> {
    console::print(format_args!("{state:<9}{subject:<19}{detail}"))
}

/// A few heat steps on a grid of several blocks.
fn heat_run(engine: &Engine) -> Result<Check> {
    let (steps, c) = (5, 0.5);
    let initial = Initial::Sparse { width: 40, height: 12, spots: vec![Spot { x: 31, y: 7, value: 100.0 }] };
    let grid = heat::run::<f32>(engine, Variant::Textbook, &initial, c, steps, Progress::NONE)?;
    heat::check(&grid, &initial, c, steps, Progress::NONE)
}

/// Blocks that allocate and launch children, and a tail launch that gathers their results.
fn nested_run(engine: &Engine) -> Result<Check> {
    const BLOCKS: usize = 3;
    const THREADS: usize = 64;
    let device = engine.device().expect("trials run on devices");
    let values: Vec<u32> = (0..(BLOCKS * THREADS) as u32).collect();
    let (input, mut lists) = (Buffer::from_slice(device, &values)?, Buffer::uninitialized(device, BLOCKS)?);
    let (mut sums, mut status) = (Buffer::zeroed(device, BLOCKS)?, Buffer::zeroed(device, 1)?);
    let shape = Shape::cover([values.len()], [THREADS as u32]).with_shared_bytes(nested::shared_bytes(THREADS));
    device.launch(shape, nested::probe_parent(&input, &mut lists, &mut sums, &mut status))?;
    match status.to_vec()?[0] {
        nested::HEAP_FULL => return Err(Error::Memory("the device's heap is full".into())),
        code => Refusal::from_code(code).map_or(Ok(()), |refusal| Err(device::Error::Refused(refusal)))?,
    }
    let expected = values.chunks(THREADS).map(|block| block.iter().map(|value| value % 2 * 3 * value).sum::<u32>());
    let raster = |sums| Raster::new(BLOCKS, 1, 1, sums);
    Ok(Check::compare(&raster(sums.to_vec()?)?, &raster(expected.collect())?, 0.0))
}
