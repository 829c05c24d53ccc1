//! Updates that many threads may make to one element at once.

use crate::Scalar;
use crate::access::Writable;
use crate::slice::View;
use crate::sys::{self, Address};

/// The numbers that can be added to atomically.
pub trait Atomic: Scalar {
    /// # Safety
    /// A writable `Self` must lie at `address`.
    #[doc(hidden)]
    unsafe fn add_at<A: Writable>(address: Address, value: Self) -> Self;
}

/// The numbers that also have an atomic minimum and maximum.
pub trait AtomicInteger: Atomic {
    /// # Safety
    /// A writable `Self` must lie at `address`.
    #[doc(hidden)]
    unsafe fn min_at<A: Writable>(address: Address, value: Self) -> Self;
    /// # Safety
    /// A writable `Self` must lie at `address`.
    #[doc(hidden)]
    unsafe fn max_at<A: Writable>(address: Address, value: Self) -> Self;
}

macro_rules! implement {
    ($trait:ident for $type:ty, $register:ident: $($name:ident = $instruction:literal, $update:expr;)*) => {
        impl $trait for $type {$(
            #[inline(always)]
            #[track_caller]
            unsafe fn $name<A: Writable>(address: Address, value: Self) -> Self {
                // SAFETY: the caller's promise.
                unsafe { sys::atomic!(A, $instruction, $register, address, value, $update) }
            }
        )*}
    };
}

implement!(Atomic for f32, reg32: add_at = "add.f32", add_f32::<A>;);
implement!(Atomic for f64, reg64: add_at = "add.f64", |a, b| a + b;);
implement!(Atomic for i32, reg32: add_at = "add.s32", i32::wrapping_add;);
implement!(Atomic for u32, reg32: add_at = "add.u32", u32::wrapping_add;);
implement!(Atomic for u64, reg64: add_at = "add.u64", u64::wrapping_add;);
implement!(AtomicInteger for i32, reg32: min_at = "min.s32", i32::min; max_at = "max.s32", i32::max;);
implement!(AtomicInteger for u32, reg32: min_at = "min.u32", u32::min; max_at = "max.u32", u32::max;);
implement!(AtomicInteger for u64, reg64: min_at = "min.u64", u64::min; max_at = "max.u64", u64::max;);

/// What `atom.add.f32` does: in global memory it flushes subnormal operands and sums to zero.
#[cfg(not(target_arch = "nvptx64"))]
fn add_f32<A: Writable>(a: f32, b: f32) -> f32 {
    let flush = |x: f32| if x.is_subnormal() && !A::SHARED { 0f32.copysign(x) } else { x };
    flush(flush(a) + flush(b))
}

impl<T: Atomic, A: Writable> View<T, A> {
    /// Adds `value` to the element at `index`, and returns what it was. Integers wrap. In global memory, a subnormal
    /// `f32` counts as 0.
    #[inline(always)]
    #[track_caller]
    pub fn atomic_add(self, index: usize, value: T) -> T {
        // SAFETY: `checked` gives the address of an element, and the view is writable.
        unsafe { T::add_at::<A>(self.checked(index), value) }
    }
}

impl<T: AtomicInteger, A: Writable> View<T, A> {
    /// Lowers the element at `index` to `value`, and returns what it was.
    #[inline(always)]
    #[track_caller]
    pub fn atomic_min(self, index: usize, value: T) -> T {
        // SAFETY: `checked` gives the address of an element, and the view is writable.
        unsafe { T::min_at::<A>(self.checked(index), value) }
    }

    /// Raises the element at `index` to `value`, and returns what it was.
    #[inline(always)]
    #[track_caller]
    pub fn atomic_max(self, index: usize, value: T) -> T {
        // SAFETY: `checked` gives the address of an element, and the view is writable.
        unsafe { T::max_at::<A>(self.checked(index), value) }
    }
}
