//! Memory that kernels allocate, and the mistakes that can be made with it.

use std::collections::{BTreeMap, HashMap};

use crate::address::{Address, MAX_BYTES};
use crate::fault::{Fault, FaultKind, Witness};
use crate::machine::{Machine, stop};
use crate::memory::Space;
use crate::shadow::Hazard;
use crate::site::{Action, Place};

/// The heap hands out multiples of this many bytes.
const ALIGN: usize = 16;

struct Live {
    bytes: usize,
    kernel: &'static str,
    birth: Witness,
}

#[derive(Default)]
pub struct Heap {
    used: usize,
    live: BTreeMap<u64, Live>,
    /// Who allocated and who freed each address. Addresses come round again, which bounds this.
    freed: HashMap<u64, [Witness; 2]>,
}

impl Machine {
    /// The address of `bytes` new bytes, or 0 if the heap is full.
    pub fn malloc(&mut self, bytes: usize, place: Place) -> u64 {
        let used = self.heap.used.saturating_add(bytes.div_ceil(ALIGN).saturating_mul(ALIGN));
        let fits = used <= self.reserve.heap_bytes;
        let Some(address) = fits.then(|| self.memory.allocate(bytes, Space::Global)).flatten() else { return 0 };
        let birth = self.witness(place, "allocates it");
        self.heap.used = used;
        self.heap.live.insert(address, Live { bytes, kernel: self.launch().kernel, birth });
        address
    }

    /// Frees what [`malloc`](Self::malloc) returned.
    pub fn free(&mut self, address: u64, place: Place) {
        let Some(bytes) = self.heap.live.get(&address).map(|live| live.bytes) else {
            self.stop_if_freed(address, FaultKind::BadFree, self.witness(place, "frees it again"));
            self.fail(FaultKind::BadFree, "the address did not come from `malloc`".into(), place, "frees it")
        };
        // Freeing conflicts with any access that nothing orders before it, as a write does.
        let (now, death) = (self.clock.stamp(self.thread, place, Action::Write), self.witness(place, "frees it"));
        let allocation = self.memory.find(Address::unpack(address)).expect("the heap's live memory exists");
        if let Err(Hazard::Race(access)) = allocation.shadow.access(0..bytes, Action::Write, now, &self.clock) {
            let what = format!("{bytes} bytes may be freed while they are still in use");
            stop(Fault::new(
                FaultKind::UseAfterFree,
                Some(self.launch().kernel),
                what,
                vec![self.witness_of(access), death],
            ));
        }
        let birth = self.release(address).birth;
        self.heap.freed.insert(address, [birth, death]);
    }

    /// Stops the launch with the story of the memory at `address`, if that is heap memory which has been freed.
    #[cold]
    pub(crate) fn stop_if_freed(&self, address: u64, kind: FaultKind, last: Witness) {
        if let Some(story) = self.heap.freed.get(&(address & !(MAX_BYTES as u64))) {
            let witnesses = story.iter().cloned().chain([last]).collect();
            stop(Fault::new(kind, Some(self.launch().kernel), "the memory has already been freed".into(), witnesses));
        }
    }

    /// Reports, and takes back, the allocations that no kernel can free any more: no buffer leads to them.
    pub(crate) fn check_leaks(&mut self) -> Result<(), Fault> {
        if self.heap.live.is_empty() {
            return Ok(());
        }
        let mut lost: Vec<u64> = self.heap.live.keys().copied().collect();
        let mut unread: Vec<u64> = self.memory.addresses().filter(|at| !self.heap.live.contains_key(at)).collect();
        while let Some(allocation) = unread.pop().and_then(|address| self.memory.find(Address::unpack(address))) {
            for word in allocation.bytes.as_chunks().0 {
                if let Ok(index) = lost.binary_search(&u64::from_ne_bytes(*word)) {
                    unread.push(lost.remove(index));
                }
            }
        }
        let lost: Vec<Live> = lost.into_iter().map(|address| self.release(address)).collect();
        let Some(first) = lost.first() else { return Ok(()) };
        let (bytes, count) = (lost.iter().map(|live| live.bytes).sum::<usize>(), lost.len());
        let what =
            format!("{bytes} bytes in {count} allocation{} can no longer be freed", if count == 1 { "" } else { "s" });
        Err(Fault::new(FaultKind::Leak, Some(first.kernel), what, vec![first.birth.clone()]))
    }

    /// Empties the heap, so that what a faulty launch left is not blamed on the next.
    pub(crate) fn clear_heap(&mut self) {
        std::mem::take(&mut self.heap).live.into_keys().for_each(|address| self.memory.free(address));
    }

    fn release(&mut self, address: u64) -> Live {
        let live = self.heap.live.remove(&address).expect("only live memory is released");
        self.heap.used -= live.bytes.next_multiple_of(ALIGN);
        self.memory.free(address);
        live
    }
}
