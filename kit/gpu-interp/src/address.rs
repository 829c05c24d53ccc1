//! Addresses outside global and constant memory, whose addresses are the simulator's own.
//!
//! Within its state space, an address is a region's number and an offset. A region is a shared array, a function's local
//! variables, or a list of parameters. Offsets start in the middle of their range, so that a wide gap on either side
//! catches an overrun. nvcc keeps shared addresses in 32 bits, which leaves ten for the region.
//!
//! A generic address adds the space's window.

use crate::declarations::Space;

const OFFSET_BITS: u32 = 22;
const MIDDLE: u64 = 1 << (OFFSET_BITS - 1);
/// The simulator leaves the lowest 2⁴⁴ addresses unused.
const WINDOW_BITS: u32 = 40;

/// The most regions of shared memory.
pub const SHARED_REGIONS: usize = 1 << (32 - OFFSET_BITS);
/// The region of dynamic shared memory. Region 0 of each space is empty, so that null is never valid.
pub const DYNAMIC_SHARED: usize = 1;
/// The region of the kernel's parameters. Later ones are the parameters of kernels that it is about to launch.
pub const KERNEL_PARAMETERS: usize = 1;

const WINDOWS: [Space; 3] = [Space::Shared, Space::Local, Space::Parameter];
const FUNCTIONS: u64 = (WINDOWS.len() as u64 + 1) << WINDOW_BITS;

pub fn join(region: usize, offset: usize) -> u64 {
    ((region as u64) << OFFSET_BITS) + MIDDLE + offset as u64
}

/// The region and the offset in it.
#[inline]
pub fn split(address: u64) -> (usize, i64) {
    ((address >> OFFSET_BITS) as usize, (address % (2 * MIDDLE)) as i64 - MIDDLE as i64)
}

/// What turns an address in `space` into a generic one.
pub fn window(space: Space) -> u64 {
    WINDOWS.iter().position(|&known| known == space).map_or(0, |index| (index as u64 + 1) << WINDOW_BITS)
}

/// The space that a generic address lies in, and the address there.
#[inline]
pub fn resolve(generic: u64) -> (Space, u64) {
    match WINDOWS.get(((generic >> WINDOW_BITS) as usize).wrapping_sub(1)) {
        Some(&space) => (space, generic % (1 << WINDOW_BITS)),
        None => (Space::Global, generic),
    }
}

/// The two regions of local memory that each call has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    Variables,
    /// The function's own results and parameters, then those of the calls that it makes.
    Parameters,
}

impl Area {
    /// The address of a byte in the outermost call. [`at_depth`] moves it to another.
    pub fn address(self, offset: usize) -> u64 {
        join(1 + self as usize, offset)
    }

    /// The depth of the call that a region of local memory belongs to, and which of its two it is.
    #[inline]
    pub fn of(region: usize) -> Option<(usize, Self)> {
        region.checked_sub(1).map(|index| (index / 2, if index % 2 == 0 { Self::Variables } else { Self::Parameters }))
    }
}

#[inline]
pub fn at_depth(address: u64, depth: usize) -> u64 {
    address.wrapping_add((2 * depth as u64) << OFFSET_BITS)
}

pub fn of_function(function: usize) -> u64 {
    FUNCTIONS + function as u64
}

/// The function at an address, which the caller must check to exist.
pub fn function_at(address: u64) -> usize {
    address.wrapping_sub(FUNCTIONS) as usize
}
