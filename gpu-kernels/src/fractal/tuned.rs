//! Leaps of many iterations with no test between them, by warps that are kept full.
//!
//! An orbit that has left the disc never returns, so one test after a *leap* is enough; the leap that fails it is
//! redone step by step. An iteration then costs four instructions, not eight. An orbit that comes back to the very
//! same bits will go round for ever, and stops at once.
//!
//! A warp is as slow as its slowest lane. So the work goes in rounds of doubling length: the orbits that outlast one
//! are parked in a list, and the next launch packs that list into full warps:
//!
//! ```text
//! first launch   ■··■····  ········  ·■■····■  ■■·····■      ■ still running
//! next launch    ■■■■■■■■
//! ```

use bytemuck::{Pod, Zeroable};
use gpu_std::warp::{self, WARP_SIZE};
use gpu_std::{GridMut, Real, Slice, SliceMut, Xy, kernel, thread};

use super::{Escape, Orbit, View, is_in_main_body};
use crate::math::Complex;

/// Threads in a block. A block lasts as long as its slowest warp, so it is small.
pub const THREADS: u32 = 128;
/// The pixels of a warp. Neighbours have similar counts, and a squarish patch has the most of them.
const PATCH: [u32; 2] = [8, 4];
/// The pixels of a block: its warps' patches, side by side.
pub const TILE: [u32; 2] = [PATCH[0] * THREADS / WARP_SIZE, PATCH[1]];

/// Iterations in a leap of the first round, in which most orbits end early.
pub const FIRST_LEAP: u32 = 16;
/// The same in later rounds. A cycle is seen after a whole number of leaps, so a factor of 3 finds more of them soon.
pub const LEAP: u32 = 48;

/// An orbit that waits for the next launch.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Parked<T> {
    z: Complex<T>,
    at: Xy,
    count: u32,
    padding: u32,
}

// SAFETY: zero is valid for every field.
unsafe impl<T: Real> Zeroable for Parked<T> {}
// SAFETY: the fields are plain, and come in pairs of 8 or 16 bytes, which leaves no padding.
unsafe impl<T: Real> Pod for Parked<T> {}

/// How long the warps of one launch go on.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Round {
    /// The most leaps.
    pub leaps: u32,
    /// 1 to skip the main body and to stop at cycles, 0 to do every iteration.
    pub shortcuts: u32,
}

/// Starts the orbits of the pixels from `origin` on, and adds those that outlast the round to `parked`.
#[kernel(instances(<f32>, <f64>), max_threads = THREADS)]
pub fn fractal_tuned<T: Real>(
    escapes: GridMut<Escape>,
    parked: SliceMut<Parked<T>>,
    length: SliceMut<u32>,
    view: View,
    round: Round,
    origin: Xy,
) {
    let (patch, lane) = (thread::thread_idx_x() / WARP_SIZE, warp::lane_id());
    let at = Xy::new(
        origin.x + thread::block_idx_x() * TILE[0] + patch * PATCH[0] + lane % PATCH[0],
        origin.y + thread::block_idx_y() * TILE[1] + lane / PATCH[0],
    );
    let mut orbit = view.orbit::<T>(at);
    if !escapes.contains(at) | ((round.shortcuts > view.julia) & is_in_main_body(orbit.c)) {
        orbit.count = view.limit;
    }
    let running = leap_on::<T, FIRST_LEAP>(&mut orbit, view.limit, round);
    settle(orbit, at, running, view.limit, escapes, (parked, length));
}

/// Takes the first `count` orbits of `waiting` through another round, and adds those that outlast it to `parked`.
#[kernel(instances(<f32>, <f64>), max_threads = THREADS)]
pub fn fractal_resume<T: Real>(
    escapes: GridMut<Escape>,
    parked: SliceMut<Parked<T>>,
    length: SliceMut<u32>,
    view: View,
    round: Round,
    waiting: Slice<Parked<T>>,
    count: u32,
) {
    let nobody = Parked { z: Complex::ZERO, at: Xy::new(u32::MAX, 0), count: view.limit, padding: 0 };
    let Parked { z, at, count, .. } = waiting.slice(0..count as usize).load_or(thread::index_1d(), nobody);
    let mut orbit = Orbit { z, count, ..view.orbit(at) };
    let running = leap_on::<T, LEAP>(&mut orbit, view.limit, round);
    settle(orbit, at, running, view.limit, escapes, (parked, length));
}

/// Leaps until the round ends, and says whether the orbit still runs. If not, it is less than a leap from its end.
#[inline(always)]
fn leap_on<T: Real, const STEPS: u32>(orbit: &mut Orbit<T>, limit: u32, round: Round) -> bool {
    let (start, whole_leaps) = (orbit.count, (limit - orbit.count) / STEPS);
    let leaps = whole_leaps.min(round.leaps);
    // Only where |c| is within rounding of 2 can an orbit leave the disc and come back.
    if (orbit.c.magnitude_squared() - T::from_f64(4.0)).abs() < T::from_f64(0.01) {
        orbit.run_to(start + leaps * STEPS);
        return orbit.is_inside() & (leaps < whole_leaps);
    }
    let (mut seen, mut done) = (orbit.z, 0);
    let mut running = orbit.is_inside();
    while running & (done < leaps) {
        let mut next = *orbit;
        for _ in 0..STEPS {
            next.z = next.z.square_add(next.c);
        }
        running = next.is_inside();
        if running {
            (orbit.z, done) = (next.z, done + 1);
        }
        if (round.shortcuts == 1) & running & (next.z.re == seen.re) & (next.z.im == seen.im) {
            orbit.count = limit;
            return false;
        }
        // Brent's method: the point to compare with is renewed at ever longer intervals, to fit a cycle of any length.
        if done & done.wrapping_sub(1) == 0 {
            seen = next.z;
        }
    }
    orbit.count = start + done * STEPS;
    running & (leaps < whole_leaps)
}

/// Parks an orbit that still runs, with one atomic addition a warp, and finishes any other.
#[inline(always)]
fn settle<T: Real>(
    mut orbit: Orbit<T>,
    at: Xy,
    running: bool,
    limit: u32,
    escapes: GridMut<Escape>,
    (parked, length): (SliceMut<Parked<T>>, SliceMut<u32>),
) {
    if let Some(slot) = warp::append(length, 0, running) {
        parked.store(slot, Parked { z: orbit.z, at, count: orbit.count, padding: 0 });
    } else if let Some(cell) = escapes.cell(at) {
        orbit.run_to(limit);
        cell.store(orbit.escape(limit));
    }
}
