//! Gravity between all pairs of bodies. A block brings them into shared memory a tile at a time.

use gpu_std::prelude::*;

/// Threads in a block, and bodies in a tile.
pub const TILE: usize = 128;
/// Added to each squared distance, so that close bodies, and a body and itself, pull finitely.
pub const SOFTENING: f32 = 1e-2;

/// The acceleration of each body, which is given as its x, y, z and mass. The gravitational constant is 1.
#[kernel]
pub fn accelerate(bodies: Slice<Quad<f32>>, accelerations: SliceMut<Vec3>) {
    let (i, rank, tile) = (thread::index_1d(), thread::thread_idx_x() as usize, shared_array![Quad<f32>; TILE]);
    // Spare threads still fill the tile, with bodies that have no mass.
    let nobody = Quad([0.0; 4]);
    let (Quad([x, y, z, _]), mut sum) = (bodies.load_or(i, nobody), Vec3::ZERO);
    let here = Vec3::new(x, y, z);
    for first in (0..bodies.len()).step_by(TILE) {
        tile.store(rank, bodies.load_or(first + rank, nobody));
        thread::sync_threads();
        for other in 0..TILE {
            let Quad([x, y, z, mass]) = tile.load(other);
            let towards = Vec3::new(x, y, z) - here;
            let nearness = approx::rsqrt(towards.dot(towards) + SOFTENING);
            sum += towards * (mass * nearness * nearness * nearness);
        }
        thread::sync_threads();
    }
    if i < accelerations.len() {
        accelerations.store(i, sum);
    }
}
