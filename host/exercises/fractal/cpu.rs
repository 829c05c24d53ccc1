//! f32 and f64 on the CPU. A thread takes a run of pixels, and keeps its SIMD vectors full by stream compaction:
//! after each round it packs the orbits that have not ended.

use std::array::from_fn;
use std::sync::atomic::{AtomicU64, Ordering};

use gpu_kernels::fractal::tuned::is_in_main_body;
use gpu_kernels::fractal::{Escape, Orbit, View};
use gpu_std::Xy;
use rayon::prelude::*;

use super::solver::{Escapes, Meter, Solver};
use super::{Complex, Problem};
use crate::engine::{memory, simd};
use crate::{Real, Result};

/// Pixels in a run. Their orbits stay in the nearest caches.
const RUN: usize = 1024;
/// Orbits that are followed together: several vectors, to hide the latency of each one's multiply-adds.
const GROUP: usize = 2 * simd::LANES;
/// Iterations between two periodicity checks.
const BATCH: u32 = 8;
/// The most iterations in a round. It bounds the period of the cycles that are found, and the wait for a cancellation.
const LONGEST_ROUND: u32 = 1 << 13;

/// The orbits of a run that have not ended, each with its place in the run.
type Running<T> = Vec<(u32, Orbit<T>)>;

pub struct Runs<T> {
    view: View,
    width: usize,
    escapes: Vec<Escape>,
    running: Vec<Running<T>>,
    done: u32,
    stops_early: bool,
}

impl<T: Real> Runs<T> {
    /// The memory that it takes beside the results. Orbits are only kept if it `stops_early`.
    pub fn bytes(problem: &Problem, stops_early: bool) -> u128 {
        u128::from(problem.pixels()) * if stops_early { size_of::<(u32, Orbit<T>)>() as u128 } else { 0 }
    }

    pub fn new(problem: &Problem, stops_early: bool) -> Result<Self> {
        let escapes: Vec<Escape> = memory::zeroed(problem.pixels() as usize, &problem.subject())?;
        let running = vec![Vec::new(); escapes.len().div_ceil(RUN)];
        Ok(Self {
            view: problem.view::<T>([0.0; 2]),
            width: problem.size[0] as usize,
            escapes,
            running,
            done: 0,
            stops_early,
        })
    }
}

impl<T: Real> Solver for Runs<T> {
    fn restart(&mut self, problem: &Problem, offset: [f32; 2]) -> Result<()> {
        (self.view, self.done) = (problem.view::<T>(offset), 0);
        Ok(())
    }

    fn advance(&mut self, iterations: u32, meter: &Meter) -> Result<bool> {
        let (view, width, from) = (self.view, self.width, self.done);
        let to = if self.stops_early { from.saturating_add(iterations).min(view.limit) } else { view.limit };
        // Progress is in iterations of a run, so that it shows long before the first run ends.
        let (runs, all_done) = (self.running.len() as f64, AtomicU64::new(0));
        let report = |more: u32| {
            let mean = (all_done.fetch_add(more.into(), Ordering::Relaxed) + u64::from(more)) as f64 / runs;
            meter.reach((f64::from(from) + mean) / f64::from(view.limit))
        };
        self.escapes.par_chunks_mut(RUN).zip(&mut self.running).enumerate().try_for_each(
            |(run, (escapes, running))| {
                simd::dispatch(
                    #[inline(always)]
                    || {
                        if from == 0 {
                            *running = start(&view, run * RUN, width, escapes);
                        }
                        let (mut done, mut reported) = (from, from);
                        while done < to && !running.is_empty() {
                            let iterations = done.clamp(BATCH, LONGEST_ROUND).min(to - done);
                            round(running, iterations, view.limit, escapes);
                            done += iterations;
                            if iterations == LONGEST_ROUND {
                                report(done - std::mem::replace(&mut reported, done))?;
                            }
                        }
                        if done == view.limit || running.is_empty() {
                            *running = Vec::new();
                        }
                        report(to - reported)
                    },
                )
            },
        )?;
        self.done = to;
        Ok(self.running.iter().any(|running| !running.is_empty()))
    }

