//! One run of an exercise: what its common options ask for, from opening the device to the exit code.

use std::fmt::Display;
use std::thread;
use std::time::Duration;

use warplab_exercises::{Check, Engine, Progress, Raster, Result};

use super::console::{self, Console};
use super::failure::{Failure, Outcome, despite_closed_pipe, usage};
use super::options::{KernelChoice, Options, Target};
use super::report::Timing;
use super::resources;
use crate::files::Output;
use crate::picture::{HeatMap, Picture, terminal};

pub struct Session<K: KernelChoice> {
    pub options: Options<K>,
    pub engine: Engine,
    pub kernel: K,
    pub console: Console,
    report: Option<Output>,
    failed_checks: usize,
}

impl<K: KernelChoice> Session<K> {
    /// Opens the device while another thread runs `load`, since a GPU takes a while to start.
    pub fn start<I: Send>(options: Options<K>, load: impl FnOnce() -> Outcome<I> + Send) -> Outcome<(Self, I)> {
        let kernel = options.kernel.unwrap_or_default();
        let target = match options.device.target {
            Target::Ptx => Target::Ptx,
            Target::Auto | Target::Sim if options.profile => Target::Sim,
            _ if options.profile => return usage("--profile counts on the simulator; use --device sim"),
            Target::Cpu if kernel != K::default() && !kernel.is_also_on_cpu() => {
                let name = kernel.name();
                return usage(format!("the cpu device has no {name} kernel; --device sim runs it with no GPU"));
            }
            target => target,
        };
        let report = options.report.as_ref().map(Output::create).transpose()?;

        let wants_kernels = options.kernel.is_some_and(|kernel| !kernel.is_also_on_cpu());
        let fallback = if wants_kernels { Engine::simulator } else { || Engine::Cpu };
        let (input, opened) = thread::scope(|scope| {
            let loading = resources::spawn(scope, load);
            let opened = options.device.seed.open(target, fallback);
            (loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), opened)
        });
        let (input, (engine, line)) = (input?, opened?);
        let console = options.console;
        console.note(line);
        if let Some(device) = engine.device().filter(|_| options.profile) {
            device.start_profile();
        }
        Ok((Self { options, engine, kernel, console, report, failed_checks: 0 }, input))
    }

    /// Runs `work`, which is `total` units long. If that takes long on the simulator, `quicker` says how to cut it.
    pub fn with_progress<R>(&self, label: &str, total: u64, quicker: &str, work: impl FnOnce(Progress) -> R) -> R {
        let quicker = self.engine.is_simulator().then(|| format!("this is the simulator: {quicker}"));
        self.console.with_advice(label, total, quicker.as_deref(), work)
    }

    /// Runs `write` while a GPU is closed, which takes as long as writing 200 MB. Only timed runs may follow on the
    /// engine, and for those it stays open.
    pub fn write_and_close<R: Send>(&mut self, write: impl FnOnce() -> R + Send) -> R {
        if self.engine.kind() != "gpu" || self.is_timed() {
            return write();
        }
        thread::scope(|scope| {
            let writing = resources::spawn(scope, write);
            self.close_engine();
            writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn close_engine(&mut self) {
        self.engine = Engine::Cpu;
    }

    /// Prints a line of the result. A closed pipe does not end the run.
    pub fn print(&self, result: impl Display) -> Outcome {
        despite_closed_pipe(console::print(result))
    }

    /// Draws a picture in the terminal.
    pub fn show(&self, picture: &Picture) -> Outcome {
        despite_closed_pipe(console::draw(picture))
    }

    /// Draws a heat map of `grid`, with its legend.
    pub fn show_map<T: Copy + Into<f64> + Sync>(&self, grid: &Raster<T>) -> Outcome {
        let map = HeatMap::fit(grid);
        match terminal::has_pixels() {
            true => self.show(&map.draw(grid)),
            false => despite_closed_pipe(console::show(map.show(grid).trim_end())),
        }
    }

    /// With `--check`, runs `compare`, which is `work` units long. A mismatch decides the exit code at the end.
    pub fn check(&mut self, work: u64, compare: impl FnOnce(Progress) -> Result<Check>) -> Outcome {
        if self.options.check {
            let check = self.console.with_progress("reference", work, compare)?;
            self.judge(check.passed(), check.to_string());
        }
        Ok(())
    }

    /// Tells a check's outcome.
    pub fn judge(&mut self, passed: bool, finding: String) {
        if passed {
            console::tell(format_args!("check passed: {finding}"));
        } else {
            self.failed_checks += 1;
            Failure::Check(finding).announce();
        }
    }

    pub fn has_failed_check(&self) -> bool {
        self.failed_checks > 0
    }

    /// Whether [`finish`](Self::finish) runs the job again.
    pub fn is_timed(&self) -> bool {
        self.timed_runs() > 0
    }

    fn timed_runs(&self) -> u32 {
        self.options.repeats.unwrap_or(self.options.report.is_some().into())
    }

    /// Prints the profile, times the repeats, writes the report, and fails if a check did.
    ///
    /// `run` does the whole job again, transfers included, and returns the time of the device's part.
    pub fn finish(self, exercise: &str, mut run: impl FnMut(&Engine, K) -> Result<Duration>) -> Outcome {
        if let Some(counts) = self.engine.device().and_then(|device| device.take_profile()) {
            console::tell_lines(warplab_device::inspect::profile_table(&counts, warplab_exercises::PTX));
        }
        let (runs, mut written) = (self.timed_runs(), Ok(()));
        if runs > 0 {
            let timing = self.console.with_progress("timing", runs.into(), |progress| {
                Timing::measure(runs, || run(&self.engine, self.kernel).and_then(|time| progress.add(1).map(|()| time)))
            })?;
            console::tell(&timing);
            if let Some(report) = self.report {
                written = timing.write_report(report, exercise, &self.engine, &self.kernel.name());
            }
        }
        // The check comes first, since a report to a closed pipe counts as success.
        if self.failed_checks > 0 { Err(Failure::Checks(self.failed_checks)) } else { Ok(written?) }
    }
}
