//! What [`println!`](crate::println) expands to.

use sealed::Sealed;

/// `printf` trusts a conversion to fit its word: a wrong `%s` would read any address.
mod sealed {
    pub trait Sealed {}
}

/// A value that a kernel can print: a number or a `bool`.
#[diagnostic::on_unimplemented(message = "a kernel cannot print `{Self}`", note = "print its numbers one by one")]
pub trait Print: Copy + core::fmt::Display + Sealed {
    /// The end of its conversion in C's `printf`.
    const CONVERSION: &str;
    /// Whether a precision applies to it.
    const HAS_DECIMALS: bool = false;

    /// What `printf` takes for that conversion.
    fn word(self) -> u64;
}

macro_rules! integers {
    ($conversion:literal, $wide:ty: $($type:ty)*) => {$(
        impl Sealed for $type {}
        impl Print for $type {
            const CONVERSION: &str = $conversion;

            #[inline(always)]
            fn word(self) -> u64 {
                self as $wide as u64
            }
        }
    )*};
}
integers!("lld", i64: i8 i16 i32 i64 isize);
integers!("llu", u64: u8 u16 u32 u64 usize);

macro_rules! floats {
    ($($type:ty)*) => {$(
        impl Sealed for $type {}
        impl Print for $type {
            const CONVERSION: &str = "f";
            const HAS_DECIMALS: bool = true;

            #[inline(always)]
            fn word(self) -> u64 {
                f64::from(self).to_bits()
            }
        }
    )*};
}
floats!(f32 f64);

impl Sealed for bool {}
impl Print for bool {
    const CONVERSION: &str = "s";

    #[inline(always)]
    fn word(self) -> u64 {
        if self { c"true" } else { c"false" }.as_ptr() as u64
    }
}

/// `pieces` in a row, followed by zeros.
pub const fn join<const N: usize>(pieces: &[&str]) -> [u8; N] {
    let (mut text, mut len, mut piece) = ([0; N], 0, 0);
    while piece < pieces.len() {
        let bytes = pieces[piece].as_bytes();
        text.split_at_mut(len).1.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        (len, piece) = (len + bytes.len(), piece + 1);
    }
    text
}

/// Formats a value for the simulator as a GPU's `printf` does.
#[cfg(not(target_arch = "nvptx64"))]
pub fn show<T: Print>(value: T, width: usize, decimals: usize) -> std::string::String {
    if T::HAS_DECIMALS {
        std::format!("{value:>width$.decimals$}").to_lowercase()
    } else {
        std::format!("{value:>width$}")
    }
}

/// Writes a line for the simulator. As on a GPU, a closed stdout is no failure.
#[cfg(not(target_arch = "nvptx64"))]
pub fn write(pieces: &[&str]) {
    let _ = std::io::Write::write_all(&mut std::io::stdout(), pieces.concat().as_bytes());
}
