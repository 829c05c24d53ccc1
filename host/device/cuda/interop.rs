//! Hands buffers to and from a program's own use of cust. Both work in a GPU's primary context.

use std::mem;

use bytemuck::Pod;
use cust::memory::{DeviceBuffer, DeviceCopy, DevicePointer};
use cust::sys::{self, CUcontext, CUpointer_attribute};

use super::status::Status;
use crate::{Buffer, Device, Error, Result};

impl<T: Pod + DeviceCopy> Buffer<T> {
    /// Takes over cust's buffer, with no copy, once all work on the GPU has ended.
    ///
    /// ```no_run
    /// use warplab::device::cust::memory::DeviceBuffer;
    /// use warplab::device::{Buffer, Device, cust};
    ///
    /// let _context = cust::quick_init()?;
    /// let ours = Buffer::from_cust(&Device::gpu(0, &[])?, DeviceBuffer::from_slice(&[1.0f32, 2.0])?)?;
    /// assert_eq!(ours.into_cust()?.as_host_vec()?, [1.0, 2.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_cust(device: &Device, buffer: DeviceBuffer<T>) -> Result<Self> {
        let context = idle_context(device)?;
        let (address, len) = (buffer.as_device_ptr().as_raw(), buffer.len());
        // cust allocates nothing for a buffer with no bytes.
        if len * size_of::<T>() == 0 {
            return Self::uninitialized(device, len);
        }
        let mut owner: CUcontext = std::ptr::null_mut();
        let attribute = CUpointer_attribute::CU_POINTER_ATTRIBUTE_CONTEXT;
        // SAFETY: this attribute is a `CUcontext`, which is all that the driver writes.
        unsafe { sys::cuPointerGetAttribute((&raw mut owner).cast(), attribute, address) }.or_fail("find a buffer")?;
        if context != owner {
            return Err(Error::NotShared {
                cause: "the buffer is not from `cuMemAlloc` in this GPU's primary context",
            });
        }
        mem::forget(buffer);
        Ok(Self::owning(device, address, len))
    }

    /// Hands the buffer to cust, with no copy, once all work on the GPU has ended.
    ///
    /// As with any of cust's buffers, its memory lasts only while the GPU has a `Context` or a [`Device`].
    pub fn into_cust(self) -> Result<DeviceBuffer<T>> {
        idle_context(&self.device)?;
        let len = self.len();
        let pointer =
            if len * size_of::<T>() == 0 { DevicePointer::null() } else { DevicePointer::from_raw(self.release()) };
        // SAFETY: the memory is from `cuMemAlloc`, has `len` elements, and has no other owner now.
        Ok(unsafe { DeviceBuffer::from_raw_parts(pointer, len) })
    }
}

/// Makes `device`'s context the thread's, and waits for all its streams, cust's among them.
fn idle_context(device: &Device) -> Result<CUcontext> {
    if device.info().hardware.is_none() {
        return Err(Error::NotShared { cause: "the device is simulated" });
    }
    device.synchronize()?;
    let mut context = std::ptr::null_mut();
    // SAFETY: the driver writes only `context`.
    unsafe {
        sys::cuCtxSynchronize().or_fail("finish a kernel")?;
        sys::cuCtxGetCurrent(&mut context).or_fail("tell its context")?;
    }
    Ok(context)
}
