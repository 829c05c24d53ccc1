//! How a kernel's argument crosses from the host to the device.

use bytemuck::Pod;

use crate::access::Global;
use crate::slice::View;
use crate::sys::Address;
use crate::{GridView, VolumeView};

/// A type that a kernel can take: plain data, or a view of global memory. [`#[kernel]`](crate::kernel) also takes a
/// `bool`, a reference and a raw pointer.
///
/// Each argument travels as two parameters of the PTX entry, so that a view's pointer is a parameter of its own.
/// Inside a struct the compiler would not know that it points to global memory, and would emit generic loads.
///
/// # Safety
/// `Head` and `Rest` must have no padding, and the same layout on the host and on the device.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    note = "for a struct, add `#[repr(C)]` and `#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]`"
)]
pub unsafe trait KernelArg: Copy + 'static {
    /// The first parameter: the data, or a view's pointer.
    type Head: Copy;
    /// The second: a view's size. An empty one takes no parameter.
    type Rest: Copy;
    /// For the signature: the size of a view's element, or of the data.
    #[doc(hidden)]
    const ELEMENT_BYTES: usize = size_of::<Self>();

    /// The two parameters.
    fn split(self) -> (Self::Head, Self::Rest);

    /// The argument again.
    ///
    /// # Safety
    /// The parts must come from [`split`](Self::split).
    unsafe fn join(head: Self::Head, rest: Self::Rest) -> Self;
}

/// Its symbol spells out `T`, for `gpu-build` to write into a kernel's signature.
#[doc(hidden)]
#[allow(clippy::extra_unused_type_parameters)]
pub fn type_symbol<T>() {}

// SAFETY: `Pod` types have no padding and a defined layout.
unsafe impl<T: Pod> KernelArg for T {
    type Head = T;
    type Rest = ();

    #[inline(always)]
    fn split(self) -> (T, ()) {
        (self, ())
    }

    #[inline(always)]
    unsafe fn join(head: T, (): ()) -> T {
        head
    }
}

// SAFETY: both parts are 64-bit numbers on both sides.
unsafe impl<T: Pod, A: Global> KernelArg for View<T, A> {
    type Head = Address;
    type Rest = u64;
    const ELEMENT_BYTES: usize = size_of::<T>();

    #[inline(always)]
    fn split(self) -> (Address, u64) {
        (self.address, self.len() as u64)
    }

    #[inline(always)]
    unsafe fn join(address: Address, len: u64) -> Self {
        // SAFETY: the parts are those of a view.
        unsafe { Self::from_raw_parts(address, len as usize) }
    }
}

// SAFETY: a 64-bit number and an array of 32-bit ones, on both sides.
unsafe impl<T: Pod, A: Global> KernelArg for GridView<T, A> {
    type Head = Address;
    type Rest = [u32; 3];
    const ELEMENT_BYTES: usize = size_of::<T>();

    #[inline(always)]
    fn split(self) -> (Address, [u32; 3]) {
        (self.address, [self.width(), self.height(), self.pitch()])
    }

    #[inline(always)]
    unsafe fn join(address: Address, extent: [u32; 3]) -> Self {
        // SAFETY: the parts are those of a view.
        unsafe { Self::from_raw_parts(address, extent) }
    }
}

// SAFETY: a 64-bit number and an array of 32-bit ones, on both sides.
unsafe impl<T: Pod, A: Global> KernelArg for VolumeView<T, A> {
    type Head = Address;
    type Rest = [u32; 3];
    const ELEMENT_BYTES: usize = size_of::<T>();

    #[inline(always)]
    fn split(self) -> (Address, [u32; 3]) {
        (self.address, self.size())
    }

    #[inline(always)]
    unsafe fn join(address: Address, size: [u32; 3]) -> Self {
        // SAFETY: the parts are those of a view.
        unsafe { Self::from_raw_parts(address, size) }
    }
}
