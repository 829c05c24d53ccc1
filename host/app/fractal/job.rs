//! The pictures of one run, and the work on the engine that makes each.

use std::time::Duration;

use warplab_exercises::fractal::{Decimal, Doubt, Limit, Method, Precision, Probe, Problem, Render};
use warplab_exercises::{Engine, Progress, Raster, Result};

use super::location::Location;
use super::parameters::Kernel;
use crate::picture::Picture;
use crate::picture::from_rgb;

pub struct Job {
    /// The picture, or the start of the zoom.
    pub location: Location,
    /// None lets each picture take what it needs.
    pub precision: Option<Precision>,
    /// Whether nobody has given this view a limit, so that [`settle`](Self::settle) is to find one.
    pub settles: bool,
    /// What that found for each frame.
    pub limits: Vec<Limit>,
    pub passes: Option<Passes>,
    pub zoom: Option<Zoom>,
    /// Whether the counts are wanted, and whether the colours are.
    pub counts: bool,
    pub colours: bool,
}

#[derive(Clone, Copy)]
pub struct Passes {
    pub iterations: u32,
    pub draw_every: u32,
}

impl Passes {
    /// The iterations from one drawing to the next.
    pub fn stride(self) -> u32 {
        self.iterations.saturating_mul(self.draw_every)
    }
}

pub struct Zoom {
    pub radius: Decimal,
    pub frames: u32,
    /// The limit of every frame. Without it, a frame starts from the usual one for its depth, or from `least`.
    pub iterations: Option<u32>,
    pub least: u32,
}

/// What one picture came to.
pub struct Results {
    pub counts: Option<Raster<u32>>,
    pub picture: Option<Picture>,
    /// The engine's time, without allocation and transfers. It means nothing if a watcher took pictures.
    pub time: Duration,
}

/// Hears the number of each drawing of a progressive run but the last, from 1, and may fetch its picture.
pub type Watcher<'a> = &'a mut dyn FnMut(u32, &dyn Fn() -> Result<Picture>) -> Result<()>;

impl Job {
    pub fn frames(&self) -> u32 {
        self.zoom.as_ref().map_or(1, |zoom| zoom.frames)
    }

    /// A zoom's radius shrinks by the same factor from frame to frame. A lone frame shows its end.
    pub fn frame(&self, index: u32) -> Location {
        let mut location = self.location.clone();
        if let Some(zoom) = &self.zoom {
            let problem = &mut location.problem;
            let (from, to) = (problem.radius.log2(), zoom.radius.log2());
            if index + 1 == zoom.frames {
                problem.radius = zoom.radius.clone();
            } else if index > 0 {
                problem.radius = Decimal::exp2(from + (to - from) * f64::from(index) / f64::from(zoom.frames - 1));
            }
            problem.iterations = zoom.iterations.unwrap_or(problem.usual_iterations().max(zoom.least));
        }
        if let Some(limit) = self.limits.get(index as usize) {
            location.problem.iterations = limit.iterations;
        }
        location
    }

    /// Finds each frame's limit, and makes a unit of `progress` for each.
    ///
    /// It goes from the widest frame inwards and never lowers the limit, so that no detail flickers.
    pub fn settle(&mut self, progress: Progress) -> Result<()> {
        let is_outward = self.zoom.as_ref().is_some_and(|zoom| zoom.radius > self.location.problem.radius);
        let (mut probe, mut limits) = (Probe::default(), Vec::<Limit>::new());
        for step in 0..self.frames() {
            let mut problem = self.frame(if is_outward { self.frames() - 1 - step } else { step }).problem;
            problem.iterations = problem.iterations.max(limits.last().map_or(0, |wider| wider.iterations));
            limits.push(match limits.last().and_then(|wider| wider.doubt) {
                // A part of a black view would take the whole search again, to the same end.
                doubt @ Some(Doubt::NothingEscapes(_)) => Limit { iterations: problem.iterations, doubt },
                _ => probe.settle(&problem, progress)?,
            });
            progress.add(1)?;
        }
        if is_outward {
            limits.reverse();
        }
        self.limits = limits;
        Ok(())
    }

    pub fn precision_of(&self, problem: &Problem) -> Precision {
        self.precision.unwrap_or_else(|| problem.precision())
    }

    /// How many times a picture is counted at the pixels' centres, and how many at its samples.
    fn countings(&self) -> (bool, u32) {
        let samples = if self.colours && self.location.samples > 1 { self.location.samples } else { 0 };
        (samples == 0 || self.counts || self.passes.is_some(), samples)
    }

    /// How many times each picture is counted.
    pub fn countings_each(&self) -> u32 {
        let (centres, samples) = self.countings();
        u32::from(centres) + samples
    }

    /// Turns the render of the picture before to `problem`, or makes the first.
    pub fn prepare(
        &self,
        before: Option<Render>,
        engine: &Engine,
        kernel: Kernel,
        problem: &Problem,
    ) -> Result<Render> {
        let method = match (self.passes, kernel) {
            (Some(passes), _) => Method::Progressive { pass: passes.iterations },
            (None, Kernel::Textbook) => Method::Textbook,
            (None, _) => Method::Tuned,
        };
        let precision = self.precision_of(problem);
        match before {
            Some(mut render) => render.restart(method, problem, precision).map(|()| render),
            None => Render::new(engine, method, problem, precision),
        }
    }

    /// Makes the picture that `render` is prepared for.
    pub fn make(&self, engine: &Engine, render: &mut Render, progress: Progress, watch: Watcher) -> Result<Results> {
        let (colouring, (centres, samples)) = (&self.location.colouring, self.countings());
        let mut results = Results { counts: None, picture: None, time: Duration::ZERO };
        if centres {
            let draws = self.passes.is_some() || (self.colours && samples == 0);
            if draws {
                render.prepare(colouring, 1)?;
            }
            let count = || {
                let mut drawings = 0;
                while render.advance(self.passes.map_or(u32::MAX, Passes::stride), progress)? {
                    let painter = render.draw(colouring)?;
                    drawings += 1;
                    watch(drawings, &|| painter.image().map(from_rgb))?;
                }
                if draws { render.draw(colouring).map(drop) } else { Ok(()) }
            };
            results.time += engine.time(count)?.1;
            results.counts = self.counts.then(|| render.counts()).transpose()?;
        }
        if samples > 0 {
            render.prepare(colouring, samples)?;
            results.time += engine.time(|| render.blend(colouring, samples, progress).map(drop))?.1;
        }
        if self.colours {
            results.picture = Some(render.prepare(colouring, samples.max(1))?.image().map(from_rgb)?);
        }
        Ok(results)
    }

    /// Does it all again with nobody watching, and gives the engine's time.
    pub fn timed(&self, engine: &Engine, kernel: Kernel) -> Result<Duration> {
        let (mut render, mut time) = (None, Duration::ZERO);
        for index in 0..self.frames() {
            let prepared = self.prepare(render.take(), engine, kernel, &self.frame(index).problem)?;
            time += self.make(engine, render.insert(prepared), Progress::NONE, &mut |_, _| Ok(()))?.time;
        }
        Ok(time)
    }
}
