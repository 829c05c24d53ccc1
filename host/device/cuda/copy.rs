//! Copies between the host and rows on a GPU.

use std::ops::Range;
use std::{iter, ptr};

use cust::stream::Stream;
use cust::sys::CUmemorytype::{CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST};
use cust::sys::{self, CUDA_MEMCPY2D};

use super::status::{self, Status};

use crate::backend::{Direction, Rows};
use crate::pages::Pages;
use crate::{Error, Result};

/// The driver's two-dimensional copy takes no longer rows.
const MAX_PITCH: usize = i32::MAX as usize;

/// Locks `pages` in place, so that the GPU's copy engines can reach them.
pub fn pin(pages: &Pages) -> Result<()> {
    // SAFETY: the pages are live, and their owner unpins them before it frees them.
    match unsafe { sys::cuMemHostRegister_v2(pages.start().cast(), pages.bytes(), 0) }.or_fail("pin memory") {
        Err(Error::Driver { code: status::OUT_OF_MEMORY, .. }) => {
            Err(Error::NoPinnedMemory { needed: pages.bytes() as u128 })
        }
        outcome => outcome,
    }
}

/// Undoes [`pin`].
pub fn unpin(pages: &Pages) {
    // SAFETY: the driver only looks the address up.
    unsafe { sys::cuMemHostUnregister(pages.start().cast()) };
}

/// Starts a copy between `host` and the bytes of `rows` from `offset` on, which is counted without their padding.
///
/// # Safety
/// Both ends must stay live until the stream has done the copy, and nothing else may use `host` in a way that races.
pub unsafe fn start(stream: &Stream, direction: Direction, host: *mut [u8], rows: Rows, offset: usize) -> Result<()> {
    let stream = stream.as_inner();
    pieces(rows, offset..offset + host.len()).try_for_each(|piece| {
        let (host, len) = (host.cast::<u8>().wrapping_add(piece.start - offset).cast(), piece.len());
        let address = rows.address + (piece.start / rows.bytes * rows.pitch + piece.start % rows.bytes) as u64;
        let is_one_run = rows.bytes == rows.pitch || len <= rows.bytes;
        // SAFETY: the piece lies within both ends, for which the caller answers.
        let status = unsafe {
            match direction {
                Direction::Upload if is_one_run => sys::cuMemcpyHtoDAsync_v2(address, host, len, stream),
                Direction::Download if is_one_run => sys::cuMemcpyDtoHAsync_v2(host, address, len, stream),
                _ => sys::cuMemcpy2DAsync_v2(&two_dimensional(direction, host, Rows { address, ..rows }, len), stream),
            }
        };
        status.or_fail(if direction == Direction::Upload { "take an upload" } else { "give a download" })
    })
}

/// Cuts `range` into what one call of the driver can copy: whole rows, or bytes with no padding between them.
fn pieces(rows: Rows, mut range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    iter::from_fn(move || {
        let (start, left) = (range.start, range.len());
        range.start += match start % rows.bytes {
            _ if rows.bytes == rows.pitch => left,
            0 if left >= rows.bytes && rows.pitch <= MAX_PITCH => left - left % rows.bytes,
            column => left.min(rows.bytes - column),
        };
        (left > 0).then_some(start..range.start)
    })
}

/// A copy of `len` bytes of whole rows, which have no padding on the host.
fn two_dimensional(direction: Direction, host: *mut std::ffi::c_void, rows: Rows, len: usize) -> CUDA_MEMCPY2D {
    let (on_host, on_device) = ((CU_MEMORYTYPE_HOST, rows.bytes), (CU_MEMORYTYPE_DEVICE, rows.pitch));
    let (from, to) = if direction == Direction::Upload { (on_host, on_device) } else { (on_device, on_host) };
    // Of each end's addresses, the driver reads the one that its type names.
    CUDA_MEMCPY2D {
        srcXInBytes: 0,
        srcY: 0,
        srcMemoryType: from.0,
        srcHost: host,
        srcDevice: rows.address,
        srcArray: ptr::null_mut(),
        srcPitch: from.1,
        dstXInBytes: 0,
        dstY: 0,
        dstMemoryType: to.0,
        dstHost: host,
        dstDevice: rows.address,
        dstArray: ptr::null_mut(),
        dstPitch: to.1,
        WidthInBytes: rows.bytes,
        Height: len / rows.bytes,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_cut_where_padding_interrupts_a_part_of_a_row() {
        let ends = |pitch, range| {
            pieces(Rows { address: 0, bytes: 10, pitch }, range).map(|piece| piece.end).collect::<Vec<_>>()
        };
        assert_eq!(ends(10, 3..47), [47]);
        assert_eq!(ends(16, 3..47), [10, 40, 47]);
        assert_eq!(ends(16, 10..40), [40]);
        assert_eq!(ends(16, 12..15), [15]);
        assert_eq!(ends(MAX_PITCH + 1, 0..25), [10, 20, 25]);
    }
}
