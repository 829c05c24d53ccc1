//! Atomics and fences. They name the address space, as the accesses in `nvptx_shared.rs` do.

use core::arch::asm;

use bytemuck::{Pod, cast};

use super::Address;
use crate::access::Access;

/// One atomic instruction on the value at `$address`, which must be writable. Evaluates to the old value.
macro_rules! atomic {
    ($access:ty, $instruction:literal, $register:ident, $address:expr, $value:expr, $update:expr) => {
        if <$access>::SHARED {
            $crate::sys::atomic!(@ "shared", $instruction, $register, $address, $value)
        } else {
            $crate::sys::atomic!(@ "global", $instruction, $register, $address, $value)
        }
    };
    (@ $space:literal, $instruction:literal, $register:ident, $address:expr, $value:expr) => {{
        let old;
        core::arch::asm!(
            concat!("atom.", $space, ".", $instruction, " {}, [{}], {};"),
            out($register) old,
            in(reg64) $address.0,
            in($register) $value,
            options(nostack),
        );
        old
    }};
}
pub(crate) use atomic;

/// Expands `$access!` with the scope, the space and the width that `A` and `T` call for.
macro_rules! for_space_and_width {
    ($access:ident) => {
        match (A::SHARED, size_of::<T>()) {
            (false, 4) => $access!("gpu", "global", "b32", reg32, u32),
            (false, _) => $access!("gpu", "global", "b64", reg64, u64),
            (true, 4) => $access!("cta", "shared", "b32", reg32, u32),
            (true, _) => $access!("cta", "shared", "b64", reg64, u64),
        }
    };
}

/// # Safety
/// A `T` of 4 or 8 bytes must lie at `address`, in the space that `A` says.
#[inline(always)]
pub(crate) unsafe fn atomic_load<T: Pod, A: Access>(address: Address) -> T {
    macro_rules! load {
        ($scope:literal, $space:literal, $width:literal, $register:ident, $bits:ty) => {{
            let value: $bits;
            asm!(
                concat!("ld.relaxed.", $scope, ".", $space, ".", $width, " {}, [{}];"),
                out($register) value, in(reg64) address.0, options(nostack),
            );
            cast(value)
        }};
    }
    // SAFETY: the caller's promise.
    unsafe { for_space_and_width!(load) }
}

/// # Safety
/// As for [`atomic_load`], and the memory must be writable.
#[inline(always)]
pub(crate) unsafe fn atomic_store<T: Pod, A: Access>(address: Address, value: T) {
    macro_rules! store {
        ($scope:literal, $space:literal, $width:literal, $register:ident, $bits:ty) => {
            asm!(
                concat!("st.relaxed.", $scope, ".", $space, ".", $width, " [{}], {};"),
                in(reg64) address.0, in($register) cast::<T, $bits>(value), options(nostack),
            )
        };
    }
    // SAFETY: the caller's promise.
    unsafe { for_space_and_width!(store) }
}

/// # Safety
/// As for [`atomic_store`].
#[inline(always)]
pub(crate) unsafe fn atomic_cas<T: Pod, A: Access>(address: Address, expected: T, new: T) -> T {
    macro_rules! cas {
        ($scope:literal, $space:literal, $width:literal, $register:ident, $bits:ty) => {{
            let old: $bits;
            asm!(
                concat!("atom.", $space, ".cas.", $width, " {}, [{}], {}, {};"),
                out($register) old, in(reg64) address.0,
                in($register) cast::<T, $bits>(expected), in($register) cast::<T, $bits>(new), options(nostack),
            );
            cast(old)
        }};
    }
    // SAFETY: the caller's promise.
    unsafe { for_space_and_width!(cas) }
}

macro_rules! fences {
    ($($name:ident: $instruction:literal),*) => {$(
        #[inline(always)]
        pub(crate) fn $name() {
            // SAFETY: a fence only orders accesses.
            unsafe { asm!($instruction, options(nostack)) }
        }
    )*};
}
fences!(block_fence: "membar.cta;", device_fence: "membar.gl;", system_fence: "membar.sys;");
