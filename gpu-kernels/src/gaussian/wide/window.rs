//! The sums of a run of pixels, through polynomials. The GPU does this for one line at a time, and the CPU for `N`.
//!
//! A polynomial in the steps `t` is a sum of the terms `C(t, k)/runᵏ`. In that basis a step is one multiply-add a term
//! (forward differencing), and no table is needed.

use bytemuck::{Pod, Zeroable};
use gpu_std::Real;

/// The terms of a polynomial.
pub const TERMS: usize = 7;
/// Samples that are loaded together. A run is a whole number of these.
pub const CHUNK: u32 = 16;

/// The translations and the tail's weights are divided by this, and their sums multiplied again. A polynomial's terms can
/// be far larger than its values, and would overflow for samples near the largest f32.
pub const HEADROOM: f32 = 256.0;

/// The samples of `N` lines from some place on. The functions here ask a `line` for them.
pub type Chunk<const N: usize> = [[f32; N]; CHUNK as usize];
/// A polynomial, or a run's moments, for each of `N` lines.
pub type Terms<const N: usize> = [[f32; N]; TERMS];
/// A matrix that turns one run's moments into their share of another's sums: a row a moment, padded to whole quads.
pub type Translation = [f32; (TERMS * TERMS).next_multiple_of(4)];

/// A stretch of taps whose weights are smooth.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Window {
    /// The first tap's offset.
    pub first: i32,
    /// The last tap's offset.
    pub last: i32,
    /// Pixels in a run: a power of two.
    pub run: u32,
    /// The whole runs between the head and the tail.
    pub whole_runs: u32,
    /// The offset at which the rest between them ends.
    pub rest_end: i32,
    /// The samples of that rest.
    pub rest: u32,
    /// The weights from the first tap on.
    pub head: [f32; TERMS],
    /// The weights from the last tap back.
    pub tail: [f32; TERMS],
    /// The translation of the rest.
    pub of_rest: Translation,
}

impl Window {
    /// Whether the whole runs, the rest and the tail all lie between the first tap and the run after `rest_end`.
    #[inline(always)]
    pub fn is_consistent(&self) -> bool {
        let span = i64::from(self.rest_end) - i64::from(self.first);
        (self.first..=self.rest_end).contains(&self.last)
            && self.rest <= self.run
            && (i64::from(self.whole_runs) + 1) * i64::from(self.run) <= span
    }

    /// The moments of the first whole run that run `index` of the result needs. The next serve `index + 1`, and so on.
    #[inline(always)]
    pub fn moments<const N: usize>(&self, index: u32, line: impl Fn(i32) -> Chunk<N>) -> Terms<N> {
        self.moments_before(self.first + ((index + 2) * self.run) as i32, self.run, line)
    }

    /// The sums of `count` samples, each times a term of its distance from the last.
    #[inline(always)]
    fn moments_before<const N: usize>(&self, end: i32, count: u32, line: impl Fn(i32) -> Chunk<N>) -> Terms<N> {
        let (step, mut moments) = (1.0 / self.run as f32, [[0.0; N]; TERMS]);
        let mut left = count.next_multiple_of(CHUNK);
        while left > 0 {
            let samples = line(end - left as i32);
            for i in 0..CHUNK {
                for term in 1..TERMS {
                    moments[TERMS - term] = fma(step, moments[TERMS - term - 1], moments[TERMS - term]);
                }
                moments[0] = fma(step, if left - i <= count { samples[i as usize] } else { [0.0; N] }, moments[0]);
            }
            left -= CHUNK;
        }
        moments
    }

    /// The polynomial that run `index` gets from its whole runs, each of which has a `translation`.
    #[inline(always)]
    pub fn whole<const N: usize>(
        &self,
        index: u32,
        moments: impl Fn(u32) -> Terms<N>,
        translation: impl Fn(u32) -> Translation,
    ) -> Terms<N> {
        let mut sums = [[0.0; N]; TERMS];
        for run in 0..self.whole_runs {
            sums = translate(&translation(run), &moments(index + run), sums);
        }
        sums
    }

    /// That with the rest added: all that lies between the head and the tail.
    #[inline(always)]
    pub fn middle<const N: usize>(&self, index: u32, whole: Terms<N>, line: impl Fn(i32) -> Chunk<N>) -> Terms<N> {
        let rest = self.moments_before((index * self.run) as i32 + self.rest_end, self.rest, line);
        translate(&self.of_rest, &rest, whole)
    }

    /// Walks up the head of run `index`, and gives `emit` each pixel of the run with the head's share of its sum.
    #[inline(always)]
    pub fn head<const N: usize>(&self, index: u32, line: impl Fn(i32) -> Chunk<N>, emit: impl FnMut(u32, [f32; N])) {
        self.walk::<N, true>((index * self.run) as i32 + self.first, &self.head, [[0.0; N]; TERMS], line, emit);
    }

    /// Likewise down the tail, whose shares include that of the `middle`.
    #[inline(always)]
    pub fn tail<const N: usize>(
        &self,
        index: u32,
        mut middle: Terms<N>,
        line: impl Fn(i32) -> Chunk<N>,
        mut emit: impl FnMut(u32, [f32; N]),
    ) {
        // The constant term is most of the sum. Left in the recursion, it would round off each step's small change.
        let constant = fma(HEADROOM, core::mem::replace(&mut middle[0], [0.0; N]), [0.0; N]);
        self.walk::<N, false>(
            (index * self.run) as i32 + self.last,
            &self.tail,
            middle,
            line,
            #[inline(always)]
            |pixel, sums| emit(pixel, fma(HEADROOM, sums, constant)),
        );
    }

    /// A recursive filter over the run from `start` on: each sample adds its multiple of `weights` to the polynomial.
    #[inline(always)]
    fn walk<const N: usize, const UP: bool>(
        &self,
        start: i32,
        weights: &[f32; TERMS],
        mut sums: Terms<N>,
        line: impl Fn(i32) -> Chunk<N>,
        mut emit: impl FnMut(u32, [f32; N]),
    ) {
        let step = 1.0 / self.run as f32;
        let pixel = |steps: u32| if UP { self.run - 1 - steps } else { steps };
        let chunk = |done: u32| line(start + (pixel(done * CHUNK) / CHUNK * CHUNK) as i32);
        let mut prefetched = chunk(0);
        for done in 0..self.run / CHUNK {
            let samples = prefetched;
            if done + 1 < self.run / CHUNK {
                prefetched = chunk(done + 1);
            }
            for i in 0..CHUNK {
                let sample = samples[if UP { CHUNK - 1 - i } else { i } as usize];
                for term in 0..TERMS {
                    sums[term] = fma(weights[term], sample, sums[term]);
                }
                emit(pixel(done * CHUNK + i), sums[0]);
                for term in 1..TERMS {
                    sums[term - 1] = fma(step, sums[term], sums[term - 1]);
                }
            }
        }
    }
}

/// Adds the polynomial that a run with these `moments` gives.
#[inline(always)]
pub(super) fn translate<const N: usize>(matrix: &Translation, moments: &Terms<N>, mut sums: Terms<N>) -> Terms<N> {
    for moment in 0..TERMS {
        for term in 0..TERMS {
            sums[term] = fma(matrix[moment * TERMS + term], moments[moment], sums[term]);
        }
    }
    sums
}

#[inline(always)]
fn fma<const N: usize>(factor: f32, values: [f32; N], mut sums: [f32; N]) -> [f32; N] {
    for lane in 0..N {
        sums[lane] = factor.fma(values[lane], sums[lane]);
    }
    sums
}
