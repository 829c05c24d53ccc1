//! Constant memory, which the host writes and every kernel can read.

use core::marker::PhantomData;

use bytemuck::Pod;

use crate::sys;

/// A device has 64 KiB, of which `gpu-std` needs a few bytes itself.
const MAX_BYTES: usize = (64 << 10) - 16;

/// Declares a [`Constant`] array, like CUDA's `__constant__`. It holds zeros until `Device::set_constant` fills it.
///
/// ```
/// use gpu_std::prelude::*;
///
/// constant_array!(pub COEFFICIENTS: [f32; 4]);
///
/// #[kernel]
/// pub fn cubic(values: SliceMut<f32>) {
///     let (i, mut sum) = (thread::index_1d(), 0.0);
///     for power in (0..4).rev() {
///         sum = sum * values.load(i) + COEFFICIENTS.load(power);
///     }
///     values.store(i, sum);
/// }
/// ```
#[macro_export]
macro_rules! constant_array {
    ($(#[$attribute:meta])* $visibility:vis $name:ident: [$element:ty; $len:expr]) => {
        $(#[$attribute])*
        $visibility const $name: $crate::Constant<
            $element,
            { $len },
            { $crate::constant_id(concat!(module_path!(), "::", stringify!($name)), line!()) },
        > = $crate::Constant::DECLARED;
    };
}

/// The FNV-1a hash of where an array is declared, which the host and the device agree on.
#[doc(hidden)]
pub const fn constant_id(path: &str, line: u32) -> u64 {
    let (mut hash, mut index) = (0xcbf2_9ce4_8422_2325 ^ (line as u64) << 8, 0);
    while index < path.len() {
        hash = (hash ^ path.as_bytes()[index] as u64).wrapping_mul(0x100_0000_01b3);
        index += 1;
    }
    hash >> 1
}

/// `N` elements in constant memory, from [`constant_array!`](crate::constant_array).
///
/// A load is as fast as a register if the lanes of a warp all want one element. Different elements take turns.
#[derive(Clone, Copy)]
pub struct Constant<T, const N: usize, const ID: u64>(PhantomData<T>);

impl<T: Pod, const N: usize, const ID: u64> Constant<T, N, ID> {
    #[doc(hidden)]
    pub const DECLARED: Self = {
        assert!(size_of::<[T; N]>() > 0 && size_of::<[T; N]>() <= MAX_BYTES, "constant memory holds 1 to 65,520 bytes");
        assert!(align_of::<T>() <= 16, "constant arrays are aligned to 16 bytes");
        Self(PhantomData)
    };

    /// The number of elements.
    #[inline(always)]
    #[allow(clippy::len_without_is_empty)] // It never is.
    pub const fn len(self) -> usize {
        N
    }

    /// The element at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn load(self, index: usize) -> T {
        if index >= N {
            sys::out_of_bounds(format_args!("index {index} of {N} elements"));
        }
        // SAFETY: the array has this element.
        unsafe { sys::load_constant(sys::constant::<[T; N], ID>().add(index * size_of::<T>())) }
    }

    /// Its name in the PTX.
    #[doc(hidden)]
    #[cfg(not(target_arch = "nvptx64"))]
    pub fn symbol(self) -> std::string::String {
        sys::constant_symbol::<[T; N], ID>()
    }
}
