//! Temporal blocking: many whole steps for one trip through memory.
//!
//! The textbook kernels move each sample thirteen times a step. Here a warp walks down a strip of the image and sends
//! each row through a pipeline of stages, one for each time step, all in registers:
//!
//! ```text
//! load row y → step 1 → row y−1 → step 2 → row y−2 → … → step depth → store row y−depth
//! ```
//!
//! A pixel at a strip's edge lacks a neighbour, so each step leaves one more pixel wrong at every edge. A strip
//! therefore loads a *halo* all round, which overlaps the other strips, and stores only its interior. There is no
//! shared memory and no barrier.

use gpu_std::warp::WARP_SIZE;
use gpu_std::{Grid, GridMut, Xy, kernel, thread};

use super::pipeline::Pipeline;
use super::stage::{Columns, Stage};
use super::strip::Strip;
use super::tuning::{LINEAR, MAX_DEPTH, NONLINEAR, Tuning};
use super::{Diffusivity, Exp, Huber, One, PeronaMalik};

/// One diffusion step for each of `rates`, up to the [`Tuning`]'s depth. A rate of 0 changes nothing.
///
/// A block is one warp, and stores `rows` rows of a strip. It takes `CHANNELS` of the image's `channels`, and the
/// launch has a layer of blocks for each such group. The padding of `from`'s rows must hold 0, as `to`'s then will.
#[kernel(
    instances(
        <One, 1>,
        <Huber, 1>, <Huber, 2>, <Huber, 3>, <Huber, 4>,
        <Exp, 1>, <Exp, 2>, <Exp, 3>, <Exp, 4>,
        <PeronaMalik, 1>, <PeronaMalik, 2>, <PeronaMalik, 3>, <PeronaMalik, 4>,
    ),
    max_threads = WARP_SIZE,
    min_blocks = Tuning::of::<G>(CHANNELS).warps
)]
pub fn diffuse_tuned_temporal<G: Diffusivity, const CHANNELS: usize>(
    from: Grid<f32>,
    to: GridMut<f32>,
    channels: u32,
    constant: f32,
    rates: [f32; MAX_DEPTH],
    rows: u32,
) {
    // The depth is the length of an array, so it must be a const generic. Each instance keeps one arm.
    match CHANNELS {
        _ if G::UNIFORM => pass::<G, CHANNELS, { LINEAR.depth }>(from, to, channels, constant, rates, rows),
        1 => pass::<G, CHANNELS, { NONLINEAR[0].depth }>(from, to, channels, constant, rates, rows),
        2 => pass::<G, CHANNELS, { NONLINEAR[1].depth }>(from, to, channels, constant, rates, rows),
        3 => pass::<G, CHANNELS, { NONLINEAR[2].depth }>(from, to, channels, constant, rates, rows),
        _ => pass::<G, CHANNELS, { NONLINEAR[3].depth }>(from, to, channels, constant, rates, rows),
    }
}

#[inline(always)]
fn pass<G: Diffusivity, const CHANNELS: usize, const DEPTH: usize>(
    from: Grid<f32>,
    to: GridMut<f32>,
    channels: u32,
    constant: f32,
    rates: [f32; MAX_DEPTH],
    rows: u32,
) {
    let halo = const { Tuning::of::<G>(CHANNELS).halo_lanes() };
    let strip_width = const { Tuning::of::<G>(CHANNELS).strip_width() };
    let (lane, depth) = (thread::thread_idx_x(), DEPTH as u32);
    let channels = if G::UNIFORM { channels } else { CHANNELS as u32 };
    let quad = (thread::block_idx_x() * strip_width / 4 + lane).wrapping_sub(halo);
    let (top, height) = (thread::block_idx_y() * rows, from.height() / channels);
    let rows = rows.min(height - top);
    let strip = Strip {
        from: from.cast(),
        to: to.cast().rows(top * channels, rows * channels),
        first: Xy::new(quad, if G::UNIFORM { thread::block_idx_z() } else { 0 }),
        channels,
        outside_halo: (halo..WARP_SIZE - halo).contains(&lane),
    };
    let columns = Columns::new(lane, quad.wrapping_mul(4), from.width());
    let mut pipeline = Pipeline { stages: [Stage::<CHANNELS>::EMPTY; DEPTH], columns, height, constant, rates };

    let mut y = top.wrapping_sub(depth);
    let zeros = [[[0.0; 4]; CHANNELS]; 2];
    let (mut pair, mut done) = (strip.load(y), zeros);
    for iterations_left in (0..(rows + 2 * depth).div_ceil(2)).rev() {
        // Rows are stored an iteration late, or the compiler would move their arithmetic into the stores' branches.
        strip.store(y.wrapping_sub(top + depth + 2), done);
        // Prefetching: the next rows arrive while these go through the pipeline. Without the branch, the assembler
        // would move the loads down to where they are used.
        let prefetched = if iterations_left > 0 { strip.load(y.wrapping_add(2)) } else { zeros };
        done = pipeline.advance::<G>(pair, y);
        (pair, y) = (prefetched, y.wrapping_add(2));
    }
    strip.store(y.wrapping_sub(top + depth + 2), done);
}
