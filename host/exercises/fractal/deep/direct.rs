//! The check against more precision: the definition in long integers, at sampled pixels. It shares no code with the
//! solvers.
//!
//! Near the set, the count changes within any distance, so no rounded method can match it at every pixel. A pixel may
//! therefore differ if the definition's own count changes when the point is nudged by a tiny part of the picture.

use std::sync::atomic::{AtomicU64, Ordering};

use dashu_int::IBig;
use rayon::prelude::*;

use crate::engine::check::{Detail, Sampled, VISIBLE};
use crate::fractal::solver;
use crate::fractal::{Precision, Problem};
use crate::{Check, Progress, Raster, Result};

/// In a deep zoom, a nudge is the picture's longer side over `2^NUDGE`: a 35,000th of a pixel at 1920×1080.
const NUDGE: usize = 26;
/// In f32 and f64, a nudge is a pixel divided by this.
const PIXEL_PARTS: i64 = 16;
/// In f32 and f64, one sample in this many may be off where four nudges find nothing: a filament can pass between them.
const STRAYS: usize = 100;
/// Bits below 1 in the axes of a picture that is turned or stretched.
const AXIS_BITS: usize = 96;
/// Bits below the radius. A Julia set takes twice the sum, since its pictures are squared where they pass over 0.
const SPARE_BITS: f64 = 128.0;
/// The fewest and the most pixels that are sampled.
const SAMPLES: [f64; 2] = [16.0, 256.0];
/// Within that range, the samples get this many products of 64-bit words in all: about half a minute of one thread.
const BUDGET: f64 = 3e10;
/// Iterations between two polls for cancellation.
const POLL_INTERVAL: u32 = 256;

struct Direct<'a> {
    problem: &'a Problem,
    progress: Progress<'a>,
    bits: usize,
    center: [IBig; 2],
    radius: IBig,
    /// A Julia set's.
    c: Option<[IBig; 2]>,
    /// A nudge, in units of `2^−(NUDGE + 1)` pixels.
    nudge: i64,
}

/// What a sampled pixel came to.
struct Sample {
    at: [usize; 2],
    count: u32,
    exact: u32,
    /// Whether the counts differ, and a nudge does not change the exact one.
    is_wrong: bool,
}

impl Sample {
    fn difference(&self) -> u32 {
        self.count.abs_diff(self.exact)
    }
}

/// Compares `counts`, which were made in `precision`, with the definition at sampled pixels. For a deep zoom it makes
/// [`solver::WORK`] units of `progress`, and otherwise none.
pub fn check(problem: &Problem, counts: &Raster<u32>, precision: Precision, progress: Progress) -> Result<Check> {
    super::validate(problem)?;
    let (c, is_deep) = (problem.c(), precision == Precision::Deep);
    let bits = (SPARE_BITS - problem.radius.log2().min(0.0)) as usize * if c.is_some() { 2 } else { 1 };
    let direct = Direct {
        problem,
        progress,
        bits,
        center: problem.center.each_ref().map(|part| part.fixed(bits)),
        radius: problem.radius.fixed(bits),
        c: c.map(|c| c.map(|part| part.fixed(bits))),
        nudge: if is_deep { 2 * i64::from(problem.size[0].max(problem.size[1])) } else { (2 << NUDGE) / PIXEL_PARTS },
    };

    let (counts, width) = (counts.samples(), problem.size[0] as usize);
    let mean = counts.iter().map(|&count| f64::from(count)).sum::<f64>() / counts.len() as f64;
    let cost = (mean + 1.0) * (3.0 * (bits as f64 / 64.0).powi(2) + 400.0);
    let samples = ((BUDGET / cost).clamp(SAMPLES[0], SAMPLES[1]) as usize).min(counts.len());
    let (finished, all_work) = (AtomicU64::new(0), if is_deep { solver::WORK } else { 0 });
    let compare = |sample: usize| {
        // Stratified sampling: one pixel from each of equal parts of the picture.
        let stratum = sample * counts.len() / samples..(sample + 1) * counts.len() / samples;
        let number = fastrand::Rng::with_seed(sample as u64).usize(stratum);
        let at = [number % width, number / width];
        let (count, exact) = (counts[number], direct.count(at, [0, 0])?);
        let is_wrong = count != exact && !direct.is_unstable(at, exact)?;
        let (done, work) = (finished.fetch_add(1, Ordering::Relaxed), |done| done * all_work / samples as u64);
        progress.add(work(done + 1) - work(done))?;
        Ok(Sample { at, count, exact, is_wrong })
    };
    let found = (0..samples).into_par_iter().with_max_len(1).map(compare).collect::<Result<Vec<_>>>()?;
    Ok(judge(found, problem.iterations, is_deep))
}

