//! `warplab bench`: every variant, checked first, as throughput and as a share of the device's limit.

use std::time::Duration;

use clap::builder::PossibleValuesParser;
use serde::Serialize;
use serde_json::json;
use warplab_device::Hardware;
use warplab_exercises::engine::memory;
use warplab_exercises::{Check, Engine, Raster, Real, Result};

use super::console::{self, Console};
use super::exercise::EXERCISES;
use super::failure::{Failure, Outcome};
use super::options::{DeviceOption, KernelChoice};
use super::report::{FORMAT, Timing};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only this exercise
    #[arg(value_parser = PossibleValuesParser::new(EXERCISES.iter().map(|exercise| exercise.name)))]
    exercise: Option<String>,
    /// Print JSON, not a table
    #[arg(long)]
    json: bool,
    /// Timed runs of each variant, after one to warm up
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    repeats: u32,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    console: Console,
}

/// What one timed run does.
pub struct Work {
    /// Which of the exercise's cases it is.
    pub case: String,
    pub description: String,
    /// How many of what `unit` counts each second, in thousands of millions.
    pub amount: f64,
    pub unit: &'static str,
    /// The most that the GPU could do, in `unit`, and what sets that.
    pub limit: Option<(f64, &'static str)>,
}

#[derive(Serialize)]
struct Row {
    exercise: &'static str,
    case: String,
    work: String,
    kernel: String,
    kernel_ms: f64,
    throughput: f64,
    unit: &'static str,
    limit: Option<f64>,
    limit_name: Option<&'static str>,
}

/// Collects one exercise's measurements after another's.
pub struct Bench {
    pub engine: Engine,
    console: Console,
    repeats: u32,
    exercise: &'static str,
    rows: Vec<Row>,
}

impl Bench {
    pub fn hardware(&self) -> Option<Hardware> {
        self.engine.device()?.info().hardware
    }

    /// The kernels that this engine has, the tuned one first.
    pub fn kernels<K: KernelChoice>(&self) -> Vec<K> {
        let others = K::all().into_iter().map(|(kernel, _)| kernel).filter(|&kernel| kernel != K::default());
        [K::default()].into_iter().chain(others.filter(|_| self.engine.device().is_some())).collect()
    }

    /// Times `run`, which returns the time of the device's part, provided that its kernel has passed `check`.
    pub fn measure(
        &mut self,
        kernel: impl KernelChoice,
        check: Check,
        work: Work,
        mut run: impl FnMut(&Engine) -> Result<Duration>,
    ) -> Outcome {
        let label = format!("{} {} {}", self.exercise, work.case, kernel.name());
        if !check.passed() {
            return Err(Failure::Check(format!("{label}: {check}")));
        }
        let timing = self.console.with_progress(&label, u64::from(self.repeats) + 1, |progress| {
            let mut run = || run(&self.engine).and_then(|time| progress.add(1).map(|()| time));
            run()?;
            Timing::measure(self.repeats, run)
        })?;
        self.rows.push(Row {
            exercise: self.exercise,
            case: work.case,
            work: work.description,
            kernel: kernel.name(),
            kernel_ms: timing.kernel_ms(),
            throughput: work.amount / timing.kernel_ms() * 1e3,
            unit: work.unit,
            limit: work.limit.map(|(limit, _)| limit),
            limit_name: work.limit.map(|(_, name)| name),
        });
        Ok(())
    }
}

/// Dense noise from 0 to 1, the same on every run.
pub fn random<T: Real>(width: usize, height: usize, channels: usize) -> Result<Raster<T>> {
    let mut samples = memory::zeroed(width * height * channels, "the benchmark's input")?;
    let mut generator = fastrand::Rng::with_seed(1);
    samples.fill_with(|| T::from_f64(generator.f64()));
    Raster::new(width, height, channels, samples)
}

pub fn run(Arguments { exercise: only, json, repeats, device, console }: Arguments) -> Outcome {
    let (engine, line) = device.open(|| Engine::Cpu)?;
    console.note(line);
    let mut bench = Bench { engine, console, repeats, exercise: "", rows: Vec::new() };
    for exercise in EXERCISES.iter().filter(|exercise| only.as_deref().is_none_or(|name| name == exercise.name)) {
        bench.exercise = exercise.name;
        (exercise.bench)(&mut bench)?;
    }
    let Bench { engine, rows, .. } = bench;
    let results = json!({ "format": FORMAT, "device": engine.kind(), "device_name": engine.name(), "results": rows });
    Ok(console::print_lines(if json { format!("{results:#}") } else { table(&rows) })?)
}

fn table(rows: &[Row]) -> String {
    let header = ["exercise", "case", "work", "kernel", "ms", "throughput", "share of the limit"].map(String::from);
    let line = |row: &Row| {
        let share = |(limit, name): (f64, _)| format!("{:.0}% of {name}", 100.0 * row.throughput / limit);
        let decimals = (3.0 - row.throughput.log10().floor()).clamp(0.0, 6.0) as usize;
        vec![
            row.exercise.into(),
            row.case.clone(),
            row.work.clone(),
            row.kernel.clone(),
            format!("{:.3}", row.kernel_ms),
            format!("{:.decimals$} {}", row.throughput, row.unit),
            row.limit.zip(row.limit_name).map_or("-".into(), share),
        ]
    };
    console::table(&[header.to_vec()].into_iter().chain(rows.iter().map(line)).collect::<Vec<_>>(), 4)
}
