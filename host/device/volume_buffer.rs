//! A three-dimensional array in a device's memory.

use bytemuck::Pod;
use gpu_std::access::{Access, Global};
use gpu_std::call::Pass;
use gpu_std::sys::Address;
use gpu_std::{Volume, VolumeView};

use crate::{Buffer, Device, Error, Result};

/// Layers of rows on a device. Pass `&volume` where a kernel takes a `Volume`, and `&mut volume` for a `VolumeMut`.
pub struct VolumeBuffer<T> {
    cells: Buffer<T>,
    size: [u32; 3],
}

impl<T: Pod> VolumeBuffer<T> {
    /// A volume of this width, height and depth that holds anything.
    pub fn uninitialized(device: &Device, size: [u32; 3]) -> Result<Self> {
        let len: u128 = size.into_iter().map(u128::from).product();
        let too_large = |_| Error::OutOfMemory { needed: len.saturating_mul(size_of::<T>() as u128), free: None };
        Ok(Self { cells: Buffer::uninitialized(device, len.try_into().map_err(too_large)?)?, size })
    }

    /// A volume of zeros.
    pub fn zeroed(device: &Device, size: [u32; 3]) -> Result<Self> {
        let mut volume = Self::uninitialized(device, size)?;
        volume.cells.zero()?;
        Ok(volume)
    }

    /// A copy of `cells`, among which x varies fastest and z slowest.
    ///
    /// # Panics
    /// If they do not number `width × height × depth`.
    pub fn from_slice(device: &Device, size: [u32; 3], cells: &[T]) -> Result<Self> {
        assert_eq!(cells.len() as u128, size.into_iter().map(u128::from).product(), "the cells do not make the volume");
        Ok(Self { cells: Buffer::from_slice(device, cells)?, size })
    }

    /// The width, the height and the depth.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// A copy on the host, once earlier launches have ended.
    #[track_caller]
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.cells.to_vec()
    }

    fn view<A: Access>(&self) -> VolumeView<T, A> {
        // SAFETY: the buffer has all the cells, and `Pass` keeps it borrowed while a kernel has the view.
        unsafe { VolumeView::from_raw_parts(Address(self.cells.address), self.size) }
    }
}

// SAFETY: the view is of this buffer and read-only. Freeing the buffer waits for kernels that still run.
unsafe impl<T: Pod> Pass<Volume<T>> for &VolumeBuffer<T> {
    fn argument(&self) -> Volume<T> {
        self.view()
    }

    fn owner(&self) -> Option<usize> {
        Some(self.cells.device.id())
    }
}

// SAFETY: as above, and the borrow is exclusive, so the view may be writable.
unsafe impl<T: Pod, A: Global> Pass<VolumeView<T, A>> for &mut VolumeBuffer<T> {
    fn argument(&self) -> VolumeView<T, A> {
        self.view()
    }

    fn owner(&self) -> Option<usize> {
        Some(self.cells.device.id())
    }
}
