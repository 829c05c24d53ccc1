//! Times repeated runs, and writes the JSON report.

use std::fmt;
use std::io::Write;
use std::time::{Duration, Instant};

use serde_json::json;
use warplab_exercises::{Engine, Result};

use crate::files::Output;

/// The version of the JSON that `--report` and `bench --json` write. Fields may be added without changing it.
pub const FORMAT: u32 = 1;

/// The times of several runs, in milliseconds and in rising order.
pub struct Timing {
    kernel: Vec<f64>,
    total: Vec<f64>,
}

impl Timing {
    /// Calls `run`, which returns the time of the device's part, `runs` times; at least once.
    pub fn measure(runs: u32, mut run: impl FnMut() -> Result<Duration>) -> Result<Self> {
        let (mut kernel, mut total) = (Vec::new(), Vec::new());
        for _ in 0..runs.max(1) {
            let start = Instant::now();
            kernel.push(run()?.as_secs_f64() * 1e3);
            total.push(start.elapsed().as_secs_f64() * 1e3);
        }
        kernel.sort_by(f64::total_cmp);
        total.sort_by(f64::total_cmp);
        Ok(Self { kernel, total })
    }

    pub fn kernel_ms(&self) -> f64 {
        median(&self.kernel)
    }

    pub fn write_report(&self, mut output: Output, exercise: &str, engine: &Engine, kernel: &str) -> Result<()> {
        let report = json!({
            "format": FORMAT,
            "exercise": exercise,
            "device": engine.kind(),
            "device_name": engine.name(),
            "kernel": kernel,
            "repeats": self.kernel.len(),
            "kernel_ms": self.kernel_ms(),
            "kernel_ms_min": self.kernel.first(),
            "kernel_ms_max": self.kernel.last(),
            "total_ms": median(&self.total),
        });
        writeln!(output, "{report:#}").map_err(|error| output.error(error))?;
        output.commit()
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (kernel, total, runs) = (self.kernel_ms(), median(&self.total), self.kernel.len());
        write!(out, "time: {kernel:.3} ms computing, {total:.3} ms with allocation and transfers (median of {runs})")
    }
}

fn median(sorted: &[f64]) -> f64 {
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}
