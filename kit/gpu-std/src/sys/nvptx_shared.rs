//! Loads and stores of shared memory, and loads of constant memory.
//!
//! A Rust pointer cannot say which address space it is in, so the compiler would emit generic accesses. These name
//! the space, and move a value in pieces as wide as its alignment allows.

use core::arch::asm;

use bytemuck::Pod;

/// # Safety
/// A whole `T` must lie at `from`, in constant memory if `CONSTANT` and else in shared memory.
#[inline(always)]
pub unsafe fn load<T: Pod, const CONSTANT: bool>(from: *mut u8) -> T {
    let mut value = T::zeroed();
    let piece = align_of::<T>().min(16);
    for index in 0..size_of::<T>() / piece {
        let (from, to) = (from.wrapping_add(index * piece), (&raw mut value).cast::<u8>().wrapping_add(index * piece));
        macro_rules! load {
            ($text:literal, $type:ty, $register:ident: $($part:ident)*) => {{
                let ($($part,)*);
                if CONSTANT {
                    asm!(concat!("ld.const.", $text), $(out($register) $part,)* in(reg64) from, options(readonly, nostack));
                } else {
                    asm!(concat!("ld.shared.", $text), $(out($register) $part,)* in(reg64) from, options(readonly, nostack));
                }
                to.cast::<$type>().write([$($part),*]);
            }};
        }
        // SAFETY: the piece lies within both the caller's `T` and `value`, and is aligned in each.
        unsafe {
            match piece {
                16 => load!("v4.b32 {{{}, {}, {}, {}}}, [{}];", [u32; 4], reg32: a b c d),
                8 => load!("b64 {}, [{}];", [u64; 1], reg64: a),
                4 => load!("b32 {}, [{}];", [u32; 1], reg32: a),
                2 => load!("b16 {}, [{}];", [u16; 1], reg16: a),
                _ => load!("b8 {}, [{}];", [u8; 1], reg16: a),
            }
        }
    }
    value
}

/// # Safety
/// A whole `T` must lie at the shared address `to`.
#[inline(always)]
pub unsafe fn store<T: Pod>(to: *mut u8, value: T) {
    let piece = align_of::<T>().min(16);
    for index in 0..size_of::<T>() / piece {
        let (from, to) = ((&raw const value).cast::<u8>().wrapping_add(index * piece), to.wrapping_add(index * piece));
        macro_rules! store {
            ($text:literal, $type:ty, $register:ident: $($part:ident)*) => {{
                let [$($part),*] = from.cast::<$type>().read();
                asm!($text, in(reg64) to, $(in($register) $part,)* options(nostack));
            }};
        }
        // SAFETY: the piece lies within both `value` and the caller's `T`, and is aligned in each.
        unsafe {
            match piece {
                16 => store!("st.shared.v4.b32 [{}], {{{}, {}, {}, {}}};", [u32; 4], reg32: a b c d),
                8 => store!("st.shared.b64 [{}], {};", [u64; 1], reg64: a),
                4 => store!("st.shared.b32 [{}], {};", [u32; 1], reg32: a),
                2 => store!("st.shared.b16 [{}], {};", [u16; 1], reg16: a),
                _ => store!("st.shared.b8 [{}], {};", [u8; 1], reg16: a),
            }
        }
    }
}
