//! What a Rust kernel calls: thread indices, barriers, shuffles, warp reductions, shared memory, views of device memory, the
//! heap, launches of other kernels, and printing.
//!
//! Compiled for `nvptx64` each call is an instruction or two. Compiled for the host it goes to the simulator, which
//! checks it. So one source serves both:
//!
//! ```
//! use gpu_std::prelude::*;
//!
//! /// `y ← a·x + y`, one thread an element.
//! #[kernel]
//! pub fn saxpy(a: f32, x: Slice<f32>, y: SliceMut<f32>) {
//!     let i = thread::index_1d();
//!     if i < y.len() {
//!         y.store(i, a * x.load(i) + y.load(i));
//!     }
//! }
//! ```
//!
//! "Safe" here covers bounds, not races. A kernel with no `unsafe` reaches only the buffers that it was given: views check
//! their bounds on the GPU too, and trap. But it can race, read memory that nothing wrote, or hang at a barrier. Its results
//! are then undefined, and the simulator is what finds the mistake.
//!
//! A function that synchronises (a barrier, a shuffle, a vote) must be `#[inline(always)]`, as must its callers up
//! to the kernel. Otherwise the compiler may copy the call into two branches, and the threads never meet.
//!
//! The build refuses what a GPU would do differently from the simulator: such a function that is not inlined, a `static`
//! that can change, and `%` on floats, for which there is [`Real::fmod`].

#![no_std]
#![cfg_attr(
    target_arch = "nvptx64",
    feature(asm_experimental_arch, core_float_math, link_llvm_intrinsics, stdarch_nvptx),
    allow(internal_features)
)]

#[cfg(not(target_arch = "nvptx64"))]
extern crate std;

pub mod access;
pub mod approx;
mod argument;
mod atomic;
pub mod block;
#[cfg(not(target_arch = "nvptx64"))]
pub mod call;
mod constant;
mod grid;
pub mod heap;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod lowered;
mod math;
pub mod nested;
mod number;
mod pass;
pub mod prelude;
#[doc(hidden)]
pub mod print;
mod shape;
pub mod shared;
mod slice;
pub mod thread;
mod volume;
pub mod warp;

#[doc(hidden)]
#[cfg_attr(target_arch = "nvptx64", path = "sys/nvptx.rs")]
#[cfg_attr(not(target_arch = "nvptx64"), path = "sys/sim.rs")]
pub mod sys;

pub use argument::{KernelArg, type_symbol};
pub use atomic::{Atomic, AtomicInteger};
pub use constant::{Constant, constant_id};
pub use gpu_macros::{kernel, println};
pub use grid::{Cell, Grid, GridMut, GridView, SharedGrid, Xy};
pub use math::{Complex, GpuFloat, Vec3};
pub use number::{Quad, Real, Scalar};
pub use shape::Shape;
pub use slice::{Shared, Slice, SliceMut, View};
pub use volume::{SharedVolume, Volume, VolumeMut, VolumeView, Xyz};
