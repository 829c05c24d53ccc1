//! A simulated address: a handle that names its allocation, never a pointer into the host's memory.
//!
//! Adding to it moves the offset, as with a real pointer. The generation tells a stale address from a new
//! allocation in the same slot.

const OFFSET_BITS: u32 = 36;
const GENERATION_BITS: u32 = 8;

/// The largest allocation, in bytes.
pub const MAX_BYTES: usize = (1 << OFFSET_BITS) - 1;
/// The most allocations alive at once. Slot numbers are stored plus one, which keeps 0 for the null address.
pub const MAX_SLOTS: usize = (1 << (64 - OFFSET_BITS - GENERATION_BITS)) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub slot: usize,
    pub generation: u8,
    pub offset: usize,
}

impl Address {
    pub fn pack(self) -> u64 {
        ((self.slot as u64 + 1) << GENERATION_BITS | u64::from(self.generation)) << OFFSET_BITS | self.offset as u64
    }

    /// The null address unpacks to a slot that never exists.
    #[inline]
    pub fn unpack(bits: u64) -> Self {
        Self {
            slot: ((bits >> (OFFSET_BITS + GENERATION_BITS)) as usize).wrapping_sub(1),
            generation: (bits >> OFFSET_BITS) as u8,
            offset: bits as usize & MAX_BYTES,
        }
    }
}
