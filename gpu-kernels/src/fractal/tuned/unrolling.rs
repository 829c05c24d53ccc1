//! Loop unrolling, with a deferred escape test. An orbit that has left the disc never returns, so one test after a
//! *batch* of iterations is enough. An iteration then costs four instructions, not eight.
//!
//! The batch that fails the test is rolled back, and redone one iteration at a time to find the exact count.

use bytemuck::{Pod, Zeroable};
use gpu_std::Real;

use super::periodicity::Checkpoint;
use crate::fractal::Orbit;

/// Where `|c|` is within rounding of 2, an orbit can leave the disc and come back. So where `|c|²` is this near to 4,
/// every iteration is tested.
const RIM: f64 = 0.01;

/// The work of one launch.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Round {
    /// The most batches.
    pub batches: u32,
    /// 1 for cardioid and periodicity checking, 0 to do every iteration.
    pub shortcuts: u32,
}

/// Does batches of `BATCH` iterations until the round ends, and says whether the orbit needs another round. If not, it
/// is less than a batch from its end.
#[inline(always)]
pub fn run_batches<T: Real, const BATCH: u32>(orbit: &mut Orbit<T>, limit: u32, round: Round) -> bool {
    let (start, batches_to_limit) = (orbit.count, (limit - orbit.count) / BATCH);
    let batches = batches_to_limit.min(round.batches);
    if (orbit.c.magnitude_squared() - T::from_f64(4.0)).abs() < T::from_f64(RIM) {
        orbit.run_to(start + batches * BATCH);
        return orbit.is_inside() & (batches < batches_to_limit);
    }
    let (mut checkpoint, mut done) = (Checkpoint(orbit.z), 0);
    let mut running = orbit.is_inside();
    while running & (done < batches) {
        let mut next = *orbit;
        for _ in 0..BATCH {
            next.z = next.z.square_add(next.c);
        }
        running = next.is_inside();
        if running {
            (orbit.z, done) = (next.z, done + 1);
        }
        if (round.shortcuts == 1) & running & checkpoint.is_at(next.z) {
            orbit.count = limit;
            return false;
        }
        checkpoint.update(next.z, done);
    }
    orbit.count = start + done * BATCH;
    running & (batches < batches_to_limit)
}
