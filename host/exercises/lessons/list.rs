//! The lessons: their kernels, launches and right answers.

use gpu_kernels::lessons::{BLOCK, bounds, divergence, launches, races, slow, uninitialised};
use warplab_device::{FaultKind, Shape};

use super::Lesson;

/// A length that leaves a block, a warp and a pair incomplete.
const SHORT: usize = BLOCK - 7;
const SIDE: usize = slow::SIDE as usize;

const ONE_BLOCK: Shape = blocks(1, BLOCK, 0);
const MATRIX: Shape = Shape {
    grid: [slow::SIDE / slow::TILE, slow::SIDE / slow::TILE, 1],
    block: [slow::TILE, slow::TILE, 1],
    shared_bytes: 0,
};

const fn blocks(blocks: usize, threads: usize, shared_bytes: usize) -> Shape {
    Shape { grid: [blocks as u32, 1, 1], block: [threads as u32, 1, 1], shared_bytes: shared_bytes as u32 }
}

/// A kernel's function is generic over how buffers are passed, so it takes a closure to make a pointer of it.
macro_rules! kernels {
    ($($kernel:path),*) => {
        [$(|input, output| $kernel(input, output)),*]
    };
}

/// Every lesson, those with a fault first.
pub const LESSONS: &[Lesson] = &[
    Lesson {
        name: "overhang",
        summary: "the last block's spare threads index past the end",
        fault: Some(FaultKind::OutOfBounds),
        input_len: SHORT,
        accumulates: false,
        kernels: kernels![bounds::lesson_overhang, bounds::lesson_overhang_fixed],
        shapes: [ONE_BLOCK; 2],
        reference: doubled,
    },
    Lesson {
        name: "unchecked",
        summary: "an unchecked load reads one element too far",
        fault: Some(FaultKind::OutOfBounds),
        input_len: SHORT,
        accumulates: false,
        kernels: [
            // SAFETY: the simulator stops at the stray load. A GPU rounds allocations up to at least 256 bytes,
            // and `SHORT` elements leave room for one more.
            |input, output| unsafe { bounds::lesson_unchecked(input, output) },
            |input, output| bounds::lesson_unchecked_fixed(input, output),
        ],
        shapes: [ONE_BLOCK; 2],
        reference: |input| (0..input.len()).map(|i| input[i..].iter().take(2).sum()).collect(),
    },
    Lesson {
        name: "misaligned",
        summary: "a vector load starts between two multiples of 16 bytes",
        fault: Some(FaultKind::Misaligned),
        input_len: 4 * BLOCK + 1,
        accumulates: false,
        kernels: kernels![bounds::lesson_misaligned, bounds::lesson_misaligned_fixed],
        shapes: [ONE_BLOCK; 2],
        reference: |input| sums(&input[1..], 4),
    },
    Lesson {
        name: "stale-shared",
        summary: "a histogram's shared bins are never cleared",
        fault: Some(FaultKind::Uninitialised),
        input_len: BLOCK,
        accumulates: false,
        kernels: kernels![uninitialised::lesson_stale_shared, uninitialised::lesson_stale_shared_fixed],
        shapes: [ONE_BLOCK; 2],
        reference: histogram,
    },
    Lesson {
        name: "stale-global",
        summary: "sums start from a buffer that was never cleared",
        fault: Some(FaultKind::Uninitialised),
        input_len: 4 * BLOCK,
        accumulates: false,
        kernels: kernels![uninitialised::lesson_stale_global, uninitialised::lesson_stale_global_fixed],
        shapes: [ONE_BLOCK; 2],
        reference: |input| (0..BLOCK).map(|column| input[column..].iter().step_by(BLOCK).sum()).collect(),
    },
    Lesson {
        name: "read-after-write",
        summary: "a shared tile is read before it is whole",
        fault: Some(FaultKind::Race),
        input_len: BLOCK,
        accumulates: false,
        kernels: kernels![races::lesson_read_after_write, races::lesson_read_after_write_fixed],
        shapes: [ONE_BLOCK; 2],
        reference: reversed_blocks,
    },
    Lesson {
        name: "write-after-read",
        summary: "a shared tile is refilled while it is still being read",
        fault: Some(FaultKind::Race),
        input_len: 4 * BLOCK,
        accumulates: false,
        kernels: kernels![races::lesson_write_after_read, races::lesson_write_after_read_fixed],
        shapes: [ONE_BLOCK; 2],
        reference: reversed_blocks,
    },
    Lesson {
        name: "in-place",
        summary: "one block reverses global memory in place",
        fault: Some(FaultKind::Race),
        input_len: BLOCK,
        accumulates: false,
        kernels: kernels![races::lesson_in_place, races::lesson_in_place_fixed],
        shapes: [ONE_BLOCK; 2],
        reference: reversed_blocks,
    },
    Lesson {
        name: "between-blocks",
        summary: "blocks add to one total without an atomic",
        fault: Some(FaultKind::Race),
        input_len: 64,
        accumulates: true,
        kernels: kernels![races::lesson_between_blocks, races::lesson_between_blocks_fixed],
        shapes: [blocks(64, 32, 0); 2],
        reference: total,
    },
    Lesson {
        name: "early-total",
        summary: "a plain load meets other threads' atomics",
        fault: Some(FaultKind::Race),
        input_len: BLOCK,
        accumulates: false,
        kernels: kernels![races::lesson_early_total, races::lesson_early_total_fixed],
        shapes: [ONE_BLOCK; 2],
        reference: total,
    },
    Lesson {
        name: "divergent-barrier",
        summary: "a barrier stands in a branch that only some threads take",
        fault: Some(FaultKind::DivergentBarrier),
        // A whole warp is spare. Lanes of one warp at different barriers can hang a GPU.
        input_len: BLOCK - 32,
        accumulates: false,
        kernels: kernels![divergence::lesson_divergent_barrier, divergence::lesson_guarded_barrier],
        shapes: [ONE_BLOCK; 2],
        reference: reversed_blocks,
    },
    Lesson {
        name: "divergent-shuffle",
        summary: "some lanes return before a shuffle",
        fault: Some(FaultKind::DivergentWarp),
        input_len: SHORT,
        accumulates: false,
        kernels: kernels![divergence::lesson_divergent_shuffle, divergence::lesson_guarded_shuffle],
        shapes: [ONE_BLOCK; 2],
        reference: |input| input.chunks(2).flat_map(|pair| vec![pair.iter().sum(); pair.len()]).collect(),
    },
    Lesson {
        name: "big-block",
        summary: "one block is to have a thread for each of 2048 elements",
        fault: Some(FaultKind::BadLaunch),
        input_len: 2048,
        accumulates: false,
        kernels: kernels![bounds::lesson_overhang_fixed, bounds::lesson_overhang_fixed],
        shapes: [blocks(1, 2048, 0), blocks(2048 / BLOCK, BLOCK, 0)],
        reference: doubled,
    },
    Lesson {
        name: "big-shared",
        summary: "each block asks for shared memory for the whole array",
        fault: Some(FaultKind::BadLaunch),
        input_len: 256 * BLOCK,
        accumulates: false,
        kernels: kernels![launches::lesson_dynamic_tile, launches::lesson_dynamic_tile],
        shapes: [blocks(256, BLOCK, 4 * 256 * BLOCK), blocks(256, BLOCK, 4 * BLOCK)],
        reference: reversed_blocks,
    },
    Lesson {
        name: "strided",
        summary: "the lanes of a warp go down a column of global memory",
        fault: None,
        input_len: SIDE * SIDE,
        accumulates: false,
        kernels: kernels![slow::lesson_strided, slow::lesson_strided_fixed],
        shapes: [MATRIX; 2],
        reference: doubled,
    },
    Lesson {
        name: "bank-conflicts",
        summary: "a transpose reads a column of an unpadded tile",
        fault: None,
        input_len: SIDE * SIDE,
        accumulates: false,
        kernels: kernels![slow::lesson_bank_conflicts, slow::lesson_bank_conflicts_fixed],
        shapes: [MATRIX; 2],
        reference: |input| (0..input.len()).map(|i| input[i % SIDE * SIDE + i / SIDE]).collect(),
    },
    Lesson {
        name: "idle-lanes",
        summary: "a sum keeps a few lanes of every warp busy",
        fault: None,
        input_len: 16 * BLOCK,
        accumulates: false,
        kernels: kernels![slow::lesson_idle_lanes, slow::lesson_idle_lanes_fixed],
        shapes: [blocks(16, BLOCK, 0); 2],
        reference: |input| sums(input, BLOCK),
    },
];

fn doubled(input: &[u32]) -> Vec<u32> {
    input.iter().map(|value| 2 * value).collect()
}

fn reversed_blocks(input: &[u32]) -> Vec<u32> {
    input.chunks(BLOCK).flat_map(|block| block.iter().rev().copied()).collect()
}

fn sums(input: &[u32], group: usize) -> Vec<u32> {
    input.chunks(group).map(|values| values.iter().sum()).collect()
}

fn total(input: &[u32]) -> Vec<u32> {
    sums(input, input.len())
}

fn histogram(input: &[u32]) -> Vec<u32> {
    (0..BLOCK).map(|bin| input.iter().filter(|&&value| value as usize % BLOCK == bin).count() as u32).collect()
}
