//! What kernels that allocate or launch need: NVIDIA's device runtime library, and room in the context.

use std::ffi::{CStr, c_void};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, ptr, slice};

use cust::CudaApiVersion;
use cust::context::{CurrentContext, ResourceLimit};
use cust::sys::CUjitInputType::{CU_JIT_INPUT_LIBRARY, CU_JIT_INPUT_PTX};
use cust::sys::{self, CUjit_option, CUlinkState};

use super::status::Status;
use crate::{Error, Reserve, Result, device_runtime};

/// The heap and the room for pending launches belong to a GPU's context, which all of a process's `Device`s share.
/// They take turns, so that each finds what it has reserved.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Raises the current context's limits as far as the driver allows, and returns them.
pub fn reserve(wanted: Reserve) -> Result<Reserve> {
    let _turn = take_turn();
    let raise = |limit, wanted| {
        let ask = || CurrentContext::get_resource_limit(limit).or_fail("tell its limits");
        if ask()? < wanted {
            // The driver refuses if memory is short, or to change a heap that has been used. The old limit then stays.
            let _ = CurrentContext::set_resource_limit(limit, wanted);
        }
        ask()
    };
    Ok(Reserve {
        pending_launches: raise(ResourceLimit::DeviceRuntimePendingLaunchCount, wanted.pending_launches)?,
        heap_bytes: raise(ResourceLimit::MallocHeapSize, wanted.heap_bytes)?,
    })
}

/// Compiles `ptx` and links it with the device runtime library, for the current context.
pub fn link(kernel: &str, ptx: &str, line_info: bool) -> Result<Vec<u8>> {
    let path = device_runtime()?;
    let unreadable = |error| Error::NoDeviceRuntime { cause: format!("cannot read {}: {error}", path.display()) };
    let library = fs::read(&path).map_err(unreadable)?;
    let (action, ptx) = (format!("link kernel {kernel} with {}", path.display()), format!("{ptx}\0"));

    let mut log = vec![0u8; 4096];
    let mut options = [
        CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
        CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        CUjit_option::CU_JIT_GENERATE_LINE_INFO,
    ];
    let mut values =
        [log.as_mut_ptr().cast::<c_void>(), ptr::without_provenance_mut(log.len() - 1), ptr::without_provenance_mut(1)];
    let (count, mut state) = (if line_info { 3 } else { 2 }, ptr::null_mut());
    // SAFETY: the options, their values and the log outlive the state, which is destroyed once, after its last use.
    let linked = unsafe {
        sys::cuLinkCreate_v2(count, options.as_mut_ptr(), values.as_mut_ptr(), &mut state).or_fail(&action)?;
        let linked = complete(state, ptx.as_bytes(), &library, &action);
        sys::cuLinkDestroy(state);
        linked
    };
    linked.map_err(|mut error| {
        if let Error::Driver { message, .. } = &mut error {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            message.extend(log.lines().take(3).flat_map(|line| ["; ", line.trim()]));
            let driver = CudaApiVersion::get().map(|it| format!(", which has CUDA {}.{}", it.major(), it.minor()));
            *message += "; WARPLAB_CUDADEVRT can name a library of CUDA 12 or later that is no newer than the driver";
            *message += &driver.unwrap_or_default();
        }
        error
    })
}

/// # Safety
/// `state` must be live, and `ptx` end with a zero.
unsafe fn complete(state: CUlinkState, ptx: &[u8], library: &[u8], action: &str) -> Result<Vec<u8>> {
    let (mut cubin, mut len) = (ptr::null_mut(), 0);
    // SAFETY: the driver only reads the inputs. Its result has `len` bytes, and lasts as long as the state.
    unsafe {
        for (kind, name, bytes) in [(CU_JIT_INPUT_PTX, c"kernel", ptx), (CU_JIT_INPUT_LIBRARY, c"cudadevrt", library)] {
            let data = bytes.as_ptr().cast_mut().cast();
            sys::cuLinkAddData_v2(state, kind, data, bytes.len(), name.as_ptr(), 0, ptr::null_mut(), ptr::null_mut())
                .or_fail(action)?;
        }
        sys::cuLinkComplete(state, &mut cubin, &mut len).or_fail(action)?;
        Ok(slice::from_raw_parts(cubin.cast::<u8>(), len).to_vec())
    }
}
