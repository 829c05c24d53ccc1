//! Accesses that many threads may make to one element at once.
//!
//! All are relaxed: they order no other access, unless a [fence](crate::thread::fence) stands beside them.

use bytemuck::{Pod, cast};

use crate::access::{Access, Writable};
use crate::sys::{self, Address};
use crate::{GridView, Scalar, View, VolumeView, Xy, Xyz};

/// The numbers that have atomic operations: 32 and 64 bits wide.
pub trait Atomic: Scalar + Updates {}

/// The numbers that also have atomic subtraction and bitwise operations.
pub trait AtomicInteger: Atomic + Bitwise {}

/// Declares functions that update the number at an address, and return what it was.
macro_rules! updates {
    ($($name:ident)*) => {$(
        /// # Safety
        /// A writable `Self` must lie at `address`.
        unsafe fn $name<A: Writable>(address: Address, value: Self) -> Self;
    )*};
}

// Other crates cannot name these two, so they cannot implement the two above.
pub trait Updates: Pod {
    updates!(add_at min_at max_at exchange_at);
}

pub trait Bitwise: Pod {
    updates!(and_at or_at xor_at);
    fn negated(self) -> Self;
}

macro_rules! instructions {
    ($register:ident: $($name:ident = $instruction:literal, $update:expr;)*) => {$(
        #[inline(always)]
        #[track_caller]
        unsafe fn $name<A: Writable>(address: Address, value: Self) -> Self {
            // SAFETY: the caller's promise.
            unsafe { sys::atomic!(A, $instruction, $register, address, value, $update) }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty, $register:ident: $add:literal $min:literal $max:literal $exchange:literal $and:literal $or:literal $xor:literal;)*) => {$(
        impl Atomic for $type {}
        impl AtomicInteger for $type {}

        impl Updates for $type {
            instructions! { $register:
                add_at = $add, Self::wrapping_add;
                min_at = $min, Ord::min;
                max_at = $max, Ord::max;
                exchange_at = $exchange, |_, new| new;
            }
        }

        impl Bitwise for $type {
            instructions!($register: and_at = $and, |a, b| a & b; or_at = $or, |a, b| a | b; xor_at = $xor, |a, b| a ^ b;);

            #[inline(always)]
            fn negated(self) -> Self {
                self.wrapping_neg()
            }
        }
    )*};
}

integers! {
    i32, reg32: "add.s32" "min.s32" "max.s32" "exch.b32" "and.b32" "or.b32" "xor.b32";
    u32, reg32: "add.u32" "min.u32" "max.u32" "exch.b32" "and.b32" "or.b32" "xor.b32";
    i64, reg64: "add.u64" "min.s64" "max.s64" "exch.b64" "and.b64" "or.b64" "xor.b64";
    u64, reg64: "add.u64" "min.u64" "max.u64" "exch.b64" "and.b64" "or.b64" "xor.b64";
}

/// The hardware has no minimum or maximum of floats. But the bits of positive floats are in the order of signed
/// integers, and those of negative floats in the reverse order of unsigned ones.
macro_rules! float_extreme {
    ($name:ident, $signed:ty, $unsigned:ty, $opposite:ident) => {
        #[inline(always)]
        #[track_caller]
        unsafe fn $name<A: Writable>(address: Address, value: Self) -> Self {
            // SAFETY: the caller's promise, and the integers are as wide as the float.
            unsafe {
                if value.is_nan() {
                    sys::atomic_load::<Self, A>(address)
                } else if value.is_sign_positive() {
                    cast(<$signed>::$name::<A>(address, cast(value)))
                } else {
                    cast(<$unsigned>::$opposite::<A>(address, cast(value)))
                }
            }
        }
    };
}

impl Atomic for f32 {}
impl Updates for f32 {
    instructions!(reg32: add_at = "add.f32", add_f32::<A>; exchange_at = "exch.b32", |_, new| new;);
    float_extreme!(min_at, i32, u32, max_at);
    float_extreme!(max_at, i32, u32, min_at);
}

impl Atomic for f64 {}
impl Updates for f64 {
    instructions!(reg64: add_at = "add.f64", |a, b| a + b; exchange_at = "exch.b64", |_, new| new;);
    float_extreme!(min_at, i64, u64, max_at);
    float_extreme!(max_at, i64, u64, min_at);
}

/// What `atom.add.f32` does: in global memory it flushes subnormal operands and sums to zero.
#[cfg(not(target_arch = "nvptx64"))]
fn add_f32<A: Writable>(a: f32, b: f32) -> f32 {
    let flush = |x: f32| if x.is_subnormal() && !A::SHARED { 0f32.copysign(x) } else { x };
    flush(flush(a) + flush(b))
}

macro_rules! methods {
    ($index:ty: $($(#[$doc:meta])* $name:ident = $update:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It returns what the element was.
        #[inline(always)]
        #[track_caller]
        pub fn $name(self, at: $index, value: T) -> T {
            // SAFETY: `checked` gives the address of an element, and the view is writable.
            unsafe { T::$update::<A>(self.checked(at), value) }
        }
    )*};
}

macro_rules! views {
    ($($view:ident[$index:ty])*) => {$(
        impl<T: Atomic, A: Access> $view<T, A> {
            /// The element at `at`, which other threads may be changing with atomics. A loop can wait on it.
            #[inline(always)]
            #[track_caller]
            pub fn atomic_load(self, at: $index) -> T {
                // SAFETY: `checked` gives the address of an element.
                unsafe { sys::atomic_load::<T, A>(self.checked(at)) }
            }
        }

        impl<T: Atomic, A: Writable> $view<T, A> {
            /// Writes the element at `at`, which other threads may be using with atomics.
            #[inline(always)]
            #[track_caller]
            pub fn atomic_store(self, at: $index, value: T) {
                // SAFETY: `checked` gives the address of an element, and the view is writable.
                unsafe { sys::atomic_store::<T, A>(self.checked(at), value) }
            }

            /// Compare and swap: makes the element at `at` `new` if it has the bits of `expected`.
            ///
            /// It returns what the element was, so `expected` if it has been replaced.
            #[inline(always)]
            #[track_caller]
            pub fn atomic_cas(self, at: $index, expected: T, new: T) -> T {
                // SAFETY: `checked` gives the address of an element, and the view is writable.
                unsafe { sys::atomic_cas::<T, A>(self.checked(at), expected, new) }
            }

            methods! { $index:
                /// Adds `value` to the element at `at`. Integers wrap. In global memory, a subnormal `f32` counts as 0.
                atomic_add = add_at;
                /// Lowers the element at `at` to `value`. Among floats −0 is below 0, a NaN `value` changes nothing,
                /// and the element must not start as NaN.
                atomic_min = min_at;
                /// Raises the element at `at` to `value`. Floats compare as in [`atomic_min`](Self::atomic_min).
                atomic_max = max_at;
                /// Replaces the element at `at` by `value`.
                atomic_exchange = exchange_at;
            }
        }

        impl<T: AtomicInteger, A: Writable> $view<T, A> {
            /// Subtracts `value` from the element at `at`, wrapping, and returns what it was.
            #[inline(always)]
            #[track_caller]
            pub fn atomic_sub(self, at: $index, value: T) -> T {
                self.atomic_add(at, value.negated())
            }

            methods! { $index:
                /// Clears the bits of the element at `at` that `value` lacks.
                atomic_and = and_at;
                /// Sets the bits of `value` in the element at `at`.
                atomic_or = or_at;
                /// Flips the bits of `value` in the element at `at`.
                atomic_xor = xor_at;
            }
        }
    )*};
}

views!(View[usize] GridView[Xy] VolumeView[Xyz]);
