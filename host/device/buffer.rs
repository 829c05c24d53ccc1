//! An array in a device's memory.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::panic::Location;

use bytemuck::Pod;
use gpu_std::access::{Access, Global};
use gpu_std::call::Pass;
use gpu_std::lowered::Lowered;
use gpu_std::sys::Address;
use gpu_std::{Slice, View};

use crate::backend::Rows;
use crate::stream::Sealed;
use crate::{Device, DeviceMemory, Error, Result};

/// An array on a device. Pass `&buffer` where a kernel takes a `Slice`, and `&mut buffer` for a `SliceMut`.
/// Likewise `&buffer` serves for `&[T]`, `&T` and `*const T`, and `&mut buffer` for `*mut T`.
pub struct Buffer<T> {
    pub(super) device: Device,
    pub(super) address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// `len` elements that hold anything. The simulator reports a read of one that was never written.
    pub fn uninitialized(device: &Device, len: usize) -> Result<Self> {
        let needed = len as u128 * size_of::<T>() as u128;
        let bytes = isize::try_from(needed).map_err(|_| Error::OutOfMemory { needed, free: None })?;
        let address = device.shared.backend.allocate(bytes.max(1) as usize)?;
        Ok(Self::owning(device, address, len))
    }

    /// The buffer that will free this allocation of `device`.
    pub(super) fn owning(device: &Device, address: u64, len: usize) -> Self {
        Self { device: device.clone(), address, len, element: PhantomData }
    }

    /// Gives up the allocation, and returns its address.
    pub(super) fn release(self) -> u64 {
        let buffer = ManuallyDrop::new(self);
        // SAFETY: the handle is moved out once, from a buffer that is never dropped.
        drop(unsafe { std::ptr::read(&buffer.device) });
        buffer.address
    }

    /// `len` zeros.
    pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
        let mut buffer = Self::uninitialized(device, len)?;
        buffer.zero()?;
        Ok(buffer)
    }

    /// A copy of `values`.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self> {
        let mut buffer = Self::uninitialized(device, values.len())?;
        buffer.upload(values)?;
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

    /// Sets every element to zero.
    pub fn zero(&mut self) -> Result<()> {
        self.device.shared.backend.zero(self.address, self.bytes())
    }

    /// Copies another buffer of the same device into this one.
    ///
    /// # Panics
    /// If their lengths or devices differ.
    pub fn copy_from(&mut self, other: &Self) -> Result<()> {
        assert!(self.len == other.len && self.device.id() == other.device.id(), "the buffers do not match");
        self.device.shared.backend.copy(other.address, self.address, self.bytes())
    }

    /// Copies `values` to the start of the buffer.
    ///
    /// # Panics
    /// If there are more than it holds.
    pub fn upload(&mut self, values: &[T]) -> Result<()> {
        self.start(values.len())
            .map_or(Ok(()), |row| self.device.shared.backend.upload(bytemuck::cast_slice(values), row))
    }

    /// Fills `values` from the start of the buffer, once earlier launches have ended.
    ///
    /// # Panics
    /// If there are more than it holds.
    #[track_caller]
    pub fn download(&self, values: &mut [T]) -> Result<()> {
        let Some(row) = self.start(values.len()) else { return Ok(()) };
        self.device.shared.backend.download(row, bytemuck::cast_slice_mut(values), Location::caller())
    }

    /// A copy on the host, once earlier launches have ended.
    #[track_caller]
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.len];
        self.download(&mut values)?;
        Ok(values)
    }

    fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// The first `len` elements as one row, unless they have no bytes.
    fn start(&self, len: usize) -> Option<Rows> {
        assert!(len <= self.len, "{len} elements do not fit a buffer of {}", self.len);
        let bytes = len * size_of::<T>();
        (bytes > 0).then_some(Rows { address: self.address, bytes, pitch: bytes })
    }

    fn view<A: Access>(&self) -> View<T, A> {
        // SAFETY: the buffer has `len` elements, and `Pass` keeps it borrowed while a kernel has the view.
        unsafe { View::from_raw_parts(Address(self.address), self.len) }
    }
}

impl<T: Pod> DeviceMemory<T> for Buffer<T> {}

impl<T: Pod> Sealed for Buffer<T> {
    fn first(&self, len: usize) -> (&Device, Option<Rows>) {
        (&self.device, self.start(len))
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        self.device.shared.backend.free(self.address);
    }
}

// SAFETY: the view is of this buffer and read-only. Freeing the buffer waits for kernels that still run.
unsafe impl<T: Pod> Pass<Slice<T>> for &Buffer<T> {
    fn argument(&self) -> Slice<T> {
        self.view()
    }

    fn owner(&self) -> Option<usize> {
        Some(self.device.id())
    }
}

// SAFETY: as above, and the borrow is exclusive, so the view may be writable.
unsafe impl<T: Pod, A: Global> Pass<View<T, A>> for &mut Buffer<T> {
    fn argument(&self) -> View<T, A> {
        self.view()
    }

    fn owner(&self) -> Option<usize> {
        Some(self.device.id())
    }
}

macro_rules! pass_as_pointers {
    ($($borrowed:ty as $pointer:ty: $rest:expr;)*) => {$(
        // SAFETY: as for views. Such a kernel is `unsafe`, so its caller answers for the buffer's length.
        unsafe impl<T: Pod> Pass<Lowered<$pointer>> for $borrowed {
            fn argument(&self) -> Lowered<$pointer> {
                let rest: fn(&Buffer<T>) -> _ = $rest;
                // SAFETY: the address and the length are this buffer's.
                unsafe { Lowered::<$pointer>::new(Address(self.address), rest(self)) }
            }

            fn owner(&self) -> Option<usize> {
                Some(self.device.id())
            }
        }
    )*};
}

pass_as_pointers! {
    &Buffer<T> as &'static [T]: |buffer| buffer.len as u64;
    &Buffer<T> as &'static T: |buffer| assert!(!buffer.is_empty(), "a reference needs a buffer with an element");
    &Buffer<T> as *const T: |_| ();
    &mut Buffer<T> as *mut T: |_| ();
}
