//! Interprets PTX under the simulator's checks.
//!
//! This is the second front end of `gpu-sim`, which schedules the warps, holds global and shared memory, and finds the
//! races. The first runs a kernel's Rust; this one runs what a compiler made of it, or of CUDA C++.
//!
//! ```text
//! text ─ declarations ─→ Module ─ decode ─→ a Routine for each function ─ execute ─→ gpu-sim
//! ```
//!
//! A module is untrusted. It reaches nothing but the simulator's allocations, and only within a [`Budget`].

#![forbid(unsafe_code)]

mod address;
mod alu;
mod declarations;
mod decode;
mod execute;
mod module;
mod order;
mod printf;
mod routine;
mod tokens;
mod types;

use std::fmt;

use gpu_sim::front::{WARP, lanes_in as lanes};
pub use module::{Entry, Module};

/// The longest module, in bytes.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
/// The most instructions in the functions of a module that are run.
const MAX_INSTRUCTIONS: usize = 1 << 18;
/// The most calls that a thread can be inside.
const MAX_CALL_DEPTH: usize = 256;
/// The most local memory that a thread can have, as on a GPU.
const MAX_LOCAL_BYTES: usize = 512 << 10;

/// What one launch may use, with all that it launches. Going past it is a fault.
///
/// A step is one instruction of one warp. Library calls, and fences among many threads, take several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// Steps of one block. A block that needs more is reported as running forever.
    pub block_steps: u64,
    /// Steps in all.
    pub steps: u64,
    /// Bytes for the registers and the local memory of the threads that are alive at one time.
    pub thread_bytes: usize,
    /// Bytes of the module's own variables. A module with more is not loaded.
    pub variable_bytes: usize,
    /// Bytes that it prints.
    pub output_bytes: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            block_steps: 100_000_000,
            steps: 2_000_000_000,
            thread_bytes: 1 << 30,
            variable_bytes: 32 << 20,
            output_bytes: 1 << 20,
        }
    }
}

/// Why a module or a kernel cannot be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The line of the PTX, from 1.
    pub line: u32,
    /// What is the matter there.
    pub cause: String,
}

impl Error {
    fn new(line: u32, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.cause)
    }
}

impl std::error::Error for Error {}

/// One register of a warp: its value in each lane.
type Row = [u64; WARP];
