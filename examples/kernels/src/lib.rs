//! Short kernels of the kinds that a course sets. `../host` launches each, and has its reference.

#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(abi_ptx, asm_experimental_arch))]
// Arrays that must stay in registers are indexed by the counters of loops that the compiler unrolls.
#![allow(clippy::needless_range_loop)]

pub mod convolution;
pub mod hash_table;
pub mod histogram;
pub mod multiply;
pub mod n_body;
pub mod reduction;
pub mod scan;
pub mod stencil;
pub mod streams;
