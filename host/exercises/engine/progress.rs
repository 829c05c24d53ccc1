//! Watching and stopping long work.

use std::ops::ControlFlow;

use warplab_device::Device;

use crate::{Error, Result};

/// Hears of work as it gets done, and may stop it. Each exercise says what its unit of work is.
#[derive(Clone, Copy)]
pub struct Progress<'a>(&'a (dyn Fn(u64) -> ControlFlow<()> + Sync));

impl<'a> Progress<'a> {
    /// Nobody is watching.
    pub const NONE: Progress<'static> = Progress(&|_| ControlFlow::Continue(()));

    /// Calls `watcher` with each amount of work that has been done. If it breaks, the work ends with
    /// [`Error::Cancelled`].
    pub fn new(watcher: &'a (dyn Fn(u64) -> ControlFlow<()> + Sync)) -> Self {
        Self(watcher)
    }

    #[doc(hidden)]
    pub fn add(&self, work: u64) -> Result<()> {
        self.0(work).continue_value().ok_or(Error::Cancelled)
    }

    /// Whether to go on, with no work to report.
    pub(crate) fn ask(self) -> ControlFlow<()> {
        self.0(0)
    }

    /// Does `steps` steps over `cells` cells in passes of at most `per_pass`, calling `launch` with each pass's steps.
    /// A pass is one trip of the whole grid through memory.
    ///
    /// Now and then it waits for the device, so that the progress is real and an interrupt finds a short queue.
    pub(crate) fn launch_passes(
        self,
        device: &Device,
        (steps, per_pass): (u64, u32),
        cells: u64,
        mut launch: impl FnMut(u32) -> Result<()>,
    ) -> Result<()> {
        // Tens of milliseconds on a large card, against the microseconds that a wait costs.
        const CELL_STEPS_BETWEEN_WAITS: u64 = 1 << 35;
        const LAUNCHES_BETWEEN_WAITS: u64 = 1024;
        // Fewer cells than this leave a card partly idle, and take as long.
        const CELLS_FOR_A_LAUNCH: u64 = 1 << 20;

        let cost = cells.max(CELLS_FOR_A_LAUNCH).saturating_mul(per_pass.into());
        let passes = (CELL_STEPS_BETWEEN_WAITS / cost).clamp(1, LAUNCHES_BETWEEN_WAITS);
        let batch = u64::from(per_pass) * if device.info().hardware.is_some() { passes } else { 1 };
        for steps in split(steps, batch) {
            split(steps, per_pass.into()).try_for_each(|steps| launch(steps as u32))?;
            device.synchronize()?;
            self.add(steps)?;
        }
        Ok(())
    }
}

/// `total` in parts of `most`, with what is left over last.
pub fn split(total: u64, most: u64) -> impl Iterator<Item = u64> {
    (0..total.div_ceil(most)).map(move |part| most.min(total - part * most))
}
