//! How `#[kernel]` passes the arguments that are neither plain data nor views: a `bool`, and the references and raw
//! pointers of a kernel that is written as for `cuda_std`. They travel as cust passes them.

use core::marker::PhantomData;

use crate::KernelArg;
use crate::pass::Pass;
use crate::sys::Address;

/// A type that travels as other types.
///
/// # Safety
/// As for [`KernelArg`].
pub unsafe trait Lower: Copy + 'static {
    type Head: Copy;
    type Rest: Copy;
    const ELEMENT_BYTES: usize;

    /// # Safety
    /// The parts must be valid as a `Self`, where this code runs and for as long as the result is used.
    unsafe fn raise(head: Self::Head, rest: Self::Rest) -> Self;
}

/// A `P` on its way to a kernel.
#[derive(Clone, Copy)]
pub struct Lowered<P: Lower>(P::Head, P::Rest, PhantomData<P>);

impl<P: Lower> Lowered<P> {
    /// # Safety
    /// The parts must be valid as a `P` on the device.
    #[inline(always)]
    pub unsafe fn new(head: P::Head, rest: P::Rest) -> Self {
        Self(head, rest, PhantomData)
    }

    /// # Safety
    /// As for [`Lower::raise`].
    #[inline(always)]
    pub unsafe fn raise(self) -> P {
        // SAFETY: the caller's promise.
        unsafe { P::raise(self.0, self.1) }
    }
}

// SAFETY: `Lower` promises the same.
unsafe impl<P: Lower> KernelArg for Lowered<P> {
    type Head = P::Head;
    type Rest = P::Rest;
    const ELEMENT_BYTES: usize = P::ELEMENT_BYTES;

    #[inline(always)]
    fn split(self) -> (P::Head, P::Rest) {
        (self.0, self.1)
    }

    #[inline(always)]
    unsafe fn join(head: P::Head, rest: P::Rest) -> Self {
        Self(head, rest, PhantomData)
    }
}

// SAFETY: one byte on both sides.
unsafe impl Lower for bool {
    type Head = u8;
    type Rest = ();
    const ELEMENT_BYTES: usize = 1;

    #[inline(always)]
    unsafe fn raise(byte: u8, (): ()) -> bool {
        byte != 0
    }
}

// SAFETY: it points to nothing.
unsafe impl Pass<Lowered<bool>> for bool {
    #[inline(always)]
    fn argument(&self) -> Lowered<bool> {
        Lowered((*self).into(), (), PhantomData)
    }
}

macro_rules! pointers {
    ($($type:ty, $rest:ty: |$pointer:ident, $len:pat_param| $raised:expr;)*) => {$(
        // SAFETY: an address and a length are 64-bit numbers on both sides.
        unsafe impl<T: 'static> Lower for $type {
            type Head = Address;
            type Rest = $rest;
            const ELEMENT_BYTES: usize = size_of::<T>();

            #[inline(always)]
            unsafe fn raise(address: Address, $len: $rest) -> Self {
                let $pointer: *mut T = address.0 as _;
                $raised
            }
        }
    )*};
}

pointers! {
    *mut T, (): |pointer, ()| pointer;
    *const T, (): |pointer, ()| pointer;
    // SAFETY: the caller's promise.
    &'static T, (): |pointer, ()| unsafe { &*pointer };
    // SAFETY: the caller's promise. cust gives an empty buffer the address 0, which no slice may have.
    &'static [T], u64: |pointer, len| if len == 0 { &[] } else { unsafe { core::slice::from_raw_parts(pointer, len as usize) } };
}
