//! An XOR swizzle, which spreads a warp's reads over all 32 banks of shared memory.
//!
//! Were a run one pixel long, lanes would read adjacent words, each in its own bank. It is 16 pixels longer, so run `r`
//! starts `16·r·channels` words further on. With an even number of channels that is the same bank. With an odd number
//! it moves every odd run by 16 banks, where it may conflict with another lane. Giving that thread run `r ^ 16` instead
//! moves it by 16 banks more, back into its own.

/// The runs among which threads trade places.
const GROUP: u32 = 32;

/// Whether a block of `threads` is swizzled. It must have whole groups of runs, or a thread would trade with none.
#[inline(always)]
pub const fn applies(threads: u32, channels: u32) -> bool {
    threads.is_multiple_of(GROUP * channels)
}

/// Whether the swizzle is needed to avoid bank conflicts.
pub const fn is_needed(channels: u32) -> bool {
    channels % 2 == 1
}

/// Which of the block's runs thread `me` takes.
#[inline(always)]
pub fn run_of(me: u32, threads: u32, channels: u32) -> u32 {
    let run = me / channels;
    if applies(threads, channels) { run ^ (run % 2 * (GROUP / 2)) } else { run }
}
