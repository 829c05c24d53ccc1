//! An array in the host's memory that a device can copy by itself.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Range;
use std::panic::Location;
use std::slice;

use bytemuck::Pod;

use crate::backend::{Direction, Rows};
use crate::pages::Pages;
use crate::{Device, Error, Event, Result, Stream};

/// An array in pinned (page-locked) host memory, which a [`Stream`] copies to or from while the host does other work.
///
/// It knows which of its copies are still under way. [`read`](Self::read) and [`write`](Self::write) wait for them, and
/// so does a copy that would race with one, so the host never sees half of a copy. Pinning is slow, so keep the buffer.
pub struct PinnedBuffer<T> {
    pub(crate) device: Device,
    pages: Pages,
    len: usize,
    copies: RefCell<Vec<Pending>>,
    element: PhantomData<T>,
}

/// A copy that may not have ended.
struct Pending {
    stream: usize,
    direction: Direction,
    elements: Range<usize>,
    end: Event,
}

impl<T: Pod> PinnedBuffer<T> {
    /// `len` zeros.
    pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
        let needed = len as u128 * size_of::<T>() as u128;
        let pages = usize::try_from(needed).ok().and_then(Pages::zeroed).ok_or(Error::NoPinnedMemory { needed })?;
        device.streams().pin(&pages)?;
        Ok(Self { device: device.clone(), pages, len, copies: RefCell::default(), element: PhantomData })
    }

    /// A copy of `values`.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        let mut buffer = Self::zeroed(device, values.len())?;
        buffer.write()?.copy_from_slice(values);
        Ok(buffer)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The elements, once every download into them has ended.
    pub fn read(&self) -> Result<&[T]> {
        self.finish(|copy| copy.direction == Direction::Download)?;
        // SAFETY: the pages hold `len` elements. No download is under way, and one cannot start during the borrow.
        Ok(unsafe { slice::from_raw_parts(self.pages.start().cast(), self.len) })
    }

    /// The elements, to change, once every copy to or from them has ended.
    pub fn write(&mut self) -> Result<&mut [T]> {
        self.finish(|_| true)?;
        // SAFETY: the pages hold `len` elements. No copy is under way, and one cannot start during the borrow.
        Ok(unsafe { slice::from_raw_parts_mut(self.pages.start().cast(), self.len) })
    }

    fn finish(&self, wanted: impl Fn(&Pending) -> bool) -> Result<()> {
        let mut copies = self.copies.borrow_mut();
        copies.iter().filter(|copy| wanted(copy)).try_for_each(|copy| copy.end.synchronize())?;
        copies.retain(|copy| !wanted(copy));
        Ok(())
    }

    /// Starts a copy between `elements` and `rows`.
    ///
    /// # Safety
    /// The elements must lie within the buffer, and a download's caller must have borrowed it exclusively.
    #[track_caller]
    pub(crate) unsafe fn start_copy(
        &self,
        stream: &Stream,
        direction: Direction,
        elements: Range<usize>,
        rows: Rows,
    ) -> Result<()> {
        let mut copies = self.copies.borrow_mut();
        let overlaps = |copy: &&Pending| copy.elements.start < elements.end && elements.start < copy.elements.end;
        let writes = |copy: &&Pending| [copy.direction, direction].contains(&Direction::Download);
        copies.iter().filter(overlaps).filter(writes).try_for_each(|copy| stream.wait(&copy.end))?;

        let first = self.pages.start().wrapping_add(elements.start * size_of::<T>());
        let host = std::ptr::slice_from_raw_parts_mut(first, elements.len() * size_of::<T>());
        // SAFETY: the bytes are pinned, and everything else that could use them first waits for the event below.
        let started = unsafe { self.device.streams().start_copy(stream.id, direction, host, rows, Location::caller()) };
        // With no event to wait for later, wait now.
        let end = started.and_then(|()| stream.record()).inspect_err(|_| drop(stream.synchronize()))?;
        copies.retain(|copy| (copy.stream, copy.direction, &copy.elements) != (stream.id, direction, &elements));
        copies.push(Pending { stream: stream.id, direction, elements, end });
        Ok(())
    }
}

impl<T> Drop for PinnedBuffer<T> {
    fn drop(&mut self) {
        // A device that has failed copies nothing more, and its next call reports the failure.
        self.copies.get_mut().iter().for_each(|copy| drop(copy.end.synchronize()));
        self.device.streams().unpin(&self.pages);
    }
}
