//! Launches the ray tracer's kernels, on a GPU or on the simulator.

use gpu_kernels::raytrace::bvh::NONE;
use gpu_kernels::raytrace::records::{LIGHT_QUADS, Layout};
use gpu_kernels::raytrace::textbook::{Job, tally};
use gpu_kernels::raytrace::tuned::{COUNTERS, RESOLVED, THREADS, TILE, raytrace_tuned_children, raytrace_tuned_first};
use gpu_kernels::raytrace::{CHILDREN, Frame, Notable};
use gpu_std::heap::Allocation;
use gpu_std::warp::WARP_SIZE;
use gpu_std::{Quad, Xy};
use warplab_device::{Buffer, Device, Shape};

use super::pack::Packed;
use super::{Rays, Vec3, dynamic};
use crate::{Engine, Error, Progress, Result, Variant};

/// The most pixels in a batch. Their queue takes 100 MB.
const BATCH_PIXELS: u64 = 1 << 21;
/// Intersection tests that one multiprocessor does in about a quarter of a second.
const TESTS_PER_MULTIPROCESSOR: f64 = 1e9;
/// The same for the simulator.
const TESTS_ON_SIMULATOR: f64 = 3e7;
/// Making and shading a ray costs about as much as this many tests.
const RAY_COST: f64 = 8.0;

/// A scene and its latest picture, on a device.
pub struct Buffers {
    pub device: Device,
    pub scene: Buffer<Quad<f32>>,
    /// The pixels, row by row. Each sample adds to them.
    pub image: Buffer<Vec3>,
    queue: Buffer<Notable>,
    counters: Buffer<u32>,
    /// Where the textbook kernel notes each block's allocation, and what it reports.
    pub lists: Buffer<Allocation<Job>>,
    pub tally: Buffer<u32>,
    /// Roughly how many shapes a ray is tested against.
    tests: f64,
}

impl Buffers {
    pub fn new(device: &Device, packed: &Packed) -> Result<Self> {
        Engine::Device(device.clone()).ensure_memory(size_of_val(&packed.quads[..]) as u128, "the scene")?;
        Ok(Self {
            device: device.clone(),
            scene: Buffer::from_slice(device, &packed.quads)?,
            image: Buffer::uninitialized(device, 0)?,
            queue: Buffer::uninitialized(device, 0)?,
            counters: Buffer::uninitialized(device, COUNTERS)?,
            lists: Buffer::uninitialized(device, dynamic::MAX_BLOCKS)?,
            tally: Buffer::uninitialized(device, tally::LEN)?,
            tests: packed.tests.into(),
        })
    }

    /// Makes the image black, and of `size`. `what` is the subject of the message if there is no room.
    pub fn clear(&mut self, size: [u32; 2], what: &str) -> Result<()> {
        let Self { device, image, queue, .. } = self;
        let pixels = size[0] as usize * size[1] as usize;
        let rays = (tiles(size, TILE) * u64::from(WARP_SIZE)).min(BATCH_PIXELS) as usize;
        if (image.len(), queue.len()) != (pixels, rays) {
            // The old buffers go first, to make room.
            (*image, *queue) = (Buffer::uninitialized(device, 0)?, Buffer::uninitialized(device, 0)?);
            let bytes = pixels * size_of::<Vec3>() + rays * size_of::<Notable>();
            Engine::Device(device.clone()).ensure_memory(bytes as u128, what)?;
            (*image, *queue) = (Buffer::uninitialized(device, pixels)?, Buffer::uninitialized(device, rays)?);
        }
        Ok(image.zero()?)
    }

    /// Adds one sample to each pixel of the image.
    pub fn add_sample(&mut self, variant: Variant, frame: Frame, progress: Progress) -> Result<Rays> {
        match variant {
            Variant::Tuned => self.tuned(frame, progress),
            Variant::Textbook => self.textbook(frame, progress),
        }
    }

