//! Launches the cat map's kernels, on a GPU or on the simulator.

use std::mem::swap;

use bytemuck::Pod;
use gpu_kernels::cat_map::Map;
use gpu_kernels::cat_map::textbook::{cat_map_per_step, cat_map_textbook};
use gpu_kernels::cat_map::tuned::{Tiling, cat_map_tuned};
use gpu_kernels::cat_map::tuning::{THREADS, max_run};
use warplab_device::{Device, GridBuffer, Shape};

use super::Method;
use super::matrix::{Residues, gcd};
use crate::{Progress, Raster, Result};

/// The block of the kernels that have one thread for each pixel.
const BLOCK: [u32; 2] = [32, 32];
/// Steps of single pixels in one launch of the textbook kernel: a fraction of a second on a GPU.
const PIXEL_STEPS: u64 = 1 << 35;
/// Tiles across a band. A wave of blocks then covers some thousands of pixels each way.
const BAND: u32 = 16;
/// The smallest tile's side. Pixels too long for it fill whole sectors on their own, and need no transpose.
const LEAST_SIDE: u32 = 4;
/// Shears that are tried as the first of two passes.
const SHEARS: i128 = 64;

/// Ping-pong buffers: two copies of the image, which swap roles after each pass.
pub struct Images {
    device: Device,
    pub current: GridBuffer<u8>,
    next: GridBuffer<u8>,
    bytes: u32,
    /// How often the image has been read and written.
    pub passes: u64,
}

impl Images {
    pub fn new(device: &Device, image: &Raster<u8>) -> Result<Self> {
        let (n, bytes) = (image.width() as u32, image.channels() as u32);
        let grid = || GridBuffer::uninitialized(device, n * bytes, n);
        let (mut current, next) = (grid()?, grid()?);
        current.upload(0, image.samples())?;
        Ok(Self { device: device.clone(), current, next, bytes, passes: 0 })
    }

    /// Moves each pixel in words, the widest that divide it.
    pub fn advance(&mut self, kernel: Method, map: Residues, steps: u64, progress: Progress) -> Result<()> {
        match self.bytes.trailing_zeros() {
            0 => self.advance_in::<u8>(kernel, map, steps, progress),
            1 => self.advance_in::<u16>(kernel, map, steps, progress),
            2 => self.advance_in::<u32>(kernel, map, steps, progress),
            _ => self.advance_in::<u64>(kernel, map, steps, progress),
        }
    }

    fn advance_in<T: Pod>(&mut self, kernel: Method, map: Residues, steps: u64, progress: Progress) -> Result<()> {
        let (device, words, pixels) = (self.device.clone(), self.bytes / size_of::<T>() as u32, map.n * map.n);
        let cover = Shape::cover([map.n as usize; 2], BLOCK);
        let mut follow = |map, steps| {
            self.pass(|from, to| device.launch(cover, cat_map_textbook::<T>(from, to, words, on_device(map), steps)))
        };
        match kernel {
            // A scattered store takes as long as many steps in registers.
            Method::PerStep => progress.launch_passes(&device, (steps, 1), 8 * pixels, |_| {
                self.pass(|from, to| device.launch(cover, cat_map_per_step::<T>(from, to, words, on_device(map))))
            }),
            Method::Textbook => {
                let per_pass = (PIXEL_STEPS / pixels).clamp(1, super::MAX_STEPS) as u32;
                progress.launch_passes(&device, (steps, per_pass), pixels, |steps| follow(map, steps))
            }
            Method::Tuned => {
                let (power, side) = (map.power(steps.into()), max_run::<T>() / words);
                if side < LEAST_SIDE {
                    follow(power, 1)?;
                } else {
                    for factor in factors(power, side) {
                        let (shape, tiling) = tiling(factor, side, words);
                        self.pass(|from, to| device.launch(shape, cat_map_tuned::<T>(from, to, tiling)))?;
                    }
                }
                progress.add(steps)
            }
        }
    }

    fn pass(
        &mut self,
        launch: impl FnOnce(&GridBuffer<u8>, &mut GridBuffer<u8>) -> warplab_device::Result<()>,
    ) -> Result<()> {
        launch(&self.current, &mut self.next)?;
        swap(&mut self.current, &mut self.next);
        self.passes += 1;
        Ok(())
    }
}

fn on_device(map: Residues) -> Map {
    Map { entries: map.entries.map(|entry| entry as u32), n: map.n as u32 }
}

/// `gcd(c, n)`: the sets of rows that the tuned kernel tiles apart from each other.
fn cosets(map: Residues) -> u64 {
    gcd(map.entries[2], map.n)
}

/// The passes that make up `map` with the fewest tiles.
///
/// Where `c` and `n` share a large factor, the tiles are mostly empty. A shear first, `y ← y + t·x`, leaves a map with
/// `c − t·d` in that place.
fn factors(map: Residues, side: u32) -> Vec<Residues> {
    let rows_of_tiles = |map: Residues| cosets(map) * (map.n / cosets(map)).div_ceil(side.into());
    if rows_of_tiles(map) <= 2 * map.n.div_ceil(side.into()) {
        return vec![map];
    }
    let shear = |t| Residues::new([1, 0, t, 1], map.n);
    let choices = (1..=SHEARS).map(|t| vec![shear(t), map.after(shear(-t))]).chain([vec![map]]);
    choices.min_by_key(|passes| passes.iter().copied().map(rows_of_tiles).sum::<u64>()).unwrap_or_default()
}

fn tiling(map: Residues, side: u32, words: u32) -> (Shape, Tiling) {
    let ([a, _, c, _], n, cosets) = (map.entries, map.n as u32, cosets(map) as u32);
    let (input, output) = (on_device(map.inverse()), on_device(Residues::new([a.into(), 0, c.into(), 1], map.n)));
    let (cycle, across) = (n / cosets, n.div_ceil(side));
    let (tiles, bands) = (cycle.div_ceil(side), across.div_ceil(BAND));
    let shape = Shape::new([across.div_ceil(bands), cosets * tiles, bands], [THREADS]);
    (shape, Tiling { input, output, cycle, tiles, side, words, reciprocal: (1u32 << 16).div_ceil(words) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cat_map::Matrix;

    #[test]
    fn no_power_takes_much_more_than_two_passes_of_full_tiles() {
        for n in [16_384u64, 16_381, 15_015, 30_030, 15_625, 1368] {
            let map = Matrix::CAT.modulo(n).unwrap();
            for power in (0..crate::cat_map::period(Matrix::CAT, n).unwrap()).map(|k| map.power(k.into())) {
                let rows: u32 = factors(power, 128).into_iter().map(|map| tiling(map, 128, 1).0.grid[1]).sum();
                assert!(u64::from(rows) <= 2 * n.div_ceil(128) + 2, "{power:?}: {rows}");
            }
        }
    }
}
