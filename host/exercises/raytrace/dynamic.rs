//! Launches the textbook kernel, in batches that fit the device's heap and its room for pending launches.

use gpu_kernels::raytrace::Frame;
use gpu_kernels::raytrace::textbook::{
    Job, PIXELS, SHARED_BYTES, TILE, raytrace_textbook_gather, raytrace_textbook_parent, tally,
};
use gpu_std::Xy;
use gpu_std::nested::Refusal;
use warplab_device::{self as device, ByteCount, Reserve, Shape};

use super::Rays;
use super::plan::Buffers;
use crate::{Error, Progress, Result};

/// The most blocks in a batch.
pub const MAX_BLOCKS: usize = 1024;
/// A GPU refuses allocations and launches before its limits are reached, so a batch reserves four times its need.
const MARGIN: usize = 4;
/// What is set aside for one block: a full list, and one launch.
const PER_BLOCK: Reserve = Reserve { heap_bytes: MARGIN * PIXELS * size_of::<Job>(), pending_launches: MARGIN };

impl Buffers {
    pub(super) fn textbook(&mut self, frame: Frame, progress: Progress) -> Result<Rays> {
        // The same for every picture, since a GPU's heap cannot grow later.
        let room = self.device.reserve(Reserve {
            heap_bytes: MAX_BLOCKS * PER_BLOCK.heap_bytes,
            pending_launches: MAX_BLOCKS * PER_BLOCK.pending_launches,
        })?;
        let fitting = (room.heap_bytes / PER_BLOCK.heap_bytes).min(room.pending_launches / PER_BLOCK.pending_launches);
        let (mut notable, mut child_grids) = (0, 0);
        self.in_batches(
            &frame,
            Xy::new(TILE, TILE),
            fitting.min(MAX_BLOCKS) as u32,
            progress,
            |buffers, first, count| {
                let counts = buffers.textbook_batch(frame, first, count)?;
                if let Some(refusal) = Refusal::from_code(counts[tally::TAIL_REFUSED].max(counts[tally::CHILD_REFUSED]))
                {
                    return Err(device::Error::Refused(refusal).into());
                }
                if counts[tally::HEAP_FULL] > 0 {
                    let heap = ByteCount(room.heap_bytes as u128);
                    return Err(Error::Memory(format!(
                        "the device's heap of {heap} is full; use --kernel tuned, which needs none"
                    )));
                }
                notable += u64::from(counts[tally::NOTABLE]);
                child_grids += u64::from(counts[tally::GRIDS]);
                Ok(())
            },
        )?;
        Ok(Rays { child_grids, ..Rays::of_notable(notable) })
    }

    /// Renders `count` tiles from `first` on, and returns the tally. Whatever that says, the heap is as it was.
    fn textbook_batch(&mut self, frame: Frame, first: u32, count: u32) -> Result<Vec<u32>> {
        let Self { device, scene, image, lists, tally: counters, .. } = self;
        let shape = Shape::new([count], [PIXELS as u32]);
        counters.zero()?;
        let parent = raytrace_textbook_parent(&*scene, frame, first, &mut *image, &mut *lists, &mut *counters);
        device.launch(shape.with_shared_bytes(SHARED_BYTES), parent)?;
        let counts = counters.to_vec()?;
        if counts[tally::TAIL_REFUSED] != 0 {
            // SAFETY: the parent has just stored these lists, and with no tail launch nothing has freed them.
            device.launch(shape, unsafe { raytrace_textbook_gather(frame, first, &mut *image, &*lists) })?;
        }
        Ok(counts)
    }
}
