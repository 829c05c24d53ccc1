//! The shared memory of blocks. Each array is an allocation, which passes from a block that ends to one that starts.

use crate::address::Address;
use crate::fault::FaultKind;
use crate::machine::Machine;
use crate::memory::Space;
use crate::site::Place;

/// One block's arrays.
#[derive(Default)]
pub struct SharedArrays {
    /// The key (`None` if dynamic), the size and the address of each.
    arrays: Vec<(Option<u64>, usize, u64)>,
    /// When the block started.
    born: u32,
}

/// The running grid's arrays.
#[derive(Default)]
pub struct SharedPool {
    spare: Vec<SharedArrays>,
    addresses: Vec<u64>,
}

impl SharedPool {
    pub fn give_back(&mut self, arrays: SharedArrays) {
        self.spare.push(arrays);
    }
}

impl Machine {
    /// The address of the running block's copy of the static array `key`, which is declared at `place`.
    pub fn shared(&mut self, key: u64, bytes: usize, place: Place) -> u64 {
        self.find_shared(Some(key), bytes).unwrap_or_else(|| {
            // On a GPU each array starts at a multiple of 16 bytes.
            let others = self.block.shared.arrays.iter().filter(|(key, ..)| key.is_some()).map(|&(_, bytes, _)| bytes);
            let total = others.chain([bytes]).fold(0usize, |sum, bytes| sum.saturating_add(bytes.div_ceil(16)));
            if let Some(what) = self.limits.shared_refusal(total.saturating_mul(16), self.launch().shared_bytes) {
                self.fail(FaultKind::BadLaunch, what, place, &format!("declares {bytes} of them"));
            }
            self.add_shared(Some(key), bytes)
        })
    }

    /// The address of the running block's dynamic shared memory.
    pub fn dynamic_shared(&mut self) -> u64 {
        let bytes = self.launch().shared_bytes as usize;
        self.find_shared(None, bytes).unwrap_or_else(|| self.add_shared(None, bytes))
    }

    fn find_shared(&self, key: Option<u64>, bytes: usize) -> Option<u64> {
        self.block.shared.arrays.iter().find(|array| (array.0, array.1) == (key, bytes)).map(|array| array.2)
    }

    fn add_shared(&mut self, key: Option<u64>, bytes: usize) -> u64 {
        let address = self.memory.allocate(bytes, Space::Shared).expect("the host has room for shared memory");
        self.block.shared.arrays.push((key, bytes, address));
        self.shared_pool.addresses.push(address);
        self.unwrite(address, self.block.shared.born);
        address
    }

    /// Uninitialised arrays for a block that is `born` now.
    pub(crate) fn take_shared(&mut self, born: u32) -> SharedArrays {
        let arrays = self.shared_pool.spare.pop().unwrap_or_default().arrays;
        arrays.iter().for_each(|&(.., address)| self.unwrite(address, born));
        SharedArrays { arrays, born }
    }

    fn unwrite(&mut self, address: u64, born: u32) {
        self.memory.find(Address::unpack(address)).expect("shared memory lasts as long as its grid").shadow.born = born;
    }

    pub(crate) fn free_shared(&mut self) {
        std::mem::take(&mut self.shared_pool).addresses.into_iter().for_each(|address| self.memory.free(address));
    }
}
