//! A kernel's figures, and their table.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use gpu_ptx::{Instruction, Item, Loop, Module};

use super::source::short_place;
use super::{Architecture, Assembly, Occupancy, Resources};

/// The block that occupancy is given for when nothing names one.
const USUAL_BLOCK: u32 = 256;

/// A kernel's figures. Counts are of the text, with each function that it calls counted once.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// The kernel's name.
    pub name: String,
    /// The instructions of each kind, such as `f32 arithmetic` or `ld.global, 16 B`.
    pub mix: BTreeMap<String, usize>,
    /// The outermost loops.
    pub loops: Vec<Loop>,
    /// The source lines at which a loop can panic.
    pub panic_lines: BTreeSet<String>,
    /// The most threads a block, if the kernel says.
    pub max_threads: Option<u32>,
    fit: Option<Fit>,
}

/// How a kernel fits on a multiprocessor.
#[derive(Clone, Debug)]
struct Fit {
    architecture: Architecture,
    resources: Resources,
    threads: u32,
    occupancy: Occupancy,
}

impl Stats {
    pub(super) fn new(name: &str, module: &Module) -> Self {
        let mut mix = BTreeMap::new();
        for instruction in module.definitions().flat_map(Item::instructions) {
            *mix.entry(kind(&instruction)).or_default() += 1;
        }
        let (loops, files) = (module.loops(), module.files());
        let places = loops.iter().flat_map(|found| &found.panic_paths).flatten();
        let panic_lines = places.filter_map(|place| Some(short_place(files.get(&place.file)?, place.line))).collect();
        let max_threads = module.entry(name).and_then(Item::max_threads);
        Self { name: name.into(), mix, loops, panic_lines, max_threads, fit: None }
    }

    /// Adds what the assembler tells, and the occupancy of a launch that adds `shared_bytes` to each block of
    /// `threads`: by default the kernel's most, or else 256.
    pub fn add(&mut self, assembly: &Assembly, threads: Option<u32>, shared_bytes: u32) {
        let Assembly { architecture, mut resources, .. } = *assembly;
        resources.shared_bytes = resources.shared_bytes.saturating_add(shared_bytes);
        let threads = threads.or(self.max_threads).unwrap_or(USUAL_BLOCK);
        self.fit =
            Some(Fit { architecture, resources, threads, occupancy: architecture.occupancy(&resources, threads) });
    }

    /// How many instructions there are.
    pub fn instructions(&self) -> usize {
        self.mix.values().sum()
    }

    /// How many instructions inside loops can start a panic.
    pub fn panic_paths_in_loops(&self) -> usize {
        self.loops.iter().map(|found| found.panic_paths.len()).sum()
    }

    /// The rows of a table with a column of labels and a column for each of `kernels`.
    #[doc(hidden)]
    pub fn table(kernels: &[Self]) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        let mut row = |label: &str, cell: &dyn Fn(&Self) -> Option<String>| {
            let cells: Vec<_> = kernels.iter().map(cell).collect();
            if cells.iter().any(Option::is_some) {
                let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".into()));
                rows.push([label.to_owned()].into_iter().chain(cells).collect());
            }
        };
        row("kernel", &|stats| Some(stats.name.clone()));
        row("PTX instructions", &|stats| Some(stats.instructions().to_string()));
        let kinds = kernels.iter().flat_map(|stats| stats.mix.keys());
        for (_, kind) in kinds.map(|kind| (kind.contains('.'), kind)).collect::<BTreeSet<_>>() {
            row(&format!("  {kind}"), &|stats| stats.mix.get(kind).map(usize::to_string));
        }
        row("loops", &|stats| Some(stats.loops.len().to_string()));
        row("  instructions in the largest", &|stats| {
            Some(stats.loops.iter().map(|l| l.instructions).max()?.to_string())
        });
        row("  panic paths in them", &|stats| Some(stats.panic_paths_in_loops().to_string()));
        row("  one of those at", &|stats| stats.panic_lines.first().cloned());
        for (label, cell) in FIT_ROWS {
            row(label, &|stats| stats.fit.as_ref().map(cell));
        }
        rows
    }
}

type Cell = fn(&Fit) -> String;

const FIT_ROWS: [(&str, Cell); 9] = [
    ("assembled for", |fit| fit.architecture.to_string()),
    ("  registers a thread", |fit| fit.resources.registers.to_string()),
    ("  spill stores, loads", |fit| format!("{} B, {} B", fit.resources.spill_stores, fit.resources.spill_loads)),
    ("  stack a thread", |fit| format!("{} B", fit.resources.stack_bytes)),
    ("  shared memory a block", |fit| format!("{} B", fit.resources.shared_bytes)),
    ("occupancy", |Fit { occupancy: Occupancy { warps, max_warps, .. }, .. }| match warps {
        0 => "cannot launch".into(),
        _ => format!("{:.0}% ({warps} of {max_warps} warps)", 100.0 * f64::from(*warps) / f64::from(*max_warps)),
    }),
    ("  threads a block", |fit| fit.threads.to_string()),
    ("  blocks a multiprocessor", |fit| fit.occupancy.blocks.to_string()),
    ("  limited by", |fit| fit.occupancy.limits.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")),
];

impl fmt::Display for Stats {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Self::table(std::slice::from_ref(self)).iter().try_for_each(|row| writeln!(out, "{:<31}{}", row[0], row[1]))
    }
}

/// The row of the mix that counts `instruction`.
fn kind(instruction: &Instruction) -> String {
    let has = |types: &[&str]| instruction.opcode.split('.').any(|part| types.contains(&part));
    let kind = match instruction.name() {
        _ if instruction.accesses_memory() && instruction.space() == Some("param") => "parameters",
        name if instruction.accesses_memory() => {
            let width = instruction.bytes().map_or_else(String::new, |bytes| format!(", {bytes} B"));
            return format!("{name}.{}{width}", instruction.space().unwrap_or("generic"));
        }
        "bar" | "barrier" | "mbarrier" | "membar" | "fence" => "barriers and fences",
        "shfl" | "vote" | "match" | "redux" | "activemask" => "shuffles and votes",
        "bra" | "brx" | "call" | "ret" | "exit" => "branches and calls",
        "trap" => "traps",
        "mov" | "cvt" | "cvta" => "moves and conversions",
        "setp" | "set" | "selp" | "slct" | "testp" => "comparisons and selections",
        "mma" | "wmma" | "wgmma" | "tcgen05" | "ldmatrix" | "stmatrix" => "matrix operations",
        "tex" | "tld4" | "suld" | "sust" => "textures and surfaces",
        "cp" => "asynchronous copies",
        _ if has(&["f64"]) => "f64 arithmetic",
        _ if has(&["f32", "f32x2"]) => "f32 arithmetic",
        _ if has(&["f16", "f16x2", "bf16", "bf16x2"]) => "f16 arithmetic",
        _ if has(&["pred", "b16", "b32", "b64", "s16", "s32", "s64", "u16", "u32", "u64"]) => "integer and logic",
        _ => "other",
    };
    kind.into()
}
