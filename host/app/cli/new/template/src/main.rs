//! Runs, profiles, times or prints the kernel.

mod plan;
mod reference;
#[cfg(test)]
mod tests;

use std::env;
use std::process::ExitCode;
use std::time::Duration;

use warplab::device::{Device, Module};
use warplab::inspect::{Catalog, profile_table};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What `build.rs` made of the kernels.
const PTX: &[Module] = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

fn main() -> ExitCode {
    let option = env::args().skip(1).collect::<Vec<_>>().join(" ");
    if let Err(error) = command(&option) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn command(option: &str) -> Result {
    match option {
        "" => run_small(&gpu_or_simulator()),
        "--gpu" => run_small(&Device::gpu(0, PTX)?),
        "--sim" => run_small(&Device::simulator()),
        "--device ptx" => run_small(&Device::ptx(PTX)),
        "--profile" => profile(&Device::simulator()),
        "--time" => time(&Device::gpu(0, PTX)?),
        "--ptx" => print_ptx(),
        _ => Err("give --gpu, --sim, --device ptx, --profile, --time, --ptx or nothing".into()),
    }
}

fn gpu_or_simulator() -> Device {
    Device::gpu(0, PTX).unwrap_or_else(|why| {
        eprintln!("using the simulator, as {why}");
        Device::simulator()
    })
}

/// Runs the kernel once and checks its result. Returns how long the kernel took.
fn run(device: &Device, width: u32, height: u32) -> Result<Duration> {
    let input = reference::example(width, height);
    let (result, time) = plan::transpose(device, &input)?;
    reference::check(&input, &result)?;
    Ok(time)
}

fn run_small(device: &Device) -> Result {
    run(device, 256, 128)?;
    println!("{}: the result equals the reference", device.info().name);
    Ok(())
}

fn profile(simulator: &Device) -> Result {
    simulator.start_profile();
    run_small(simulator)?;
    let counts = simulator.take_profile().ok_or("a GPU gives no profile")?;
    println!("{}", profile_table(&counts, PTX));
    Ok(())
}

fn time(gpu: &Device) -> Result {
    const SIDE: u32 = 4096;
    // The first run also loads the kernel; the median leaves that out.
    let runs = (0..5).map(|_| run(gpu, SIDE, SIDE));
    let mut times = runs.collect::<Result<Vec<_>>>()?;
    times.sort();
    let median = times[times.len() / 2];
    println!("{}: {median:.1?} for {SIDE} x {SIDE}", gpu.info().name);
    Ok(())
}

fn print_ptx() -> Result {
    print!("{}", Catalog::new(PTX).ptx_with_source());
    Ok(())
}
