//! Colours the counts where they lie: with kernels on a device, and with threads on the CPU.

use gpu_kernels::fractal::Escape;
use gpu_kernels::fractal::colour::{Paint, RAMP, fractal_blend, fractal_colour, fractal_lowest, level};
use gpu_std::Quad;
use rayon::prelude::*;
use warplab_device::{Buffer, Device, GridBuffer, Shape};

use super::plan::BLOCK;
use super::solver::Escapes;
use super::{Colouring, Problem};
use crate::engine::{memory, simd};
use crate::{Engine, Raster, Result};

/// Rows that a thread searches for the lowest count. Each warp ends with one atomic operation.
const ROWS: u32 = 32;
/// The blocks of that search.
const SEARCH_BLOCK: [u32; 2] = [128, 1];
/// Pixels that a CPU thread searches at once.
const SEARCH_CHUNK: usize = 1 << 14;
/// Cells that are downloaded at once.
const DOWNLOAD_CELLS: usize = 1 << 20;

/// Averages `samples` sets of counts into a picture. The first of them sets where the ramp starts.
pub struct Painter {
    pub colouring: Colouring,
    pub samples: u32,
    size: [u32; 2],
    canvas: Canvas,
}

enum Canvas {
    Device(OnDevice),
    Cpu(OnCpu),
}

struct OnDevice {
    device: Device,
    ramp: Buffer<Quad<f32>>,
    lowest: Buffer<u64>,
    picture: GridBuffer<u32>,
    sums: Option<GridBuffer<Quad<f32>>>,
}

struct OnCpu {
    ramp: Vec<Quad<f32>>,
    lowest: u64,
    picture: Vec<[u8; 3]>,
    sums: Vec<[f32; 4]>,
}

impl Painter {
    /// The memory that it takes on its engine.
    pub fn bytes(problem: &Problem, samples: u32) -> u128 {
        GridBuffer::<u32>::bytes_for(problem.size[0], problem.size[1]) * if samples > 1 { 5 } else { 1 }
    }

    pub fn new(engine: &Engine, problem: &Problem, colouring: Colouring, samples: u32) -> Result<Self> {
        let (subject, ramp, [width, height]) = (problem.subject(), colouring.palette.ramp(), problem.size);
        engine.ensure_memory(Self::bytes(problem, samples), &subject)?;
        let canvas = match engine {
            Engine::Device(device) => Canvas::Device(OnDevice {
                device: device.clone(),
                ramp: Buffer::from_slice(device, &ramp)?,
                lowest: Buffer::uninitialized(device, 1)?,
                picture: GridBuffer::uninitialized(device, width, height)?,
                sums: (samples > 1).then(|| GridBuffer::uninitialized(device, width, height)).transpose()?,
            }),
            Engine::Cpu => Canvas::Cpu(OnCpu {
                ramp,
                lowest: 0,
                picture: memory::zeroed(problem.pixels() as usize, &subject)?,
                sums: memory::zeroed(if samples > 1 { problem.pixels() as usize } else { 0 }, &subject)?,
            }),
        };
        Ok(Self { colouring, samples, size: problem.size, canvas })
    }

    /// Draws sample number `index`. Number 0 starts afresh.
    pub fn add(&mut self, escapes: Escapes, limit: u32, index: u32) -> Result<()> {
        let paint = self.colouring.paint(limit)?;
        match (&mut self.canvas, escapes) {
            (Canvas::Device(canvas), Escapes::Device(escapes)) => canvas.add(escapes, paint, index)?,
            (Canvas::Cpu(canvas), Escapes::Cpu(escapes)) => canvas.add(escapes, self.size[0] as usize, paint, index),
            _ => unreachable!("a render's solver and painter are made on one engine"),
        }
        Ok(())
    }

