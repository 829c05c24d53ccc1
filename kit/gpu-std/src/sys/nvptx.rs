//! The primitives on a GPU. `sim.rs` has the same ones for the host.

use core::arch::{asm, global_asm, nvptx};
use core::fmt;

use bytemuck::Pod;

use crate::access::Access;
use crate::warp::Shuffle;

#[path = "nvptx_atomic.rs"]
mod atomics;
#[path = "nvptx_runtime.rs"]
mod runtime;
#[path = "nvptx_shared.rs"]
mod shared;

pub(crate) use atomics::{atomic, atomic_cas, atomic_load, atomic_store, block_fence, device_fence, system_fence};
pub use runtime::{Call, printf};
pub(crate) use runtime::{free, malloc};

pub use crate::pass::Pass;

// Bound as LLVM's own intrinsics, which its later passes know not to duplicate; they know no such thing of `asm!`.
// `gpu-build` turns off the passes that would copy a call before it is inlined.
unsafe extern "C" {
    #[link_name = "llvm.nvvm.shfl.sync.up.i32"]
    safe fn shfl_up(mask: u32, value: u32, delta: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.down.i32"]
    safe fn shfl_down(mask: u32, value: u32, delta: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.bfly.i32"]
    safe fn shfl_xor(mask: u32, value: u32, bits: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    safe fn shfl_idx(mask: u32, value: u32, lane: u32, clamp: u32) -> u32;
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    pub(crate) safe fn ballot(mask: u32, vote: bool) -> u32;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    pub(crate) safe fn sync_warp(mask: u32);
    #[link_name = "llvm.nvvm.match.any.sync.i32"]
    pub(crate) safe fn match_any(mask: u32, value: u32) -> u32;
    #[link_name = "llvm.nvvm.activemask"]
    pub(crate) safe fn activemask() -> u32;
    #[link_name = "llvm.nvvm.read.ptx.sreg.laneid"]
    pub safe fn lane_id() -> u32;
}

// `launch_part` is zero unless the host has split a tall grid: then it holds this part's first row of blocks, and
// the rows of the whole.
global_asm!(".visible .const .align 4 .b32 launch_part[2];", ".extern .shared .align 16 .b8 dynamic_shared[];");

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    trap()
}

#[inline(always)]
fn trap() -> ! {
    // SAFETY: ending the launch has no precondition.
    unsafe { nvptx::trap() }
}

/// A place in global memory, or an offset into the block's shared memory.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Address(pub *mut u8);

impl Address {
    /// The address `bytes` further on.
    #[inline(always)]
    pub(crate) fn add(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}

/// # Safety
/// A whole `T` must lie at `address`, in the space that `A` says. The device itself traps if it is misaligned.
#[inline(always)]
pub(crate) unsafe fn load<T: Pod, A: Access>(address: Address) -> T {
    // SAFETY: the caller's promise; any bits are a valid `T`.
    unsafe { if A::SHARED { shared::load::<T, false>(address.0) } else { address.0.cast::<T>().read() } }
}

/// # Safety
/// As for [`load`], and the memory must be writable.
#[inline(always)]
pub(crate) unsafe fn store<T: Pod, A: Access>(address: Address, value: T) {
    // SAFETY: the caller's promise.
    unsafe { if A::SHARED { shared::store(address.0, value) } else { address.0.cast::<T>().write(value) } }
}

#[inline(always)]
pub(crate) fn skip_load(_: Address) {}

#[inline(always)]
pub(crate) fn skip_store(_: Address) {}

#[inline(always)]
pub(crate) fn mark() {}

/// Only the simulator checks an access that its author has vouched for.
pub(crate) const CHECKS_EVERYTHING: bool = false;

#[inline(always)]
pub(crate) fn out_of_bounds(_: fmt::Arguments) -> ! {
    trap()
}

#[inline(always)]
pub(crate) fn thread_idx() -> [u32; 3] {
    // SAFETY: reads special registers.
    unsafe { [nvptx::_thread_idx_x(), nvptx::_thread_idx_y(), nvptx::_thread_idx_z()] }
}

#[inline(always)]
pub(crate) fn block_dim() -> [u32; 3] {
    // SAFETY: reads special registers.
    unsafe { [nvptx::_block_dim_x(), nvptx::_block_dim_y(), nvptx::_block_dim_z()] }
}

#[inline(always)]
pub(crate) fn block_idx() -> [u32; 3] {
    // SAFETY: reads special registers.
    unsafe { [nvptx::_block_idx_x(), nvptx::_block_idx_y() + launch_part::<0>(), nvptx::_block_idx_z()] }
}

#[inline(always)]
pub(crate) fn grid_dim() -> [u32; 3] {
    // SAFETY: reads special registers.
    unsafe { [nvptx::_grid_dim_x(), nvptx::_grid_dim_y().max(launch_part::<4>()), nvptx::_grid_dim_z()] }
}

#[inline(always)]
fn launch_part<const OFFSET: usize>() -> u32 {
    let value;
    // SAFETY: reads a word of the array declared above, which does not change during a launch.
    unsafe {
        asm!("ld.const.u32 {}, [launch_part+{}];", out(reg32) value, const OFFSET, options(pure, nomem, nostack));
    }
    value
}

#[inline(always)]
pub(crate) fn dynamic_shared() -> (Address, u32) {
    let (pointer, bytes): (*mut u8, u32);
    // SAFETY: takes the address of the shared array declared above, and reads a special register.
    unsafe {
        asm!("mov.u64 {}, dynamic_shared;", out(reg64) pointer, options(pure, nomem, nostack));
        asm!("mov.u32 {}, %dynamic_smem_size;", out(reg32) bytes, options(pure, nomem, nostack));
        (Address(pointer), bytes)
    }
}

/// The address of the static shared `Array` that belongs to the type `Site`.
///
/// `gpu-build` declares one array for each distinct comment, and the symbol in the comment differs for each `Site`.
#[inline(always)]
pub fn static_shared<Array, Site: 'static>(_: Site) -> Address {
    #[allow(clippy::extra_unused_type_parameters)]
    fn identity<Site>() {}
    let pointer: *mut u8;
    // SAFETY: takes the address of a shared array.
    unsafe {
        asm!(
            "mov.u64 {}, SHARED_ARRAY; // gpu-build shared {} {}",
            out(reg64) pointer,
            const size_of::<Array>(),
            sym identity::<Site>,
            options(pure, nomem, nostack),
        );
    }
    Address(pointer)
}

/// The address in constant memory of the `Array` that is known as `ID`. `gpu-build` declares it.
#[inline(always)]
pub(crate) fn constant<Array, const ID: u64>() -> Address {
    let pointer: *mut u8;
    // SAFETY: takes the address of an array.
    unsafe {
        asm!(
            "mov.u64 {0}, constant_array_{1}_{2}; // gpu-build constant constant_array_{1}_{2}[{2}]",
            out(reg64) pointer,
            const ID,
            const size_of::<Array>(),
            options(pure, nomem, nostack),
        );
    }
    Address(pointer)
}

/// # Safety
/// A whole `T` must lie at `address` in constant memory.
#[inline(always)]
pub(crate) unsafe fn load_constant<T: Pod>(address: Address) -> T {
    // SAFETY: the caller's promise.
    unsafe { shared::load::<T, true>(address.0) }
}

/// Leaves a comment that `gpu-build` turns into the entry's `.maxntid` and `.minnctapersm`.
#[inline(always)]
pub fn launch_bounds<const THREADS: u32, const BLOCKS: u32>() {
    // SAFETY: the text is only a comment.
    unsafe { asm!("// gpu-build bounds {} {}", const THREADS, const BLOCKS, options(nomem, nostack)) }
}

#[inline(always)]
pub(crate) fn sync_threads() {
    // SAFETY: a barrier touches no memory. Threads that wait at different ones may hang, or pass early.
    unsafe { nvptx::_syncthreads() }
}

#[inline(always)]
pub(crate) fn shuffle(mask: u32, value: u32, how: Shuffle) -> u32 {
    match how {
        Shuffle::Up(delta) => shfl_up(mask, value, delta, 0),
        Shuffle::Down(delta) => shfl_down(mask, value, delta, 31),
        Shuffle::Xor(bits) => shfl_xor(mask, value, bits, 31),
        Shuffle::Lane(lane) => shfl_idx(mask, value, lane, 31),
    }
}
