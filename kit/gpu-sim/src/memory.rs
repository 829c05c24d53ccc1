//! The device's allocations.

use std::ops::Range;
use std::panic::Location;

use crate::address::{Address, MAX_BYTES, MAX_SLOTS};
use crate::fault::{Fault, FaultKind, Witness};
use crate::shadow::Shadow;

/// A kind of device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Buffers and the heap.
    Global,
    /// A block's own. It starts uninitialised.
    Shared,
    /// What only the host can write.
    Constant,
}

impl Space {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Shared => "shared",
            Self::Constant => "constant",
        }
    }
}

pub struct Allocation {
    pub space: Space,
    pub bytes: Vec<u8>,
    pub shadow: Shadow,
}

#[derive(Default)]
struct Slot {
    generation: u8,
    allocation: Option<Allocation>,
}

#[derive(Default)]
pub struct Memory {
    slots: Vec<Slot>,
    vacant: Vec<usize>,
}

impl Memory {
    pub fn allocate(&mut self, len: usize, space: Space) -> Option<u64> {
        if len > MAX_BYTES || self.vacant.is_empty() && self.slots.len() == MAX_SLOTS {
            return None;
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(len).ok()?;
        let shadow = Shadow::new(len)?;
        bytes.resize(len, 0);
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() - 1
        });
        self.slots[slot].allocation = Some(Allocation { space, bytes, shadow });
        Some(Address { slot, generation: self.slots[slot].generation, offset: 0 }.pack())
    }

    pub fn free(&mut self, address: u64) {
        let address = Address::unpack(address);
        if self.find(address).is_some() {
            self.slots[address.slot] = Slot { generation: address.generation.wrapping_add(1), allocation: None };
            self.vacant.push(address.slot);
        }
    }

    /// The allocation that `address` was derived from, unless it has been freed.
    #[inline]
    pub fn find(&mut self, address: Address) -> Option<&mut Allocation> {
        self.slots.get_mut(address.slot).filter(|slot| slot.generation == address.generation)?.allocation.as_mut()
    }

    /// The address of every live allocation.
    pub fn addresses(&self) -> impl Iterator<Item = u64> {
        let live = self.slots.iter().enumerate().filter(|(_, slot)| slot.allocation.is_some());
        live.map(|(slot, &Slot { generation, .. })| Address { slot, generation, offset: 0 }.pack())
    }

    pub fn forget_times(&mut self) {
        self.slots.iter_mut().flat_map(|slot| &mut slot.allocation).for_each(|live| live.shadow.forget_times());
    }

    pub fn host_write(&mut self, address: u64, len: usize) -> &mut [u8] {
        let (allocation, range) = self.host_range(address, len);
        allocation.shadow.host_write(range.clone());
        &mut allocation.bytes[range]
    }

    pub fn host_read(&mut self, address: u64, len: usize, place: &Location) -> Result<&[u8], Fault> {
        let (allocation, range) = self.host_range(address, len);
        match allocation.shadow.first_unwritten(range.clone()) {
            None => Ok(&allocation.bytes[range]),
            Some(byte) => {
                let size = allocation.bytes.len();
                let what = format!("nothing has written byte {byte} of a buffer of {size} bytes");
                Err(Fault::new(FaultKind::Uninitialised, None, what, vec![Witness::host(place, "downloads it")]))
            }
        }
    }

    fn host_range(&mut self, address: u64, len: usize) -> (&mut Allocation, Range<usize>) {
        let address = Address::unpack(address);
        let allocation = self.find(address).expect("the host copies only to and from live buffers");
        (allocation, address.offset..address.offset + len)
    }
}