    pub fn image(&self) -> Result<Raster<u8>> {
        let [width, height] = self.size;
        let mut pixels: Vec<[u8; 3]> = memory::zeroed(width as usize * height as usize, "the picture")?;
        match &self.canvas {
            Canvas::Device(canvas) => download(&canvas.picture, &mut pixels, |word| {
                let [red, green, blue, _] = word.to_le_bytes();
                [red, green, blue]
            })?,
            Canvas::Cpu(canvas) => pixels.copy_from_slice(&canvas.picture),
        }
        Raster::new(width as usize, height as usize, 3, pixels.into_flattened())
    }
}

/// Fills `to` with a part of each cell of `grid`, a few megabytes at a time.
pub fn download<T: bytemuck::Pod, U>(grid: &GridBuffer<T>, to: &mut [U], part: impl Fn(T) -> U) -> Result<()> {
    let width = grid.width() as usize;
    let rows = (DOWNLOAD_CELLS / width).clamp(1, grid.height() as usize);
    let mut cells = vec![T::zeroed(); rows * width];
    for (band, to) in to.chunks_mut(rows * width).enumerate() {
        grid.download((band * rows) as u32, &mut cells[..to.len()])?;
        to.iter_mut().zip(&cells).for_each(|(to, &cell)| *to = part(cell));
    }
    Ok(())
}

impl OnDevice {
    fn add(&mut self, escapes: &GridBuffer<Escape>, paint: Paint, index: u32) -> Result<()> {
        let Self { device, ramp, lowest, picture, sums } = self;
        let [width, height] = [escapes.width(), escapes.height()].map(|side| side as usize);
        if index == 0 {
            lowest.upload(&[u64::MAX])?;
            let shape = Shape::cover([width, height.div_ceil(ROWS as usize)], SEARCH_BLOCK);
            device.launch(shape, fractal_lowest(escapes, &mut *lowest, ROWS))?;
        }
        let call = match sums {
            Some(sums) => fractal_blend(escapes, &*ramp, &*lowest, picture, paint, sums, index),
            None => fractal_colour(escapes, &*ramp, &*lowest, picture, paint),
        };
        Ok(device.launch(Shape::cover([width, height], BLOCK), call)?)
    }
}

impl OnCpu {
    fn add(&mut self, escapes: &[Escape], width: usize, paint: Paint, index: u32) {
        if index == 0 {
            let lowest = |part: &[Escape]| part.iter().copied().map(level).min();
            self.lowest = escapes.par_chunks(SEARCH_CHUNK).filter_map(lowest).min().unwrap_or(0);
        }
        let (ramp, lowest, outside) = (&self.ramp[..RAMP], self.lowest, Escape::never(paint.limit));
        let row = |y: usize| escapes.chunks_exact(width).nth(y).unwrap_or_default();
        let draw = |y: usize, pixels: &mut [[u8; 3]], sums: &mut [[f32; 4]]| {
            let rows = [row(y.wrapping_sub(1)), row(y), row(y + 1)];
            simd::dispatch(
                #[inline(always)]
                || {
                    for (x, pixel) in pixels.iter_mut().enumerate() {
                        let near = |dx, dy: i32| {
                            *rows[(dy + 1) as usize].get(x.wrapping_add_signed(dx as isize)).unwrap_or(&outside)
                        };
                        let mut sum = paint.sample(lowest, near, |index| ramp[index].0);
                        if let Some(kept) = sums.get_mut(x) {
                            if index > 0 {
                                sum = std::array::from_fn(|channel| kept[channel] + sum[channel]);
                            }
                            *kept = sum;
                        }
                        pixel.copy_from_slice(&paint.bytes(sum, index + 1)[..3]);
                    }
                },
            );
        };
        let rows = self.picture.par_chunks_mut(width).enumerate();
        if self.sums.is_empty() {
            rows.for_each(|(y, pixels)| draw(y, pixels, &mut []));
        } else {
            rows.zip(self.sums.par_chunks_mut(width)).for_each(|((y, pixels), sums)| draw(y, pixels, sums));
        }
    }
}
