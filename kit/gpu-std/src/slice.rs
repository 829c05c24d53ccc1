//! One-dimensional views of device memory.

use core::marker::PhantomData;
use core::ops::Range;

use bytemuck::Pod;

use crate::access::{self, Access, Writable};
use crate::sys::{self, Address};

/// An array in global memory, to read.
pub type Slice<T> = View<T, access::ReadOnly>;
/// An array in global memory, to read and write.
pub type SliceMut<T> = View<T, access::ReadWrite>;
/// An array in the block's shared memory.
pub type Shared<T> = View<T, access::BlockShared>;

/// An array of `T` on the device: a [`Slice`], a [`SliceMut`] or a [`Shared`].
///
/// An index out of bounds traps on a GPU, and is reported with its line on the simulator.
#[repr(C)]
pub struct View<T, A> {
    pub(crate) address: Address,
    len: usize,
    marker: PhantomData<(T, A)>,
}

impl<T, A> Clone for View<T, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, A> Copy for View<T, A> {}

impl<T: Pod, A: Access> View<T, A> {
    /// A view of `len` elements at `address`.
    ///
    /// # Safety
    /// They must lie in one allocation of the kind that `A` says, which outlives every use of the view.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw_parts(address: Address, len: usize) -> Self {
        Self { address, len, marker: PhantomData }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The element at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn load(self, index: usize) -> T {
        // SAFETY: `checked` gives the address of an element.
        unsafe { sys::load::<T, A>(self.checked(index)) }
    }

    /// The element at `index`, or `outside` if there is none.
    #[inline(always)]
    #[track_caller]
    pub fn load_or(self, index: usize, outside: T) -> T {
        if index < self.len {
            self.load(index)
        } else {
            sys::skip_load(self.address);
            outside
        }
    }

    /// The element at `index`, with no bounds check on a GPU.
    ///
    /// # Safety
    /// `index` must be below the length.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn load_unchecked(self, index: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { sys::load::<T, A>(self.unchecked(index)) }
    }

    /// The elements in `range`.
    #[inline(always)]
    #[track_caller]
    pub fn slice(self, Range { start, end }: Range<usize>) -> Self {
        if start > end || end > self.len {
            sys::out_of_bounds(format_args!("the range {start}..{end} of {} elements", self.len));
        }
        // SAFETY: the range lies within this view.
        unsafe { Self::from_raw_parts(self.address.add(start * size_of::<T>()), end - start) }
    }

    /// The same bytes as elements of another type, such as a [`Quad`](crate::Quad); bytes left over are dropped.
    ///
    /// If the view does not start at a multiple of `U`'s alignment, accesses trap on a GPU and are reported on the
    /// simulator.
    #[inline(always)]
    pub fn cast<U: Pod>(self) -> View<U, A> {
        // SAFETY: the new view covers no more bytes, and any bits are a valid `U`.
        unsafe { View::from_raw_parts(self.address, self.len * size_of::<T>() / size_of::<U>()) }
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn checked(self, index: usize) -> Address {
        if index >= self.len {
            sys::out_of_bounds(format_args!("index {index} of {} elements", self.len));
        }
        self.address.add(index * size_of::<T>())
    }

    #[inline(always)]
    #[track_caller]
    fn unchecked(self, index: usize) -> Address {
        if sys::CHECKS_EVERYTHING { self.checked(index) } else { self.address.add(index * size_of::<T>()) }
    }
}

impl<T: Pod, A: Writable> View<T, A> {
    /// Writes the element at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn store(self, index: usize, value: T) {
        // SAFETY: `checked` gives the address of an element, and the view is writable.
        unsafe { sys::store::<T, A>(self.checked(index), value) }
    }

    /// Writes the element at `index`, with no bounds check on a GPU.
    ///
    /// # Safety
    /// `index` must be below the length.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn store_unchecked(self, index: usize, value: T) {
        // SAFETY: the caller's promise, and the view is writable.
        unsafe { sys::store::<T, A>(self.unchecked(index), value) }
    }
}
