//! Results on stdout; notes, warnings and progress on stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub use crate::columns::table;
use crate::{Error, Progress, Result};

/// Work that ends sooner gets no progress bar.
const PATIENCE: Duration = Duration::from_secs(1);

/// Prints a result. Unlike `println!`, it does not panic at a closed pipe.
pub fn print(result: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = writeln!(stdout, "{result}").and_then(|()| stdout.flush());
    written.map_err(|source| Error::Io { action: "write", path: "stdout".into(), source })
}

/// Says something on stderr that was asked for, or that must not be missed.
pub fn tell(message: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}

/// The part of stderr that `-q` silences.
#[derive(Clone, Copy, clap::Args)]
pub struct Console {
    /// No progress bar and no notes; warnings stay
    #[arg(short, long)]
    pub quiet: bool,
}

impl Console {
    pub fn note(self, message: impl Display) {
        if !self.quiet {
            tell(message);
        }
    }

    /// Runs `work`, which is `total` units long, with a progress bar if it takes long and stderr is a terminal.
    pub fn with_progress<R>(self, label: &str, total: u64, work: impl FnOnce(Progress) -> R) -> R {
        let (start, shown) = (Instant::now(), OnceLock::new());
        let bar = ProgressBar::hidden().with_prefix(label.to_owned()).with_finish(ProgressFinish::AndClear);
        bar.set_length(total);
        if let Ok(style) = ProgressStyle::with_template("{prefix} {wide_bar} {percent}%, {eta} left") {
            bar.set_style(style);
        }
        work(Progress::new(&|done| {
            if !self.quiet && start.elapsed() > PATIENCE {
                shown.get_or_init(|| bar.set_draw_target(indicatif::ProgressDrawTarget::stderr()));
            }
            bar.inc(done);
            ControlFlow::Continue(())
        }))
    }
}
