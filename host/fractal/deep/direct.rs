//! The check of a deep zoom: the definition in long integers, at sampled pixels. It shares no code with the solver.
//!
//! Near the set, the count changes within any distance, so no rounded method can match it at every pixel. A pixel may
//! therefore differ if the definition's own count changes when the point is nudged by a tiny part of the picture.

use std::sync::atomic::{AtomicU64, Ordering};

use dashu_int::IBig;
use rayon::prelude::*;

use crate::check::{Detail, Sampled};
use crate::fractal::{Problem, Render};
use crate::{Check, Progress, Raster, Result};

/// A nudge is the picture's longer side over `2^NUDGE`: a 35,000th of a pixel at 1920×1080.
const NUDGE: usize = 26;
/// Bits below 1 in the axes of a picture that is turned or stretched.
const AXIS_BITS: usize = 96;
/// Bits below the radius.
const SPARE_BITS: f64 = 128.0;
/// The fewest and the most pixels that are sampled.
const SAMPLES: [f64; 2] = [16.0, 256.0];
/// Between those, as many as take this many products of 64-bit words: about half a minute of one thread.
const WORK: f64 = 3e10;
/// Iterations between two chances to stop.
const STRETCH: u32 = 256;

struct Direct<'a> {
    problem: &'a Problem,
    progress: Progress<'a>,
    bits: usize,
    center: [IBig; 2],
    radius: IBig,
}

/// Compares `counts` with the definition at sampled pixels. It makes [`Render::WORK`] units of `progress`.
pub fn check(problem: &Problem, counts: &Raster<u32>, progress: Progress) -> Result<Check> {
    super::validate(problem)?;
    let bits = (SPARE_BITS - problem.radius.log2().min(0.0)) as usize;
    let center = problem.center.each_ref().map(|part| part.fixed(bits));
    let direct = Direct { problem, progress, bits, center, radius: problem.radius.fixed(bits) };

    let (counts, width) = (counts.samples(), problem.size[0] as usize);
    let mean = counts.iter().map(|&count| f64::from(count)).sum::<f64>() / counts.len() as f64;
    let cost = (mean + 1.0) * (3.0 * (bits as f64 / 64.0).powi(2) + 400.0);
    let samples = ((WORK / cost).clamp(SAMPLES[0], SAMPLES[1]) as usize).min(counts.len());
    let finished = AtomicU64::new(0);
    let compare = |sample: usize| {
        // One pixel from each of equal stretches of the picture.
        let stretch = sample * counts.len() / samples..(sample + 1) * counts.len() / samples;
        let number = fastrand::Rng::with_seed(sample as u64).usize(stretch);
        let at = [number % width, number / width];
        let exact = direct.count(at, [0, 0])?;
        let difference = exact.abs_diff(counts[number]);
        let excused = difference > 0 && direct.is_unstable(at, exact)?;
        let (done, work) = (finished.fetch_add(1, Ordering::Relaxed), |done| done * Render::WORK / samples as u64);
        progress.add(work(done + 1) - work(done))?;
        Ok((at, difference, excused))
    };
    let mut outcomes = (0..samples).into_par_iter().with_max_len(1).map(compare).collect::<Result<Vec<_>>>()?;

    outcomes.retain(|&(_, difference, _)| difference > 0);
    outcomes.sort_by_key(|&(_, difference, _)| difference);
    let difference = |rank: usize| outcomes.get(rank).map_or(0, |outcome| outcome.1);
    let differing = outcomes.len();
    let sampled =
        Sampled { samples, differing, median: difference(differing / 2), largest: difference(differing.max(1) - 1) };
    let ([x, y], error, _) = outcomes.iter().rfind(|(.., excused)| !excused).copied().unwrap_or_default();
    Ok(Check { error: error.into(), place: [x, y, 0], bound: 0.0, detail: Some(Detail::Sampled(sampled)) })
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
        let [right, up] = [0, 1].map(|axis| (half_pixels[axis] << NUDGE) + 2 * width.max(height) * nudge[axis]);
        let axes = self.problem.transform.axes().map(|axis| [axis.re, axis.im]);
        let [a, b] = [0, 1].map(|part| {
            let [across, upward] = axes.map(|axis| IBig::from((axis[part] * (1u128 << AXIS_BITS) as f64) as i128));
            let offset = &self.radius * (across * right + upward * up);
            &self.center[part] + offset / (IBig::from(width.min(height)) << (NUDGE + AXIS_BITS))
        });
        let (mut x, mut y, four) = (a.clone(), b.clone(), IBig::from(4) << (2 * bits));
        for n in 0..self.problem.iterations {
            let (xx, yy) = (&x * &x, &y * &y);
            if &xx + &yy >= four {
                return Ok(n);
            }
            (x, y) = (((xx - yy) >> bits) + &a, ((x * y) >> (bits - 1)) + &b);
            if n % STRETCH == 0 {
                self.progress.add(0)?;
            }
        }
        Ok(self.problem.iterations)
    }
}
