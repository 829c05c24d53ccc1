//! What the simulator reports when it stops a kernel.

use std::fmt;
use std::panic::Location;

use crate::site::Source;

/// The kinds of mistake that the simulator finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// An access outside a view or an allocation.
    OutOfBounds,
    /// An access at an address that is no multiple of its type's alignment.
    Misaligned,
    /// A read of memory that nothing has written.
    Uninitialised,
    /// Two threads touch one place, one of them writes, and nothing orders them.
    Race,
    /// The threads of a block wait at different barriers.
    DivergentBarrier,
    /// The lanes of a shuffle, a vote or `sync_warp` do not meet, or a shuffle reads a lane that takes no part.
    DivergentWarp,
    /// A shape or a shared-memory size that a device refuses.
    BadLaunch,
    /// The kernel panicked. On a GPU it would trap.
    Panic,
    /// A race between grids of one launch, such as a parent that reads its child's result.
    NestedRace,
    /// A child is handed a pointer to shared or local memory.
    PrivateMemory,
    /// Heap memory is used after it was freed, or nothing orders the use before the free.
    UseAfterFree,
    /// Heap memory is freed twice, or other memory is freed.
    BadFree,
    /// Heap memory was not freed, and its address is lost.
    Leak,
    /// Work on two streams touches one place, one of them writes, and nothing orders them.
    StreamRace,
    /// Threads wait, through memory, for something that no thread will do.
    WaitsForever,
    /// A kernel takes more steps than it is allowed.
    RunsForever,
    /// A kernel traps, or fails an assertion.
    Trap,
    /// A kernel needs more of something than a device or the simulator has.
    Limit,
}

impl FaultKind {
    fn title_and_advice(self) -> (&'static str, &'static str) {
        match self {
            Self::OutOfBounds => {
                ("out-of-bounds access", "check the index first: a grid's last blocks overhang the data")
            }
            Self::Misaligned => ("misaligned access", "start vector accesses at a multiple of the vector's size"),
            Self::Uninitialised => {
                ("uninitialised read", "write it first; if another thread does, put `thread::sync_threads()` between")
            }
            Self::Race => (
                "data race",
                "within a block, put `thread::sync_threads()` between the two; between blocks, use an atomic or a \
                 second buffer",
            ),
            Self::DivergentBarrier => (
                "divergent barrier",
                "move the barrier out of the branch or the uneven loop, so that all threads come to it",
            ),
            Self::DivergentWarp => {
                ("divergent warp operation", "let every lane of the mask make the call, and branch on its result")
            }
            Self::BadLaunch => ("bad launch", "change the launch's `Shape`, or the kernel's shared arrays"),
            Self::Panic => ("panic", "on a GPU this ends the launch with a trap, and no message"),
            Self::NestedRace => (
                "race between grids",
                "a parent cannot wait for a child, so read its results in a `nested::tail_launch`; write its input \
                 before a `thread::sync_threads()` that precedes the launch",
            ),
            Self::PrivateMemory => ("private memory handed to a child", "copy it to a buffer or to the heap first"),
            Self::UseAfterFree => (
                "use after free",
                "free it after a `thread::sync_threads()`, or, if a child uses it, in a `nested::tail_launch`",
            ),
            Self::BadFree => ("bad free", "let one thread free each allocation, once"),
            Self::Leak => ("leak", "free it, or store its `Allocation` in a buffer for a later kernel to free"),
            Self::StreamRace => ("race between streams", "let one stream wait for the other, or use one stream"),
            Self::WaitsForever => (
                "waiting forever",
                "wait only for a thread that has started and is not waiting for this one; blocks start in any order, \
                 so number them with an atomic counter",
            ),
            Self::RunsForever => ("running forever", "check the loop's condition, or launch less work"),
            Self::Trap => ("trap", "an assertion, a bounds check or a panic has ended the launch"),
            Self::Limit => ("limit exceeded", "split the work, or give each thread less of it"),
        }
    }
}

/// One line of a report: who did what, and where in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Witness {
    /// The file that the kernel was written in.
    pub file: String,
    /// The line in it.
    pub line: u32,
    /// The line of the PTX, if that is what ran.
    pub ptx_line: Option<u32>,
    /// For example `thread (1, 0, 0) of block (0, 0, 0) reads it`.
    pub deed: String,
}

impl Witness {
    pub(crate) fn new(Source { file, line, ptx_line }: Source, deed: String) -> Self {
        Self { file: file.to_owned(), line, ptx_line, deed }
    }

    /// Something that the host's code did.
    pub fn host(place: &Location, deed: &str) -> Self {
        Self { file: place.file().to_owned(), line: place.line(), ptx_line: None, deed: format!("the host {deed}") }
    }
}

/// A mistake in a kernel or in its launch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// Which check failed.
    pub kind: FaultKind,
    /// The kernel, unless the mistake showed between launches.
    pub kernel: Option<&'static str>,
    /// The particulars: which index, which byte, which limit.
    pub what: String,
    /// The accesses or calls involved, in the order they ran.
    pub witnesses: Vec<Witness>,
    /// Whether it is a race of plain accesses in a launch with atomics, which may have been meant to order them.
    pub(crate) may_lack_fence: bool,
}

impl Fault {
    /// A report made of these parts.
    pub fn new(kind: FaultKind, kernel: Option<&'static str>, what: String, witnesses: Vec<Witness>) -> Self {
        Self { kind, kernel, what, witnesses, may_lack_fence: false }
    }
}

/// What the advice calls things, and their names in CUDA C++.
const IN_CUDA_CPP: [(&str, &str); 5] = [
    ("thread::sync_threads", "__syncthreads"),
    ("thread::fence", "__threadfence"),
    ("`nested::tail_launch`", "launch into `cudaStreamTailLaunch`"),
    ("`Allocation`", "address"),
    ("`Shape`", "shape"),
];

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (title, advice) = self.kind.title_and_advice();
        write!(out, "{title}")?;
        if let Some(kernel) = self.kernel {
            write!(out, " in kernel {kernel}")?;
        }
        writeln!(out, ": {}", self.what)?;
        for Witness { file, line, ptx_line, deed } in &self.witnesses {
            let ptx = ptx_line.map(|line| format!(" (PTX line {line})")).unwrap_or_default();
            writeln!(out, "  {file}:{line}: {deed}{ptx}")?;
        }
        let mut help = format!("  help: {advice}");
        if self.may_lack_fence {
            help +=
                "\n  help: an atomic orders them only with a `thread::fence()` before its write and one after its read";
        }
        if self.witnesses.iter().any(|at| at.file.ends_with(".cu") || at.file.ends_with(".cuh")) {
            help = IN_CUDA_CPP.iter().fold(help, |help, (rust, cpp)| help.replace(rust, cpp));
        }
        out.write_str(&help)
    }
}

impl std::error::Error for Fault {}
