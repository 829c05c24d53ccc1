//! Queues of work that a device may run side by side, and the events that order them.

use std::ops::{Bound, Range, RangeBounds};
use std::time::Duration;

use bytemuck::Pod;
use gpu_std::Shape;
use gpu_std::call::Call;

use crate::backend::{Direction, Mark, Rows};
use crate::{Device, PinnedBuffer, Result};

/// A queue of copies and launches. They run in order, but may overlap those of other streams.
///
/// Work that is given to the [`Device`] or to a buffer itself is like CUDA's default stream: it starts after all
/// earlier work of every stream, and ends before all later work. Only that, an [`Event`] or a wait on the host orders
/// two streams. If they use the same memory in no order, and one of them writes, the simulator reports the race.
///
/// Here each half of an array is copied while the other is computed:
///
/// ```
/// use warplab::device::{Buffer, Device, PinnedBuffer, Shape, Stream};
/// # #[gpu_std::kernel]
/// # fn double(values: gpu_std::SliceMut<f32>) {
/// #     let i = gpu_std::thread::index_1d();
/// #     if i < values.len() {
/// #         values.store(i, 2.0 * values.load(i));
/// #     }
/// # }
///
/// let device = Device::simulator();
/// let mut values = PinnedBuffer::from_slice(&device, &[1.0f32, 2.0, 3.0, 4.0])?;
/// let streams = [Stream::new(&device)?, Stream::new(&device)?];
/// let mut halves = [Buffer::uninitialized(&device, 2)?, Buffer::uninitialized(&device, 2)?];
/// for ((stream, half), part) in streams.iter().zip(&mut halves).zip([0..2, 2..4]) {
///     stream.upload(&values, part.clone(), half)?;
///     stream.launch(Shape::cover([2], [32]), double(&mut *half))?;
///     stream.download(half, &mut values, part)?;
/// }
/// assert_eq!(values.read()?, [2.0, 4.0, 6.0, 8.0]);
/// # Ok::<(), warplab::device::Error>(())
/// ```
///
/// Dropping a stream waits for it, and dropping a buffer waits for them all.
pub struct Stream {
    device: Device,
    pub(crate) id: usize,
}

impl Stream {
    /// A new stream of `device`.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { device: device.clone(), id: device.streams().create()? })
    }

    /// Like [`Device::launch`], but in this stream.
    #[track_caller]
    pub fn launch(&self, shape: Shape, call: Call<'_>) -> Result<()> {
        self.device.streams().select(Some(self.id));
        let outcome = self.device.launch(shape, call);
        self.device.streams().select(None);
        outcome
    }

    /// Starts to copy `part` of `from` to the start of `to`.
    ///
    /// # Panics
    /// If the part does not fit both, is no whole number of a grid's rows, or a buffer is another device's.
    #[track_caller]
    pub fn upload<T: Pod>(
        &self,
        from: &PinnedBuffer<T>,
        part: impl RangeBounds<usize>,
        to: &mut impl DeviceMemory<T>,
    ) -> Result<()> {
        let Some((part, rows)) = self.match_up(from, part, to) else { return Ok(()) };
        // SAFETY: the part lies within the pinned buffer.
        unsafe { from.start_copy(self, Direction::Upload, part, rows) }
    }

    /// Starts to fill `part` of `to` from the start of `from`.
    ///
    /// # Panics
    /// As [`upload`](Self::upload) does.
    #[track_caller]
    pub fn download<T: Pod>(
        &self,
        from: &impl DeviceMemory<T>,
        to: &mut PinnedBuffer<T>,
        part: impl RangeBounds<usize>,
    ) -> Result<()> {
        let Some((part, rows)) = self.match_up(to, part, from) else { return Ok(()) };
        // SAFETY: the part lies within the pinned buffer, which is borrowed exclusively.
        unsafe { to.start_copy(self, Direction::Download, part, rows) }
    }

    /// An event that happens when the work given to this stream so far has ended.
    pub fn record(&self) -> Result<Event> {
        Ok(Event { mark: self.device.streams().record(self.id)?, device: self.device.clone() })
    }

    /// Holds this stream's later work back until `event` has happened. The host goes on.
    ///
    /// # Panics
    /// If the event is another device's.
    pub fn wait(&self, event: &Event) -> Result<()> {
        assert!(event.device.id() == self.device.id(), "the event is another device's");
        self.device.streams().wait(Some(self.id), &event.mark)
    }

    /// Waits until the work given to this stream so far is done.
    pub fn synchronize(&self) -> Result<()> {
        self.record()?.synchronize()
    }

    /// The two ends of a copy, unless it has no bytes.
    #[track_caller]
    fn match_up<T: Pod>(
        &self,
        host: &PinnedBuffer<T>,
        part: impl RangeBounds<usize>,
        memory: &impl DeviceMemory<T>,
    ) -> Option<(Range<usize>, Rows)> {
        let start = match part.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match part.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => host.len(),
        };
        assert!(start <= end && end <= host.len(), "{start}..{end} is no part of a buffer of {}", host.len());
        let (owner, rows) = memory.first(end - start);
        assert!([owner.id(), host.device.id()] == [self.device.id(); 2], "a buffer is another device's");
        Some((start..end, rows?))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // If its work failed, the next call that can report that will.
        let _ = self.synchronize();
        self.device.streams().destroy(self.id);
    }
}

/// A point in a [`Stream`]'s work, which other streams and the host can wait for.
pub struct Event {
    /// It is dropped before its device.
    mark: Mark,
    device: Device,
}

impl Event {
    /// Waits until the event has happened.
    pub fn synchronize(&self) -> Result<()> {
        self.device.streams().wait(None, &self.mark)
    }

    /// Waits for both events, and gives the time from `earlier` to this one, or zero if this one came first.
    ///
    /// # Panics
    /// If they are different devices'.
    pub fn since(&self, earlier: &Self) -> Result<Duration> {
        assert!(earlier.device.id() == self.device.id(), "the events are different devices'");
        earlier.synchronize()?;
        self.synchronize()?;
        self.device.streams().elapsed(&earlier.mark, &self.mark)
    }
}

/// A [`Buffer`](crate::Buffer) or a [`GridBuffer`](crate::GridBuffer), as one end of a [`Stream`]'s copy.
pub trait DeviceMemory<T>: Sealed {}

pub trait Sealed {
    /// The device, and the rows that the first `len` elements take, unless they have no bytes.
    fn first(&self, len: usize) -> (&Device, Option<Rows>);
}
