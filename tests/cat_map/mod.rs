//! Arnold's cat map.

mod cli;
mod kernels;
mod period;
mod pgm;

use warplab::Raster;

fn noise(n: usize, bytes: usize) -> Raster<u8> {
    let mut samples = vec![0; n * n * bytes];
    fastrand::Rng::with_seed((n * 1000 + bytes) as u64).fill(&mut samples);
    Raster::new(n, n, bytes, samples).unwrap()
}
