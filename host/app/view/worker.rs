//! The thread that owns the engine, and what the panels keep on it.

use std::collections::{HashMap, VecDeque};
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use warplab_exercises::{Engine, Error, Progress, Result, Variant};

use super::frame::Frame;
use super::http::Response;
use super::listing;
use super::panel::{Kind, Order, Panel};
use super::queue::{Job, Made, Queue};
use crate::cli::choice::Choice;
use crate::cli::options::Target;

/// The longest that a frame may take.
const MAX_TIME: Duration = Duration::from_secs(60);
/// How many panels keep their buffers, over all tabs.
const MAX_KEPT: usize = 8;
/// After this long with no request, the engine's memory is given back.
const IDLE: Duration = Duration::from_secs(300);
/// A frame that took less is worth repeating, to time it without the driver's compiler.
const QUICK: Duration = Duration::from_secs(3);

type Key = (Option<String>, &'static Kind, Option<Variant>);

pub struct Worker<'a> {
    engine: &'a Engine,
    /// Where the kernels run if the engine is the CPU.
    simulator: Engine,
    /// The least recently used comes first.
    kept: VecDeque<(Key, Box<dyn Panel>)>,
    /// Each kernel that has run, and what the page lists for it.
    seen: HashMap<&'static str, Vec<&'static str>>,
}

impl<'a> Worker<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, simulator: Engine::simulator(), kept: VecDeque::new(), seen: HashMap::new() }
    }

    pub fn run(mut self, queue: &Queue) -> ! {
        loop {
            match queue.pop(IDLE) {
                Some(job) => self.take_turn(job, queue),
                None => self.kept.clear(),
            }
        }
    }

    fn take_turn(&mut self, job: Job, queue: &Queue) {
        let start = Instant::now();
        let watcher = |_| {
            let time = start.elapsed();
            let stops = job.is_cancelled() || time > MAX_TIME || (time > job.turn && queue.is_wanted());
            if stops { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        // A panel that panics is out of `kept` at the time, so nothing half changed is used again.
        let outcome = match panic::catch_unwind(AssertUnwindSafe(|| self.make(&job, Progress::new(&watcher)))) {
            Ok(Err(Error::Cancelled)) if job.is_cancelled() => return,
            Ok(Err(Error::Cancelled)) if start.elapsed() <= MAX_TIME => return queue.put_back(job),
            Ok(Err(Error::Cancelled)) => Err(Response::refusal(
                400,
                format!("a picture may take {} s here; ask for less, or use the command line", MAX_TIME.as_secs()),
            )),
            Ok(outcome) => outcome.map_err(Response::from),
            Err(_) => Err(Response::refusal(500, "warplab has a bug; the server's terminal says where")),
        };
        // The client may have left.
        let _ = job.reply.send(outcome);
    }

    fn make(&mut self, job: &Job, progress: Progress) -> Result<Made> {
        let kernel: Option<Variant> = job.query.choice("kernel")?;
        let engine = match (self.engine, kernel) {
            (Engine::Cpu, Some(_)) => &self.simulator,
            _ => self.engine,
        };
        let (variant, upload) = (kernel.unwrap_or_default(), job.upload.as_deref());
        let order = Order { engine, variant, query: &job.query, upload, progress };
        if job.wants_file {
            return (job.panel.result)(&order).map(Made::File);
        }

        let key = (job.lane.clone(), job.panel, engine.device().map(|_| variant));
        let found = self.kept.iter().position(|(known, _)| *known == key).and_then(|at| self.kept.remove(at));
        // A profile counts all the work for a picture, so it builds on no earlier one.
        let profiled = engine.device().filter(|_| job.query.text("profile").is_some());
        let mut panel = found.filter(|_| profiled.is_none()).map_or_else(job.panel.open, |(_, panel)| panel);
        self.kept.drain(..self.kept.len().saturating_sub(MAX_KEPT - 1));

        let start = Instant::now();
        profiled.inspect(|device| device.start_profile());
        let mut outcome = panel.frame(&order);
        let profile = engine.device().and_then(|device| device.take_profile());
        // The driver compiles a kernel at its first launch, which would count as the kernel's time.
        let is_first = |frame: &Frame| frame.work.kernels.iter().any(|kernel| !self.seen.contains_key(kernel));
        if engine.kind() == "gpu" && outcome.as_ref().is_ok_and(is_first) && start.elapsed() < QUICK {
            panel = (job.panel.open)();
            outcome = panel.frame(&order);
        }
        self.kept.push_back((key, panel));

        let mut frame = outcome?;
        let target = if frame.needs_cpu { Target::Cpu } else { Target::of(engine) };
        let kernel = (target != Target::Cpu).then(|| variant.name());
        frame.command = frame.command.option("--device", target).maybe("--kernel", kernel);
        frame.device = super::frame::kind(engine);
        let listed = |kernel| self.seen.entry(kernel).or_insert_with(|| listing::with_children(kernel)).clone();
        frame.work.kernels = frame.work.kernels.iter().copied().flat_map(listed).collect();
        if frame.work.kernels.is_empty() {
            frame.offered = listing::of_panel(job.panel.name);
        }
        frame.counts = profile.as_ref().map(listing::profile).into();
        Ok(Made::Frame(frame.into()))
    }
}