fn judge(mut found: Vec<Sample>, limit: u32, is_deep: bool) -> Check {
    let escaped = || found.iter().map(|sample| sample.exact).filter(|&exact| exact < limit);
    let visible = VISIBLE * f64::from(escaped().max().unwrap_or(0) - escaped().min().unwrap_or(0));
    let samples = found.len();
    found.retain(|sample| sample.difference() > 0);
    found.sort_by_key(Sample::difference);
    let (differing, difference) = (found.len(), |rank: usize| found.get(rank).map_or(0, Sample::difference));
    let (median, largest) = (difference(differing / 2), difference(differing.max(1) - 1));

    // Rounding moves an unstable count up as often as down, so a sign test finds bias at four standard deviations.
    let lead = (2 * found.iter().filter(|sample| sample.count > sample.exact).count()).abs_diff(differing);
    let is_biased = lead * lead > 16 * differing && f64::from(median) > visible;
    let (strays, bound) = if is_deep { (0, 0.0) } else { (samples / STRAYS, visible) };
    let worst =
        if is_biased { found.get(differing / 2) } else { found.iter().filter(|it| it.is_wrong).nth_back(strays) };
    let ([x, y], error) = worst.map_or(([0; 2], 0), |sample| (sample.at, sample.difference()));
    let sampled = Sampled { samples, differing, median, largest, is_biased, is_deep };
    Check { error: error.into(), place: [x, y, 0], bound, detail: Some(Detail::Sampled(sampled)) }
}

impl Direct<'_> {
    /// Whether a nudge in some direction gives another count than `exact`.
    fn is_unstable(&self, at: [usize; 2], exact: u32) -> Result<bool> {
        for nudge in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
            if self.count(at, nudge)? != exact {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn count(&self, [i, j]: [usize; 2], nudge: [i64; 2]) -> Result<u32> {
        let (bits, [width, height]) = (self.bits, self.problem.size.map(i64::from));
        let half_pixels = [2 * i as i64 + 1 - width, height - 2 * j as i64 - 1];
        let [right, up] = [0, 1].map(|axis| (half_pixels[axis] << NUDGE) + self.nudge * nudge[axis]);
        let axes = self.problem.transform.axes().map(|axis| [axis.re, axis.im]);
        let point = [0, 1].map(|part| {
            let [across, upward] = axes.map(|axis| IBig::from((axis[part] * (1u128 << AXIS_BITS) as f64) as i128));
            let offset = &self.radius * (across * right + upward * up);
            &self.center[part] + offset / (IBig::from(width.min(height)) << (NUDGE + AXIS_BITS))
        });
        let ([a, b], [mut x, mut y]) = (self.c.as_ref().unwrap_or(&point), point.clone());
        let four = IBig::from(4) << (2 * bits);
        let bound = if self.c.is_some() { four.max(a * a + b * b) } else { four };
        for n in 0..self.problem.iterations {
            let (xx, yy) = (&x * &x, &y * &y);
            if &xx + &yy >= bound {
                return Ok(n);
            }
            (x, y) = (((xx - yy) >> bits) + a, ((x * y) >> (bits - 1)) + b);
            if n % POLL_INTERVAL == 0 {
                self.progress.add(0)?;
            }
        }
        Ok(self.problem.iterations)
    }
}
