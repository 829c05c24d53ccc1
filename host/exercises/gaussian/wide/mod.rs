//! A wide blur by a fast Gauss transform: the polynomials that stand for the weights. The kernels' module has the idea.

pub mod cpu;
pub mod plan;

use std::array::from_fn;
use std::f64::consts::FRAC_PI_2;

use gpu_kernels::gaussian::wide::fused;
use gpu_kernels::gaussian::wide::window::{CHUNK, HEADROOM, TERMS, Translation, Window};
use warplab_device::GridBuffer;

use super::weights::{bell, radius};

/// The smallest σ of a wide blur, whose runs are a chunk long. They double when σ does, and the polynomials' error
/// grows with the seventh power of a run over σ.
pub const WIDE_SIGMA: f64 = 18.0;
/// The longest run, in pixels. A longer one's tile would leave a multiprocessor too few warps.
const MAX_RUN: u32 = 64;

/// The two filters of a wide blur.
pub struct Filters {
    across: Vec<Part>,
    down: Vec<Part>,
}

/// A window of a filter. The filter is the sum of its parts.
struct Part {
    window: Window,
    /// One for each whole run.
    translations: Vec<Translation>,
    /// The runs in a line.
    runs: u32,
}

impl Filters {
    /// `None` unless the blur is wide enough, and the image large enough, to gain by it.
    pub fn new(sigma: f64, width: usize, height: usize) -> Option<Self> {
        let longest = ((sigma / WIDE_SIGMA) as u32 * CHUNK).min(MAX_RUN);
        (sigma >= WIDE_SIGMA && width.min(height) >= MAX_RUN as usize).then(|| {
            let [across, down] = [width, height].map(|len| parts(sigma, len as i64, 1 << longest.ilog2()));
            Self { across, down }
        })
    }

    /// The device memory that they take besides an image of this `shape`.
    pub fn bytes(&self, shape @ [width, height, channels]: [usize; 3]) -> u128 {
        let transposed = GridBuffer::<f32>::bytes_for(height as u32, (width * channels) as u32);
        let terms = self.terms(shape, Part::moment_runs) + self.terms(shape, |part| part.runs);
        transposed + (terms * size_of::<f32>()) as u128
    }

    /// The most terms in a device's memory at once, if a line has those of so many `runs`.
    fn terms(&self, [width, height, channels]: [usize; 3], runs: fn(&Part) -> u32) -> usize {
        let most = |parts: &[Part]| parts.iter().filter(|part| !part.is_fused()).map(runs).max().unwrap_or(0) as usize;
        let lines = [(width * channels).next_multiple_of(4), height.next_multiple_of(4) * channels];
        (most(&self.down) * lines[0]).max(most(&self.across) * lines[1]) * TERMS
    }
}

/// Weights that reach further than a line is long are folded onto one period of the mirrored line. Their two ends cut
/// that into two smooth windows.
fn parts(sigma: f64, len: i64, run: u32) -> Vec<Part> {
    let (radius, period) = (radius(sigma) as i64, 2 * len);
    let total: f64 = (-radius..=radius).map(|offset| bell(offset as f64, sigma)).sum();
    let end = (radius % period).min(period - 1 - radius % period);
    let windows = [(-end, end), (end + 1, period - 1 - end)].into_iter().take(if radius < len { 1 } else { 2 });
    let part = |(first, last): (i64, i64)| {
        let shifts = -((radius + first).div_euclid(period))..=(radius - first).div_euclid(period);
        let bells = |offset: f64| shifts.clone().map(move |shift| bell(offset + (shift * period) as f64, sigma));
        Part::new([first as i32, last as i32], run, len as u32, |offset| bells(offset).sum::<f64>() / total)
    };
    windows.map(part).collect()
}

impl Part {
    fn new([first, last]: [i32; 2], run: u32, len: u32, weight: impl Fn(f64) -> f64) -> Self {
        let narrow = |terms: [f64; TERMS]| terms.map(|term| term as f32);
        let lowered = |terms: [f64; TERMS]| narrow(terms.map(|term| term / f64::from(HEADROOM)));
        // From the run of samples that ends before `end`. Moments are divided by the run's length.
        let translation = |end: i32, sign: f64| {
            let by_pixel = nodes(run).map(|pixel| fit(run, |back| weight(f64::from(end - 1) - back - pixel)));
            let row = |moment: usize| interpolate(run, by_pixel.map(|terms| sign * f64::from(run) * terms[moment]));
            let rows: [_; TERMS] = from_fn(|moment| lowered(row(moment)));
            from_fn(|element| rows.as_flattened().get(element).copied().unwrap_or(0.0))
        };
        // In a window shorter than a run, the head overlaps the tail, and the rest takes the overlap out again. Only
        // folded weights have one, and they reach every pixel anyway.
        let (head_end, between) = (first + run as i32, last - first - run as i32);
        let (whole_runs, rest_end) = (between.max(0) as u32 / run, last.max(head_end));
        let whole = (1..=whole_runs).map(|runs| translation(head_end + (runs * run) as i32, 1.0));
        let window = Window {
            first,
            last,
            run,
            whole_runs,
            rest_end,
            rest: between.unsigned_abs() - whole_runs * run,
            head: narrow(fit(run, |steps| weight(f64::from(first) + steps))),
            tail: lowered(fit(run, |steps| weight(f64::from(last) - steps))),
            of_rest: translation(rest_end, between.signum().into()),
        };
        Self { window, translations: whole.collect(), runs: len.div_ceil(run) }
    }

    /// Whether a device keeps its moments in shared memory.
    fn is_fused(&self) -> bool {
        self.window.run == fused::RUN
    }

    /// The runs of a line whose moments are needed.
    fn moment_runs(&self) -> u32 {
        if self.window.whole_runs == 0 { 0 } else { self.runs + self.window.whole_runs - 1 }
    }
}

/// The Chebyshev nodes of a run.
fn nodes(run: u32) -> [f64; TERMS] {
    from_fn(|node| f64::from(run - 1) * (FRAC_PI_2 * (node as f64 + 0.5) / TERMS as f64).sin().powi(2))
}

fn fit(run: u32, function: impl Fn(f64) -> f64) -> [f64; TERMS] {
    interpolate(run, nodes(run).map(function))
}

/// The polynomial with these `values` at the nodes, by Newton's divided differences, in the kernels' basis.
fn interpolate(run: u32, mut values: [f64; TERMS]) -> [f64; TERMS] {
    let nodes = nodes(run);
    for order in 1..TERMS {
        for node in (order..TERMS).rev() {
            values[node] = (values[node] - values[node - 1]) / (nodes[node] - nodes[node - order]);
        }
    }
    // Horner's rule, with `t·C(t, k) = k·C(t, k) + (k + 1)·C(t, k + 1)`.
    (0..TERMS).rev().fold([0.0; TERMS], |terms, node| {
        let carried = |k: usize| if k == 0 { values[node] } else { k as f64 * f64::from(run) * terms[k - 1] };
        from_fn(|k| (k as f64 - nodes[node]) * terms[k] + carried(k))
    })
}