    /// The most pixels that keep a launch short, even if every one of them scatters and every path runs to its end.
    fn batch_pixels(&self, frame: &Frame) -> u64 {
        let info = self.device.info();
        let budget = match info.hardware {
            Some(_) => TESTS_PER_MULTIPROCESSOR * f64::from(info.multiprocessors),
            None => TESTS_ON_SIMULATOR,
        };
        let lights = (frame.layout.end - frame.layout.first_light) / LIGHT_QUADS;
        let rays = (1 + CHILDREN * frame.depth) * (1 + lights);
        ((budget / (f64::from(rays) * (self.tests + RAY_COST))) as u64).clamp(1, BATCH_PIXELS)
    }

    /// Cuts the picture into tiles of `tile` pixels, and calls `work` with each batch's first tile and number of tiles.
    /// A batch has from 1 to `most` tiles, and is short enough that a run can show progress and be stopped.
    pub fn in_batches(
        &mut self,
        frame: &Frame,
        tile: Xy,
        most: u32,
        progress: Progress,
        mut work: impl FnMut(&mut Self, u32, u32) -> Result<()>,
    ) -> Result<()> {
        let (size, mut reported) = ([frame.size.x, frame.size.y], 0);
        let too_many = |_| Error::Parameter(format!("{}×{} pixels are too many; use a smaller size", size[0], size[1]));
        let all = u32::try_from(tiles(size, tile)).map_err(too_many)?;
        // A batch with fewer blocks than multiprocessors would be no shorter.
        let short = (self.batch_pixels(frame) as u32 / (tile.x * tile.y)).max(self.device.info().multiprocessors);
        let batch = all.div_ceil(all.div_ceil(short.min(most).max(1)));
        for first in (0..all).step_by(batch as usize) {
            let count = batch.min(all - first);
            work(self, first, count)?;
            let done = (self.image.len() as u128 * u128::from(first + count) / u128::from(all)) as u64;
            progress.add(done - std::mem::replace(&mut reported, done))?;
        }
        Ok(())
    }

    fn tuned(&mut self, frame: Frame, progress: Progress) -> Result<Rays> {
        let (mut notable, mut resolved) = (0, 0);
        self.in_batches(&frame, TILE, u32::MAX, progress, |buffers, first, count| {
            let Self { device, scene, image, queue, counters, .. } = buffers;
            counters.zero()?;
            // SAFETY: the scene and the frame's layout come from one `Packed`, all of whose indices lead to records.
            let call = unsafe {
                raytrace_tuned_first(&*scene, frame, [first, count], &mut *image, &mut *queue, &mut *counters)
            };
            device.launch(Shape::cover([(count * WARP_SIZE) as usize], [THREADS]), call)?;
            let any_shapes = raytrace_tuned_children::<{ Layout::SPHERES | Layout::TRIANGLES }>;
            let children = match (frame.layout.spheres.link, frame.layout.triangles.link) {
                _ if frame.layout.first_huge < frame.layout.first_sphere => any_shapes,
                (_, NONE) => raytrace_tuned_children::<{ Layout::SPHERES }>,
                (NONE, _) => raytrace_tuned_children::<{ Layout::TRIANGLES }>,
                _ => any_shapes,
            };
            // SAFETY: as above, and that launch has just filled the queue.
            let call = unsafe { children(&*scene, frame, first, &mut *image, &*queue, &*counters) };
            device.launch(Shape::new([count], [THREADS]), call)?;

            let counters = counters.to_vec()?;
            notable += u64::from(counters.iter().sum::<u32>());
            resolved += u64::from(counters[RESOLVED]);
            Ok(())
        })?;
        Ok(Rays { queued: notable - resolved, ..Rays::of_notable(notable) })
    }
}

fn tiles([width, height]: [u32; 2], tile: Xy) -> u64 {
    u64::from(width.div_ceil(tile.x)) * u64::from(height.div_ceil(tile.y))
}
