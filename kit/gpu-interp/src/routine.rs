//! A decoded function: registers are numbered, labels resolved, and modifiers turned into fields.

use std::ops::Range;

use gpu_sim::front::{self, Place, Scope};

use crate::declarations::{Space, Variable};
use crate::order::Rank;
use crate::types::Type;
use crate::{Row, alu};

pub struct Routine {
    /// It ends with a `ret`, so no thread runs off its end.
    pub code: Vec<Instruction>,
    pub ranks: Vec<Rank>,
    /// Each literal, repeated for every lane.
    pub constants: Vec<Row>,
    pub registers: usize,
    /// The bytes of local memory in each [`Area`](crate::address::Area) of a call.
    pub areas: [usize; 2],
    pub layout: Layout,
    /// The functions that it may call or launch.
    pub needs: Vec<usize>,
}

/// Where results and parameters lie: in order, each at a multiple of its alignment.
#[derive(Clone, Default)]
pub struct Layout {
    pub results: Vec<Range<usize>>,
    pub parameters: Vec<Range<usize>>,
}

impl Layout {
    pub fn new(results: &[Variable], parameters: &[Variable]) -> Self {
        let mut end = 0;
        let mut place = |variable: &Variable| append(&mut end, variable);
        Self { results: results.iter().map(&mut place).collect(), parameters: parameters.iter().map(place).collect() }
    }

    pub fn bytes(&self) -> usize {
        self.parameters.last().or(self.results.last()).map_or(0, |last| last.end)
    }

    /// The size of each result, and of each parameter.
    pub fn sizes(&self) -> [Vec<usize>; 2] {
        [&self.results, &self.parameters].map(|list| list.iter().map(Range::len).collect())
    }
}

/// Gives `variable` the first place that suits it after `end`, and moves that on.
pub fn append(end: &mut usize, variable: &Variable) -> Range<usize> {
    let start = end.next_multiple_of(variable.align);
    *end = start + variable.bytes;
    start..*end
}

pub type Register = u32;

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Register),
    Constant(u32),
}

pub struct Instruction {
    /// The predicate, and the value that it must have.
    pub guard: Option<(Register, bool)>,
    pub place: Place,
    pub op: Op,
}

pub enum Op {
    Compute {
        function: alu::Function,
        to: Register,
        from: [Operand; alu::SOURCES],
    },
    Special {
        to: Register,
        which: Special,
    },
    /// The address of a local variable in the running call.
    LocalAddress {
        to: Register,
        address: u64,
    },
    Load {
        access: Access,
        to: Vec<Register>,
    },
    Store {
        access: Access,
        from: Vec<Operand>,
    },
    Atomic {
        access: Access,
        update: Update,
        to: Register,
        from: [Operand; 2],
    },
    Fence(Scope),
    /// Goes to the only target, or to the one that `index` picks.
    Branch {
        targets: Vec<usize>,
        index: Option<Operand>,
    },
    /// `layout` says where the arguments and the results lie among the caller's parameters.
    Call {
        callee: Callee,
        layout: Box<Layout>,
    },
    Return,
    Exit,
    Trap,
    /// Waits for other threads, and then may write a value and a predicate.
    Meet {
        meeting: Meeting,
        to: [Register; 2],
    },
}

#[derive(Clone, Copy)]
pub enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    Warp,
    /// The lanes below this one, the lane itself and those above it, each if its flag is set.
    LaneMask([bool; 3]),
    ActiveMask,
    DynamicSharedBytes,
    Clock,
}

/// Where and how an instruction touches memory.
#[derive(Clone, Copy)]
pub struct Access {
    /// `None` for a generic address.
    pub space: Option<Space>,
    pub base: Operand,
    /// The bits of `base` that count.
    pub base_mask: u64,
    pub offset: u64,
    /// Whether the address is that of a local variable, which depends on the depth of the call.
    pub in_frame: bool,
    /// The type of each element.
    pub ty: Type,
    /// How it is ordered, if it is volatile or atomic.
    pub atomic: Option<front::Atomic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Update {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    CompareAndSwap,
    Increment,
    Decrement,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Direct(usize),
    Indirect(Operand),
    Library(Library),
}

/// The functions that a driver, or NVIDIA's device runtime, would provide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    Printf,
    AssertFail,
    Malloc,
    Free,
    ParameterBuffer,
    Launch,
    LastError,
    PeekAtLastError,
}

impl Library {
    /// The function called `name`, with the sizes of its results and of its parameters.
    pub fn named(name: &str) -> Option<(Self, [&'static [usize]; 2])> {
        Some(match name {
            "vprintf" => (Self::Printf, [&[4], &[8, 8]]),
            "__assertfail" => (Self::AssertFail, [&[], &[8, 8, 4, 8, 8]]),
            "malloc" => (Self::Malloc, [&[8], &[8]]),
            "free" => (Self::Free, [&[], &[8]]),
            "__cudaCDP2GetParameterBufferV2" => (Self::ParameterBuffer, [&[8], &[8, 12, 12, 4]]),
            "__cudaCDP2LaunchDeviceV2" => (Self::Launch, [&[4], &[8, 8]]),
            "__cudaCDP2GetLastError" => (Self::LastError, [&[4], &[]]),
            "__cudaCDP2PeekAtLastError" => (Self::PeekAtLastError, [&[4], &[]]),
            _ => return None,
        })
    }
}

#[derive(Clone, Copy)]
pub enum Meeting {
    Barrier { vote: Operand, tally: Tally },
    WarpBarrier { mask: Operand },
    Vote { mask: Operand, vote: Operand, tally: Tally },
    Shuffle { mask: Operand, mode: Shuffle, value: Operand, lane: Operand, segments: Operand },
    Match { mask: Operand, value: Operand, ty: Type, all: bool },
}

/// What is made of the votes.
#[derive(Clone, Copy)]
pub enum Tally {
    /// A block's count of them, or a warp's mask.
    Whole,
    All,
    Any,
    Uniform,
}

#[derive(Clone, Copy)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}
