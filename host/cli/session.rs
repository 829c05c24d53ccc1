//! One run of an exercise: what its common options ask for, from opening the device to the exit code.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, thread};

use super::console::{self, Console};
use super::failure::{Failure, Outcome, usage};
use super::options::{KernelChoice, Options, Target};
use super::report::Timing;
use super::resources;
use crate::formats::image::Image;
use crate::formats::{Animation, Format, Output, follow_links};
use crate::{Check, Engine, Error, Progress, Result};

/// A job on the simulator that should take longer than this gets a note first.
const LONG: Duration = Duration::from_secs(5);

pub struct Session<K: KernelChoice> {
    pub options: Options<K>,
    pub engine: Engine,
    pub kernel: K,
    pub console: Console,
    report: Option<Output>,
    failed_check: Option<String>,
}

/// Where `-o` sends the result.
pub enum Sink {
    Numbers(Output),
    Picture(Output),
    Frames(Box<Animation>, u32),
}

impl Sink {
    /// Prepares `path` before the work starts, so that a bad name costs no time.
    pub fn open(path: Option<&Path>, frames: Option<u32>) -> Outcome<Option<Self>> {
        let target = path.map(|path| Format::of(path).map(|format| (path, format))).transpose()?;
        Ok(Some(match (target, frames) {
            (Some((path, Format::Gif)), Some(frames)) => {
                Self::Frames(Animation::new(Output::create(path)?).into(), frames)
            }
            (_, Some(_)) => return usage("--frames makes an animation; add -o FILE.gif"),
            (Some((path, format)), None) if format.is_picture() => Self::Picture(Output::create(path)?),
            (Some((path, _)), None) => Self::Numbers(Output::create(path)?),
            (None, None) => return Ok(None),
        }))
    }
}

/// Reads an image whose result goes to `output`. That may be the same file, unless reading has lost some of it.
pub fn read_image(input: &Path, output: Option<&Path>) -> Result<Image> {
    let image = Image::read(input)?;
    match image.notes().first().filter(|_| same_file(Some(input), output)) {
        Some(loss) => {
            Err(Error::Parameter(format!("the result may not replace its input: {loss}; give -o another file")))
        }
        None => Ok(image),
    }
}

/// How much of `total` steps lies before each of `frames` frames and after the one before. The first frame shows the
/// start, unless it is the only one, and the last the end.
pub fn steps_between_frames(total: u64, frames: u32) -> impl Iterator<Item = u64> {
    let reached = move |frame: u32| (u128::from(total) * u128::from(frame) / u128::from(frames - 1)) as u64;
    (0..frames).map(move |frame| if frames == 1 { total } else { reached(frame) - reached(frame.saturating_sub(1)) })
}

/// The one name of the file that `path` leads to, which need not exist yet.
pub fn resolve(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(follow_links(path)).ok()?;
    fs::canonicalize(&path).ok().or_else(|| Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?)))
}

/// Whether both paths are given and lead to one file, which need not exist yet.
pub fn same_file(one: Option<&Path>, other: Option<&Path>) -> bool {
    let [one, other] = [one, other].map(|path| path.filter(|path| *path != Path::new("-")).and_then(resolve));
    one.is_some() && one == other
}

impl<K: KernelChoice> Session<K> {
    /// Opens the device while another thread runs `load`, since a GPU takes a while to start.
    pub fn start<I: Send>(options: Options<K>, load: impl FnOnce() -> Outcome<I> + Send) -> Outcome<(Self, I)> {
        let kernel = options.kernel.unwrap_or_default();
        let target = match options.device.target {
            Target::Auto | Target::Sim if options.profile => Target::Sim,
            _ if options.profile => return usage("--profile counts on the simulator; use --device sim"),
            Target::Cpu if kernel != K::default() => {
                let name = kernel.name();
                return usage(format!("the cpu device has no {name} kernel; --device sim runs it with no GPU"));
            }
            target => target,
        };
        if same_file(options.report.as_deref(), options.output.as_deref()) {
            return usage("-o and --report name the same file; give each its own");
        }
        let report = options.report.as_ref().map(Output::create).transpose()?;

        let fallback = if options.kernel.is_some() { Engine::simulator } else { || Engine::Cpu };
        let (input, opened) = thread::scope(|scope| {
            let loading = resources::spawn(scope, load);
            let opened = target.open(fallback);
            (loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), opened)
        });
        let (input, (engine, line)) = (input?, opened?);
        let console = options.console;
        console.note(line);
        if let Some(device) = engine.device().filter(|_| options.profile) {
            device.start_profile();
        }
        Ok((Self { options, engine, kernel, console, report, failed_check: None }, input))
    }

    /// On the simulator, warns of a long wait. One run should take `seconds`, and `quicker` says how to cut that.
    pub fn expect_on_simulator(&self, seconds: f64, quicker: &str) {
        // Profiling costs about this much more, where it is mostly memory accesses that take the time.
        let seconds = seconds * (if self.options.profile { 1.4 } else { 1.0 } + f64::from(self.timed_runs()));
        if self.engine.is_simulator() && seconds > LONG.as_secs_f64() {
            let time = indicatif::HumanDuration(Duration::from_secs_f64(seconds.min(1e12)));
            self.console.note(format_args!("note: this will take about {time} on the simulator; {quicker}"));
        }
    }

    /// Prints a result. A closed pipe does not end the run, since the check and the report may still be wanted.
    pub fn print(&self, result: impl Display) -> Outcome {
        match console::print(result) {
            Err(Error::Io { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            printed => Ok(printed?),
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

    /// Takes note of a check's outcome.
    pub fn judge(&mut self, passed: bool, finding: String) {
        if passed {
            console::tell(format_args!("check passed: {finding}"));
        } else {
            self.failed_check.get_or_insert(finding);
        }
    }

    fn timed_runs(&self) -> u32 {
        self.options.repeats.unwrap_or(self.options.report.is_some().into())
    }

    /// Prints the profile, times the repeats, writes the report, and fails if a check did.
    ///
    /// `run` does the whole job again, transfers included, and returns the time of the device's part.
    pub fn finish(self, exercise: &str, mut run: impl FnMut(&Engine, K) -> Result<Duration>) -> Outcome {
        if let Some(counts) = self.engine.device().and_then(|device| device.take_profile()) {
            console::tell(crate::inspect::profile_table(&counts, crate::PTX));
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
        self.failed_check.map_or(written.map_err(Failure::from), |finding| Err(Failure::Check(finding)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_run_from_the_start_to_the_end() {
        let steps = |total, frames| steps_between_frames(total, frames).collect::<Vec<_>>();
        assert_eq!(steps(10, 4), [0, 3, 3, 4]);
        assert_eq!(steps(10, 1), [10]);
        assert_eq!(steps(1, 3), [0, 0, 1]);
        assert_eq!(steps(u64::MAX, 2), [0, u64::MAX]);
    }
}
