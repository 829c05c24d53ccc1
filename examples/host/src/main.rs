//! Runs the example kernels, and compares each result with a reference.

mod convolution;
mod hash_table;
mod histogram;
mod multiply;
mod n_body;
mod reduction;
mod scan;
mod stencil;
mod streams;
#[cfg(test)]
mod tests;

use std::env;
use std::fmt::Debug;
use std::process::ExitCode;
use std::time::Duration;

use warplab::device::{Device, Module};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What `build.rs` made of the kernels.
const PTX: &[Module] = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

const USAGE: &str = "usage: launch [NAME…] [--device ptx | --gpu | --time | --seed N]";

struct Example {
    name: &'static str,
    /// Launches it on a problem of some size, checks the result, and says how long the device takes.
    run: fn(&Device, u32) -> Result<Duration>,
    /// A size that leaves blocks and tiles incomplete, and one to time.
    sizes: [u32; 2],
}

const EXAMPLES: [Example; 9] = [
    Example { name: "multiply", run: multiply::run, sizes: [131, 4096] },
    Example { name: "reduction", run: reduction::run, sizes: [50_001, 1 << 26] },
    Example { name: "scan", run: scan::run, sizes: [50_004, 1 << 26] },
    Example { name: "histogram", run: histogram::run, sizes: [20_001, 1 << 26] },
    Example { name: "hash-table", run: hash_table::run, sizes: [3001, 1 << 20] },
    Example { name: "stencil", run: stencil::run, sizes: [19, 256] },
    Example { name: "convolution", run: convolution::run, sizes: [45, 2048] },
    Example { name: "n-body", run: n_body::run, sizes: [201, 1 << 14] },
    Example { name: "streams", run: streams::run, sizes: [1001, 1 << 22] },
];

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    if let Err(error) = command(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn command(arguments: &[&str]) -> Result {
    let (names, options) = arguments.split_at(arguments.iter().take_while(|word| !word.starts_with('-')).count());
    let known = EXAMPLES.map(|example| example.name);
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        return Err(format!("there is no example {name:?}; choose from {}", known.join(", ")).into());
    }
    let device = match options {
        [] => Device::simulator(),
        ["--device", "ptx"] => Device::ptx(PTX),
        ["--seed", seed] => seeded(seed.parse().map_err(|_| USAGE)?),
        ["--gpu" | "--time"] => Device::gpu(0, PTX)?,
        _ => return Err(USAGE.into()),
    };
    let timed = options == ["--time"];
    for Example { name, run, sizes } in EXAMPLES.iter().filter(|it| names.is_empty() || names.contains(&it.name)) {
        let size = sizes[usize::from(timed)];
        let time = run(&device, size).map_err(|error| format!("{name}: {error}"))?;
        let remark = if timed { format!(", in {:.3} ms", 1e3 * time.as_secs_f64()) } else { String::new() };
        println!("{name} of size {size}: right on the {}{remark}", device.info().name);
    }
    Ok(())
}

fn seeded(seed: u64) -> Device {
    let device = Device::simulator();
    device.set_seed(seed);
    device
}

/// Runs `trial`, which gives its kernel's time. On a GPU that is a warm-up, and the median of nine more counts.
fn median_time(
    device: &Device,
    mut trial: impl FnMut() -> warplab::device::Result<((), Duration)>,
) -> Result<Duration> {
    let ((), first) = trial()?;
    if device.info().hardware.is_none() {
        return Ok(first);
    }
    let mut times = (0..9).map(|_| Ok(trial()?.1)).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[4])
}

/// Whole numbers from −4 to 4. Their sums are exact in any order, so results can be compared exactly.
fn small_numbers(len: usize, seed: u64) -> Vec<f32> {
    let mut generator = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| generator.i8(-4..=4).into()).collect()
}

fn compare<T: PartialEq + Debug>(found: &[T], expected: impl IntoIterator<Item = T>) -> Result {
    let expected = Vec::from_iter(expected);
    match (0..found.len().max(expected.len())).find(|&i| found.get(i) != expected.get(i)) {
        Some(i) => Err(format!("element {i} is {:?}, not {:?}", found.get(i), expected.get(i)).into()),
        None => Ok(()),
    }
}
