//! What it costs when the lanes of a warp access memory together.

use crate::front::WARP;
use crate::profile::Operation;

/// Global memory moves in aligned pieces of this many bytes.
const SECTOR: u64 = 32;
/// Shared memory has this many banks, each serving one 4-byte word a wavefront.
const BANKS: u64 = 32;
const WORD: u64 = 4;
/// The most bytes that one instruction moves for a lane.
const WIDEST: usize = 16;

/// One lane's access. A value wider than its alignment, such as a `[f32; 3]`, takes several instructions.
#[derive(Clone, Copy)]
pub struct Part {
    address: u64,
    width: u32,
    instructions: u32,
}

impl Part {
    /// The part of a lane that sits the access out.
    pub const IDLE: Self = Self { address: 0, width: 0, instructions: 0 };

    #[inline]
    pub fn new(address: u64, len: usize, align: usize) -> Self {
        let width = align.min(WIDEST);
        Self { address, width: width as u32, instructions: (len >> width.trailing_zeros()) as u32 }
    }

    /// An access to local memory, which interleaves the lanes of a warp: at one offset they touch adjacent bytes.
    pub fn local(offset: u64, len: usize, lane: usize) -> Self {
        let width = (len as u64).max(WORD);
        Self::new((offset / width * WARP as u64 + lane as u64).wrapping_mul(width), width as usize, width as usize)
    }
}

/// The sums that become a [`LineProfile`](crate::LineProfile).
#[derive(Default)]
pub struct Totals {
    pub requests: u64,
    pub lanes: u64,
    pub cost: u64,
    pub ideal_cost: u64,
}

/// One access by a warp.
#[derive(Default)]
pub struct Request {
    addresses: [u64; WARP],
    /// A bit for each lane that takes part.
    active: u32,
    width: u32,
    instructions: u32,
}

impl Request {
    #[inline]
    pub fn join(&mut self, lane: usize, part: Part) {
        if part.instructions > 0 {
            self.addresses[lane] = part.address;
            self.active |= 1 << lane;
            (self.width, self.instructions) = (part.width, part.instructions);
        }
    }

    pub fn add_to(&self, totals: &mut Totals, operation: Operation) {
        for offset in (0..self.instructions).map(|instruction| u64::from(instruction * self.width)) {
            let (cost, ideal_cost) = match operation {
                Operation::Mark => (0, 0),
                Operation::ConstantLoad => (self.distinct(), 1),
                _ if operation.is_global() => self.sectors(offset),
                _ => self.wavefronts(offset, operation == Operation::SharedAtomic),
            };
            totals.requests += 1;
            totals.lanes += u64::from(self.active.count_ones());
            totals.cost += cost;
            totals.ideal_cost += ideal_cost;
        }
    }

    /// The addresses, plus `offset`, of the active ones among `lanes`, in rising order.
    fn sorted<'a>(&self, lanes: std::ops::Range<usize>, offset: u64, room: &'a mut [u64; WARP]) -> &'a [u64] {
        let mut len = 0;
        for lane in lanes.filter(|lane| self.active >> lane & 1 == 1) {
            room[len] = self.addresses[lane] + offset;
            len += 1;
        }
        room[..len].sort_unstable();
        &room[..len]
    }

    /// Constant memory serves one address at a time.
    fn distinct(&self) -> u64 {
        self.sorted(0..WARP, 0, &mut [0; WARP]).chunk_by(|a, b| a == b).count() as u64
    }

    /// An access is aligned to its width, so it lies in one sector.
    fn sectors(&self, offset: u64) -> (u64, u64) {
        let mut room = [0; WARP];
        let addresses = self.sorted(0..WARP, offset, &mut room);
        let distinct = |unit: u64| addresses.chunk_by(|a, b| a / unit == b / unit).count() as u64;
        (distinct(SECTOR), (distinct(1) * u64::from(self.width)).div_ceil(SECTOR))
    }

    /// The wavefronts of a shared access, and what they would be with no bank conflict. Lanes that want one word get it
    /// by broadcast, unless the access is `atomic`. Wide accesses go half a warp or a quarter at a time, and only lanes
    /// that go together can conflict. They are aligned, so their first words decide.
    fn wavefronts(&self, offset: u64, atomic: bool) -> (u64, u64) {
        let together = (BANKS * WORD / u64::from(self.width).max(WORD)) as usize;
        (0..WARP).step_by(together).fold((0, 0), |(wavefronts, ideal), first| {
            let (mut room, mut per_bank) = ([0; WARP], [0u8; BANKS as usize]);
            let addresses = self.sorted(first..first + together, offset, &mut room);
            for word in addresses.chunk_by(|a, b| !atomic && a / WORD == b / WORD) {
                per_bank[(word[0] / WORD % BANKS) as usize] += 1;
            }
            (wavefronts + u64::from(per_bank.into_iter().fold(0, u8::max)), ideal + u64::from(!addresses.is_empty()))
        })
    }
}