    fn escapes(&self) -> Escapes<'_> {
        Escapes::Cpu(&self.escapes)
    }
}

/// The orbits of the pixels from number `first` on, but for those in the main body.
#[inline(always)]
fn start<T: Real>(view: &View, first: usize, width: usize, escapes: &mut [Escape]) -> Running<T> {
    escapes.fill(Escape::never(view.limit));
    let (mut running, mut at) =
        (Vec::with_capacity(escapes.len()), Xy::new((first % width) as u32, (first / width) as u32));
    for place in 0..escapes.len() as u32 {
        let orbit = view.orbit(at);
        if view.julia == 1 || !is_in_main_body(orbit.c) {
            running.push((place, orbit));
        }
        at = if at.x as usize + 1 == width { Xy::new(0, at.y + 1) } else { at.offset(1, 0) };
    }
    running
}

/// Does up to `iterations` iterations, and keeps the orbits that have neither escaped nor come back to where they began.
#[inline(always)]
fn round<T: Real>(running: &mut Running<T>, iterations: u32, limit: u32, escapes: &mut [Escape]) {
    let mut kept = 0;
    for first in (0..running.len()).step_by(GROUP) {
        let members = GROUP.min(running.len() - first);
        let mut group = Group::of(&running[first..][..members]);
        group.run(iterations);
        for lane in 0..members {
            let (place, mut orbit) = running[first + lane];
            (orbit.z, orbit.count) =
                (Complex::new(group.re[lane], group.im[lane]), orbit.count + group.iterations[lane].into() as u32);
            if !orbit.is_inside() {
                escapes[place as usize] = orbit.escape(limit);
            } else if group.bound[lane] > T::ZERO {
                running[kept] = (place, orbit);
                kept += 1;
            }
        }
    }
    running.truncate(kept);
}

/// Orbits side by side, one to a lane. One that cycles is stopped by giving it a bound of 0.
struct Group<T> {
    re: [T; GROUP],
    im: [T; GROUP],
    c: [[T; GROUP]; 2],
    bound: [T; GROUP],
    /// Counted in `T`, so that its lanes are as wide as the others and one SIMD mask serves all.
    iterations: [T; GROUP],
}

impl<T: Real> Group<T> {
    #[inline(always)]
    fn of(orbits: &[(u32, Orbit<T>)]) -> Self {
        let zeros = [T::ZERO; GROUP];
        let mut group = Self { re: zeros, im: zeros, c: [zeros; 2], bound: zeros, iterations: zeros };
        for (lane, (_, Orbit { z, c, bound, .. })) in orbits.iter().enumerate().take(GROUP) {
            (group.re[lane], group.im[lane], group.bound[lane]) = (z.re, z.im, *bound);
            (group.c[0][lane], group.c[1][lane]) = (c.re, c.im);
        }
        group
    }

    #[inline(always)]
    fn run(&mut self, iterations: u32) {
        let (seen_re, seen_im) = (self.re, self.im);
        for done in (0..iterations).step_by(BATCH as usize) {
            let before = self.iterations;
            for _ in 0..BATCH.min(iterations - done) {
                self.iterate();
            }
            let cycles = |lane: usize| (self.re[lane] == seen_re[lane]) & (self.im[lane] == seen_im[lane]);
            self.bound = from_fn(|lane| if cycles(lane) { T::ZERO } else { self.bound[lane] });
            if (0..GROUP).fold(true, |idle, lane| idle & (self.iterations[lane] == before[lane])) {
                break;
            }
        }
    }

    #[inline(always)]
    fn iterate(&mut self) {
        for lane in 0..GROUP {
            let z = Complex::new(self.re[lane], self.im[lane]);
            let (inside, next) = (
                z.magnitude_squared() < self.bound[lane],
                z.square_add(Complex::new(self.c[0][lane], self.c[1][lane])),
            );
            self.re[lane] = if inside { next.re } else { z.re };
            self.im[lane] = if inside { next.im } else { z.im };
            self.iterations[lane] = self.iterations[lane] + if inside { T::from_f64(1.0) } else { T::ZERO };
        }
    }
}
