//! Launches the Gaussian's kernels, on a GPU or on the simulator.

use gpu_kernels::gaussian::columns::{self, gaussian_tuned_columns};
use gpu_kernels::gaussian::fused::{self, gaussian_tuned_fused};
use gpu_kernels::gaussian::rows::{self, gaussian_tuned_rows, swizzle, tile_quads};
use gpu_kernels::gaussian::textbook::{gaussian_columns, gaussian_rows};
use gpu_std::Xy;
use gpu_std::warp::WARP_SIZE;
use warplab_device::{self as device, Buffer, Device, GridBuffer, Shape};

use super::Weights;
use crate::engine::samples::{Packing, Sample};
use crate::engine::strips::rows_per_strip;
use crate::{Progress, Raster, Result, Variant};

const TEXTBOOK_BLOCK: [u32; 2] = [32, 8];
/// The quads of shared memory that a block may have.
const TILE_QUADS: u32 = 48 * 1024 / 16;

/// The row filter goes from `image` to `between`, and the column filter back.
pub struct Grids {
    device: Device,
    variant: Variant,
    channels: u32,
    packing: Packing,
    image: GridBuffer<f32>,
    between: GridBuffer<f32>,
    /// The weights, with the zeros that their kernel wants.
    across: Buffer<f32>,
    down: Buffer<f32>,
}

impl Grids {
    pub fn new<T: Sample>(
        device: &Device,
        variant: Variant,
        image: &Raster<T>,
        packing: Packing,
        weights: &Weights,
    ) -> Result<Self> {
        let [width, height, channels] = image.shape().map(|side| side as u32);
        let (mut across, mut down) = (weights.across.clone(), weights.down.clone());
        if has_tuned_rows(variant, channels) {
            across.resize(across.len().next_multiple_of(rows::CHUNK), 0.0);
        }
        if variant == Variant::Tuned {
            down = [vec![0.0; columns::ROWS - 1], down, vec![0.0; columns::ROWS + columns::CHUNK]].concat();
        }
        let mut grid = GridBuffer::zeroed(device, width * channels, height)?;
        packing.upload(device, image.samples(), &mut grid)?;
        Ok(Self {
            device: device.clone(),
            variant,
            channels,
            packing,
            image: grid,
            between: GridBuffer::zeroed(device, width * channels, height)?,
            across: Buffer::from_slice(device, &across)?,
            down: Buffer::from_slice(device, &down)?,
        })
    }

    pub fn download<T: Sample>(&self, samples: &mut [T]) -> Result<()> {
        self.packing.download(&self.device, &self.image, samples)
    }

    pub fn blur(&mut self, weights: &Weights, progress: Progress) -> Result<()> {
        let (device, size) = (self.device.clone(), [self.image.width(), self.image.height()]);
        let pass = |weights: &[f32]| Pass { device: &device, size, taps: weights.len() as u32, progress };
        let (across, down) = (pass(&weights.across), pass(&weights.down));
        if let (Variant::Tuned, Some(half)) = (self.variant, weights.half()) {
            match (across.taps / 2, self.channels) {
                (..=8, 1) => return self.fused::<8, 1>(across, half),
                (..=8, 3) => return self.fused::<8, 3>(across, half),
                (..=8, 4) => return self.fused::<8, 4>(across, half),
                (_, 1) => return self.fused::<16, 1>(across, half),
                (_, 3) => return self.fused::<16, 3>(across, half),
                (_, 4) => return self.fused::<16, 4>(across, half),
                _ => {}
            }
        }
        let textbook = Shape::cover(size.map(|side| side as usize), TEXTBOOK_BLOCK);

        match has_tuned_rows(self.variant, self.channels) {
            true => self.tuned_rows(across, &weights.across),
            false => across.launch(textbook, |shape, first| {
                device.launch(shape, gaussian_rows(&self.image, &mut self.between, &self.across, self.channels, first))
            }),
        }?;
        match self.variant {
            Variant::Tuned => self.tuned_columns(down),
            Variant::Textbook => down.launch(textbook, |shape, first| {
                device.launch(shape, gaussian_columns(&self.between, &mut self.image, &self.down, first))
            }),
        }
    }

    fn fused<const RADIUS: usize, const CHANNELS: u32>(
        &mut self,
        pass: Pass,
        weights: [f32; fused::MAX_RADIUS + 1],
    ) -> Result<()> {
        let Self { device, image, between, .. } = self;
        let [width, height] = pass.size;
        let strips = width.div_ceil(fused::WIDTH);
        let rows = rows_per_strip(device, [strips, height], fused::BLOCKS, RADIUS as u32);
        let shape = Shape::new([strips, height.div_ceil(rows)], [fused::THREADS]);
        pass.launch(shape.with_shared_bytes(fused::shared_bytes(RADIUS, CHANNELS)), |shape, first| {
            device.launch(shape, gaussian_tuned_fused::<RADIUS, CHANNELS>(&*image, &mut *between, weights, rows, first))
        })?;
        std::mem::swap(image, between);
        // That was the column filter too.
        pass.progress.add(u64::from(width) * u64::from(height))
    }

