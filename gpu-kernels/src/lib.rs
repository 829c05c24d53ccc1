//! The kernels of warplab's exercises, and the types and formulas that they share with the host.
//!
//! For `nvptx64` the crate is compiled once for each module below, with `--cfg gpu_module="NAME"`, into
//! `ptx/NAME.ptx`. For the host it is compiled whole, and the same kernels run on the simulator.

#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(abi_ptx, asm_experimental_arch))]
// Arrays that must stay in registers are indexed by the counters of loops that the compiler unrolls.
#![allow(clippy::needless_range_loop)]

#[cfg(any(not(gpu_module), gpu_module = "cat_map"))]
pub mod cat_map;
#[cfg(any(not(gpu_module), gpu_module = "diffuse"))]
pub mod diffuse;
#[cfg(any(not(gpu_module), gpu_module = "fractal"))]
pub mod fractal;
#[cfg(any(not(gpu_module), gpu_module = "gaussian"))]
pub mod gaussian;
#[cfg(any(not(gpu_module), gpu_module = "heat"))]
pub mod heat;
#[cfg(any(not(gpu_module), gpu_module = "lessons"))]
pub mod lessons;
#[cfg(any(not(gpu_module), gpu_module = "fractal", gpu_module = "raytrace"))]
pub mod math;
#[cfg(any(not(gpu_module), gpu_module = "probes"))]
pub mod probes;
#[cfg(any(not(gpu_module), gpu_module = "raytrace"))]
pub mod raytrace;
#[cfg(any(not(gpu_module), gpu_module = "samples"))]
pub mod samples;
