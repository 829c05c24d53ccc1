//! Inline PTX that only the ray tracer needs, with plain Rust in its place on the host.

/// The logarithm to base 2, which is −∞ or NaN unless `x` is positive. A GPU approximates it in one instruction.
#[inline(always)]
pub fn log2(x: f32) -> f32 {
    #[cfg(target_arch = "nvptx64")]
    {
        let y;
        // SAFETY: arithmetic on registers.
        unsafe {
            core::arch::asm!("lg2.approx.ftz.f32 {}, {};", out(reg32) y, in(reg32) x, options(pure, nomem, nostack));
        }
        y
    }
    #[cfg(not(target_arch = "nvptx64"))]
    if x > 0.0 { x.log2() } else { f32::NEG_INFINITY }
}

/// Goes first in a loop of very few iterations. ptxas would unroll it, and choosing among the copies costs
/// more than an iteration.
#[inline(always)]
pub fn do_not_unroll() {
    #[cfg(target_arch = "nvptx64")]
    // SAFETY: the text is only a hint.
    unsafe {
        core::arch::asm!(".pragma \"nounroll\";", options(nomem, nostack));
    }
}

/// An optimisation barrier, which hides `value` from LLVM. A loop whose count LLVM knows gets unrolled.
#[inline(always)]
pub fn opaque(value: u32) -> u32 {
    #[cfg(target_arch = "nvptx64")]
    {
        let copy;
        // SAFETY: a move between registers.
        unsafe {
            core::arch::asm!("mov.b32 {}, {};", out(reg32) copy, in(reg32) value, options(pure, nomem, nostack));
        }
        copy
    }
    #[cfg(not(target_arch = "nvptx64"))]
    value
}