    fn tuned_rows(&mut self, pass: Pass, weights: &[f32]) -> Result<()> {
        let Self { device, image, between, across, channels, .. } = self;
        let ([width, height], radius, channels) = (pass.size, pass.taps / 2, *channels);
        let blocks = |threads: u32| width.div_ceil(threads * rows::RUN as u32);
        // The block that covers a row with the fewest warps. Each block costs a little too, for its halo.
        let cost = |threads: u32| blocks(threads) * (4 * threads.div_ceil(WARP_SIZE) + 1);
        // Before that comes being free of bank conflicts, if any size is.
        let conflicts = |threads| swizzle::is_needed(channels) && !swizzle::applies(threads, channels);
        let sizes = (4 * channels..=rows::MAX_THREADS).step_by(4 * channels as usize);
        let threads = sizes.min_by_key(|&threads| (conflicts(threads), cost(threads))).unwrap_or(rows::MAX_THREADS);

        let first_weights = std::array::from_fn(|tap| weights.get(tap).copied().unwrap_or(0.0));
        let quads = |chunks| tile_quads(threads * rows::RUN as u32, channels, chunks);
        let fitting = (1..=pass.taps.div_ceil(rows::CHUNK as u32)).take_while(|&chunks| quads(chunks) <= TILE_QUADS);
        let chunks = fitting.last().unwrap_or(1);
        let shape = Shape::new([blocks(threads), height], [threads]).with_shared_bytes(16 * quads(chunks) as usize);
        pass.launch(shape, |shape, first| {
            let (from, to) = (&*image, &mut *between);
            let call = gaussian_tuned_rows(from, to, &*across, first_weights, radius, channels, chunks, first);
            device.launch(shape, call)
        })
    }

    fn tuned_columns(&mut self, pass: Pass) -> Result<()> {
        let Self { device, image, between, down, .. } = self;
        let ([width, height], radius) = (pass.size.map(|side| side as usize), pass.taps / 2);
        let shape = Shape::cover([width.div_ceil(4), height.div_ceil(columns::ROWS)], [WARP_SIZE, columns::WARPS]);
        pass.launch(shape, |shape, first| {
            device.launch(shape, gaussian_tuned_columns(&*between, &mut *image, &*down, radius, first))
        })
    }
}

/// A block of the tuned kernel needs four threads for each channel.
fn has_tuned_rows(variant: Variant, channels: u32) -> bool {
    variant == Variant::Tuned && channels <= rows::MAX_THREADS / 4
}

/// One trip through memory of a grid of `size` samples.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub device: &'a Device,
    pub size: [u32; 2],
    pub taps: u32,
    pub progress: Progress<'a>,
}

impl Pass<'_> {
    /// Cuts `whole` into short launches, and calls `launch` with the shape and the first block of each.
    pub fn launch(self, whole: Shape, mut launch: impl FnMut(Shape, Xy) -> device::Result<()>) -> Result<()> {
        // Multiply-adds that take the textbook kernels a fraction of a second, on a GPU and on the simulator.
        let budget: u64 = if self.device.info().hardware.is_some() { 1 << 34 } else { 1 << 21 };
        let [columns, rows, _] = whole.grid;
        let (samples, blocks) =
            (u64::from(self.size[0]) * u64::from(self.size[1]), u64::from(columns) * u64::from(rows));
        // A block takes as long when most of its threads overhang a narrow image.
        let block_samples = samples.div_ceil(blocks).max((whole.block[0] * whole.block[1]).into());
        let most = (budget / (block_samples * u64::from(self.taps))).clamp(1, u32::MAX.into()) as u32;
        let (across, down) = (most.min(columns), (most / columns).max(1));

        let (mut launched, mut reported) = (0, 0);
        for y in (0..rows).step_by(down as usize) {
            for x in (0..columns).step_by(across as usize) {
                let grid = [across.min(columns - x), down.min(rows - y), 1];
                launch(Shape { grid, ..whole }, Xy::new(x, y))?;
                if grid != whole.grid {
                    self.device.synchronize()?;
                }
                launched += u128::from(grid[0]) * u128::from(grid[1]);
                let done = (launched * u128::from(samples) / u128::from(blocks)) as u64;
                self.progress.add(done - std::mem::replace(&mut reported, done))?;
            }
        }
        Ok(())
    }
}
