//! Kernels that launch kernels: dynamic parallelism.
//!
//! A kernel calls another as the host does, with views in place of buffers:
//!
//! ```
//! use gpu_std::{Shape, SliceMut, kernel, nested, thread};
//!
//! #[kernel]
//! fn child(values: SliceMut<u32>, first: u32) {
//!     values.store(thread::index_1d(), first + thread::thread_idx_x());
//! }
//!
//! /// One thread.
//! #[kernel]
//! fn parent(values: SliceMut<u32>, status: SliceMut<u32>) {
//!     if let Err(refusal) = nested::launch(Shape::new([1], [values.len() as u32]), child(values, 7)) {
//!         status.store(0, refusal.code());
//!     }
//! }
//! ```
//!
//! A block's shared memory is its own, so it cannot be handed on:
//!
//! ```compile_fail,E0277
//! # use gpu_std::{Shape, SliceMut, kernel, nested, shared_array};
//! # #[kernel]
//! # fn child(values: SliceMut<u32>, first: u32) {}
//! # #[kernel]
//! # fn parent() {
//! nested::launch(Shape::new([1], [32]), child(shared_array![u32; 32], 7)).unwrap();
//! # }
//! ```

use core::fmt;

use crate::Shape;

/// Why the device did not take a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal(u32);

impl Refusal {
    /// Children are nested more than 24 deep.
    pub const TOO_DEEP: Self = Self(65);
    /// More launches are waiting than the host has reserved room for.
    pub const TOO_MANY_PENDING: Self = Self(69);

    /// CUDA's number for the error, which is never 0. A kernel can store it for the host.
    #[inline(always)]
    pub fn code(self) -> u32 {
        self.0
    }

    /// The refusal with this [`code`](Self::code), or `None` for 0.
    #[inline(always)]
    pub fn from_code(code: u32) -> Option<Self> {
        (code != 0).then_some(Self(code))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let cause = match *self {
            Self::TOO_DEEP => ": children are nested too deep",
            Self::TOO_MANY_PENDING => ": too many are pending",
            _ => "",
        };
        write!(out, "the device refused a kernel's launch{cause} (CUDA error {})", self.0)
    }
}

impl core::error::Error for Refusal {}

/// A kernel with its arguments: what calling a `#[kernel]` function gives.
pub trait Child {
    /// Queues the launch, and returns CUDA's number for the outcome.
    #[doc(hidden)]
    fn queue(self, shape: Shape, tail: bool) -> u32;
}

/// Starts a child grid, at some time from now on.
///
/// The child sees what this thread has written, and what its block wrote before the last barrier. The children of one
/// thread run one after another, as do those of one block whose launches a barrier orders. Others run in any order, or at
/// the same time. The parent cannot wait for them: only a
/// [`tail_launch`] and the host see their results.
#[inline(always)]
#[track_caller]
pub fn launch(shape: Shape, child: impl Child) -> Result<(), Refusal> {
    Refusal::from_code(child.queue(shape, false)).map_or(Ok(()), Err)
}

/// Starts a grid once this whole grid, all its children and its earlier tail launches have ended.
///
/// Tail launches run one after another, so let one thread of the grid make one for all.
#[inline(always)]
#[track_caller]
pub fn tail_launch(shape: Shape, child: impl Child) -> Result<(), Refusal> {
    Refusal::from_code(child.queue(shape, true)).map_or(Ok(()), Err)
}
