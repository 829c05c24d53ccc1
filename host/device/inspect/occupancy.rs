//! How many blocks of a kernel fit on one multiprocessor.

use std::fmt;
use std::str::FromStr;

use gpu_std::warp::WARP_SIZE;

use super::{Error, Resources};

/// A multiprocessor has four schedulers. Each has registers of its own, and a warp lives on one.
const SCHEDULERS: u32 = 4;
const REGISTERS_A_SCHEDULER: u32 = 16384;
/// A warp is given registers in lots of this many.
const REGISTER_LOT: u32 = 256;
const MAX_BLOCK: u32 = 1024;

/// A generation of GPU, such as `sm_90`, with the limits of its multiprocessors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Architecture {
    number: u32,
    /// `a` or `f`, for code that uses features which later generations lack.
    suffix: &'static str,
    warps: u32,
    blocks: u32,
    shared_kib: u32,
}

const KNOWN: [Architecture; 13] = [
    Architecture::new(75, 32, 16, 64),
    Architecture::new(80, 64, 32, 164),
    Architecture::new(86, 48, 16, 100),
    Architecture::new(87, 48, 16, 164),
    Architecture::new(88, 48, 16, 100),
    Architecture::new(89, 48, 24, 100),
    Architecture::SM_90,
    Architecture::new(100, 64, 32, 228),
    Architecture::new(101, 48, 24, 228),
    Architecture::new(103, 64, 32, 228),
    Architecture::new(110, 48, 24, 228),
    Architecture::new(120, 48, 24, 100),
    Architecture::new(121, 48, 24, 100),
];

/// What keeps one more block off a multiprocessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// It has no place for more warps.
    Warps,
    /// It has no place for more blocks, however small.
    Blocks,
    /// Its registers are used up.
    Registers,
    /// Its shared memory is used up.
    SharedMemory,
    /// Its hardware barriers are used up.
    Barriers,
}

/// How full a multiprocessor gets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occupancy {
    /// Blocks at a time. With 0 the launch fails.
    pub blocks: u32,
    /// Their warps.
    pub warps: u32,
    /// The most warps that it could hold.
    pub max_warps: u32,
    /// Each limit that allows no more blocks.
    pub limits: Vec<Limit>,
}

impl Architecture {
    /// Hopper: the H100 and H200.
    pub const SM_90: Self = Self::new(90, 64, 32, 228);

    const fn new(number: u32, warps: u32, blocks: u32, shared_kib: u32) -> Self {
        Self { number, suffix: "", warps, blocks, shared_kib }
    }

    /// The architecture of a GPU with this compute capability.
    pub fn of((major, minor): (u32, u32)) -> Option<Self> {
        format!("{major}{minor}").parse().ok()
    }

    pub(super) fn names() -> String {
        KNOWN.map(|known| known.to_string()).join(", ")
    }

    /// The occupancy of blocks of `threads` threads, with as much of the L1 cache as possible made shared memory.
    pub fn occupancy(self, resources: &Resources, threads: u32) -> Occupancy {
        let warps = threads.div_ceil(WARP_SIZE).max(1);
        let warp_registers = (resources.registers.min(1 << 16) * WARP_SIZE).next_multiple_of(REGISTER_LOT);
        // From Ampere on, the system keeps 1 KiB of shared memory for each block.
        let (reserved, lot) = if self.number < 80 { (0, 256) } else { (1024, 128) };
        let shared = (resources.shared_bytes.min(1 << 30) + reserved).next_multiple_of(lot);
        let barriers = self.blocks * if self.warps == 64 { 2 } else { 1 };
        let allowed = [
            (Limit::Warps, Some(if threads > MAX_BLOCK { 0 } else { self.warps / warps })),
            (Limit::Blocks, Some(self.blocks)),
            (Limit::Registers, REGISTERS_A_SCHEDULER.checked_div(warp_registers).map(|each| each * SCHEDULERS / warps)),
            (Limit::SharedMemory, (self.shared_kib * 1024).checked_div(shared)),
            (Limit::Barriers, (self.number >= 90 && resources.barriers > 1).then(|| barriers / resources.barriers)),
        ];
        let blocks = allowed.iter().filter_map(|&(_, blocks)| blocks).fold(self.blocks, u32::min);
        let limits = allowed.into_iter().filter_map(|(limit, most)| (most == Some(blocks)).then_some(limit)).collect();
        Occupancy { blocks, warps: blocks * warps, max_warps: self.warps, limits }
    }
}

impl FromStr for Architecture {
    type Err = Error;

    /// Takes `sm_90`, `sm_90a`, `sm90`, `90` and `9.0`.
    fn from_str(name: &str) -> Result<Self, Error> {
        let plain = name.to_lowercase().replace(['_', '.'], "");
        let plain = plain.strip_prefix("sm").unwrap_or(&plain);
        let named = |known: &Self| plain == format!("{}{}", known.number, known.suffix);
        let mut all = KNOWN.into_iter().flat_map(|known| ["", "a", "f"].map(|suffix| Self { suffix, ..known }));
        all.find(named).ok_or_else(|| Error::NoArchitecture { name: name.into() })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "sm_{}{}", self.number, self.suffix)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Warps => "warp slots",
            Self::Blocks => "block slots",
            Self::Registers => "registers",
            Self::SharedMemory => "shared memory",
            Self::Barriers => "barriers",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(architecture: &str, registers: u32, shared_bytes: u32, threads: u32) -> (u32, Vec<Limit>) {
        let resources = Resources { registers, shared_bytes, ..Resources::default() };
        let occupancy = architecture.parse::<Architecture>().unwrap().occupancy(&resources, threads);
        (occupancy.blocks, occupancy.limits)
    }

    #[test]
    fn registers_go_in_lots_to_each_scheduler() {
        assert_eq!(fit("sm_90", 32, 0, 256), (8, vec![Limit::Warps, Limit::Registers]));
        // 33 registers cost 40: 12 warps a scheduler.
        assert_eq!(fit("sm_90", 33, 0, 256), (6, vec![Limit::Registers]));
        // Pooled, the registers would do for 11 warps.
        assert_eq!(fit("sm_90", 176, 0, 32), (8, vec![Limit::Registers]));
        assert_eq!(fit("sm_90", 65, 0, 1024), (0, vec![Limit::Registers]));
    }

    #[test]
    fn the_system_takes_shared_memory_from_ampere_on() {
        assert_eq!(fit("7.5", 16, 16 << 10, 32), (4, vec![Limit::SharedMemory]));
        assert_eq!(fit("sm_86", 16, 20 << 10, 32), (4, vec![Limit::SharedMemory]));
        assert_eq!(fit("sm_86", 16, 19 << 10, 32), (5, vec![Limit::SharedMemory]));
    }

    #[test]
    fn small_blocks_run_out_of_slots() {
        for (architecture, blocks) in [("75", 16), ("sm80", 32), ("sm_89", 24), ("sm_90a", 32), ("12.0", 24)] {
            assert_eq!(fit(architecture, 16, 0, 32), (blocks, vec![Limit::Blocks]));
        }
    }
}
