//! How long work has left, from its measured pace: on a progress bar, and once in a note if that is long.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use warplab_exercises::Progress;

use super::console::{self, Console};
use super::resources;

/// The time between two looks at the work.
const TICK: Duration = Duration::from_millis(100);
/// Work that ends sooner gets no progress bar.
const PATIENCE: Duration = Duration::from_secs(1);
/// Until then, the pace is mostly that of starting up.
const WARM: Duration = Duration::from_secs(2);
/// Work that will take longer gets a note.
const LONG: Duration = Duration::from_secs(60);
/// So does shorter work, if there is a quicker way to tell of, or if it shows no pace.
const NOTICEABLE: Duration = Duration::from_secs(10);

impl Console {
    /// Runs `work`, which is `total` units long, with a progress bar if it takes long and stderr is a terminal.
    pub fn with_progress<R>(self, label: &str, total: u64, work: impl FnOnce(Progress) -> R) -> R {
        self.with_advice(label, total, None, work)
    }

    /// Like [`with_progress`](Self::with_progress). The note on long work ends with `quicker`.
    pub fn with_advice<R>(self, label: &str, total: u64, quicker: Option<&str>, work: impl FnOnce(Progress) -> R) -> R {
        if self.quiet {
            return work(Progress::NONE);
        }
        let done = &AtomicU64::new(0);
        // Another thread watches, since work may be silent for long. It ends when `_working` is dropped.
        thread::scope(|scope| {
            let (_working, ended) = mpsc::channel::<()>();
            resources::spawn(scope, move || {
                let (start, mut pace, mut bar, mut has_noted) = (Instant::now(), Pace::new(total), None, false);
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    let (now, done) = (start.elapsed(), done.load(Ordering::Relaxed));
                    let left = pace.left(now, done);
                    if now < PATIENCE {
                        continue;
                    }
                    let bar = bar.get_or_insert_with(|| progress_bar(label, total));
                    bar.set_position(done);
                    bar.set_message(left.map_or(String::new(), |left| format!(", {:#} left", HumanDuration(left))));
                    if !has_noted && let Some(note) = note(now, left, quicker) {
                        bar.suspend(|| console::tell(format_args!("note: {label} {note}")));
                        has_noted = true;
                    }
                }
            });
            work(Progress::new(&|more| {
                done.fetch_add(more, Ordering::Relaxed);
                ControlFlow::Continue(())
            }))
        })
    }
}

fn progress_bar(label: &str, total: u64) -> ProgressBar {
    let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::stderr());
    if let Ok(style) = ProgressStyle::with_template("{prefix} {wide_bar} {percent}%{msg}") {
        bar.set_style(style);
    }
    bar.with_prefix(console::escape(label)).with_finish(ProgressFinish::AndClear)
}

/// What there is to say of work that has run until `now`.
fn note(now: Duration, left: Option<Duration>, quicker: Option<&str>) -> Option<String> {
    let long = if quicker.is_some() { NOTICEABLE } else { LONG };
    let forecast = match left {
        Some(left) if now >= WARM && now + left > long => {
            format!("will take about {} at this pace", HumanDuration(now + left))
        }
        None if now >= NOTICEABLE => "may take long: it advances too slowly to measure".into(),
        _ => return None,
    };
    Some(quicker.map_or_else(|| forecast.clone(), |quicker| format!("{forecast}; {quicker}")))
}

/// The pace over the latter half or so of the time, so that a quick or a slow start is soon forgotten.
struct Pace {
    total: u64,
    /// Two earlier times, with the work done by each. The later is twice the earlier.
    marks: [(Duration, u64); 2],
}

impl Pace {
    fn new(total: u64) -> Self {
        Self { total, marks: Default::default() }
    }

    /// The time left, given that `done` units are done by `now`. There is none to give if nothing was done lately.
    fn left(&mut self, now: Duration, done: u64) -> Option<Duration> {
        if now >= 2 * self.marks[1].0 {
            self.marks = [self.marks[1], (now, done)];
        }
        let (then, before) = self.marks[0];
        if done >= self.total {
            return Some(Duration::ZERO);
        }
        let seconds = (now - then).as_secs_f64() * (self.total - done) as f64 / (done - before) as f64;
        // The cap keeps sums of durations from overflowing.
        (done > before).then(|| Duration::from_secs_f64(seconds.min(1e15)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first note on work of which `done(seconds)` units are done, and the whole seconds until it comes.
    fn first_note(total: u64, quicker: Option<&str>, done: impl Fn(f64) -> f64) -> Option<(u64, String)> {
        let mut pace = Pace::new(total);
        let ticks = (1..).map(|tick| (TICK * tick, done((TICK * tick).as_secs_f64()) as u64));
        let mut running = ticks.take_while(|&(_, done)| done < total);
        running.find_map(|(now, done)| Some((now.as_secs(), note(now, pace.left(now, done), quicker)?)))
    }

    #[test]
    fn only_work_of_over_a_minute_gets_a_note_and_gets_it_early() {
        let steady = |seconds: f64| 1000.0 * seconds;
        assert_eq!(first_note(55_000, None, steady), None);
        assert_eq!(first_note(300_000, None, steady), Some((2, "will take about 5 minutes at this pace".into())));
        assert!(first_note(u64::MAX, None, steady).unwrap().1.contains("years"));
    }

    #[test]
    fn a_quicker_way_is_told_for_shorter_work() {
        let note = first_note(20_000, Some("walk"), |seconds| 1000.0 * seconds);
        assert_eq!(note, Some((2, "will take about 20 seconds at this pace; walk".into())));
    }

    #[test]
    fn a_quick_start_does_not_hide_a_slow_rest() {
        let note = first_note(920_000, None, |seconds| 200_000.0 + 100.0 * seconds);
        assert_eq!(note, Some((2, "will take about 2 hours at this pace".into())));
    }

    #[test]
    fn work_that_shows_no_progress_has_no_time_left_and_says_so() {
        assert_eq!(Pace::new(9).left(WARM, 0), None);
        for stuck_at in [0.0, 5.0] {
            let (seconds, note) = first_note(9, None, |_| stuck_at).unwrap();
            assert!(seconds == 10 && note.starts_with("may take long"));
        }
    }
}
